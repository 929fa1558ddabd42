"""The scheduler's tables."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Json
from sqlite_utils import Database, Migrations

from agent.config import Mode
from agent.errors import Problem
from agent.language import tr
from agent.letters import Address
from agent.store.chats import Access
from agent.store.journal import Journal
from agent.store.schema import run_all
from agent.text import one_line
from scheduler.timing import Timing

KEPT_ROWS = 2500  # of each schedule's history
DESCRIBED = ("push", "digest", "review")  # the kinds whose text is only a name, in the owner's language

_UPCOMING = (  # all but the one-offs that are over
    "(next_due OR json_extract(timing, '$.kind') != 'at'"
    " OR id IN (SELECT schedule_id FROM occurrences WHERE state = 'waiting'))"
)

schema = Migrations("scheduler")


@schema()
def m001_first_tables(db: Database) -> None:
    run_all(
        db,
        """
        CREATE TABLE schedules (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            kind TEXT NOT NULL DEFAULT 'prompt',
            prompt TEXT NOT NULL,
            details TEXT NOT NULL DEFAULT '{}',
            timing TEXT NOT NULL,
            channel TEXT NOT NULL,
            topic INTEGER NOT NULL,
            mode TEXT NOT NULL,
            model TEXT,
            project_id INTEGER NOT NULL,
            also_sees TEXT NOT NULL,
            dollar_limit REAL,
            joins_chat INTEGER NOT NULL DEFAULT 0,
            runs_late INTEGER NOT NULL DEFAULT 1,
            report TEXT NOT NULL DEFAULT 'always',
            conditions TEXT NOT NULL DEFAULT '[]',
            quiet TEXT NOT NULL DEFAULT '',
            paused INTEGER NOT NULL DEFAULT 0,
            failing INTEGER NOT NULL DEFAULT 0,
            last_digest TEXT NOT NULL DEFAULT '',
            created_at REAL NOT NULL DEFAULT 0,
            next_due REAL
        );
        CREATE INDEX schedules_by_due ON schedules (next_due) WHERE NOT paused;

        CREATE TABLE occurrences (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            schedule_id INTEGER NOT NULL,
            key TEXT NOT NULL,
            due REAL NOT NULL,
            state TEXT NOT NULL,
            cause TEXT NOT NULL DEFAULT '',
            by_owner INTEGER NOT NULL DEFAULT 0,
            stranger_text TEXT NOT NULL DEFAULT '',
            note TEXT NOT NULL DEFAULT '',
            skipped INTEGER NOT NULL DEFAULT 0,
            why TEXT NOT NULL DEFAULT '',
            started_at REAL,
            chat_id INTEGER REFERENCES chats,
            run_id INTEGER REFERENCES runs,
            letter_key TEXT,
            unseen TEXT,
            UNIQUE (schedule_id, key)
        );
        CREATE INDEX waiting_occurrences ON occurrences (due) WHERE state = 'waiting';
        CREATE INDEX occurrences_by_due ON occurrences (due);
        CREATE INDEX occurrences_by_run ON occurrences (run_id) WHERE run_id IS NOT NULL;
        CREATE INDEX unseen_results ON occurrences (id) WHERE unseen IS NOT NULL
        """,
    )


@schema()
def m002_triggers_index(db: Database) -> None:
    db.execute("CREATE INDEX triggers ON schedules (id) WHERE json_type(details, '$.trigger') NOTNULL")


class Task(NamedTuple):
    kind: str
    text: str  # the prompt, the reminder, the command, or a description for the owner
    details: Mapping[str, Any] = {}  # JSON values that only its kind understands


class Schedule(BaseModel, defer_build=True):
    id: int
    kind: str
    prompt: str  # the task's text
    details: Json[dict[str, Any]]
    timing: Json[Timing]
    channel: str
    topic: int
    mode: Mode
    model: str | None  # None: the default one
    project_id: int
    also_sees: Json[dict[int, Access]]
    dollar_limit: float | None  # for each run
    joins_chat: bool  # a prompt runs in its address's current chat, not a fresh one
    runs_late: bool  # if not, a time that lodger slept through is reported as missed
    report: Literal["always", "news", "change", "failure"]
    conditions: Json[list[str]]  # as scheduler.conditions names them
    quiet: str  # "22:00-07:00"
    paused: bool
    failing: bool  # the owner has been told of this streak of failures
    last_digest: str  # of the last result
    next_due: float | None  # None: no time is set

    @property
    def address(self) -> Address:
        return Address(self.channel, self.topic)

    @property
    def name(self) -> str:
        return tr("Schedule {number}: {text}", number=self.id, text=one_line(self.prompt, 50))


@dataclass(frozen=True)
class Occurrence:
    id: int
    schedule_id: int
    key: str  # the due time, or its cause's own
    due: float
    state: Literal["waiting", "started", "missed", "failed"]  # once it has started, its run knows the rest
    cause: str  # empty: its time came
    by_owner: bool  # so it waits for no condition, and its result is always shown
    stranger_text: str
    note: str  # for the model
    skipped: int  # due times that were missed just before it
    why: str  # it waits, was missed, or failed to start
    started_at: float | None
    chat_id: int | None
    run_id: int | None
    letter_key: str | None  # None: nothing was sent
    unseen: str | None  # its result, until the owner's own chat has been shown it

    @property
    def notice_key(self) -> str:
        """Of the letter that says why it waits."""
        return f"waiting:{self.id}"


class Schedules:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def add(self, task: Task, timing: Timing, **columns: object) -> Schedule:
        columns |= {"kind": task.kind, "prompt": task.text, "details": dict(task.details), "timing": timing}
        columns |= {"created_at": time.time(), "next_due": first_due(timing)}
        return self.get(self._journal.insert("schedules", **columns))

    def twin(self, task: Task, timing: Timing, **columns: object) -> Schedule | None:
        """An active schedule that does the same at the same times, and has these `columns`."""
        columns |= {"details": task.details}
        if timing.kind != "manual":  # A manual one's spec only puts its trigger into words.
            columns |= {"timing": timing}
        alike = self._where(
            "NOT paused AND kind = ? AND (prompt = ? OR ?) AND json_extract(timing, '$.kind') = ?"
            " AND (next_due OR json_extract(timing, '$.kind') = 'manual')",
            *(task.kind, task.text, task.kind in DESCRIBED, timing.kind),
        )
        return next((each for each in alike if dict(each) | columns == dict(each)), None)

    def _where(self, condition: str, *values: object) -> list[Schedule]:
        return self._journal.rows(Schedule, f"SELECT * FROM schedules WHERE {condition}", *values)

    def find(self, schedule_id: int | None) -> Schedule | None:
        return next(iter(self._where("id = ?", schedule_id)), None)

    def get(self, schedule_id: int) -> Schedule:
        if schedule := self.find(schedule_id):
            return schedule
        raise Problem(tr("There is no schedule {number}.", number=schedule_id))

    def upcoming(self, *kinds: str) -> list[Schedule]:
        """Of these kinds, or of any."""
        among = f"kind IN ({', '.join('?' * len(kinds))}) AND" if kinds else ""
        return self._where(f"{among} {_UPCOMING} ORDER BY id", *kinds)

    def upcoming_ids(self) -> list[int]:
        return self._journal.column(f"SELECT id FROM schedules WHERE {_UPCOMING} ORDER BY id")

    def due(self, now: float, most: int) -> list[Schedule]:
        return self._where("NOT paused AND next_due <= ? ORDER BY next_due LIMIT ?", now, most)

    def ahead_of(self, now: float) -> list[Schedule]:
        """Those that came due in what is now the future. A clock from before their making is not believed."""
        early = "SELECT schedule_id FROM occurrences INDEXED BY occurrences_by_due WHERE due > ?"
        return self._where(f"id IN ({early}) AND next_due AND created_at < ?", now, now)

    def left_behind(self, zone: str, most: int) -> list[Schedule]:
        """Those that follow the owner's zone, and are not yet in this one."""
        return self._where(
            "NOT json_extract(timing, '$.pinned') AND json_extract(timing, '$.zone') != ? LIMIT ?", zone, most
        )

    def earliest(self) -> float | None:
        due: float | None = self._journal.value("SELECT min(next_due) FROM schedules WHERE NOT paused")
        return due

    def change(self, schedule: Schedule, **columns: object) -> None:
        self._journal.update("schedules", schedule.id, **columns)

    def pause(self, schedule: Schedule) -> None:
        self.change(schedule, paused=True)
        for occurrence in self.waiting(schedule):
            self.mark(occurrence, state="missed", why=tr("it was paused"))

    def resume(self, schedule: Schedule) -> None:
        """Times that passed during the pause are not made up for, except a one-off's."""
        due, now = schedule.next_due, time.time()
        if schedule.paused and due and due < now:
            due = next(schedule.timing.after(now), due)
        self.change(schedule, paused=False, next_due=due)

    def delete(self, schedule: Schedule) -> None:
        for table, column in (("schedules", "id"), ("occurrences", "schedule_id"), ("grants", "schedule_id")):
            self._journal.write(f"DELETE FROM {table} WHERE {column} = ?", schedule.id)

    def prune(self, schedule: Schedule) -> None:
        self._journal.write(
            "DELETE FROM occurrences WHERE id IN"
            " (SELECT id FROM occurrences WHERE schedule_id = ? ORDER BY id DESC LIMIT -1 OFFSET ?)"
            " AND state != 'waiting'"
            " AND NOT EXISTS (SELECT 1 FROM runs WHERE runs.id = run_id AND runs.state != 'ended')",
            schedule.id,
            KEPT_ROWS,
        )

    def forget_misses(self, schedule: Schedule, after: float) -> None:
        sql = "DELETE FROM occurrences WHERE schedule_id = ? AND state = 'missed' AND due > ?"
        self._journal.write(sql, schedule.id, after)

    def claimed(self, schedule: Schedule, key: str) -> Occurrence | None:
        return next(iter(self.occurrences("schedule_id = ? AND key = ?", schedule.id, key)), None)

    def claim(self, schedule: Schedule, key: str, due: float, **columns: object) -> Occurrence | None:
        """None if this key has been claimed before."""
        if self.claimed(schedule, key):
            return None
        columns = {"schedule_id": schedule.id, "key": key, "due": due, "state": "waiting", **columns}
        return self.occurrences("id = ?", self._journal.insert("occurrences", **columns))[0]

    def occurrences(self, condition: str, *values: object) -> list[Occurrence]:
        rows = self._journal.db.conn.execute(f"SELECT * FROM occurrences WHERE {condition}", values)
        return [Occurrence(*row) for row in rows]

    def waiting(self, schedule: Schedule | None = None) -> list[Occurrence]:
        theirs = "state = 'waiting' AND coalesce(schedule_id = ?, 1) ORDER BY due"
        return self.occurrences(theirs, schedule and schedule.id)

    def mark(self, occurrence: Occurrence, **columns: object) -> None:
        self._journal.update("occurrences", occurrence.id, **columns)


def first_due(timing: Timing) -> float | None:
    due = next(timing.after(now := time.time()), None)
    if due or timing.kind == "manual":
        return due
    raise Problem(
        tr('"{when}" never comes: it is {now} now.', when=timing.spec, now=timing.local(now).isoformat())
    )
