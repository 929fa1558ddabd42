"""The one loop that reads what the active triggers need, and fires them."""

import asyncio
import contextlib
import time
from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any

from agent.errors import Problem
from agent.language import tr
from agent.letters import Letter
from agent.text import lines
from scheduler import reports, triggers
from scheduler.store import Schedule
from scheduler.timer import Scheduler
from scheduler.triggers.conditions import Condition, Memory
from scheduler.triggers.privacy import require_clearance
from scheduler.triggers.readings import Source

FAILURES_TOLD = 3  # in a row
FAULTS = (Problem, OSError, LookupError, TypeError)  # The last two: a reading that lacks a part.

Trigger = tuple[Schedule, Condition]


@dataclass
class Watch:
    """What the journal remembers of a trigger."""

    memory: Memory = None
    fired_at: float = 0
    failures: int = 0


def explain(fault: Exception) -> str:
    return (
        str(fault)
        if isinstance(fault, Problem | OSError)
        else tr("The reading is incomplete ({fault}).", fault=fault)
    )


class Sampler:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler, self._agent, self._journal = scheduler, scheduler.agent, scheduler.agent.journal
        self._read_at: dict[int, float] = {}  # by the wall clock, which goes on while the phone sleeps

    async def run(self, news: asyncio.Event) -> None:
        """`news` says that the triggers may have changed, or that the phone has woken."""
        while True:
            news.clear()
            waits = []
            for (source, folder), group in self._groups().items():
                if any(self._wait(*each) == 0 for each in group):
                    await self._sample(source, folder, [schedule.id for schedule, _ in group])
                waits += [wait for each in group if (wait := self._wait(*each)) is not None]
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(news.wait(), min(waits, default=None))

    def _groups(self) -> dict[tuple[Source, str], list[Trigger]]:
        """The active triggers, by the reading that they share. A paused one starts afresh."""
        groups = defaultdict(list)
        for schedule in map(self._scheduler.schedules.get, triggers.ids(self._journal)):
            if schedule.paused:
                triggers.forget(self._journal, schedule.id)
                self._read_at.pop(schedule.id, None)
            else:
                condition = Condition(**schedule.details["trigger"])
                groups[condition.source, condition.folder].append((schedule, condition))
        return groups

    def _wait(self, schedule: Schedule, condition: Condition) -> float | None:
        if schedule.id not in self._read_at:
            return 0
        since = abs(time.time() - self._read_at[schedule.id])
        return max(condition.interval - since, 0) if condition.interval else None

    async def _sample(self, source: Source, folder: str, ids: list[int]) -> None:
        try:
            reading = await source.read(self._agent, folder)
        except FAULTS as fault:
            reading = fault
        self._read_at |= dict.fromkeys(ids, time.time())
        failing: dict[str, list[Schedule]] = defaultdict(list)
        with self._journal.transaction():
            for schedule in filter(None, map(self._scheduler.schedules.find, ids)):
                if fault_text := self._take(schedule, reading):
                    failing[fault_text].append(schedule)
            for fault_text, schedules in failing.items():
                letter = Letter(
                    title=tr("⚠️ I cannot watch {source}", source=tr(source.name)),
                    text=lines(fault_text, *(f"• {each.name}" for each in schedules)),
                    note=tr("Until this is mended, these do not fire. I keep trying, and say no more of it."),
                    notify=True,
                )
                reports.tell(self._agent, schedules[0], letter)

    def _take(self, schedule: Schedule, reading: Any) -> str:
        """Returns a fault, if it is time to tell of it."""
        saved = self._journal.recall(triggers.fact(schedule.id))
        watch, condition = Watch(**saved or {}), Condition(**schedule.details["trigger"])
        try:
            fault = reading if isinstance(reading, Exception) else None
            if not fault:
                self._step(schedule, condition, watch, reading)
        except FAULTS as error:
            fault = error
        patience = FAILURES_TOLD if condition.interval else 1
        newly = watch.failures == patience - 1
        watch.failures = min(watch.failures + 1, patience) if fault else 0
        if asdict(watch) != saved:
            self._journal.note(triggers.fact(schedule.id), asdict(watch))
        return explain(fault) if fault and newly else ""

    def _step(self, schedule: Schedule, condition: Condition, watch: Watch, reading: Any) -> None:
        memory, edge, arrivals = condition.step(watch.memory, reading)
        now = time.time()
        resting = condition.interval and abs(now - watch.fired_at) < condition.cooldown_seconds
        if resting and arrivals:
            return  # They stay unseen, and go together when the rest is over.
        if edge and not resting:
            theirs = ""
            if condition.source.brings_text and schedule.kind != "triage":  # That reads the shade itself.
                if schedule.kind == "prompt":
                    require_clearance(self._agent, schedule.model)
                theirs = lines(*(each.for_model for each in arrivals))
            self._scheduler.fire(schedule, f"trigger:{now}", tr(condition.kind.cause), theirs)
            watch.fired_at = now
        watch.memory = memory
