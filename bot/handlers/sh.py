"""/sh"""

import re
from dataclasses import replace
from typing import Any

from agent.errors import Problem
from agent.language import phrase, tr
from agent.letters import Letter
from agent.messages import ToolRequest
from agent.text import cut_middle
from agent.toolbox import Context, Plan, Result
from agent.tools.shell import for_the_owner
from bot.handlers.visit import Visit
from device.termux import on_phone

SHOWN_CHARACTERS = 7500
USAGE = phrase(
    "Send /sh COMMAND. On a phone, /sh shizuku: COMMAND and /sh root: COMMAND run it with more rights."
)

_ACCESS = re.compile(r"(?:(normal|shizuku|root):\s*)?(.*)", re.I | re.S)
_CODE_SPAN = re.compile(r"```(?:\w*\n)?(.*?)```|`([^`]*)`", re.S)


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


def run_typed(visit: Visit, typed: str) -> None:
    parts = _ACCESS.fullmatch(typed)
    assert parts
    access, command = (parts[1] or "normal").lower(), parts[2]
    if span := _CODE_SPAN.fullmatch(command):  # Left in, its backticks would run the command's output.
        command = span[1] or span[2] or ""
    if not command.strip() or (access != "normal" and not on_phone()):
        raise Problem(tr(USAGE))
    arguments = {"command": command} | ({} if access == "normal" else {"access": access})
    visit.errand("/sh", (sh.__name__, {"arguments": arguments}))
