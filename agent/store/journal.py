"""The SQLite file that holds all state."""

import asyncio
import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel
from pydantic_core import to_json
from sqlite_utils import Database, Migrations

from agent.errors import Problem

Row = TypeVar("Row", bound=BaseModel)


def is_damage(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Journal:
    def __init__(self, path: Path, schemas: Sequence[Migrations]) -> None:
        self.path = path
        self.damaged = asyncio.Event()
        self._after_commit: list[Callable[[], object]] = []
        try:
            self.db = Database(path, execute_plugins=False)
            self.db.enable_wal()
            self.db.execute("PRAGMA synchronous = FULL")
            self.db.execute("PRAGMA secure_delete = ON")  # From the start: copies are freed all the time.
            self.migrate(*schemas)
        except sqlite3.Error as error:
            raise Problem(
                f"The journal {path} cannot be opened: {error}. It was left as it is. "
                "Free some space if the disk is full; otherwise move the file away to start afresh."
            ) from None

    def migrate(self, *schemas: Migrations) -> None:
        for schema in schemas:
            known = {each.name for each in schema.pending(Database(memory=True, execute_plugins=False))}
            if any(each.name not in known for each in schema.applied(self.db)):
                raise Problem(
                    f"The journal {self.path} was written by a newer lodger. Install that one again."
                )
        for schema in schemas:
            if schema.pending(self.db):
                schema.apply(self.db)

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def transaction(self, durable: bool = True) -> Iterator[None]:
        """All or nothing; one inside another joins it. Never await inside one.

        A commit that is not `durable` survives a kill, but maybe not a power cut. That saves a flush
        where the change can be worked out again, or means nothing after a reboot.
        """
        if self.db.conn.in_transaction:
            yield
            return
        self.db.conn.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        try:
            with self.db.atomic():
                yield
        except sqlite3.Error as error:
            self.notice(error)
            raise
        finally:
            callbacks, self._after_commit = self._after_commit, []
        for callback in callbacks:
            callback()

    def notice(self, error: sqlite3.Error) -> None:
        if is_damage(error):
            self.damaged.set()
            self.db.conn.execute("PRAGMA shrink_memory")  # So that the next try reads the page anew.

    def after_commit(self, callback: Callable[[], object]) -> None:
        if self.db.conn.in_transaction:
            self._after_commit.append(callback)
        else:
            callback()

    def erase_freed(self) -> None:
        """Once this is committed, empty the WAL, which still has the pages as they were."""
        self.note("erasing", True)
        self.after_commit(self.finish_erasing)

    def finish_erasing(self) -> None:
        """A kill or a reader, such as a backup, can leave it for a later call."""
        if self.recall("erasing"):
            patience = self.value("PRAGMA busy_timeout")
            self.value("PRAGMA busy_timeout = 200")
            try:
                busy = self.value("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                self.value(f"PRAGMA busy_timeout = {patience}")
            if not busy:
                self.note("erasing", None)

    def rows(self, kind: type[Row], sql: str, *values: object) -> list[Row]:
        names, found = self._read(sql, values)
        return [kind.model_validate(dict(zip(names, row, strict=True))) for row in found]

    def row(self, kind: type[Row], sql: str, *values: object) -> Row | None:
        return next(iter(self.rows(kind, sql, *values)), None)

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self._read(sql, values)[1]]

    def _read(self, sql: str, values: Sequence[object]) -> tuple[list[str], list[Any]]:
        try:
            cursor = self.db.conn.execute(sql, values)
            return [column[0] for column in cursor.description or ()], cursor.fetchall()
        except sqlite3.Error as error:
            self.notice(error)
            raise

    def value(self, sql: str, *values: object) -> Any:
        return next(iter(self.column(sql, *values)), None)

    def write(self, sql: str, *values: object) -> sqlite3.Cursor:
        with self.transaction():
            return self.db.conn.execute(sql, [_storable(value) for value in values])

    def insert(self, table: str, /, **columns: object) -> int:
        """Return the new row's id."""
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        return self.write(sql, *columns.values()).lastrowid or 0

    def update(self, table: str, row_id: int, /, **columns: object) -> None:
        changes = ", ".join(f"{name} = ?" for name in columns)
        self.write(f"UPDATE {table} SET {changes} WHERE id = ?", *columns.values(), row_id)

    def recall(self, name: str) -> Any:
        """Read a loose fact; None if it was never noted."""
        return json.loads(self.value("SELECT value FROM facts WHERE name = ?", name) or "null")

    def note(self, name: str, value: object) -> None:
        self.write("INSERT OR REPLACE INTO facts (name, value) VALUES (?, ?)", name, json.dumps(value))


def _storable(value: object) -> object:
    return to_json(value).decode() if isinstance(value, BaseModel | list | dict) else value
