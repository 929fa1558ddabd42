"""Turning a due time or a cause into a run, exactly once. Call these inside a transaction.

An occurrence is first claimed, and waits. It starts once nothing stands in its way.
"""

import itertools
from collections.abc import Mapping

from pydantic_core import to_json

from agent import controls
from agent.core import Agent
from agent.errors import Problem
from agent.language import phrase, tr, trn
from agent.letters import Letter
from agent.store.calls import CallState
from agent.store.chats import Chat
from agent.store.runs import Outcome, RunState
from agent.text import cut_middle, duration
from scheduler import reports
from scheduler.store import Occurrence, Schedule, Schedules
from scheduler.tasks import Kind, Launch, kind_named

LATE_SECONDS = 120
MAX_MISSED = 2000  # rows for one gap, which could hold millions of times
MAX_WAITING = 5  # causes in line for one schedule
MAX_STRANGER_TEXT = 8000

AWAY = phrase("lodger was down or asleep")
BLOCKED = "The last run was blocked: nobody answered its request, which then expired."

# A run that waits for the owner gives up its turn at a project, but its edits are still there.
_HALF_DONE = """
    SELECT 1 FROM runs WHERE state != 'ended' AND (
        id IN (SELECT run_id FROM turns WHERE project_id = ?)
        OR EXISTS (
            SELECT 1 FROM calls WHERE run_id = runs.id AND project = ? AND label != '' AND NOT only_reads
        )
    )"""


class Occurrences:
    def __init__(self, agent: Agent, kinds: Mapping[str, Kind]) -> None:
        self._agent, self._kinds, self._schedules = agent, kinds, Schedules(agent.journal)

    def come_due(self, schedule: Schedule, now: float) -> None:
        """Claim the latest due time, and record any earlier ones as missed."""
        assert schedule.next_due
        schedules, timing = self._schedules, schedule.timing
        later = itertools.takewhile(lambda due: due <= now, timing.after(schedule.next_due))
        *earlier, due = [schedule.next_due, *itertools.islice(later, MAX_MISSED)]
        schedules.change(
            schedule, next_due=next(timing.after(now if len(earlier) == MAX_MISSED else due), None)
        )
        schedules.prune(schedule)
        for each in earlier:
            schedules.claim(schedule, repr(each), each, state="missed", why=tr(AWAY))
        for overtaken in schedules.waiting(schedule):
            if not overtaken.cause:
                what = overtaken.why or tr("its turn")
                self._miss(schedule, overtaken, tr("it was still waiting for {what}", what=what))
        if not (occurrence := schedules.claim(schedule, repr(due), due, skipped=len(earlier))):
            return
        if now - due > LATE_SECONDS and not schedule.runs_late:
            self._miss(schedule, occurrence, tr(AWAY))
        elif not self._make_way(schedule, occurrence):
            self._miss(schedule, occurrence, tr("the last run is still going"))

    def rewind(self, schedule: Schedule, now: float) -> None:
        """The clock has gone back. Times that it had skipped come again; those that ran do not."""
        assert schedule.next_due
        for due in schedule.timing.after(now):
            if due >= schedule.next_due:
                return
            if not (known := self._schedules.claimed(schedule, repr(due))) or known.state == "missed":
                with self._agent.journal.transaction():
                    self._schedules.forget_misses(schedule, after=now)
                    self._schedules.change(schedule, next_due=due)
                return

    def cause(self, schedule: Schedule, key: str, now: float, theirs: str, **columns: object) -> bool:
        theirs = cut_middle(self._agent.secrets.mask(theirs), MAX_STRANGER_TEXT)
        if not (occurrence := self._schedules.claim(schedule, key, now, stranger_text=theirs, **columns)):
            return False
        self._schedules.prune(schedule)
        if len(self._schedules.waiting(schedule)) > MAX_WAITING:
            why = trn("{n} run was already waiting", "{n} runs were already waiting", MAX_WAITING)
            self._miss(schedule, occurrence, why)
        else:
            self._make_way(schedule, occurrence)
        return True

    def at_work(self, schedule: Schedule) -> list[Chat]:
        return self._agent.chats.unfinished_for(schedule.id)

    def _make_way(self, schedule: Schedule, occurrence: Occurrence) -> bool:
        """End what only waits for the owner. False if the last run is really at work."""
        agent, free = self._agent, True
        for chat in self.at_work(schedule):
            run = agent.runs.unfinished(chat.id)
            calls = agent.calls.open(run.id) if run else []
            if run and (run.state is RunState.PARKED or any(c.state is CallState.WAITING for c in calls)):
                controls.stop(agent, chat, Outcome.BLOCKED)
                self._schedules.mark(occurrence, note=BLOCKED)
            elif not run or run.state is not RunState.STOPPING:
                free = False
        return free

    def _miss(self, schedule: Schedule, occurrence: Occurrence, why: str) -> None:
        """One notice serves a streak of misses, and is kept up to date."""
        self._schedules.mark(occurrence, state="missed", why=why)
        sql = "SELECT max(id) FROM occurrences WHERE schedule_id = ? AND state = 'started'"
        streak = f"missed:{schedule.id}:{self._agent.journal.value(sql, schedule.id)}"
        when = schedule.timing.shown(occurrence.due)
        if occurrence.skipped:
            text = tr("Missed {when}, and {runs}: {why}.", when=when, runs=_skipped(occurrence), why=why)
        else:
            text = tr("Missed {when}: {why}.", when=when, why=why)
        reports.tell(self._agent, schedule, Letter(title=schedule.name, text=text, notify=True), key=streak)
        self._agent.outbox.revise(schedule.address, Letter(), occurrence.notice_key)

    def advance(self, occurrence: Occurrence, now: float, unmet: str) -> None:
        """Start it, or show why it waits. `unmet` names the conditions that do not hold."""
        agent, schedule = self._agent, self._schedules.get(occurrence.schedule_id)
        if occurrence not in self._schedules.waiting(schedule) or self.at_work(schedule):
            return
        joins = schedule.joins_chat and schedule.kind == "prompt" and not occurrence.stranger_text
        host = agent.chats.current(schedule.address) if joins else None
        why, key = unmet or self._obstacle(schedule, host), occurrence.notice_key
        if why != occurrence.why:
            self._schedules.mark(occurrence, why=why)
            if why:
                letter = Letter(title=schedule.name, text=tr("Waiting for {what}.", what=why))
                agent.outbox.post(schedule.address, letter, key)
            else:
                agent.outbox.revise(schedule.address, Letter(), key)
        if not why:
            self._start(schedule, occurrence, now, host)

    def _obstacle(self, schedule: Schedule, host: Chat | None) -> str:
        agent = self._agent
        if host and (agent.runs.unfinished(host.id) or agent.queue.waiting(host.id)):
            return tr("the chat to be free")
        project = agent.projects.find(schedule.project_id) if schedule.kind == "push" else None
        if project and agent.journal.value(_HALF_DONE, project.id, project.location):
            return tr("its turn: a run that has not ended is changing {project}", project=project.name)
        return ""

    def _start(self, schedule: Schedule, occurrence: Occurrence, now: float, host: Chat | None) -> None:
        agent, schedules = self._agent, self._schedules
        name = tr("Reminder") if schedule.kind == "reminder" else schedule.name
        title = f"⏰ {name}{_remarks(occurrence, now)}"
        try:
            if not agent.projects.find(schedule.project_id):
                schedules.pause(schedule)
                schedule.failing = False  # A pause is news, even during a streak.
                raise Problem(
                    tr("Paused: its project was removed. /schedules help shows how to set another.")
                )
            start = kind_named(self._kinds, schedule.kind)
            chat = self._chat(schedule, title, host, bool(occurrence.stranger_text))
            worker = start(Launch(agent, schedule, occurrence, chat))
        except Problem as problem:
            schedules.mark(occurrence, state="failed", why=str(problem))
            letter = Letter(title=title, text=f"⚠️ {problem}", notify=True)
            if news := reports.failure(agent, schedule, occurrence, letter):
                reports.tell(agent, schedule, news, occurrence)
        else:
            run = agent.runs.unfinished(worker.id)
            schedules.mark(
                occurrence, state="started", started_at=now, chat_id=worker.id, run_id=run and run.id
            )

    def _chat(self, schedule: Schedule, title: str, host: Chat | None, stranger: bool) -> Chat:
        agent = self._agent
        columns = schedule.model_dump(include={"mode", "model", "project_id", "dollar_limit"})
        columns |= {"scheduled": True, "schedule_id": schedule.id, "title": title}
        columns |= {"also_sees": to_json(schedule.also_sees).decode()}
        if not host:
            return agent.chats.add(schedule.address, stranger=stranger, **columns)
        columns |= {"model": schedule.model or agent.config.model}
        agent.runs.change(agent.runs.start(host.id), settings=columns)
        return agent.chats.get(host.id)


def _skipped(occurrence: Occurrence) -> str:
    if occurrence.skipped == MAX_MISSED:
        return trn("{n:,} or more other run", "{n:,} or more other runs", MAX_MISSED)
    return trn("{n} earlier run", "{n} earlier runs", occurrence.skipped)


def _remarks(occurrence: Occurrence, now: float) -> str:
    remarks = [
        occurrence.cause,
        tr("{duration} late", duration=duration(now - occurrence.due))
        if now - occurrence.due > LATE_SECONDS
        else "",
        tr("{runs} missed", runs=_skipped(occurrence)) if occurrence.skipped else "",
    ]
    return f" ({', '.join(filter(None, remarks))})" if any(remarks) else ""
