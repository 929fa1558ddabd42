"""/jobs, and the tools for background jobs."""

import asyncio
import functools
from typing import TYPE_CHECKING

from agent import errands
from agent.actions import Action, Effect
from agent.jobs import store
from agent.language import phrase, tr, trn
from agent.letters import Button, Letter
from agent.toolbox import Context, Plan, Result, Tool
from bot.handlers.visit import Routes, Visit, number
from lodger.app import App

if TYPE_CHECKING:
    from agent.jobs.keeper import Keeper

LISTED = 8
LOG_BYTES = 3000


def attach(app: App) -> None:
    agent, routes = app.agent, Routes()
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

    async def show_job_log(_: Context, id: int) -> Plan:
        async def perform() -> Result:
            job = await keeper().refresh(record.get(id))
            log = (await keeper().log(job, LOG_BYTES)).strip()
            return Result(
                job.headline, [Letter(text=str(job), code=log, note="" if log else tr("No output."))]
            )

        return Plan(Action(tr("Show a job's log"), Effect.NONE, subject=tr("job {id}", id=id)), perform)

    def tools() -> list[Tool]:
        from agent.jobs.tools import JobTools

        return JobTools(keeper()).all()

    def status() -> str:
        running = len(record.running())
        return trn("{n} background job: /jobs", "{n} background jobs: /jobs", running) if running else ""

    @routes.command("jobs", phrase("List and stop background jobs"))
    def show(visit: Visit, _: str) -> None:
        jobs = record.all()[:LISTED]
        buttons = [
            [Button(label=tr("Log {id}", id=job.id), data=f"joblog:{job.id}")]
            + [Button(label=tr("Stop {id}", id=job.id), data=f"jobstop:{job.id}", style="danger")]
            * job.running
            for job in jobs
        ]
        visit.reply(Letter(text="\n".join(map(str, jobs)) or tr("There are no jobs."), buttons=buttons))

    @routes.button("joblog")
    def show_log(visit: Visit, job_id: str) -> None:
        errands.start(agent, visit.chat, tr("Jobs"), ("show_job_log", {"id": record.get(number(job_id)).id}))

    @routes.button("jobstop")
    def stop(visit: Visit, job_id: str) -> None:
        errands.start(agent, visit.chat, tr("Jobs"), ("stop_job", {"id": record.get(number(job_id)).id}))

    agent.toolbox.add_group("jobs", "background commands", tools)
    agent.toolbox.add_for_errands(Tool(show_job_log))
    agent.hooks.briefings.append(record.briefing)
    app.tasks.append(watch)
    app.desk.reporters.append(status)
    app.desk.add(routes)
