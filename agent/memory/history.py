"""What was said in earlier chats. The index catches up when it is searched, so a turn pays nothing for it."""

import asyncio
from typing import NamedTuple

from agent.memory import words
from agent.store.chats import OWNERS, Chat
from agent.store.journal import Journal

STEP_ROWS, STEP_CHARACTERS = 500, 200_000
_INDEXED_UNTIL = "log indexed until"

_TEXT = "json_extract(message, '$.text')"
_SPOKEN = (
    f"source NOT IN ('lodger', 'summary') AND json_extract(message, '$.role') != 'tool' AND {_TEXT} != ''"
)
_OPEN = (
    "NOT superseded AND (SELECT parent_id IS NULL AND shelf != 'erasing' FROM chats WHERE id = log.chat_id)"
    " AND chat_id NOT IN (SELECT chat_id FROM memory_modes WHERE mode != 'on')"
)
# A model that has read other people's text may be repeating it.
_THEIRS = (
    "untrusted OR source = 'model' AND EXISTS"
    " (SELECT 1 FROM log AS read WHERE read.chat_id = log.chat_id AND read.untrusted AND read.id < log.id)"
)


class Said(NamedTuple):
    id: int
    chat_id: int
    at: float
    source: str
    text: str
    untrusted: bool


def _said(journal: Journal, condition: str, *values: object, tables: str = "log") -> list[Said]:
    columns = f"log.id, chat_id, at, source, {_TEXT}, {_THEIRS}"
    sql = f"SELECT {columns} FROM {tables} WHERE {_SPOKEN} AND {_OPEN} AND {condition}"
    return [Said(*row) for row in journal.db.conn.execute(sql, values)]


def index_some(journal: Journal) -> bool:
    """One short step. False if there was nothing left to do."""
    start = until = journal.recall(_INDEXED_UNTIL) or 0
    sql = (
        f"SELECT id, CASE WHEN {_SPOKEN} THEN {_TEXT} END FROM log WHERE id > ? ORDER BY id LIMIT {STEP_ROWS}"
    )
    batch, room = [], STEP_CHARACTERS
    for until, text in journal.db.conn.execute(sql, [start]):
        if text:
            batch.append((until, words.indexed(text)))
            if (room := room - len(text)) < 0:
                break
    if until > start:
        with journal.transaction(durable=False):
            journal.db.conn.executemany("INSERT INTO log_index (rowid, words) VALUES (?, ?)", batch)
            journal.note(_INDEXED_UNTIL, until)
    return until > start


def unindex(journal: Journal, row: int) -> None:
    """FTS5 keeps a deleted row's words until a merge, so the whole index goes, until the next search."""
    if row <= (journal.recall(_INDEXED_UNTIL) or 0):
        journal.insert("log_index", log_index="delete-all")
        journal.note(_INDEXED_UNTIL, 0)


async def _catch_up(journal: Journal) -> None:
    while index_some(journal):
        await asyncio.sleep(0)


async def chats_holding(journal: Journal, query: str, channel: str, limit: int) -> list[int]:
    """The owner's own search, which also looks where memory is off. The latest hit comes first."""
    await _catch_up(journal)
    sql = (
        "SELECT DISTINCT chat_id FROM log_index CROSS JOIN log ON log.id = log_index.rowid"
        " CROSS JOIN chats ON chats.id = chat_id WHERE log_index MATCH ? AND NOT superseded"
        f" AND {OWNERS} AND shelf != 'erasing' AND channel = ? ORDER BY log_index.rowid DESC LIMIT ?"
    )
    return journal.column(sql, words.all_of(query), channel, limit)


async def search(journal: Journal, chat: Chat, query: str, before: int | None, limit: int) -> list[Said]:
    """Newest first, without what `chat` can still see."""
    await _catch_up(journal)
    return _said(
        journal,
        "log_index MATCH ? AND log_index.rowid < ? AND NOT (chat_id = ? AND log.id >= ?)"
        " ORDER BY log_index.rowid DESC LIMIT ?",
        *(words.all_of(query), before or 2**62, chat.id, chat.context_start, limit),
        tables="log_index CROSS JOIN log ON log.id = log_index.rowid",
    )


def around(journal: Journal, row: int, reach: int) -> list[Said]:
    here = "chat_id = (SELECT chat_id FROM log WHERE id = ?)"
    earlier = _said(journal, f"{here} AND id < ? ORDER BY id DESC LIMIT ?", row, row, reach)
    return earlier[::-1] + _said(journal, f"{here} AND id >= ? ORDER BY id LIMIT ?", row, row, reach + 1)


def latest(journal: Journal, after: int, limit: int) -> list[Said]:
    """Newest first, from the chats that the owner takes part in."""
    attended = "(SELECT NOT scheduled FROM chats WHERE chats.id = log.chat_id)"
    return _said(journal, f"id > ? AND {attended} ORDER BY id DESC LIMIT ?", after, limit)
