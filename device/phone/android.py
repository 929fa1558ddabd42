"""Android's own programs, through the privileged shell. Many of them fail with status 0."""

import re
import shlex

from agent.errors import Problem
from agent.hosts.programs import Failed, TimedOut
from agent.language import tr
from agent.text import lines, one_line
from agent.toolbox import Context
from device import shizuku, termux

SECONDS = 20

_COMPLAINT = re.compile(
    r"^(Error\b|\[ERROR\]|Failure\b|Exception\b|Security exception|java\.\S+Exception|Unknown command"
    r"|(cmd: )?Can't find service|Permission Denial).*",
    re.M | re.I,
)


async def run(context: Context, command: str, seconds: float = SECONDS) -> shizuku.Ran:
    """The one way there for the screen and phone tools, so that root is the project's choice for them all."""
    root_allowed = context.workspace.project.root_allowed
    try:
        return await shizuku.of(context.agent).run(command, seconds=seconds, root_allowed=root_allowed)
    except shizuku.Unavailable as reason:
        raise shizuku.Unavailable(
            lines(tr("This needs the privileged shell, which the owner sets up with /shizuku."), str(reason))
        ) from None


async def script(context: Context, command: str, seconds: float = SECONDS) -> str:
    return (await run(context, command, seconds)).checked(command.split()[0])


async def read(context: Context, *arguments: str) -> str:
    """Only the start is checked for a complaint, since the rest may be anybody's text."""
    text = await script(context, shlex.join(arguments))
    if _COMPLAINT.match(text.lstrip()):
        raise Failed(arguments[0], one_line(text, 300))
    return text


async def act(context: Context, *arguments: str, seconds: float = SECONDS) -> str:
    try:
        text = await script(context, shlex.join(arguments), seconds)
    except TimedOut as late:
        raise TimedOut(f"{tr(termux.OUTCOME_UNKNOWN)} {late}") from None
    if complaint := _COMPLAINT.search(text):
        raise Failed(arguments[0], one_line(text[complaint.start() :], 300))
    return text


async def packages(context: Context, *flags: str) -> dict[str, int]:
    """Each installed package, with its uid."""
    listed = await read(context, "pm", "list", "packages", "-U", *flags)
    found = {name: int(uid) for name, uid in re.findall(r"^package:(\S+) uid:(\d+)", listed, re.M)}
    if not (found or flags):
        raise Problem(tr("Android listed no apps. {listed}", listed=one_line(listed, 200)))
    return found


def uid_of(name: str) -> int | None:
    """Android writes 10123 as u0a123 or u0_a123."""
    if app := re.fullmatch(r"u(\d+)_?a(\d+)", name):
        return int(app[1]) * 100_000 + 10_000 + int(app[2])
    return int(name) if name.isdecimal() else {"root": 0, "radio": 1001, "shell": 2000}.get(name)
