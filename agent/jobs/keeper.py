"""Starting and stopping jobs, and noticing when they end."""

import asyncio
import contextlib
import logging
import time
from secrets import token_hex

from agent import leftovers
from agent.core import Agent
from agent.errors import Problem
from agent.jobs import process
from agent.jobs.store import Job, JobState, JobStore
from agent.language import tr
from agent.letters import Letter
from agent.toolbox import Context

logger = logging.getLogger(__name__)

MAX_RUNNING = 4  # on one host. Each takes several processes, and Android allows Termux 32.
MAX_ENDED = 20
FIRST_PAUSE, LONGEST_PAUSE, UNREACHABLE_PAUSE = 0.2, 10, 60
LOST_SECONDS = 86_400  # A phone can well be offline for a night.
NOTICE_BYTES = 600


class Keeper:
    def __init__(self, agent: Agent) -> None:
        self._agent, self.store = agent, JobStore(agent.journal)
        self._started: asyncio.Queue[int] = asyncio.Queue()
        self._stopping: set[int] = set()

    async def watch(self) -> None:
        """Runs as long as the service does, and has no timer while there is no job."""
        async with asyncio.TaskGroup() as group:
            for job in self.store.running():
                group.create_task(self._follow(job.id))
            while True:
                group.create_task(self._follow(await self._started.get()))

    async def start(self, context: Context, command: str) -> Job:
        if sum(job.host == context.workspace.project.host for job in self.store.running()) >= MAX_RUNNING:
            raise Problem(f"{MAX_RUNNING} jobs are running, which is the limit. Stop one, or wait for it.")
        workspace, token, added = context.workspace, token_hex(8), list[int]()
        await self._discard_old()

        def record(handle: str) -> None:
            where = {
                "chat_id": context.chat.id,
                "project_id": workspace.project.id,
                "host": workspace.project.host,
            }
            added.append(
                self.store.add(**where, command=self._agent.secrets.mask(command), token=token, handle=handle)
            )

        try:
            await process.launch(workspace.host, token, command, workspace.root, record)
        finally:  # It may be running even if the launch was cut off.
            for job_id in added:
                self._started.put_nowait(job_id)
        return self.store.get(added[0])

    async def stop(self, job: Job) -> Job:
        try:
            job = await self.refresh(job)
        except (Problem, OSError):  # If the host ever answers again, the job is ended then.
            if await leftovers.end(self._agent, job.host, job.handle):
                return self.store.change(job, state=JobState.LOST, ended_at=time.time())
        if not job.running:
            return job
        self._stopping.add(job.id)
        try:
            await process.stop(self._agent.hosts.get(job.host), job.token, job.handle)
            if (await process.state(self._agent.hosts.get(job.host), job.token))[0] is JobState.RUNNING:
                raise Problem(tr("Job {job} could not be stopped, and still runs.", job=job.id))
            return self.store.change(job, state=JobState.STOPPED, ended_at=time.time())
        finally:
            self._stopping.discard(job.id)

    async def log(self, job: Job, size: int) -> str:
        return await process.tail(self._agent.hosts.get(job.host), job.token, size, self._agent.secrets.mask)

    async def refresh(self, job: Job) -> Job:
        """Ask the host. Whoever first finds that the job has ended tells the owner."""
        if not job.running:
            return job
        state, status = await process.state(self._agent.hosts.get(job.host), job.token)
        ending = "" if state is JobState.RUNNING else await self.log(job, NOTICE_BYTES)
        if (job := self.store.get(job.id)).silent_since:
            job = self.store.change(job, silent_since=None)
        return job if state is JobState.RUNNING else self._end(job, state, status, ending)

    def _end(self, job: Job, state: JobState, status: int | None = None, ending: str = "") -> Job:
        if not job.running or job.id in self._stopping:
            return job
        with self._agent.journal.transaction():
            job = self.store.change(job, state=state, status=status, ended_at=time.time())
            notice = Letter(text=f"{'✅' if status == 0 else '⚠️'} {job}", code=ending.strip(), notify=True)
            self._agent.outbox.post(self._agent.chats.get(job.chat_id).address, notice)
        return job

    async def _follow(self, job_id: int) -> None:
        pause = FIRST_PAUSE
        while job := next((job for job in self.store.running() if job.id == job_id), None):
            try:
                if not (await self.refresh(job)).running:
                    return
                pause = min(pause * 1.3, LONGEST_PAUSE)
            except Exception as error:  # Whatever is wrong with one host must not end the service.
                logger.info("Job %s cannot be checked: %s", job_id, error)
                self._note_silence(job_id)
                pause = min(pause * 2, UNREACHABLE_PAUSE)
            await asyncio.sleep(pause)

    def _note_silence(self, job_id: int) -> None:
        for job in (job for job in self.store.running() if job.id == job_id):
            if not job.silent_since:
                self.store.change(job, silent_since=time.time())
            elif time.time() - job.silent_since > LOST_SECONDS:
                self._end(job, JobState.LOST)

    async def _discard_old(self) -> None:
        for job in [job for job in self.store.all() if not job.running][MAX_ENDED:]:
            self.store.remove(job)
            with contextlib.suppress(Problem, OSError):
                await process.discard(self._agent.hosts.get(job.host), job.token)
