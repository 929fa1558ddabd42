"""Each chat's messages, kept until it is deleted. The model sees those from `context_start` on."""

import time
from collections.abc import Sequence

from pydantic import BaseModel, Json

from agent.messages import Message
from agent.secrets import Secrets
from agent.shrinking import last_to_stub, stubbed, without_reasoning
from agent.store.chats import Chat
from agent.store.journal import Journal
from agent.store.runs import Run

_IN_CONTEXT = "FROM log WHERE chat_id = ? AND id >= ? AND NOT superseded"

SUMMARY = "summary"  # the source of one
MOST_ENTRIES = 1000  # A context of this many is compacted, and no turn reads over twice as many.
NEWEST_PICTURES = 3  # Each one is paid for again in every request.
LARGEST_ALBUM = 10
CHATS_KEPT_PARSED = 3


class Entry(BaseModel):
    id: int
    message: Json[Message]
    source: str


def _as_seen(row: int, stored: str, source: str, stub: bool, rewritten: bool) -> Entry:
    entry = Entry.model_validate({"id": row, "message": stored, "source": source})
    if stub:
        entry.message = stubbed(entry.message)
    if source == SUMMARY:
        entry.message = Message(role="user", text=entry.message.text)
    elif rewritten and entry.message.role == "assistant":
        entry.message = without_reasoning(entry.message)
    return entry


def _last_album(entries: list[Entry]) -> int:
    """How many of the last entries the owner sent together, and so lie in adjacent rows."""
    newest = enumerate(reversed(entries[-LARGEST_ALBUM:]))
    return sum(each.message.role == "user" and each.id == entries[-1].id - back for back, each in newest)


def _rejection(chat: Chat) -> str:
    return f"pictures rejected {chat.id} {chat.model}"


class Log:
    def __init__(self, journal: Journal, secrets: Secrets) -> None:
        self._journal, self._secrets = journal, secrets
        self.pictures = journal.path.parent / "pictures"
        self._parsed: dict[int, dict[object, Entry]] = {}  # by chat, the latest used last

    def append(
        self, chat_id: int, message: Message, source: str, untrusted: bool = False, local: bool = False
    ) -> None:
        """`untrusted`: it holds other people's text. `local`: it holds data from this machine."""
        masked = self._secrets.mask(message.model_dump_json(exclude_defaults=True))
        flags = {"untrusted": untrusted, "local": local}
        self._journal.insert("log", chat_id=chat_id, message=masked, source=source, at=time.time(), **flags)

    def note_local_data(self, chat: Chat, untrusted: bool = False) -> None:
        """For what reaches the model outside any message. The row is empty, and so is never sent."""
        self.append(chat.id, Message(role="user"), "lodger", untrusted, local=True)

    def context(self, chat: Chat) -> list[Entry]:
        """A summary comes first, and as a user's message, though it was the last to be written."""
        rewritten = self._journal.recall(f"rewritten at {chat.id}") or 0
        stubs_until = self._journal.recall(f"stubs until {chat.id}") or 0
        sql = f"SELECT id, message, source {_IN_CONTEXT} ORDER BY id DESC LIMIT {2 * MOST_ENTRIES}"
        known, parsed = self._parsed.pop(chat.id, {}), dict[object, Entry]()
        for row, stored, source in self._journal.db.conn.execute(sql, (chat.id, chat.context_start)):
            # The key covers all that an entry is made from, so no rollback or purge can leave a stale one.
            key = row, hash(stored), source, row <= stubs_until, row <= rewritten
            parsed[key] = known.get(key) or _as_seen(row, stored, *key[2:])
        self._parsed = dict([*self._parsed.items(), (chat.id, parsed)][-CHATS_KEPT_PARSED:])
        entries = sorted(parsed.values(), key=lambda entry: (entry.source != SUMMARY, entry.id))
        illustrated = {entry.id: entry.model_copy() for entry in entries if entry.message.images}
        self._choose_pictures(chat, [*illustrated.values()])
        return [illustrated.get(entry.id, entry) for entry in entries] if illustrated else entries

    def _choose_pictures(self, chat: Chat, entries: list[Entry]) -> None:
        room = max(NEWEST_PICTURES, _last_album(entries))
        for entry in reversed(entries):
            message = entry.message
            rejected = entry.id <= (self._journal.recall(_rejection(chat)) or 0)
            files = [] if rejected else [self.pictures / name for name in message.images]
            shown = [str(file) for file in files if file.exists()][:room]
            room -= len(shown)
            why = "this model does not accept it" if rejected else "only the newest are sent"
            note = f"\n[A picture is left out: {why}.]" * (len(shown) < len(message.images))
            entry.message = message.model_copy(update={"images": shown, "text": message.text + note})

    def withdraw_pictures(self, chat: Chat) -> None:
        """Requests to the chat's present model carry a note in place of the pictures so far."""
        self._journal.note(_rejection(chat), self._journal.value("SELECT max(id) FROM log"))

    def last(self, chat: Chat) -> Entry | None:
        sql = f"SELECT id, message, source {_IN_CONTEXT} AND source != ? ORDER BY id DESC LIMIT 1"
        return self._journal.row(Entry, sql, chat.id, chat.context_start, SUMMARY)

    def latest_prompt(self, chat: Chat) -> Entry | None:
        """Even if only a summary of it is left in the context."""
        sql = (
            f"SELECT id, message, source {_IN_CONTEXT} AND source != 'lodger'"
            " AND json_extract(message, '$.role') = 'user' ORDER BY id DESC LIMIT 1"
        )
        return self._journal.row(Entry, sql, chat.id, 0)

    def summarise(self, chat: Chat, text: str, start: int) -> None:
        """Put `text` in place of the rows before `start`. It inherits what they were marked with."""
        marks = self.marks(chat)
        sql = "UPDATE log SET superseded = 1 WHERE chat_id = ? AND id >= ? AND source = ?"
        self._journal.write(sql, chat.id, start, SUMMARY)
        self.append(chat.id, Message(role="assistant", text=text), SUMMARY, *marks)
        self.start_at(chat, start)

    def start_at(self, chat: Chat, start: int) -> None:
        self._journal.update("chats", chat.id, context_start=start)
        self._note_rewrite(chat)

    def _note_rewrite(self, chat: Chat) -> None:
        self._journal.note(f"rewritten at {chat.id}", self._journal.value("SELECT max(id) FROM log"))

    def result(self, chat: Chat, request_id: str) -> str | None:
        """A call's result as it was stored, even where the model now sees only a stub."""
        sql = (
            f"SELECT json_extract(message, '$.text') {_IN_CONTEXT} AND json_extract(message, '$.answers') = ?"
        )
        return next(iter(self._journal.column(sql, chat.id, chat.context_start, request_id)), None)

    def stub_results(self, chat: Chat, spared: float) -> bool:
        """Let the model see only stubs of the older results from now on. False if that would not help."""
        entries = self.context(chat)
        last = last_to_stub([entry.message for entry in entries], spared)
        if last is not None:
            self._journal.note(f"stubs until {chat.id}", entries[last].id)
            self._note_rewrite(chat)
        return last is not None

    def is_marked(self, chat: Chat) -> bool:
        return self._any(chat, "untrusted")

    def holds_local_data(self, chat: Chat) -> bool:
        return self._any(chat, "local")

    def marks(self, chat: Chat) -> tuple[bool, bool]:
        """`append`'s last two arguments, for a message that is made from this chat's context."""
        return self.is_marked(chat), self.holds_local_data(chat)

    def _any(self, chat: Chat, flag: str) -> bool:
        sql = f"SELECT 1 {_IN_CONTEXT} AND {flag} LIMIT 1"
        return bool(self._journal.value(sql, chat.id, chat.context_start))

    def marks_until(self, chat_id: int, row: int) -> tuple[bool, bool]:
        """Whether the model had read other people's text, and local data, when it wrote this row."""
        sql = "SELECT 1 FROM log WHERE chat_id = ? AND id <= ? AND {} LIMIT 1"
        untrusted, local = (self._journal.value(sql.format(f), chat_id, row) for f in ("untrusted", "local"))
        return bool(untrusted), bool(local)

    def answer(self, run: Run) -> Entry | None:
        """What the model or the outside agent ended the run with, even if /retry has replaced it since."""
        sql = (
            "SELECT id, message, source FROM log WHERE chat_id = ? AND source != ?"
            " AND at BETWEEN ? AND (SELECT ended_at FROM runs WHERE id = ? AND outcome = 'done')"
            " AND json_extract(message, '$.role') = 'assistant' ORDER BY id DESC LIMIT 1"
        )
        return self._journal.row(Entry, sql, run.chat_id, SUMMARY, run.started_at, run.id)

    def ids(self, chat: Chat, start: int = 0) -> list[int]:
        return self._journal.column(f"SELECT id {_IN_CONTEXT} ORDER BY id", chat.id, start)

    def copy(self, rows: Sequence[int], target: Chat) -> None:
        columns = "message, source, untrusted, local, at"
        sql = (
            f"INSERT INTO log (chat_id, {columns}) SELECT ?, {columns} FROM log"
            " WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"
        )
        self._journal.write(sql, target.id, list(rows))

    def supersede(self, entry: Entry) -> None:
        self._journal.update("log", entry.id, superseded=True)
