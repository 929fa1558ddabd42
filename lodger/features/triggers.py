"""Phone triggers, notification triage and /automations. With no trigger set, none of it is imported."""

import asyncio

from agent import errands
from agent.events import Event, Posted
from agent.language import phrase
from agent.letters import Letter
from agent.store.chats import Chat
from agent.toolbox import Context, Plan, Tool
from lodger.app import App
from lodger.lazy import Later
from scheduler import reports, triggers
from scheduler.tasks import Launch

HANDLERS = "bot.handlers.automations"


def _triage(launch: Launch) -> Chat:
    return errands.start(launch.agent, launch.chat, launch.chat.title, ("sort_notifications", {}))


def _digest(launch: Launch) -> Chat:
    from scheduler.triage import Triage

    return Triage(launch.agent).digest(launch)


def _locate(launch: Launch) -> Chat:
    """The words go first, since a location may never come."""
    agent, schedule, occurrence, chat = launch
    reports.tell(agent, schedule, Letter(title=chat.title, text=schedule.prompt, notify=True), occurrence)
    return errands.start(agent, chat, chat.title, ("location", {}))


def attach(app: App) -> None:
    agent, news = app.agent, asyncio.Event()

    def tools() -> list[Tool]:
        from scheduler.triggers.tools import TriggerTools

        return TriggerTools(app.scheduler).all()

    async def sort_notifications(context: Context) -> Plan:
        from scheduler.triage import Triage

        return Triage(agent).sorting(context, app.driver.meter)

    async def sample() -> None:
        while not triggers.ids(agent.journal):
            news.clear()
            await news.wait()
        from scheduler.triggers.sampler import Sampler

        await Sampler(app.scheduler).run(news)

    def hear(event: Event) -> None:
        if isinstance(event, Posted):  # A trigger that is added, paused or resumed in a chat is announced.
            news.set()

    agent.toolbox.add_group("triggers", "act on phone events; notification triage", tools)
    agent.toolbox.add_for_errands(Tool(sort_notifications, untrusted=True))
    agent.listeners.append(hear)
    app.on_wake.append(news.set)
    app.tasks.append(sample)
    app.desk.add_command(
        "automations", phrase("Ready-made automations, and triggers"), Later(HANDLERS, "command")
    )
    app.desk.add_command(
        "preset", phrase("Push chosen files by hand, hourly or daily"), Later(HANDLERS, "add_preset")
    )
    app.desk.add_command(
        "triage",
        phrase("Sort notifications: on, off, or the log"),
        Later("bot.handlers.triage", "switch_triage"),
    )
    app.desk.add_button("automation", Later(HANDLERS, "tap"))
    app.scheduler.kinds |= {"triage": _triage, "digest": _digest, "locate": _locate}
    app.scheduler.on_delete.append(lambda schedule: triggers.forget(agent.journal, schedule.id))
