"""The one path by which something that the owner deleted leaves the journal."""

import asyncio
import json
import re
from collections.abc import Iterator
from typing import Any

from agent.core import Agent
from agent.memory import history, traces
from agent.messages import Message
from agent.store.chats import Chat, name_from
from agent.store.outbox import Envelope

GONE = "[forgotten]"
DISTINCTIVE_BYTES = 12  # A shorter text turns up by chance, so it goes only where it stands alone.
_PROSE = {
    *("text", "context", "arguments", "subject", "detail", "code", "markdown"),
    *("title", "quote", "folded", "folded_code", "label"),
}
_CLOSED = "state IN ('done', 'failed', 'denied')"  # An open call must stay what its card shows.
STEP_ROWS = 200

_CHATS = "(SELECT value FROM json_each(?1))"
_RUNS = f"(SELECT id FROM runs WHERE chat_id IN {_CHATS})"
_KEYS = (
    f"(key IN (SELECT card_key FROM calls WHERE run_id IN {_RUNS})"
    " OR (key GLOB 'answer:*' OR key GLOB 'progress:*' OR key GLOB 'failure:*')"
    f" AND CAST(substr(key, instr(key, ':') + 1) AS INTEGER) IN {_RUNS})"
)
_PAGES = f"CAST(call AS INTEGER) IN {_RUNS}"  # A call's key starts with its run.
# Spending is kept, or deleting a chat would lift the day's limit. So are a run's figures and checkpoints.
_ROWS_OF_CHATS = {
    **dict.fromkeys(("log", "queue", "todos", "seen", "memory_modes", "follow_ups"), f"chat_id IN {_CHATS}"),
    **dict.fromkeys(("evidence", "turns", "calls"), f"run_id IN {_RUNS}"),
    "pages": _PAGES,
}
_BLANKINGS = (
    f"UPDATE jobs SET command = '', told = 1 WHERE chat_id IN {_CHATS}",
    f"UPDATE occurrences SET unseen = NULL WHERE chat_id IN {_CHATS}",
    f"UPDATE checkpoints SET named = x'' WHERE chat_id IN {_CHATS}",
    f"UPDATE facts SET value = 'true' WHERE name = 'voices offered'"
    f" AND json_extract(value, '$[0]') IN {_CHATS}",
    f"DELETE FROM facts WHERE name = 'screen trail' AND json_extract(value, '$.run_id') IN {_RUNS}",
    f"UPDATE chats SET name = '', title = '', instructions = '', shelf = 'erased' WHERE id IN {_CHATS}",
)
_FACTS = ("pins", "rewritten at", "stubs until", "outside agent", "hooked run", "private hosts", "fork by")
_LISTS_BY_CHAT = ("unspoken answers", "unheard notes")


def purge(agent: Agent, text: str) -> None:
    """Every copy of `text`. Call it inside a transaction."""
    journal, pattern = agent.journal, re.escape(text)
    if not (distinctive := len(text.encode()) >= DISTINCTIVE_BYTES):
        pattern = rf"(?:\A\s*|(?<=: )){pattern}[ \t]*$"
    copy = re.compile(pattern, re.I | re.M)
    opening = json.dumps(text[:100], ensure_ascii=False)[1:-1]  # This only narrows down what `copy` reads.

    def changes(table: str, column: str, condition: str = "1") -> Iterator[tuple[int, Any, Any]]:
        sql = f"SELECT id, {column} FROM {table} WHERE {column} LIKE ? AND {condition}"
        for row, stored in journal.db.conn.execute(sql, [f"%{opening}%"]).fetchall():
            before = json.loads(stored)
            if (after := _without(copy, before)) != before:
                yield row, before, after

    for place in (("calls", "request", _CLOSED), ("calls", "card", _CLOSED), ("outbox", "letter", "1")):
        for row, _, after in changes(*place):
            journal.update(place[0], row, **{place[1]: after})
    for row, before, after in changes("log", "message"):
        message = Message.model_validate(after).without_reasoning()
        journal.update("log", row, message=message.model_dump_json(exclude_defaults=True))
        chat = agent.chats.get(journal.value("SELECT chat_id FROM log WHERE id = ?", row))
        agent.log.start_at(chat, chat.context_start)  # Later reasoning is signed with the old words.
        if message.role != "tool" and message.text != before.get("text", ""):
            history.unindex(journal, row)
            if chat.name and chat.name.strip("⑂ …") in " ".join(before["text"].split()):
                agent.chats.change(chat, name=name_from(message.text))
    if distinctive:
        holds = "instr(lower({}), lower(?))".format
        journal.write(f"DELETE FROM follow_ups WHERE {holds('label')}", text)
        for table, column in (
            ("pages", "html"),
            ("chats", "name"),
            ("calls", "label"),
            ("evidence", "label"),
        ):
            for row in journal.column(f"SELECT id FROM {table} WHERE {holds(column)}", text):
                stored = journal.value(f"SELECT {column} FROM {table} WHERE id = ?", row)
                journal.update(table, row, **{column: copy.sub(GONE, stored)})
    journal.erase_freed()


def pages_of(agent: Agent, chat: Chat) -> list[str]:
    """The pages that would lose a version with this chat."""
    family = json.dumps(agent.chats.family(chat.id))
    return agent.journal.column(f"SELECT DISTINCT name FROM pages WHERE {_PAGES}", family)


async def purge_chat(agent: Agent, chat: Chat) -> None:
    """In short steps, each of which can be repeated. The chat is on the erasing shelf until the last."""
    journal, family = agent.journal, agent.chats.family(chat.id)
    await traces.delete_files(agent, chat, family)
    for envelope in journal.rows(Envelope, f"SELECT * FROM outbox WHERE {_KEYS}", json.dumps(family)):
        agent.outbox.remove(envelope)
    for table, condition in _ROWS_OF_CHATS.items():
        rows = journal.column(f"SELECT rowid FROM {table} WHERE {condition}", json.dumps(family))
        for start in range(0, len(rows), STEP_ROWS):
            with journal.transaction(durable=False):
                sql = f"DELETE FROM {table} WHERE rowid IN (SELECT value FROM json_each(?2)) AND +{condition}"
                journal.write(sql, family, rows[start : start + STEP_ROWS])
            await asyncio.sleep(0)
    with journal.transaction():
        history.unindex(journal, 0)
        for sql in _BLANKINGS:
            journal.write(sql, family)
        facts = [f"{name} {each}" for name in _FACTS for each in family]
        journal.write("DELETE FROM facts WHERE name IN (SELECT value FROM json_each(?))", facts)
        journal.write("DELETE FROM facts WHERE name GLOB ?", f"pictures rejected {chat.id} *")
        journal.write("UPDATE inbox SET payload = NULL WHERE state = 'set aside'")
        for name in _LISTS_BY_CHAT:
            if notes := journal.recall(name):
                journal.note(name, [note for note in notes if note[0] not in family])
        journal.erase_freed()


def _without(copy: re.Pattern[str], value: Any, prose: bool = False) -> Any:
    """Roles, names and ids stay, whatever the text was."""
    if isinstance(value, dict):
        return {
            key: {}
            if key == "replay" and copy.search(str(each))
            else _without(copy, each, prose or key in _PROSE)
            for key, each in value.items()
        }
    if isinstance(value, list):
        return [_without(copy, each, prose) for each in value]
    return copy.sub(GONE, value) if prose and isinstance(value, str) else value
