"""/jobs, and the tools for background jobs."""

import asyncio
import functools
from typing import TYPE_CHECKING

from agent.jobs import store
from agent.language import phrase, trn
from agent.toolbox import Tool
from lodger.app import App
from lodger.lazy import Later

if TYPE_CHECKING:
    from agent.jobs.keeper import Keeper

HANDLERS = "bot.handlers.jobs"


def attach(app: App) -> None:
    agent = app.agent
    agent.journal.migrate(store.schema)
    record, wanted = store.JobStore(agent.journal), asyncio.Event()

    @functools.cache
    def keeper() -> "Keeper":
        from agent.jobs.keeper import Keeper

        wanted.set()
        return Keeper(agent)

    async def watch() -> None:
        if not record.running():
            await wanted.wait()
        await keeper().watch()

    def tools() -> list[Tool]:
        from agent.jobs.tools import JobTools

        return JobTools(keeper()).all()

    def status() -> str:
        running = len(record.running())
        return trn("{n} background job: /jobs", "{n} background jobs: /jobs", running) if running else ""

    agent.toolbox.add_group("jobs", "background commands", tools)
    agent.toolbox.add_for_errands(Tool(Later(HANDLERS, "show_job_log", keeper)))
    agent.hooks.briefings.append(record.briefing)
    app.tasks.append(watch)
    app.desk.reporters.append(status)
    app.desk.add_command("jobs", phrase("List and stop background jobs"), Later(HANDLERS, "show"))
    app.desk.add_button("joblog", Later(HANDLERS, "show_log"))
    app.desk.add_button("jobstop", Later(HANDLERS, "stop"))
