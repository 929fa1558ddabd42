"""The model's tools for schedules, beyond the core `schedule`."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import phrase, tr
from agent.text import lines
from agent.toolbox import Context, Plan, Tool
from agent.tools.shell import describe_command
from scheduler import options, orders, wording
from scheduler.options import HELP
from scheduler.store import Task
from scheduler.timer import Scheduler
from scheduler.timing import Timing

Options = Annotated[
    dict[str, str | float], Field(description="; ".join(f"{name}: {words}" for name, words in HELP.items()))
]


_ADDING = {
    "prompt": phrase("Add a schedule"),
    "reminder": phrase("Add a schedule: a reminder"),
    "command": phrase("Add a schedule: a command"),
    "routine": phrase("Add a schedule: a routine"),
}
_CHANGING = {
    "pause": phrase("Pause a schedule"),
    "resume": phrase("Resume a schedule"),
    "run": phrase("Run a schedule"),
    "delete": phrase("Delete a schedule"),
}


def _plan(action: Action, do: Callable[[], str]) -> Plan:
    async def perform() -> str:
        return do()

    return Plan(action, perform)


def _as_text(given: Options | None) -> dict[str, str]:
    return {name.lower(): str(value) for name, value in (given or {}).items()}


async def _risk(context: Context, kind: str, text: str) -> str | None:
    return (await describe_command(text, context.workspace)).risk if kind == "command" else None


class ScheduleTools:
    def __init__(self, scheduler: Scheduler) -> None:
        self._agent, self._scheduler, self._schedules = scheduler.agent, scheduler, scheduler.schedules

    def all(self) -> list[Tool]:
        return [
            Tool(self.add_schedule),
            Tool(self.edit_schedule),
            Tool(self.change_schedule),
            Tool(self.list_schedules),
        ]

    async def plan_new(self, context: Context, task: Task, given: dict[str, str]) -> Plan:
        agent, chat = self._agent, context.chat
        if not task.text.strip() or "text" in given:
            raise Problem(f"Give the {task.kind} once, and not empty.")
        columns = options.columns(agent, chat, Timing.manual(agent.zone), given, chat.mode)
        timing, mode = columns["timing"], columns.get("mode")
        action = Action(
            tr(_ADDING[task.kind]),
            Effect.SCHEDULE,
            lines(str(timing), wording.options(agent, columns), mode and tr("Mode: {mode}", mode=mode)),
            task.text,
            remark=wording.next_times(timing),
            risk=await _risk(context, task.kind, task.text),
        )
        return _plan(
            action, lambda: orders.add(self._scheduler, chat, task, columns, bool(context.call.card))
        )

    async def add_schedule(
        self,
        context: Context,
        kind: Literal["prompt", "reminder", "command", "routine"],
        text: str,
        when: Annotated[str, Field(description=HELP["when"])],
        options: Options | None = None,
    ) -> Plan:
        """Add a schedule. Only a prompt calls a model: a reminder shows text, a command runs it in bash,
        and a routine replays the screen routine of that name."""
        return await self.plan_new(context, Task(kind, text), _as_text(options) | {"when": when})

    async def edit_schedule(self, context: Context, number: int, options: Options) -> Plan:
        """Change a schedule's options."""
        schedule, given, chat = self._schedules.get(number), _as_text(options), context.chat
        if not (changes := orders.edits(self._scheduler, chat, schedule, given, chat.mode)):
            raise Problem("Give at least one option.")
        action = Action(
            tr("Edit a schedule"),
            Effect.SCHEDULE,
            schedule.name,
            lines(*(f"{name}: {value}" for name, value in given.items())),
            remark=f"{timing}\n{wording.next_times(timing)}" if (timing := changes.get("timing")) else "",
            risk=await _risk(context, schedule.kind, given["text"]) if "text" in given else None,
        )
        return _plan(action, lambda: orders.edit(self._scheduler, schedule, changes, bool(context.call.card)))

    async def change_schedule(self, context: Context, number: int, change: orders.Change) -> Plan:
        """Pause, resume or delete a schedule, or run it now."""
        schedule = self._schedules.get(number)
        borrows = change in ("run", "resume") and schedule.mode.above(context.chat.mode)
        risk = tr("It runs in {mode} mode.", mode=schedule.mode) if borrows else None
        action = Action(tr(_CHANGING[change]), Effect.SCHEDULE, schedule.name, risk=risk)
        return _plan(action, lambda: orders.change(self._scheduler, schedule, change, by_owner=False))

    async def list_schedules(self, context: Context, number: int | None = None) -> Plan:
        """List the schedules. With a number, show that one in full, with its history."""
        agent, schedule = self._agent, self._schedules.get(number) if number else None

        async def perform() -> str:
            return wording.details(agent, schedule) if schedule else await wording.listing(agent)

        return Plan(Action(tr("List schedules"), Effect.READ), perform)
