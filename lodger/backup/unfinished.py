"""Work that was unfinished when a backup was made. It may have been done since, so it is never taken up."""

import contextlib
import sqlite3
import time
from pathlib import Path

from agent.messages import Message
from agent.secrets import Secrets
from agent.store.grants import Grants
from agent.store.journal import Journal
from agent.store.log import Log
from agent.store.runs import Run
from agent.text import count
from lodger.backup.layout import reading
from scheduler.store import Schedules

RESTORED = (
    "[This chat was restored from a backup made during this task. Any part of the task may have been done "
    "since. Do not go on with it unasked.]"
)


def describe(journal: Journal) -> str:
    counted = {
        "unfinished run": "runs WHERE state != 'ended'",
        "unread message": "(SELECT 1 FROM queue UNION ALL SELECT 1 FROM inbox WHERE state = 'new')",
        "unsent message": "outbox WHERE NOT set_aside AND NOT revision",
        "past scheduled run": f"schedules WHERE next_due <= {time.time()}",
    }
    found = {noun: journal.value(f"SELECT count(*) FROM {rows}") for noun, rows in counted.items()}
    return ", ".join(count(number, noun) for noun, number in found.items() if number)


def retire(journal: Journal, secrets: Secrets, replaced: Path) -> None:
    now = time.time()
    for run in journal.rows(Run, "SELECT * FROM runs WHERE state != 'ended'"):
        Log(journal, secrets).append(run.chat_id, Message(role="user", text=RESTORED), "lodger")
        Grants(journal).end_with_run(run.id)
        journal.update("runs", run.id, state="ended", outcome="stopped", ended_at=now, parked_key=None)
    newest = journal.value("SELECT max(id) FROM log")
    for chat_id in journal.column("SELECT id FROM chats WHERE handed_to != ''"):
        fact = f"outside agent {chat_id}"  # Or it would get an old message along with the next one.
        journal.note(fact, (journal.recall(fact) or {}) | {"sent": newest or 0})
    for schedule in Schedules(journal).upcoming():
        if schedule.next_due and schedule.next_due <= now:
            journal.update("schedules", schedule.id, next_due=next(schedule.timing.after(now), None))
    journal.write("UPDATE calls SET state = 'failed' WHERE state NOT IN ('done', 'failed', 'denied')")
    journal.write("UPDATE inbox SET state = 'set aside' WHERE state = 'new'")
    journal.write("UPDATE occurrences SET state = 'missed', why = 'a restore' WHERE state = 'waiting'")
    journal.write("UPDATE outbox SET set_aside = 1")
    for table in ("queue", "turns", "leftovers"):
        journal.write(f"DELETE FROM {table}")
    journal.write("DELETE FROM facts WHERE name = 'running' OR name LIKE 'pairing code %'")
    journal.write("DELETE FROM facts WHERE name IN ('unspoken answers', 'unheard notes')")
    journal.write("DELETE FROM facts WHERE name LIKE 'trigger %'")  # Or they would fire on old news.
    journal.write("DELETE FROM facts WHERE name LIKE 'push draft %'")
    # Buttons in the chat name rows that came after the backup, so no new row may take their numbers.
    for table in ("runs", "chats", "queue", "pages"):
        used = journal.value("SELECT seq FROM sqlite_sequence WHERE name = ?", table) or 0
        journal.write("DELETE FROM sqlite_sequence WHERE name = ?", table)  # An unused table has no row.
        journal.insert("sqlite_sequence", name=table, seq=max(used, int(now)))
    for arrival in _handled(replaced):
        journal.write("INSERT OR IGNORE INTO inbox (source_id, at, state) VALUES (?, ?, 'done')", *arrival)


def _handled(journal: Path) -> list[tuple[str, float]]:
    """Telegram delivers its last batch again if no poll came after it."""
    with contextlib.suppress(sqlite3.Error), reading(journal) as connection:
        return connection.execute("SELECT source_id, at FROM inbox WHERE state = 'done'").fetchall()
    return []
