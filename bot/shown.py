"""The bot's table: which Telegram message shows each part of a letter."""

from pydantic import BaseModel
from sqlite_utils import Database, Migrations

from agent.store.journal import Journal
from agent.store.schema import run_all

schema = Migrations("bot")


@schema()
def m001_first_tables(db: Database) -> None:
    run_all(
        db,
        """
        CREATE TABLE shown (
            key TEXT NOT NULL,
            part INTEGER NOT NULL,
            digest TEXT NOT NULL,
            message_id INTEGER,
            losses INTEGER NOT NULL,
            PRIMARY KEY (key, part)
        );
        CREATE INDEX shown_by_message ON shown (message_id)
        """,
    )


class Slot(BaseModel):
    key: str
    part: int
    digest: str  # empty: the place is only kept, for a message that replaces a deleted one
    message_id: int | None = None  # None: a send began, and nobody knows whether it arrived
    losses: int = 0  # sends of it whose outcome is unknown


class Shown:
    """Its commits are not flushed: after a power cut the worst case is one repeated message."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def slots(self, key: str) -> dict[int, Slot]:
        return {
            slot.part: slot for slot in self._journal.rows(Slot, "SELECT * FROM shown WHERE key = ?", key)
        }

    def key_of(self, message_id: int) -> str | None:
        key: str | None = self._journal.value("SELECT key FROM shown WHERE message_id = ?", message_id)
        return key

    def put(self, slot: Slot) -> None:
        self._write("INSERT OR REPLACE INTO shown VALUES (?, ?, ?, ?, ?)", *dict(slot).values())

    def drop(self, slot: Slot) -> None:
        self._write("DELETE FROM shown WHERE key = ? AND part = ?", slot.key, slot.part)

    def forget_losses(self, key: str) -> None:
        self._write("UPDATE shown SET losses = 0 WHERE key = ?", key)

    def clear(self) -> None:
        self._write("DELETE FROM shown")

    def _write(self, sql: str, *values: object) -> None:
        with self._journal.transaction(durable=False):
            self._journal.write(sql, *values)
