"""Schedules: the tools, `lodger schedule`, and what their runs tell the owner."""

import functools
from typing import Annotated

from pydantic import BeforeValidator

from agent.config import Mode
from agent.store.chats import Chat
from agent.toolbox import Context, Plan, Tool
from lodger.app import App, Operation
from scheduler import reports
from scheduler.tasks import task_for
from scheduler.timing import Timing


def attach(app: App) -> None:
    agent, scheduler = app.agent, app.scheduler

    async def schedule(
        context: Context,
        prompt: str,
        at: str | None = None,
        cron: str | None = None,
        every: Annotated[str, BeforeValidator(str)] | None = None,
    ) -> Plan:
        """Run prompt later, in a fresh chat, in the owner's time zone. Give one of: at (ISO 8601),
        cron (30 7 * * * is daily at 7:30; Sunday is 0), every (such as 30m)."""
        from scheduler.tools import ScheduleTools

        timing = Timing.parse(agent.zone, at, cron, every)
        when = {"when": f"{timing.kind} {timing.spec}"}
        return await ScheduleTools(scheduler).plan_new(context, task_for(prompt), when)

    def tools() -> list[Tool]:
        from scheduler.tools import ScheduleTools

        return ScheduleTools(scheduler).all()

    async def obey(order: str) -> str:
        from scheduler import orders, wording

        if orders.asks_for_the_list(order):
            return await wording.listing(agent)
        with agent.journal.transaction():
            chat = agent.chats.current(app.address)
            return orders.obey(scheduler, chat, order, Mode.FULL)

    def recall_results(chat: Chat) -> str:
        reports.recall(agent, chat)
        return ""

    agent.toolbox.add(Tool(schedule))
    agent.toolbox.add_group("schedules", "reminders, watches, timed commands; list, edit", tools)
    agent.hooks.letters.append(functools.partial(reports.review, agent))
    agent.hooks.briefings.append(recall_results)
    app.operations["schedule"] = Operation(obey)
    app.on_wake.append(scheduler.wake)
    scheduler.online = lambda: not (app.telegram and app.telegram.poller.cause)
