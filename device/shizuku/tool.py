"""The `shell` tool as a phone has it: with a choice of rights, and the screen's floor."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from agent.actions import Action, Effect
from agent.commands.calls import names, unwrap
from agent.commands.syntax import MAX_DEPTH, UnparsableError, parse
from agent.errors import Problem
from agent.language import phrase, tr
from agent.store.projects import LOCAL
from agent.text import sentences
from agent.toolbox import Context, Plan, Result
from agent.tools.output import Transcript
from agent.tools.shell import command_result, describe_command
from agent.tools.shell import shell as normal_shell
from device.shizuku.access import Access, Unavailable, backends_for
from device.shizuku.privileged import of
from device.shizuku.screen_use import UNRECOGNISABLE, screen_uses

_RIGHTS = {Access.SHIZUKU: phrase("It uses system privileges."), Access.ROOT: phrase("It runs as root.")}
_GIVEN_BY = {"rish": Access.SHIZUKU} | dict.fromkeys(names("su tsu sudo"), Access.ROOT)
_ELSEWHERE = names("ssh proot")  # Root there is not root on the phone.
_SHELL_TOOLS = ("shell", "sh")
_SHOWS_OTHERS_TEXT = re.compile(
    r"\b(dumpsys|logcat|uiautomator|bugreport|content +(query|read|call)|cmd +notification"
    r"|termux-(sms-(list|inbox)|notification-list|clipboard-get))\b"
)


async def shell(
    context: Context,
    command: str,
    timeout: Annotated[int, Field(gt=0, le=86400)] = 300,
    access: Literal["normal", "shizuku", "root"] | None = None,
) -> Plan:
    """Run a bash command in the workspace. Stdin is closed. timeout is in seconds. With access shizuku or
    root it runs in Android's sh instead, outside Termux."""
    rights = Access(access or Access.NORMAL)
    if rights is Access.NORMAL:
        plan = await normal_shell(context, command, timeout)
    else:
        plan = await _privileged(context, command, timeout, rights)
    uses = screen_uses(command, privileged=rights is not Access.NORMAL)
    if uses:
        from device.screen import shell_guard

    async def perform() -> Result:
        assert plan.perform
        for use in uses:
            await shell_guard.check(context, use)
        outcome = await plan.perform()
        result = Result(outcome) if isinstance(outcome, str) else outcome
        return replace(result, untrusted=result.untrusted or bool(_SHOWS_OTHERS_TEXT.search(command)))

    action = plan.action
    if uses:
        action = replace(action, exact=None, prefixes=(), risk=action.risk or tr(_RIGHTS[Access.SHIZUKU]))
    if UNRECOGNISABLE in uses:
        risk = tr("It may act on the screen in a way that cannot be checked.")
        action = replace(action, always_asks=True, risk=risk)
    elif uses and uses[0].kind == "input":
        action = replace(action, app=await shell_guard.app_meant(context))
    return Plan(action, perform)


def guard(context: Context, action: Action) -> None:
    """Naming su or rish is no way round the owner's choice, nor a job a way round the screen's checks."""
    if action.language != "bash":
        return
    tool = context.call.request.name
    if tool not in _SHELL_TOOLS and screen_uses(action.detail, privileged=False):
        raise Problem("Only shell and the screen tools may send input or open an app.")
    if tool in (*_SHELL_TOOLS, "start_job") and context.workspace.project.host == LOCAL:
        with contextlib.suppress(UnparsableError):  # The gate asks about such a command.
            for access in _rights_named(action.detail):
                _check_rights(context, access)


def _rights_named(command: str, depth: int = 0) -> Iterator[Access]:
    for each in parse(command).commands if depth < MAX_DEPTH else ():
        for call in itertools.takewhile(lambda call: call.name not in _ELSEWHERE, unwrap(each.words)):
            if call.name in _GIVEN_BY:
                yield _GIVEN_BY[call.name]
            elif call.shell_code:
                yield from _rights_named(call.shell_code, depth + 1)


def _check_rights(context: Context, access: Access) -> None:
    backends_for(access, of(context.agent).setting)
    project = context.workspace.project
    if access is Access.ROOT and not project.root_allowed:
        raise Unavailable(
            tr("Root is not allowed in the project {name}. /access changes that.", name=project.name)
        )


async def _privileged(context: Context, command: str, timeout: int, access: Access) -> Plan:
    _check_rights(context, access)
    workspace = context.workspace

    async def perform() -> Result:
        with Transcript(context) as output:
            try:
                ran = await of(context.agent).run(
                    command,
                    seconds=timeout,
                    access=access,
                    sink=output.feed,
                    root_allowed=workspace.project.root_allowed,
                )
            except Unavailable:
                raise
            except Problem as problem:
                return Result(f"{output.text()}\n[{problem}]", failed=True)
        result = command_result(output.text(), ran.status, timeout)
        return replace(result, text=f"[{ran.backend}, uid {ran.uid}]\n{result.text}")

    plain = await describe_command(command, workspace)
    action = replace(
        plain,
        title=tr("Run a command with {access} access", access=access),
        effects=Effect.RUN | Effect.DEVICE,
        risk=sentences(*dict.fromkeys([tr(_RIGHTS[access]), plain.risk])),
        exact=f"[{access}] {plain.exact}" if plain.exact and access is Access.SHIZUKU else None,
        prefixes=(),
    )
    return Plan(action, perform)
