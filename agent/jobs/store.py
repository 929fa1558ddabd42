"""The record of background jobs."""

import time
from enum import StrEnum

from pydantic import BaseModel
from sqlite_utils import Database, Migrations

from agent.errors import Problem
from agent.language import phrase, tr
from agent.store.chats import Chat
from agent.store.journal import Journal
from agent.text import duration, one_line

schema = Migrations("jobs")


@schema()
def m001_first_table(db: Database) -> None:
    db.execute(
        """
        CREATE TABLE jobs (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            chat_id INTEGER NOT NULL,
            project_id INTEGER NOT NULL,
            host TEXT NOT NULL,
            command TEXT NOT NULL,
            token TEXT NOT NULL,
            handle TEXT NOT NULL,
            state TEXT NOT NULL DEFAULT 'running',
            status INTEGER,
            started_at REAL NOT NULL,
            ended_at REAL,
            silent_since REAL,
            told INTEGER NOT NULL DEFAULT 0
        )
        """
    )


class JobState(StrEnum):
    RUNNING = "running"
    EXITED = "exited"
    STOPPED = "stopped"
    DEAD = "dead"  # it is gone, and left no exit status
    LOST = "lost"  # its host stopped answering


HEADLINES = {
    JobState.RUNNING: phrase("Job {job} has been running for {time}"),
    JobState.EXITED: phrase("Job {job} ended with exit status {status}"),
    JobState.STOPPED: phrase("Job {job} was stopped"),
    JobState.DEAD: phrase("Job {job} is dead: it was killed, and left no exit status"),
    JobState.LOST: phrase("Job {job} is lost: {host} does not answer, so its outcome is unknown"),
}


class Job(BaseModel, defer_build=True):
    id: int
    chat_id: int
    project_id: int
    host: str  # a spec for `Hosts.get`
    command: str
    token: str  # names its folder on the host, and tells its process from another with the same id
    handle: str  # for `Host.end`
    state: JobState
    status: int | None
    started_at: float
    ended_at: float | None
    silent_since: float | None  # when its host stopped answering
    told: bool  # the model has heard of its end

    @property
    def running(self) -> bool:
        return self.state is JobState.RUNNING

    @property
    def headline(self) -> str:
        now = time.time()
        if self.running and self.silent_since:
            return tr(
                "Job {job} has been out of reach for {time}",
                job=self.id,
                time=duration(now - self.silent_since),
            )
        details = {"status": self.status, "host": self.host, "time": duration(now - self.started_at)}
        return tr(HEADLINES[self.state], job=self.id, **details)

    def __str__(self) -> str:
        return f"{self.headline}\n  {one_line(self.command)}"


class JobStore:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def add(self, **columns: object) -> int:
        return self._journal.insert("jobs", **columns, started_at=time.time())

    def get(self, job_id: int) -> Job:
        if job := self._journal.row(Job, "SELECT * FROM jobs WHERE id = ?", job_id):
            return job
        raise Problem(tr("There is no job {job_id}.", job_id=job_id))

    def all(self) -> list[Job]:
        """Those that run come first, and then the newest."""
        return self._journal.rows(Job, "SELECT * FROM jobs ORDER BY state != 'running', id DESC")

    def running(self) -> list[Job]:
        return self._journal.rows(Job, "SELECT * FROM jobs WHERE state = 'running'")

    def briefing(self, chat: Chat) -> str:
        sql = "SELECT * FROM jobs WHERE chat_id = ? AND state != 'running' AND NOT told"
        news = self._journal.rows(Job, sql, chat.id)
        return "\n".join(f"[{self.change(job, told=True).headline}.]" for job in news)

    def change(self, job: Job, **columns: object) -> Job:
        self._journal.update("jobs", job.id, **columns)
        return self.get(job.id)

    def remove(self, job: Job) -> None:
        self._journal.write("DELETE FROM jobs WHERE id = ?", job.id)
