"""What must reach the owner. A row is written in the transaction that caused it and goes once delivered."""

import asyncio
import time
from collections.abc import Callable, Collection
from pathlib import Path
from secrets import token_urlsafe

from pydantic import BaseModel, Json, ValidationError

from agent.events import Posted
from agent.language import tr
from agent.letters import Address, Attachment, Letter
from agent.secrets import Secrets
from agent.store.journal import Journal
from agent.store.spool import Spool


def new_key() -> str:
    """Random, so that a button from another journal or an earlier card can never match."""
    return token_urlsafe(9)


class Envelope(BaseModel):
    id: int
    channel: str
    topic: int
    key: str
    letter: Json[Letter]
    revision: bool

    @property
    def address(self) -> Address:
        return Address(self.channel, self.topic)


class Outbox:
    def __init__(self, journal: Journal, secrets: Secrets, emit: Callable[[Posted], None]) -> None:
        self._journal, self._secrets, self._emit = journal, secrets, emit
        self.spool = Spool(Path(journal.value("SELECT file FROM pragma_database_list")).parent, secrets)

    def attach(self, name: str, content: bytes | Path, photo: bool = False) -> Attachment:
        """Copy a file for a letter to carry, with secrets masked. Run it in a thread if it may be large."""
        return self.spool.add(name, content, photo)

    def post(self, address: Address, letter: Letter, key: str | None = None) -> None:
        """Show `letter`, in place of whatever already shows under `key`."""
        self._add(address, letter, key or new_key(), revision=False)

    def revise(self, address: Address, letter: Letter, key: str) -> None:
        """Change what shows under `key`, if anything does. An empty letter removes it."""
        self._add(address, letter, key, revision=True)

    def withdraw(self, address: Address, key: str) -> None:
        """Remove the text under `key`, and spare the sending of any that still waits."""
        self._journal.write("DELETE FROM outbox WHERE key = ?", key)
        self.revise(address, Letter(), key)

    def _add(self, address: Address, letter: Letter, key: str, revision: bool) -> None:
        masked = self._secrets.mask(letter.model_dump_json(exclude_defaults=True))
        self._journal.insert("outbox", **address._asdict(), key=key, letter=masked, revision=revision)
        self._emit(Posted(address, key))

    def oldest(self, channel: str, skipping: Collection[str] = ()) -> Envelope | None:
        """`skipping` names the keys whose letters have to wait."""
        rest = (
            "FROM outbox WHERE channel = ? AND NOT set_aside"
            f" AND key NOT IN ({', '.join('?' * len(skipping))}) ORDER BY id LIMIT 1"
        )
        try:
            return self._journal.row(Envelope, f"SELECT * {rest}", channel, *skipping)
        except ValidationError:
            notice = Letter(
                text="⚠️ " + tr("A message for you was damaged on disk, and is lost."), notify=True
            )
            row = self._journal.value(f"SELECT id {rest}", channel, *skipping)
            self._journal.update("outbox", row, letter=notice)
            return self._journal.row(Envelope, "SELECT * FROM outbox WHERE id = ?", row)

    def holds(self, key: str) -> bool:
        """Whether a letter under `key` has yet to be delivered, or was set aside."""
        return bool(self._journal.value("SELECT 1 FROM outbox WHERE key = ?", key))

    def gave_up_on(self, key: str) -> bool:
        return bool(self._journal.value("SELECT 1 FROM outbox WHERE key = ? AND set_aside", key))

    async def delivered(self, key: str, seconds: float) -> bool:
        """Wait this long at most for the letters under `key` to be delivered or given up on."""
        deadline = time.monotonic() + seconds
        while self.holds(key) and not self.gave_up_on(key) and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
        return not self.holds(key)

    def backlog(self, channel: str) -> int:
        sql = "SELECT count(*) FROM outbox WHERE channel = ? AND NOT set_aside AND NOT revision"
        return int(self._journal.value(sql, channel))

    def remove(self, envelope: Envelope) -> None:
        self._journal.write("DELETE FROM outbox WHERE id = ?", envelope.id)
        self._release(envelope)

    def drop_attachment(self, envelope: Envelope, note: str) -> None:
        """Let the letter go on without its file."""
        note = f"{envelope.letter.note}\n{note}".strip()
        changes: dict[str, object] = {"attachment": None, "album": [], "note": note}
        self._journal.update("outbox", envelope.id, letter=envelope.letter.model_copy(update=changes))
        self._release(envelope)

    def sweep(self) -> None:
        self.spool.sweep(self._attached())

    def _release(self, envelope: Envelope) -> None:
        def delete() -> None:
            for file in envelope.letter.files:
                if file.id not in self._attached():
                    self.spool.path(file).unlink(missing_ok=True)

        self._journal.after_commit(delete)

    def _attached(self) -> list[str]:
        sql = (
            "SELECT node.atom FROM outbox, json_tree(iif(json_valid(letter), letter, '{}')) AS node"
            " WHERE node.key = 'id'"
        )
        return self._journal.column(sql)

    def set_aside(self, envelope: Envelope) -> None:
        self._journal.update("outbox", envelope.id, set_aside=True)

    def try_again(self, key: str) -> bool:
        envelope = self._journal.row(Envelope, "SELECT * FROM outbox WHERE key = ? AND set_aside", key)
        if envelope:
            self.post(envelope.address, envelope.letter, key)
            self.remove(envelope)
        return envelope is not None
