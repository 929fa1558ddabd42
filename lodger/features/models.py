"""/model, and keeping the prices of the model in use up to date."""

import asyncio
import contextlib
import sqlite3
import time

from agent.errors import Problem
from agent.events import Event, Resting, Working
from agent.language import phrase
from agent.models.known import is_nearby
from agent.providers import PRESETS
from agent.toolbox import Tool
from lodger.app import App
from lodger.lazy import Later

HANDLERS = "bot.handlers.models"

LOOK_AGAIN_SECONDS = 3600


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
    app.desk.add_command("model", phrase("Pick a model"), Later(HANDLERS, "command"))
    app.desk.add_button("model", Later(HANDLERS, "tap"))
    listing = Later(HANDLERS, "list_models", app.config.network)
    app.agent.toolbox.add_for_errands(Tool(listing, housekeeping=True))
    app.tasks.append(lambda: _follow_prices(app))
