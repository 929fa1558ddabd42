"""Waking up for the next due time. APScheduler is only the alarm clock: the journal says what is due."""

import asyncio
import functools
import logging
import shutil
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from agent.core import Agent
from agent.errors import Problem
from agent.events import Event, Resting
from agent.language import tr
from agent.letters import Letter
from agent.store.chats import Chat
from agent.zones import device_zone
from scheduler.occurrences import Occurrences
from scheduler.store import Occurrence, Schedule, Schedules, Task
from scheduler.tasks import KINDS
from scheduler.timing import Timing

logger = logging.getLogger(__name__)

SAMPLE_SECONDS = 30  # while a run waits for its conditions
ZONE_SECONDS = 600
DUE_AT_ONCE = 5  # With more, the alarm rings again at once, and the owner is served in between.
MOVED_AT_ONCE = 250  # to another time zone
OVERDUE_SECONDS = 53  # just longer than a healthy poll, so that it costs no wake-up


class Scheduler:
    def __init__(self, agent: Agent, clock: Callable[[], float] = time.time) -> None:
        self.agent, self._clock = agent, clock
        self.schedules = Schedules(agent.journal)
        self.kinds = dict(KINDS)
        self.on_delete: list[Callable[[Schedule], None]] = []  # called inside the transaction
        self.online: Callable[[], bool] = lambda: True
        self._occurrences = Occurrences(agent, self.kinds)
        self._sampling: asyncio.Task[None] | None = None
        self._sampled: tuple[float, set[int]] = (0, set())  # when, and for which occurrences
        self._overdue: asyncio.TimerHandle | None = None
        self._zone_lookup: asyncio.Task[None] | None = None
        self._zone_asked, self._zone = clock(), ""
        agent.listeners.append(self._hear)

    def add(self, task: Task, timing: Timing, chat: Chat, **options: object) -> Schedule:
        """It reports to `chat`'s address, and takes its project, model and mode unless `options` differ.

        Asking twice for the same thing, by a second tap or after a crash, makes one schedule.
        """
        if not task.text.strip():
            raise Problem(tr("The {kind} is empty.", kind=task.kind))
        model = None if chat.model == self.agent.config.model else chat.model
        task = task._replace(text=self.agent.secrets.mask(task.text))
        inherited = {"mode": chat.mode, "model": model, "also_sees": chat.also_sees}
        asked = {**chat.address._asdict(), "project_id": chat.project_id, **options}
        schedule = self.schedules.twin(task, timing, **asked) or self.schedules.add(
            task, timing, **inherited | asked
        )
        self.check_soon()
        return schedule

    def pause(self, schedule: Schedule) -> None:
        with self.agent.journal.transaction():
            for occurrence in self.schedules.waiting(schedule):
                self.agent.outbox.revise(schedule.address, Letter(), occurrence.notice_key)
            self.schedules.pause(schedule)

    def delete(self, schedule: Schedule) -> None:
        with self.agent.journal.transaction():
            self.pause(schedule)
            for forget in self.on_delete:
                forget(schedule)
            self.schedules.delete(schedule)

    def fire(
        self, schedule: Schedule, key: str, cause: str, stranger_text: str = "", by_owner: bool = False
    ) -> bool:
        """Run it now, or after the run under way. False if `key` has fired before, or it is paused.

        `cause` is a few words for the title. `stranger_text` goes to the model as other people's text, and
        that run asks for everything but reading. `by_owner` overrides a pause and the conditions.
        """
        if schedule.paused and not by_owner:
            return False
        if by_owner and self._occurrences.at_work(schedule):
            raise Problem(tr("Its last run has not ended. Answer it, or /stop it first."))
        with self.agent.journal.transaction():
            self.check_soon()
            if by_owner and (waiting := self.schedules.waiting(schedule)):
                self.schedules.mark(waiting[0], by_owner=True)  # It stands in for this one.
                return True
            now = self._clock()
            return self._occurrences.cause(schedule, key, now, stranger_text, cause=cause, by_owner=by_owner)

    def check_soon(self) -> None:
        self.agent.journal.after_commit(self.check)

    def wake(self) -> None:
        """Call it at each poll, since the alarm stalls in sleep. It stands in for a poll that has died."""
        if self._overdue:
            self._overdue.cancel()
        self._overdue = asyncio.get_running_loop().call_later(OVERDUE_SECONDS, self.wake)
        self.check()

    def check(self) -> None:
        """Start what is due, and set the alarm anew."""
        now, transaction = self._clock(), self.agent.journal.transaction
        if not self._move_to_zone(now):
            asyncio.get_running_loop().call_soon(self.check)
            return
        self._watch_zone(now)
        for schedule in self.schedules.ahead_of(now):
            self._occurrences.rewind(schedule, now)
        for schedule in self.schedules.due(now, DUE_AT_ONCE):
            with transaction():
                self._occurrences.come_due(schedule, now)
                for occurrence in self.schedules.waiting(schedule):
                    self._advance(occurrence, {})
        held = [each for each in self.schedules.waiting() if not self._advance(each, {})]
        when, known = self._sampled
        stale = abs(now - when) >= SAMPLE_SECONDS or not known.issuperset(each.id for each in held)
        if held and stale and not self._sampling:
            self._sampled = now, {each.id for each in held}
            self._sampling = asyncio.create_task(self._sample(held))
        resample = self._sampled[0] + SAMPLE_SECONDS if held and not self._sampling else None
        if times := [*filter(None, (self.schedules.earliest(), resample))]:
            ring_at = datetime.fromtimestamp(min(times), UTC)
            self._alarm.add_job(self._ring, "date", run_date=ring_at, id="due", replace_existing=True)

    def _conditions(self, occurrence: Occurrence) -> list[str]:
        schedule = self.schedules.find(occurrence.schedule_id)
        return schedule.conditions if schedule and not occurrence.by_owner else []

    def _advance(self, occurrence: Occurrence, lacking: dict[str, str]) -> bool:
        """False if that takes a reading of its conditions. `lacking` is empty for each that holds."""
        conditions = self._conditions(occurrence)
        if not lacking.keys() >= set(conditions):
            return False
        first, *rest = dict.fromkeys(filter(None, map(lacking.get, conditions))) or [""]
        unmet = functools.reduce(
            lambda one, other: tr("{one} and {other}", one=one, other=other), rest, first
        )
        with self.agent.journal.transaction():
            self._occurrences.advance(occurrence, self._clock(), unmet)
        return True

    async def _sample(self, held: list[Occurrence]) -> None:
        from scheduler.conditions import sample

        try:
            names = {name for each in held for name in self._conditions(each)}
            lacking = await sample(self.agent, names, self.online())
            for occurrence in self.schedules.waiting():
                self._advance(occurrence, lacking)
        finally:
            self._sampling = None
        self.check()

    def _move_to_zone(self, now: float) -> bool:
        """Returns whether every schedule is now in the owner's zone."""
        zone = self.agent.zone
        if zone.key != self._zone:
            with self.agent.journal.transaction():
                for schedule in (behind := self.schedules.left_behind(zone.key, MOVED_AT_ONCE)):
                    timing, due = schedule.timing.moved(zone, schedule.next_due, now)
                    self.schedules.change(schedule, timing=timing, next_due=due)
            self._zone = zone.key if len(behind) < MOVED_AT_ONCE else ""
        return zone.key == self._zone

    def _watch_zone(self, now: float) -> None:
        if abs(now - self._zone_asked) > ZONE_SECONDS and not self.agent.config.timezone:
            self._zone_asked = now
            if self.schedules.earliest() and shutil.which("getprop"):
                self._zone_lookup = asyncio.create_task(self._ask_zone())

    async def _ask_zone(self) -> None:
        try:
            self.agent.zone = await asyncio.to_thread(device_zone)
        except Exception as error:
            logger.warning("The phone's time zone could not be read: %s", error)
        self.check()

    def _hear(self, event: Event) -> None:
        if isinstance(event, Resting) and self.schedules.waiting():
            asyncio.get_running_loop().call_soon(self.check)

    async def _ring(self) -> None:
        self.check()

    @functools.cached_property
    def _alarm(self) -> Any:
        from apscheduler.schedulers.asyncio import AsyncIOScheduler

        alarm = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None, "max_instances": 2})
        alarm.start()
        return alarm
