"""/model, and keeping the prices of the model in use up to date."""

import asyncio
import contextlib
import sqlite3
import time

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.events import Event, Resting, Working
from agent.language import phrase, tr
from agent.models.known import is_nearby
from agent.providers import PRESETS
from agent.toolbox import Context, Plan, Result, Tool
from bot.handlers.visit import Routes, Visit
from lodger.app import App

LOOK_AGAIN_SECONDS = 3600

routes = Routes()


@routes.command("model", phrase("Pick a model"))
def model(visit: Visit, words: str) -> None:
    from bot.handlers import models

    models.command(visit, words)


@routes.button("model")
def tap(visit: Visit, data: str) -> str | None:
    from bot.handlers import models

    return models.tap(visit, data)


async def _follow_prices(app: App) -> None:
    """Only after a model has answered, so that no turn waits for a list and none is fetched unused."""
    agent, stirred = app.agent, asyncio.Event()
    looked: dict[str, float] = {}

    def hear(event: Event) -> None:
        if isinstance(event, Resting | Working):
            stirred.set()

    agent.listeners.append(hear)
    while await stirred.wait():
        stirred.clear()
        last = agent.journal.value("SELECT model FROM usage ORDER BY id DESC LIMIT 1") or ""
        name = last.partition("/")[0]
        if name in PRESETS and abs(time.time() - looked.get(name, 0)) > LOOK_AGAIN_SECONDS:
            looked[name] = time.time()
            if not is_nearby(provider := agent.providers.named[name]):
                from agent.models import catalogue

                if not catalogue.is_fresh(agent, provider):
                    with contextlib.suppress(Problem, sqlite3.Error):  # The picker reports such faults.
                        await catalogue.refresh(agent, provider, app.config.network)


def attach(app: App) -> None:
    async def list_models(context: Context, query: str, providers: list[str]) -> Plan:
        async def perform() -> Result:
            from bot.handlers import models

            letter = await models.fetch_and_list(app.agent, query, providers, app.config.network)
            return Result("Listed.", [letter])

        return Plan(Action(tr("List models"), Effect.NONE, ", ".join(providers)), perform)

    app.desk.add(routes)
    app.agent.toolbox.add_for_errands(Tool(list_models, housekeeping=True))
    app.tasks.append(lambda: _follow_prices(app))
