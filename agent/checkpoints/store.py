"""The record of checkpoints. The files themselves are in each project's shadow."""

import os
import time
from collections.abc import Iterable
from typing import Annotated

from pydantic import BaseModel, BeforeValidator
from sqlite_utils import Database, Migrations

from agent.letters import Address
from agent.store.journal import Journal
from agent.text import printable

UNDO_UNDER_WAY = "undo under way"  # a note that holds its chat, and outlasts it only after a kill

schema = Migrations("checkpoints")


@schema()
def m001_first_table(db: Database) -> None:
    db.execute(
        """
        CREATE TABLE checkpoints (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            run_id INTEGER NOT NULL,
            chat_id INTEGER NOT NULL,
            host TEXT NOT NULL,
            root TEXT NOT NULL,
            before TEXT NOT NULL,
            after TEXT,
            at REAL NOT NULL,
            late INTEGER NOT NULL DEFAULT 0,
            named BLOB NOT NULL DEFAULT x'',
            skipped BLOB NOT NULL DEFAULT x'',
            reverted BLOB NOT NULL DEFAULT x'',
            undoing INTEGER NOT NULL DEFAULT 0,
            undone INTEGER NOT NULL DEFAULT 0
        )
        """
    )


def packed(paths: Iterable[bytes]) -> bytes:
    """Paths are bytes, counted from the project's root, because a file's name need not be text."""
    return b"".join(path + b"\0" for path in paths)


def unpacked(data: bytes) -> list[bytes]:
    return data.split(b"\0")[:-1]


def shown(path: bytes) -> str:
    return printable(os.fsdecode(path))


def within(path: bytes, places: Iterable[bytes]) -> bool:
    return any(path == place or path.startswith(place + b"/") for place in places)


Paths = Annotated[frozenset[bytes], BeforeValidator(unpacked)]


class Checkpoint(BaseModel, defer_build=True):
    """One stretch of a run's work in one project. A run that waits for the owner has several."""

    id: int
    run_id: int
    chat_id: int
    host: str
    root: str
    before: str  # a git tree
    after: str | None  # None while it is open
    at: float  # when its run last did something
    late: bool  # closed so long after that, that the owner's edits may be in it
    named: Paths  # by file tools; these are covered even if ignored
    skipped: Paths  # too large or unreadable at either end
    reverted: Paths  # undone one by one
    undoing: bool  # an undo began and did not end
    undone: bool

    @property
    def site(self) -> tuple[str, str]:
        return self.host, self.root


class Checkpoints:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def _where(self, condition: str, *values: object) -> list[Checkpoint]:
        sql = f"SELECT * FROM checkpoints WHERE {condition} ORDER BY id"
        return self._journal.rows(Checkpoint, sql, *values)

    def open(self, **columns: object) -> int:
        return self._journal.insert("checkpoints", at=time.time(), **columns)

    def get(self, number: int) -> Checkpoint | None:
        return next(iter(self._where("id = ?", number)), None)

    def unclosed(self) -> list[Checkpoint]:
        return self._where("after IS NULL")

    def of_run(self, run_id: int) -> list[Checkpoint]:
        return self._where("run_id = ? AND NOT undone", run_id)

    def of_project(self, host: str, root: str) -> list[Checkpoint]:
        return self._where("host = ? AND root = ?", host, root)

    def standing(self, address: Address) -> list[Checkpoint]:
        """What was done from this address and not undone, newest first. It outlasts /new."""
        chats = "SELECT id FROM chats WHERE channel = ? AND topic = ?"
        return self._where(f"NOT undone AND chat_id IN ({chats})", *address)[::-1]

    def change(self, number: int, **columns: object) -> None:
        self._journal.update("checkpoints", number, **columns)

    def drop(self, checkpoints: Iterable[Checkpoint]) -> None:
        with self._journal.transaction():
            for each in checkpoints:
                self._journal.write("DELETE FROM checkpoints WHERE id = ?", each.id)
