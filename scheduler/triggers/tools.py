"""The tools that set up triggers and triage."""

from dataclasses import asdict, replace
from datetime import time
from typing import Annotated, Literal

from pydantic import Field

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import tr
from agent.text import lines
from agent.toolbox import Context, Plan, Tool
from device.phone.plans import Line, local_file
from device.screen import apps
from scheduler import triage, triggers, wording
from scheduler.steps import asker
from scheduler.store import Schedule, Task
from scheduler.tasks import task_for
from scheduler.timer import Scheduler
from scheduler.timing import Timing
from scheduler.triggers.conditions import KINDS, Condition
from scheduler.triggers.privacy import require_clearance
from scheduler.triggers.sampler import FAULTS, Watch, explain

When = Annotated[str, Field(json_schema_extra={"enum": list(KINDS)})]
Interval = Annotated[int, Field(ge=0, le=86400)]


class TriggerTools:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler, self._agent = scheduler, scheduler.agent

    def all(self) -> list[Tool]:
        return [Tool(self.add_trigger), Tool(self.set_triage)]

    async def add_trigger(
        self,
        context: Context,
        when: When,
        text: str,
        kind: Literal["prompt", "reminder", "command", "routine", "locate"] = "prompt",
        level: Annotated[int, Field(ge=0, le=100)] = 0,
        network: Line = "",
        place: list[float] | None = None,
        radius: Annotated[int, Field(ge=50, le=100_000)] = Condition.radius,
        app: Line = "",
        sender: Line = "",
        contains: Line = "",
        folder: str = "",
        glob: Line = "",
        check_seconds: Interval = 0,
        cooldown_seconds: Interval = Condition.cooldown_seconds,
        replaces: int = 0,
    ) -> Plan:
        """Each time something happens on the phone, do text: a prompt, a reminder, a command, a routine,
        or (locate) an alert with a map pin. Settings: battery_below level; wifi network; place [latitude,
        longitude] and radius in m; sms sender, contains; notification app, sender, contains; app_open app;
        file folder, glob. * is a wildcard. Leave check_seconds out unless the owner wants less delay. It
        becomes a schedule, and is listed, paused and deleted as one. replaces is the number of a trigger
        that this one takes the place of."""
        if replaces and replaces not in triggers.ids(self._agent.journal):
            raise Problem(f"Schedule {replaces} is not a trigger.")
        old = self._scheduler.schedules.find(replaces)
        watched = await local_file(context, folder) if folder else None
        folder = watched.path if watched else ""
        if app and when == "app_open":
            app = await apps.find(context, app)
        settings = (level, network, place, radius, app, sender, contains, folder, glob)
        condition = Condition(when, *settings, check_seconds, cooldown_seconds)
        condition.check()
        chat, task = asker(context), task_for(text) if kind == "prompt" else Task(kind, text)
        if condition.source.brings_text and task.kind == "prompt":
            require_clearance(self._agent, chat.model)

        async def perform() -> str:
            made = await self._add(context, task, condition, "news" if task.kind == "prompt" else "always")
            if old and old.id != made.id:
                self._scheduler.delete(old)
            return lines(made.name, str(condition), condition.terms)

        private = condition.source.personal or kind == "locate"
        action = Action(
            tr("Replace {schedule}", schedule=old.name) if old else tr("Add a trigger"),
            Effect.SCHEDULE | Effect.PERSONAL if private else Effect.SCHEDULE,
            f"{condition}\n{condition.terms}",
            f"{wording.kind_of(task.kind)}: {task.text}",
            outside=bool(watched and not watched.inside),
        )
        return Plan(action, perform)

    async def set_triage(
        self,
        context: Context,
        matters: str = triage.MATTERS,
        rules: list[triage.Rule] | None = None,
        digest_at: str = "18:00",
        check_seconds: Interval = 0,
    ) -> Plan:
        """Turn notification triage on, or replace all its settings. The first rule that fits decides; a model
        sorts the rest by matters: what the owner wants to hear at once. The owner's /triage shows the
        settings and the log, and turns it off."""
        try:
            at = time.fromisoformat(digest_at.strip().zfill(5))
        except ValueError:
            raise Problem(f'"{digest_at}" is not a time of day such as 18:00.') from None
        chat, condition = asker(context), replace(triage.CONDITION, check_seconds=check_seconds)
        condition = replace(condition, cooldown_seconds=2 * condition.interval)
        require_clearance(self._agent, chat.model)

        async def perform() -> str:
            task = Task("triage", matters, {"rules": [rule.model_dump() for rule in rules or []]})
            made = await self._add(context, task, condition, "news")
            daily = Timing.cron(self._agent.zone, f"{at.minute} {at.hour} * * *")
            with self._agent.journal.transaction():
                digest = self._scheduler.add(Task("digest", tr("Digest of notifications")), daily, chat)
                triage.turn_off(self._scheduler, but=(made.id, digest.id))
            return lines(
                tr("Triage is on, with a digest at {time}. /triage shows its log.", time=f"{at:%H:%M}"),
                condition.terms,
            )

        subject = tr(
            "{model} reads the notifications that no rule sorts. Digest at {time}.",
            model=chat.model,
            time=f"{at:%H:%M}",
        )
        detail = lines(matters, *map(str, rules or []))
        effects = Effect.SCHEDULE | Effect.PERSONAL
        return Plan(
            Action(tr("Sort your notifications"), effects, f"{subject}\n{condition.terms}", detail), perform
        )

    async def _add(self, context: Context, task: Task, condition: Condition, report: str) -> Schedule:
        """The baseline is read first, so a trigger that could never fire is not saved."""
        agent, source = self._agent, condition.source
        try:
            baseline, _, _ = condition.step(None, await source.read(agent, condition.folder))
        except FAULTS as fault:
            refusal = tr("Nothing was saved, since I cannot read {source}.", source=tr(source.name))
            raise Problem(f"{refusal} {explain(fault)}") from None
        task = task._replace(details={**task.details, "trigger": asdict(condition)})
        with agent.journal.transaction():
            made = self._scheduler.add(task, condition.timing(agent.zone), asker(context), report=report)
            if not agent.journal.recall(triggers.fact(made.id)):
                agent.journal.note(triggers.fact(made.id), asdict(Watch(baseline)))
        return made
