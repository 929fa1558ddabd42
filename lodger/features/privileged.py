"""/sh everywhere; on a phone, also the privileged shell and its set-up."""

import re
from dataclasses import replace
from typing import Any

from agent import errands
from agent.errors import Problem
from agent.language import phrase, tr
from agent.letters import Letter
from agent.messages import ToolRequest
from agent.text import cut_middle
from agent.toolbox import Context, Plan, Result, Tool
from agent.tools.shell import for_the_owner
from bot.handlers.visit import Routes, Visit
from device.termux import on_phone
from lodger.app import App, Operation

SHOWN_CHARACTERS = 7500
USAGE = phrase(
    "Send /sh COMMAND. On a phone, /sh shizuku: COMMAND and /sh root: COMMAND run it with more rights."
)

_ACCESS = re.compile(r"(?:(normal|shizuku|root):\s*)?(.*)", re.I | re.S)
_CODE_SPAN = re.compile(r"```(?:\w*\n)?(.*?)```|`([^`]*)`", re.S)

routes = Routes()


async def sh(context: Context, arguments: dict[str, Any]) -> Plan:
    """`shell`, with its output sent to the owner as code."""
    shell = context.agent.toolbox.find(ToolRequest(id="", name="shell", arguments=arguments), context)
    plan = await shell.plan(context, arguments)

    async def perform() -> Result:
        assert plan.perform
        outcome = await plan.perform()
        result = Result(outcome) if isinstance(outcome, str) else outcome
        shown = cut_middle(context.agent.secrets.mask(result.text).strip("\n"), SHOWN_CHARACTERS)
        code = for_the_owner(shown) if shown.strip() else tr("[No output]")
        return replace(result, letters=[Letter(code=code, notify=True)])

    return Plan(plan.action, perform)


@routes.command("sh", phrase("Run a command yourself, with no model"))
def run_typed(visit: Visit, typed: str) -> None:
    parts = _ACCESS.fullmatch(typed)
    assert parts
    access, command = (parts[1] or "normal").lower(), parts[2]
    if span := _CODE_SPAN.fullmatch(command):  # Left in, its backticks would run the command's output.
        command = span[1] or span[2] or ""
    if not command.strip() or (access != "normal" and not on_phone()):
        raise Problem(tr(USAGE))
    arguments = {"command": command} | ({} if access == "normal" else {"access": access})
    errands.start(visit.agent, visit.chat, "/sh", (sh.__name__, {"arguments": arguments}))


def attach(app: App) -> None:
    app.agent.toolbox.add_for_errands(Tool(sh))
    app.desk.add(routes)
    if on_phone():
        _attach_privileged(app)


def _attach_privileged(app: App) -> None:
    from bot.handlers import access
    from device.shizuku import of, tool

    shell = of(app.agent)

    async def lift_limits() -> str:
        from device.shizuku.limits import lift

        return await lift(shell)

    app.agent.toolbox.add(Tool(tool.shell, editable="command"))
    app.agent.toolbox.defer_for_errands(
        "device.shizuku.setup", "check_shells", "install_rish", "pair_adb", "lift_limits"
    )
    app.agent.hooks.guards.append(tool.guard)
    app.operations["lift_limits"] = Operation(lift_limits)
    app.desk.add(access.routes)
