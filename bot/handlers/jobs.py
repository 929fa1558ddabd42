"""/jobs"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from agent.actions import Action, Effect
from agent.jobs.store import JobStore
from agent.language import tr
from agent.letters import Button, Letter
from agent.toolbox import Context, Plan, Result
from bot.handlers.visit import Visit, number

if TYPE_CHECKING:
    from agent.jobs.keeper import Keeper


LISTED = 8
LOG_BYTES = 3000


def show(visit: Visit, _: str) -> None:
    jobs = JobStore(visit.agent.journal).all()[:LISTED]
    buttons = [
        [Button(label=tr("Log {id}", id=job.id), data=f"joblog:{job.id}")]
        + [Button(label=tr("Stop {id}", id=job.id), data=f"jobstop:{job.id}", style="danger")] * job.running
        for job in jobs
    ]
    visit.reply(Letter(text="\n".join(map(str, jobs)) or tr("There are no jobs."), buttons=buttons))


def show_log(visit: Visit, job_id: str) -> None:
    visit.errand(tr("Jobs"), ("show_job_log", {"id": _known(visit, job_id)}))


def stop(visit: Visit, job_id: str) -> None:
    visit.errand(tr("Jobs"), ("stop_job", {"id": _known(visit, job_id)}))


def _known(visit: Visit, job_id: str) -> int:
    return JobStore(visit.agent.journal).get(number(job_id)).id


async def show_job_log(keeper: Callable[[], "Keeper"], context: Context, id: int) -> Plan:
    async def perform() -> Result:
        job = await keeper().refresh(JobStore(context.agent.journal).get(id))
        log = (await keeper().log(job, LOG_BYTES)).strip()
        return Result(job.headline, [Letter(text=str(job), code=log, note="" if log else tr("No output."))])

    return Plan(Action(tr("Show a job's log"), Effect.NONE, subject=tr("job {id}", id=id)), perform)
