"""/automations, with the ready-made ones, and /preset."""

import shlex
from collections.abc import Callable
from typing import NamedTuple

from agent.config import Mode
from agent.errors import Problem
from agent.language import phrase, tr
from agent.letters import Button, Letter
from agent.providers.provider import Provider
from agent.text import lines
from bot.handlers.triage import triage_log
from bot.handlers.visit import Visit, number
from device.termux import on_phone
from scheduler import triggers, wording
from scheduler.store import Task
from scheduler.timing import Timing
from scheduler.triggers.conditions import Condition
from scheduler.triggers.privacy import uncleared

PRESET_USAGE = phrase(
    "Write /preset manual, hourly or daily, and then the files and folders, or the word all."
)

BRIEFING = phrase(
    "Morning briefing: tell me in a few lines what is in today's calendar, what you have scheduled for "
    "today, and whether the battery needs charging. Leave out what you have no tool for."
)
WATCH = phrase("Message watch: if one of these SMS is urgent or needs an answer from me, tell me in a line.")
LOW_BATTERY = phrase("The battery is below 15%.")


def add_preset(visit: Visit, argument: str) -> None:
    try:
        when, *paths = shlex.split(argument.replace("“", '"').replace("”", '"'))
    except ValueError:
        raise Problem(tr(PRESET_USAGE)) from None
    if when.lower() not in ("manual", "hourly", "daily") or not paths:
        raise Problem(tr(PRESET_USAGE))
    files = {"all_changes": True} if [*map(str.lower, paths)] == ["all"] else {"paths": paths}
    call = ("add_push_preset", {"when": when.lower(), **files})
    visit.errand(tr("Push preset"), call, mode=Mode.ASK)  # The card shows where to.


def _briefing(visit: Visit) -> None:
    daily = Timing.cron(visit.agent.zone, "30 7 * * *")
    made = visit.scheduler.add(Task("prompt", tr(BRIEFING)), daily, visit.chat)
    visit.reply(wording.summary(visit.agent, made))


def _trigger(visit: Visit, **arguments: object) -> None:
    visit.errand(tr("Trigger"), ("add_trigger", arguments))


class ReadyMade(NamedTuple):
    name: str
    about: str
    adopt: Callable[[Visit], None]
    trigger: Condition | None = None  # Only a phone has triggers.

    def __str__(self) -> str:
        return f"{tr(self.name)}: {tr(self.about)} {self.trigger.terms if self.trigger else ''}".strip()


READY_MADE = {
    "briefing": ReadyMade(
        phrase("Morning briefing"), phrase("Your day in a few lines, at 07:30."), _briefing
    ),
    "watch": ReadyMade(
        phrase("Message watch"),
        phrase("The model reads new SMS, and tells you of those that matter."),
        lambda visit: _trigger(visit, when="sms", text=tr(WATCH)),
        trigger=Condition("sms"),
    ),
    "battery": ReadyMade(
        phrase("Low-battery alert"),
        phrase("Below 15%, a message and the phone's location."),
        lambda visit: _trigger(visit, when="battery_below", level=15, kind="locate", text=tr(LOW_BATTERY)),
        trigger=Condition("battery_below"),
    ),
    "push": ReadyMade(
        phrase("Nightly push"),
        phrase("Commits and pushes all changes in this project at 03:00. A card first shows where to."),
        lambda visit: add_preset(visit, "daily all"),
    ),
}


def command(visit: Visit, _: str) -> None:
    visit.reply(_overview(visit))


def _overview(visit: Visit) -> Letter:
    offered = {key: each for key, each in READY_MADE.items() if on_phone() or not each.trigger}
    parts = [str(each) for each in offered.values()]
    buttons = [[Button(label=tr(each.name), data=f"automation:adopt:{key}")] for key, each in offered.items()]
    for schedule in map(visit.scheduler.schedules.get, triggers.ids(visit.agent.journal)):
        condition = Condition(**schedule.details["trigger"])
        parts.append(
            lines(schedule.name, str(condition), tr("Paused") if schedule.paused else condition.terms)
        )
    for tag, provider in _uncleared(visit).items():
        parts.append(
            tr(
                "{name} may log what it is sent, so it gets no messages, files or phone data yet.",
                name=provider.name,
            )
        )
        buttons.append(
            [Button(label=tr("Let {name} see them", name=provider.name), data=f"automation:clear:{tag}")]
        )
    note = tr("A tap adopts one. /schedules then edits, pauses and deletes it.")
    return Letter(title=tr("Automations"), text="\n\n".join(parts), note=note, buttons=buttons)


def _uncleared(visit: Visit) -> dict[str, Provider]:
    watching = map(visit.scheduler.schedules.get, triggers.ids(visit.agent.journal))
    models = {visit.chat.model, *(each.model for each in watching)}
    return {provider.tag: provider for model in models if (provider := uncleared(visit.agent, model))}


def tap(visit: Visit, argument: str) -> None:
    match argument.split(":"):
        case ["adopt", key] if key in READY_MADE:
            READY_MADE[key].adopt(visit)
        case ["clear", tag] if provider := _uncleared(visit).get(tag):
            visit.agent.journal.note(provider.clearance, True)
            visit.redraw(_overview(visit))
        case ["log", page]:
            visit.redraw(triage_log(visit, number(page)))
        case _:
            raise Problem(tr("This button no longer works."))
