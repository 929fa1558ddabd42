"""/triage and its log."""

from agent.config import Mode
from agent.errors import Problem
from agent.language import tr
from agent.letters import Letter
from agent.text import lines
from bot.handlers.paging import page_of
from bot.handlers.visit import Visit
from scheduler import triage


def switch_triage(visit: Visit, argument: str) -> None:
    match argument.lower():
        case "on" if not any(each.kind == "triage" for each in triage.schedules_of(visit.scheduler)):
            visit.errand(tr("Triage"), ("set_triage", {}), mode=Mode.ASK)
        case "off":
            triage.turn_off(visit.scheduler)
            triage.Triage(visit.agent).erase()
            visit.reply(tr("Triage is off, and its log is erased."))
        case "" | "on" | "log":
            visit.reply(triage_log(visit, 0))
        case _:
            raise Problem(tr("Write /triage on, /triage off, or /triage for the log."))


def triage_log(visit: Visit, page: int) -> Letter:
    settings = [
        lines(
            tr("{name} (paused)", name=each.name) if each.paused else each.name,
            *map(str, triage.rules_of(each)),
        )
        for each in triage.schedules_of(visit.scheduler)
        if each.kind == "triage"
    ]
    entries, page, turners = page_of(triage.Triage(visit.agent).log(), page, "automation:log")
    text = "\n\n".join([*(settings or [tr("Triage is off. /triage on starts it.")]), *entries])
    return Letter(title=tr("Triage"), text=text, buttons=turners)
