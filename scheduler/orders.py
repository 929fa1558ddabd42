"""What can be done to schedules, the same from /schedules, `lodger schedule` and the model's tools."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from agent.config import Mode
from agent.errors import Problem
from agent.language import tr
from agent.store.chats import Chat
from agent.store.grants import Reach, Rule
from agent.store.outbox import new_key
from agent.text import lines
from scheduler import options, wording
from scheduler.store import DESCRIBED, Schedule, Task
from scheduler.tasks import kind_named
from scheduler.timer import Scheduler
from scheduler.timing import Timing

Change = Literal["pause", "resume", "run", "delete"]
WRITTEN = ("prompt", "reminder", "command", "routine")  # the kinds whose text is the whole task


def usage() -> str:
    return lines(
        "list",
        tr("show N: with its history"),
        "pause N, resume N, run N, delete N",
        tr("add KIND WHEN: TEXT, where KIND is {kinds}", kinds=", ".join(WRITTEN)),
        tr("edit N OPTION VALUE"),
        *(f"  {name}: {tr(meaning)}" for name, meaning in options.HELP.items()),
    )


def asks_for_the_list(order: str) -> bool:
    return order.lower().split()[:1] in ([], ["list"])


def obey(scheduler: Scheduler, chat: Chat, order: str, ceiling: Mode) -> str:
    """The owner's own words, unless they ask for the list. Call it inside a transaction."""
    agent, get = scheduler.agent, scheduler.schedules.get
    verb, number, name, value = (*order.split(None, 3), "", "", "", "")[:4]
    verb, numbered = verb.lower(), re.fullmatch(r"[0-9]{1,17}", number)
    match verb:
        case "help":
            return usage()
        case "show" | "history" if numbered:
            return wording.details(agent, get(int(number)))
        case "pause" | "resume" | "run" | "delete" if numbered:
            return change(scheduler, get(int(number)), verb)
        case "edit" if numbered and name:
            schedule = get(int(number))
            changes = edits(scheduler, chat, schedule, {name: value}, ceiling)
            return edit(scheduler, schedule, changes, vouched=True)
        case "add" if parts := re.fullmatch(r"\s*\w+\s+(\w+)\s+(.+?):\s+(.+)", order, re.S):
            if (kind := parts[1].lower()) not in WRITTEN:
                raise Problem(
                    tr(
                        '"{kind}" is not a kind of schedule. These are: {names}.',
                        kind=parts[1],
                        names=", ".join(WRITTEN),
                    )
                )
            columns = options.columns(agent, chat, Timing.manual(agent.zone), {"when": parts[2]}, ceiling)
            return add(scheduler, chat, Task(kind, parts[3].strip()), columns, vouched=True)
    raise Problem(lines(tr('I did not follow "{order}". These work:', order=order), usage()))


def add(scheduler: Scheduler, chat: Chat, task: Task, columns: Mapping[str, Any], vouched: bool) -> str:
    kind_named(scheduler.kinds, task.kind)
    with scheduler.agent.journal.transaction():
        rest = {name: value for name, value in columns.items() if name not in ("timing", "next_due")}
        return _saved(scheduler, scheduler.add(task, columns["timing"], chat, **rest), vouched)


def edits(
    scheduler: Scheduler, chat: Chat, schedule: Schedule, given: Mapping[str, str], ceiling: Mode
) -> dict[str, Any]:
    changes = options.columns(scheduler.agent, chat, schedule.timing, given, ceiling)
    if "prompt" in changes and schedule.kind in DESCRIBED:
        raise Problem(
            tr("The text of a {kind} only describes it, and cannot be changed.", kind=schedule.kind)
        )
    if "trigger" in schedule.details and "when" in map(str.lower, given):
        raise Problem(tr("This is a trigger. To change what it waits for, say so in the chat."))
    if changes.keys() & {"prompt", "project_id", "model"}:  # Else new work would borrow the old work's mode.
        changes.setdefault("mode", ceiling if schedule.mode.above(ceiling) else schedule.mode)
    return changes


def edit(scheduler: Scheduler, schedule: Schedule, changes: Mapping[str, Any], vouched: bool) -> str:
    with scheduler.agent.journal.transaction():
        scheduler.schedules.change(schedule, **changes)
        scheduler.check_soon()
        return _saved(scheduler, scheduler.schedules.get(schedule.id), vouched and "prompt" in changes)


def _saved(scheduler: Scheduler, schedule: Schedule, vouched: bool) -> str:
    """A command that the owner typed or approved is granted to its schedule."""
    agent = scheduler.agent
    if vouched and schedule.kind == "command":
        rule = Rule(tool="shell", reach=Reach.EXACT, pattern=schedule.prompt.strip())
        agent.grants.add(rule, agent.projects.get(schedule.project_id).location, schedule.id)
    return wording.summary(agent, schedule)


def change(scheduler: Scheduler, schedule: Schedule, verb: str, by_owner: bool = True) -> str:
    with scheduler.agent.journal.transaction():
        scheduler.check_soon()
        match verb:
            case "run":
                if not scheduler.fire(schedule, new_key(), tr("run now"), by_owner=by_owner):
                    raise Problem(tr("Schedule {number} is paused.", number=schedule.id))
                return tr("Starting schedule {number}.", number=schedule.id)
            case "delete":
                scheduler.delete(schedule)
                return tr("Deleted schedule {number}.", number=schedule.id)
            case "pause":
                scheduler.pause(schedule)
            case "resume":
                scheduler.schedules.resume(schedule)
        return wording.summary(scheduler.agent, scheduler.schedules.get(schedule.id))
