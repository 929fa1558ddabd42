"""Schedules and their history, in words."""

import asyncio
import itertools
import time
from collections.abc import Mapping
from typing import Any

from agent import decisions
from agent.core import Agent
from agent.language import phrase, tr
from agent.store.projects import DEFAULT_ID
from agent.store.runs import Outcome
from agent.text import lines
from scheduler.occurrences import LATE_SECONDS
from scheduler.store import Occurrence, Schedule, Schedules
from scheduler.timing import Timing

HISTORY_ROWS = 15

_REPORTS = {
    "news": phrase("Reports only when there is news"),
    "change": phrase("Reports when the result changes"),
    "failure": phrase("Reports on failure"),
}
_KINDS = {
    "prompt": phrase("Prompt"),
    "reminder": phrase("Reminder"),
    "command": phrase("Command"),
    "routine": phrase("Routine"),
    "push": phrase("Push"),
    "locate": phrase("Locate"),
    "triage": phrase("Triage"),
    "digest": phrase("Digest"),
    "review": phrase("Review"),
}
# What `outcome` can answer.
ENDINGS = (
    *(phrase("waiting"), phrase("missed"), phrase("running"), phrase("ran"), phrase("late")),
    *(phrase("failed"), phrase("stopped"), phrase("blocked")),
)


def kind_of(kind: str) -> str:
    return tr(_KINDS.get(kind, kind.capitalize()))


def next_times(timing: Timing) -> str:
    times = itertools.islice(timing.after(time.time()), 3)
    shown = lines(*map(timing.shown, times))
    return lines(tr("Next runs:"), shown or tr("not set"))


def options(agent: Agent, columns: Mapping[str, Any]) -> str:
    """Those that are not the usual."""
    get = columns.get
    project = agent.projects.find(get("project_id", DEFAULT_ID))
    return lines(
        ""
        if project and project.id == DEFAULT_ID
        else tr("Project: {name}", name=project.name if project else tr("removed")),
        get("model") and tr("Model: {model}", model=get("model")),
        "" if get("dollar_limit") is None else tr("Limit: ${dollars:g} a run", dollars=get("dollar_limit")),
        tr("Runs in the chat, not a fresh one") * bool(get("joins_chat")),
        tr("A missed time is reported, not run") * (not get("runs_late", True)),
        tr(_REPORTS[columns["report"]]) if get("report") in _REPORTS else "",
        tr("Needs: {conditions}", conditions=", ".join(columns["conditions"])) if get("conditions") else "",
        get("quiet") and tr("Quiet: {hours}", hours=get("quiet")),
    )


def summary(agent: Agent, schedule: Schedule, at_a_glance: bool = False) -> str:
    """Its next time is in ISO 8601, for the model and for scripts, unless it is to be read `at_a_glance`."""
    timing, due = schedule.timing, schedule.next_due
    if schedule.paused:
        state = tr("Paused, in {mode} mode", mode=schedule.mode)
    else:
        when = tr("not set")
        if due:
            when = timing.shown(due) if at_a_glance else timing.local(due).isoformat()
        state = tr("Next run: {when}, in {mode} mode", when=when, mode=schedule.mode)
    waits = [each.why for each in Schedules(agent.journal).waiting(schedule) if each.why]
    return lines(
        schedule.name,
        f"{kind_of(schedule.kind)} · {timing}",
        state,
        options(agent, dict(schedule)),
        tr("Waiting for {what}.", what=waits[0]) if waits else "",
        tr("⚠️ Its last run failed") * schedule.failing,
    )


async def listing(agent: Agent) -> str:
    schedules, listed = Schedules(agent.journal), []
    for schedule in filter(None, map(schedules.find, schedules.upcoming_ids())):
        listed.append(summary(agent, schedule))
        await asyncio.sleep(0)
    return "\n\n".join(listed) or tr("There are no schedules.")


def details(agent: Agent, schedule: Schedule) -> str:
    latest = "schedule_id = ? ORDER BY id DESC LIMIT ?"
    past = Schedules(agent.journal).occurrences(latest, schedule.id, HISTORY_ROWS)
    history = lines(*(_row(agent, schedule.timing, each) for each in past)) or tr("It has not come due yet.")
    return f"{summary(agent, schedule)}\n\n{schedule.prompt}\n\n{history}"


def outcome(agent: Agent, occurrence: Occurrence) -> str:
    if occurrence.started_at is None:
        return occurrence.state
    run = agent.runs.get(occurrence.run_id) if occurrence.run_id else None
    if run and run.outcome is not Outcome.DONE:
        return run.outcome or ("blocked" if decisions.in_run(agent, run) else "running")
    return "late" if occurrence.started_at - occurrence.due > LATE_SECONDS else "ran"


def _row(agent: Agent, timing: Timing, each: Occurrence) -> str:
    cost = agent.runs.get(each.run_id).cost if each.run_id else None
    ending = outcome(agent, each)
    if each.letter_key:
        delivery = tr("not delivered") if agent.outbox.holds(each.letter_key) else tr("delivered")
    else:
        delivery = tr("nothing sent") * (ending in ("ran", "late", "failed"))
    facts = [
        tr("Due {when}", when=timing.shown(each.due)),
        each.cause,
        tr("started {time}", time=f"{timing.local(each.started_at):%H:%M:%S}") if each.started_at else "",
        f"{tr(ending)} ({each.why})" if each.why else tr(ending),
        "" if cost is None else f"${cost:.4f}",
        delivery,
    ]
    return " · ".join(filter(None, facts))
