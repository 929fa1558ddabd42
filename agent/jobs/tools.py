"""The model's tools for background jobs."""

import asyncio
import time
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from agent.actions import Action, Effect
from agent.commands import classify
from agent.errors import Problem
from agent.jobs.keeper import Keeper
from agent.jobs.store import Job
from agent.language import tr
from agent.toolbox import Context, Plan, Result, Tool
from agent.tools.output import KEPT_END, shortened
from agent.tools.shell import describe_command


class JobTools:
    def __init__(self, keeper: Keeper) -> None:
        self._keeper, self._store = keeper, keeper.store

    def all(self) -> list[Tool]:
        return [
            Tool(self.start_job, editable="command"),
            Tool(self.job_output),
            Tool(self.list_jobs),
            Tool(self.stop_job),
        ]

    async def start_job(self, context: Context, command: str) -> Plan:
        """Run a bash command in the background, with no time limit. The owner is told when it ends."""

        async def perform() -> str:
            return f"Started job {(await self._keeper.start(context, command)).id}."

        action = await describe_command(command, context.workspace)
        # Even one that only reads must not be started again after a crash.
        return Plan(replace(action, title=tr("Run a command in the background"), effects=Effect.RUN), perform)

    async def job_output(
        self, context: Context, id: int, wait: Annotated[int, Field(ge=0, le=3600)] = 0
    ) -> Plan:
        """A job's state and log. wait: up to this many seconds for it to end."""
        known = self._job(context, id)

        async def perform() -> Result:
            job, deadline = await self._keeper.refresh(known), time.monotonic() + wait
            while job.running and time.monotonic() < deadline:
                await asyncio.sleep(0.25)
                job = self._store.get(id)
            log = shortened(context, await self._keeper.log(job, KEPT_END))
            self._store.change(job, told=not job.running)
            theirs = classify(job.command).downloads
            return Result(f"{log}\n[{job.headline}]", failed=bool(job.status), untrusted=theirs)

        return Plan(Action(tr("Read a job's log"), Effect.READ, subject=tr("job {id}", id=id)), perform)

    async def list_jobs(self, context: Context) -> Plan:
        """List this project's jobs."""

        async def perform() -> str:
            here = [job for job in self._store.all() if job.project_id == context.workspace.project.id]
            return "\n".join(map(str, here)) or "There are no jobs."

        return Plan(Action(tr("List jobs"), Effect.READ), perform)

    async def stop_job(self, context: Context, id: int) -> Plan:
        """End a job and all that it started."""
        job = self._job(context, id)

        async def perform() -> str:
            return (
                f"{self._store.change(await self._keeper.stop(job), told=not context.chat.errand).headline}."
            )

        # The owner's own Stop button works in a read-only project too, and waits for no writer.
        effect = Effect.NONE if context.chat.errand else Effect.RUN
        return Plan(
            Action(
                tr("Stop a job"), effect, subject=tr("job {id}", id=id), detail=job.command, language="bash"
            ),
            perform,
        )

    def _job(self, context: Context, job_id: int) -> Job:
        job = self._store.get(job_id)
        if job.project_id != context.workspace.project.id and not context.chat.errand:
            raise Problem(f"Job {job_id} belongs to another project.")
        return job
