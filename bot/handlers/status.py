"""/status: a glance, and the details behind it."""

import asyncio
import contextlib
import shutil
import sqlite3

from agent import decisions
from agent.errors import Problem
from agent.language import phrase, tr, trn
from agent.letters import Button, Letter
from agent.models import known
from agent.models.meter import Meter, amount
from agent.store.chats import Chat
from agent.store.outbox import new_key
from agent.store.runs import RunState
from agent.text import duration, lines, one_line
from bot.handlers.visit import WARNING, Routes, Visit, back
from device import termux

routes = Routes()

_battery_readings: dict[str, asyncio.Task[None]] = {}  # by the key of the letter that awaits one


@routes.command("status", phrase("What is going on"))
def status(visit: Visit, _: str) -> None:
    _show_glance(visit, new_key())


@routes.button("status")
def turn(visit: Visit, page: str) -> None:
    if page not in ("glance", "details"):
        raise Problem(tr("This button no longer works."))
    if reading := _battery_readings.pop(visit.key or "", None):
        reading.cancel()
    if page == "details":
        visit.redraw(_details(visit))
    else:
        _show_glance(visit, visit.key or new_key())


def _show_glance(visit: Visit, key: str) -> None:
    """The phone can take seconds to answer, so its battery is filled in afterwards."""
    outbox, letter = visit.agent.outbox, _glance(visit)

    async def add_battery() -> None:
        with contextlib.suppress(Problem, sqlite3.Error, KeyError):  # /doctor reports such faults.
            battery = await termux.read("battery-status")
            line = tr("Battery: {percent}%", percent=battery["percentage"])
            line += " ⚡" * (battery["plugged"] != "UNPLUGGED")
            outbox.revise(visit.address, letter.model_copy(update={"text": lines(letter.text, line)}), key)
        del _battery_readings[key]

    outbox.post(visit.address, letter, key)
    if shutil.which("termux-battery-status"):
        visit.agent.journal.after_commit(
            lambda: _battery_readings.setdefault(key, asyncio.create_task(add_battery()))
        )


def _glance(visit: Visit) -> Letter:
    agent, chat, meter = visit.agent, visit.chat, Meter(visit.agent)
    others = [each for each in agent.chats.unfinished_at(visit.address) if each.id != chat.id]
    project, queued = agent.projects.get(chat.project_id), len(agent.queue.waiting(chat.id))
    spent = agent.journal.value("SELECT total(dollars) FROM usage WHERE day = ?", meter.today)
    text = lines(
        *(line for line in _reports(visit).splitlines() if line.startswith(WARNING)),
        _activity(visit, chat),
        *(f"{other.title or tr('An earlier chat')}\n{_activity(visit, other)}" for other in others),
        trn("{n} message queued", "{n} messages queued", queued) if queued else "",
        tr("Planning: nothing is changed until you approve a plan.") if chat.planning else "",
        tr("Model: {model}", model=chat.model),
        tr("Mode: {mode}", mode=chat.mode),
        tr("This chat holds other people's text, so commands ask.") if agent.log.is_marked(chat) else "",
        tr("Project: {name} (read-only)", name=project.name)
        if project.read_only
        else tr("Project: {name}", name=project.name),
        _context(visit, meter.last_size(chat)),
        tr("Spent today: {cost}", cost=amount(spent, "dollars")),
        _next_schedule(visit),
    )
    return Letter(
        title=tr("Status"), text=text, buttons=[[Button(label=tr("Details"), data="status:details")]]
    )


def _details(visit: Visit) -> Letter:
    text = lines(
        tr("Workspace: {folder}", folder=visit.agent.projects.get(visit.chat.project_id).location),
        tr("Time zone: {zone}", zone=visit.agent.zone.key),
        _reports(visit),
    )
    return Letter(title=tr("Status"), text=text, buttons=[[back("status:glance")]])


def _reports(visit: Visit) -> str:
    return lines(*(report() for report in visit.reporters))


def _activity(visit: Visit, chat: Chat) -> str:
    if not (run := visit.agent.runs.unfinished(chat.id)):
        return tr("Idle")
    if run.state is RunState.PARKED:
        return tr("Paused: /resume goes on")
    cards = [each.card for each in decisions.on(visit.agent, chat.channel) if each.call.run_id == run.id]
    return lines(*(tr("Waiting for you. {card}", card=card.summary) for card in cards)) or trn(
        "Working for {time}, {n} step so far",
        "Working for {time}, {n} steps so far",
        run.steps,
        time=duration(run.age),
    )


def _context(visit: Visit, used: int) -> str:
    with contextlib.suppress(Problem):  # Its provider may have left the config.
        if size := known.look_up(visit.agent, visit.chat.model).info.context:
            return tr("Context: {share:.0%} used", share=used / size)
    return trn("Context: {n:,} token", "Context: {n:,} tokens", used)


def _next_schedule(visit: Visit) -> str:
    schedules = visit.scheduler.schedules
    if not (due := schedules.earliest()):
        return ""
    first = schedules.due(due, 1)[0]
    return tr("Next schedule: {when}, {name}", when=first.timing.shown(due), name=one_line(first.name, 40))
