"""/plan, and the buttons on a plan."""

import time

from agent import controls, planning
from agent.errors import Problem
from agent.language import tr
from agent.letters import Letter
from agent.store.queue import Prompt
from agent.store.runs import RunState
from bot.handlers.runs import held_argument
from bot.handlers.visit import Visit


def plan(visit: Visit, task: str) -> None:
    agent = visit.agent
    if task.lower() == "off" and not visit.chat.planning:
        raise Problem(tr("This chat is not planning."))
    if agent.runs.unfinished(visit.chat.id):
        raise Problem(tr("A run is under way. Wait for it, or /stop it first."))
    if task.lower() == "off":
        agent.chats.change(visit.chat, planning=False)
        visit.reply(tr("Planning is off."))
        return
    agent.providers.resolve(agent.config.plan_model or visit.chat.model)
    agent.chats.change(visit.chat, planning=True)
    visit.reply(
        tr(
            "Planning with {model}: I only read until you approve a plan. /plan off ends it.",
            model=visit.chat.model,
        )
        + ("" if task else "\n" + tr("What should I plan?"))
    )
    if task:
        visit.say(held_argument(visit, task))


def _settle(visit: Visit, ticket: str, outcome: str) -> None:
    agent, chat = visit.agent, visit.chat
    run = agent.runs.latest(chat.id)
    if not (
        chat.planning
        and run
        and run.state is RunState.ENDED
        and not agent.queue.waiting(chat.id)
        and ticket == planning.ticket(agent, chat, run)
    ):
        raise Problem(tr("The chat has moved on since that plan. Nothing ran because of this tap."))
    agent.chats.change(chat, planning=False)
    plans = [entry.message.text for entry in agent.log.context(chat) if entry.message.role == "assistant"]
    visit.redraw(Letter(title=tr("Plan"), markdown=plans[-1], note=outcome))


def approve(visit: Visit, ticket: str) -> str:
    _settle(visit, ticket, tr("✅ Approved"))
    controls.say(visit.agent, visit.chat, Prompt(text=planning.GO_AHEAD, at=time.time(), held=True))
    return tr("Approved")


def deny(visit: Visit, ticket: str) -> str:
    _settle(visit, ticket, tr("🚫 Denied. Planning is off."))
    controls.note(visit.agent, visit.chat, "The owner turned this plan down. Do not carry it out.")
    return tr("Denied")
