"""/schedules, and the buttons on what schedules send."""

import time

from agent.config import Mode
from agent.errors import Problem
from agent.language import phrase, tr
from agent.letters import Button, Letter
from agent.text import weekday
from bot.handlers.paging import page_of
from bot.handlers.visit import Routes, Visit, number
from device import termux
from scheduler.store import Occurrence, Schedule, Task
from scheduler.tasks import SNOOZES
from scheduler.timing import Timing

routes = Routes()

HINT = phrase("/schedules help shows how to add and edit.")


LABELS = {
    "show": phrase("Show {id}"),
    "run": phrase("Run {id}"),
    "pause": phrase("Pause {id}"),
    "resume": phrase("Resume {id}"),
    "delete": phrase("Delete {id}"),
}
TOASTS = {
    "run": phrase("Starting"),
    "pause": phrase("Paused"),
    "resume": phrase("Resumed"),
    "delete": phrase("Deleted"),
}


def _listing(visit: Visit, page: int = 0) -> Letter:
    from scheduler.wording import summary

    shown, page, turners = page_of(visit.scheduler.schedules.upcoming_ids(), page, "schedules")
    if not (schedules := [*map(visit.scheduler.schedules.get, shown)]):
        return Letter(
            text=tr('There are no schedules. Ask for one: "Every weekday at 8, summarise my notes".')
        )

    def row(schedule: Schedule) -> list[Button]:
        return [
            Button(label=tr(LABELS[verb], id=schedule.id), data=f"schedule:{verb}:{schedule.id}:{page}")
            for verb in ("show", "run", "resume" if schedule.paused else "pause", "delete")
        ]

    text = "\n\n".join(summary(visit.agent, each, at_a_glance=True) for each in schedules)
    return Letter(text=text, note=tr(HINT), buttons=[*map(row, schedules), *turners])


def _obey(visit: Visit, order: str) -> str:
    from scheduler.orders import obey

    # On a phone, full mode takes a fingerprint, which /mode asks for.
    ceiling = Mode.AUTO if termux.on_phone() and visit.chat.mode is not Mode.FULL else Mode.FULL
    return obey(visit.scheduler, visit.chat, order, ceiling)


@routes.command("schedules", phrase("List, edit and run schedules"))
def schedules(visit: Visit, argument: str) -> None:
    from scheduler.orders import asks_for_the_list

    visit.reply(_listing(visit) if asks_for_the_list(argument) else _obey(visit, argument))


@routes.button("schedules")
def turn_page(visit: Visit, page: str) -> None:
    visit.redraw(_listing(visit, number(page)))


@routes.button("schedule")
def change(visit: Visit, argument: str) -> str | None:
    match argument.split(":"):
        case ["show", schedule_id, _]:
            visit.reply(_obey(visit, f"show {number(schedule_id)}"))
            return None
        case ["pause" | "resume" | "delete" | "run" as verb, schedule_id, page]:
            _obey(visit, f"{verb} {number(schedule_id)}")
            turn_page(visit, page)
            return tr(TOASTS[verb])
    raise Problem(tr("This button no longer works."))


def _occurrence(visit: Visit, occurrence_id: str) -> tuple[Schedule, Occurrence]:
    store = visit.scheduler.schedules
    for occurrence in store.occurrences("id = ? AND letter_key = ?", number(occurrence_id), visit.key):
        return store.get(occurrence.schedule_id), occurrence
    raise Problem(tr("Its schedule has been deleted."))


@routes.button("rerun")
def retry(visit: Visit, occurrence_id: str) -> str:
    schedule, failed = _occurrence(visit, occurrence_id)
    key = f"retry:{failed.id}"
    if not visit.scheduler.fire(schedule, key, tr("retry"), failed.stranger_text, by_owner=True):
        raise Problem(tr("That was already retried. /schedules run {id} runs it once more.", id=schedule.id))
    return tr("Trying again")


@routes.button("reminder")
def settle_reminder(visit: Visit, argument: str) -> None:
    occurrence_id, _, seconds = argument.partition(":")
    schedule, occurrence = _occurrence(visit, occurrence_id)
    if occurrence.why:
        raise Problem(tr("Already done or snoozed."))
    verdict, zone = tr("done"), visit.agent.zone
    if number(seconds) in SNOOZES.values():
        until = Timing.manual(zone).local(time.time() + int(seconds))
        timing = Timing(kind="at", spec=until.isoformat(), zone=zone.key)
        visit.scheduler.add(Task("reminder", schedule.prompt), timing, visit.chat, quiet=schedule.quiet)
        verdict = tr("snoozed until {time}", time=f"{weekday(until.weekday())} {until:%H:%M}")
    visit.scheduler.schedules.mark(occurrence, why=verdict)
    note = verdict[0].upper() + verdict[1:]
    visit.redraw(
        Letter(title=tr("⏰ Reminder"), text=schedule.prompt, code=occurrence.stranger_text, note=note)
    )
