"""A run is the work from a prompt to its answer. A chat has at most one that is unfinished."""

import time
from enum import StrEnum

from pydantic import BaseModel

from agent.store.journal import Journal


class RunState(StrEnum):
    RUNNING = "running"
    PAUSING = "pausing"
    PARKED = "parked"
    STOPPING = "stopping"
    ENDED = "ended"


class Outcome(StrEnum):
    DONE = "done"
    FAILED = "failed"
    STOPPED = "stopped"
    BLOCKED = "blocked"  # a scheduled run that nobody answered


class Compaction(StrEnum):
    ASKED = "asked"  # by the owner: it is all that the run does
    DUE = "due"  # the context is nearly full
    NEEDED = "needed"  # it has overflowed
    DONE = "done"  # and not again before the model's next reply
    FAILED = "failed"  # and not again in this run


class Run(BaseModel):
    id: int
    chat_id: int
    state: RunState
    outcome: Outcome | None
    started_at: float
    steps: int  # model calls since it started or was resumed
    said: int  # texts shown to the owner
    retries: int  # failed model calls in a row
    crashes: int  # deaths of the process since the last progress
    parked_key: str | None
    compaction: Compaction | None
    input_tokens: int
    output_tokens: int
    cost: float | None

    @property
    def compacting(self) -> bool:
        return self.compaction in (Compaction.ASKED, Compaction.DUE, Compaction.NEEDED)

    @property
    def answer_key(self) -> str:
        """Stays the same across retries and restarts, so that a half-streamed answer is overwritten."""
        return f"answer:{self.id}:{self.said}"

    @property
    def progress_key(self) -> str:
        return f"progress:{self.id}"

    @property
    def age(self) -> float:
        return time.time() - self.started_at


class Runs:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def start(self, chat_id: int) -> Run:
        return self.get(self._journal.insert("runs", chat_id=chat_id, started_at=time.time()))

    def get(self, run_id: int) -> Run:
        run = self.find(run_id)
        assert run
        return run

    def find(self, run_id: int) -> Run | None:
        return self._journal.row(Run, "SELECT * FROM runs WHERE id = ?", run_id)

    def answering_under(self, key: str) -> Run | None:
        """The run that has, or had, this `answer_key`."""
        kind, _, rest = key.partition(":")
        return self.find(int(rest.partition(":")[0])) if kind == "answer" else None

    def latest(self, chat_id: int) -> Run | None:
        return self._journal.row(
            Run, "SELECT * FROM runs WHERE chat_id = ? ORDER BY id DESC LIMIT 1", chat_id
        )

    def unfinished(self, chat_id: int) -> Run | None:
        return self._journal.row(Run, "SELECT * FROM runs WHERE chat_id = ? AND state != 'ended'", chat_id)

    def parked_under(self, key: str) -> Run | None:
        sql = "SELECT * FROM runs WHERE state != 'ended' AND parked_key = ?"
        return self._journal.row(Run, sql, key)

    def change(self, run: Run, **columns: object) -> Run:
        self._journal.update("runs", run.id, **columns)
        return run.model_copy(update=columns)
