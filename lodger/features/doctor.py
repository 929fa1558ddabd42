"""/doctor, and what the doctor asks of the service."""

import os

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.hosts.programs import run_program
from agent.language import phrase, spoken, tr
from agent.letters import Letter
from agent.toolbox import Context, Plan, Result, Tool
from bot.handlers.visit import Routes, Visit
from device.termux import on_phone
from lodger.app import App, Operation
from lodger.launching import own_command

DEADLINE_SECONDS = 120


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
    routes = Routes()

    @routes.command("doctor", phrase("Check every part, and say how to fix it"))
    def doctor(visit: Visit, _: str) -> None:
        visit.errand(tr("Doctor"), (run_doctor.__name__, {}))

    async def vitals() -> dict[str, bool]:
        return {
            "paired": bool(app.telegram and app.telegram.pairing.owner()),
            "rival": bool(app.telegram and app.telegram.poller.in_conflict),
        }

    async def try_model() -> float | str:
        from lodger.model_trial import try_model

        return await try_model(app)

    async def android_state() -> dict[str, str]:
        from device.service.state import read

        return await read(app.agent)

    app.agent.toolbox.add_for_errands(Tool(run_doctor))
    app.operations["vitals"] = Operation(vitals, open_to_commands=True)
    app.operations["try_model"] = Operation(try_model, open_to_commands=True)
    if on_phone():
        app.operations["android_state"] = Operation(android_state, open_to_commands=True)
    app.desk.add(routes)
