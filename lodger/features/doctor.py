"""/doctor, and what the doctor asks of the service."""

import os

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.hosts.programs import run_program
from agent.language import phrase, spoken, tr
from agent.letters import Letter
from agent.toolbox import Context, Plan, Result, Tool
from bot.handlers.visit import Visit
from device.termux import on_phone
from lodger.app import App, Operation
from lodger.launching import own_command
from lodger.lazy import Later

DEADLINE_SECONDS = 120


def _command(visit: Visit, _: str) -> None:
    visit.errand(tr("Doctor"), (run_doctor.__name__, {}))


async def run_doctor(_: Context) -> Plan:
    async def perform() -> Result:
        """In a child, so that the checks leave nothing in the service's memory."""
        command = (*own_command(), "doctor", "--language", spoken())
        output = await run_program(*command, seconds=DEADLINE_SECONDS, env=os.environ)
        if not (report := output.text.strip()):
            raise Problem(tr("The doctor could not start. Run `lodger doctor` in a terminal to see why."))
        title = tr("Doctor: something needs fixing") if output.status else tr("Doctor: nothing failed")
        return Result(
            report, [Letter(title=title, code=report, note=tr("This is safe to share."), notify=True)]
        )

    return Plan(Action(tr("Check"), Effect.READ, subject=tr("every part")), perform)


def attach(app: App) -> None:
    async def vitals() -> dict[str, bool]:
        return {
            "paired": app.is_paired,
            "rival": bool(app.telegram and app.telegram.poller.in_conflict),
        }

    app.agent.toolbox.add_for_errands(Tool(run_doctor))
    app.offer(vitals, Later("lodger.model_trial", "try_model", app), open_to_commands=True)
    if on_phone():
        reading = Later("device.service.state", "read", app.agent)
        app.operations["android_state"] = Operation(reading, open_to_commands=True)
    app.desk.add_command("doctor", phrase("Check every part, and say how to fix it"), _command)
