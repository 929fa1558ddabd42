"""Running a command."""

import asyncio
import glob
import hashlib
import re
from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from agent.actions import Action, Effect
from agent.commands import Part, classify
from agent.errors import Problem
from agent.language import phrase, tr
from agent.store.projects import LOCAL
from agent.text import lines
from agent.toolbox import Context, Plan, Result
from agent.tools.output import Transcript
from agent.tools.places import CHANGES_CODE
from agent.workspace import Place, Workspace

MAX_COMMAND = 200_000
MAX_PATHS = 2000  # checked for one command; one that names more is not trusted to only read
MAX_SCRIPT_BYTES = 1_000_000
NAMES_OWN_FILES = phrase("It names lodger's own files.")

_NAMES_LODGER = re.compile(r"LODGER_HOME|\.(config|local/(state|share))/lodger")
_ENDING = re.compile(r"(?m)^\[(?:No output|Exit status (-?\d+)|Timed out after (\d+) s, and was ended\.)\]\Z")


async def shell(context: Context, command: str, timeout: Annotated[int, Field(gt=0, le=86400)] = 300) -> Plan:
    """Run a bash command in the workspace. Stdin is closed. timeout is in seconds."""
    workspace = context.workspace

    async def perform() -> Result:
        with Transcript(context) as output:
            status = await workspace.host.run(command, workspace.root, timeout, context.track, output.feed)
        return command_result(output.text(), status, timeout)

    return Plan(await describe_command(command, workspace), perform)


def command_result(output: str, status: int | None, timeout: float) -> Result:
    if status == 0:
        return Result(output or "[No output]")
    ending = f"Timed out after {timeout} s, and was ended." if status is None else f"Exit status {status}"
    return Result(lines(output, f"[{ending}]"), failed=True)


def for_the_owner(result: str) -> str:
    """A command's result, with its ending in the owner's language. The model and the checks read English."""

    def worded(ending: re.Match[str]) -> str:
        if ending[1]:
            return tr("[Exit status {status}]", status=ending[1])
        if ending[2]:
            return tr("[Timed out after {seconds} s, and was ended.]", seconds=ending[2])
        return tr("[No output]")

    return _ENDING.sub(worded, result)


async def describe_command(command: str, workspace: Workspace) -> Action:
    """What the gate needs to know about a command."""
    if not command.strip() or "\0" in command or len(command) > MAX_COMMAND:
        raise Problem(tr("A command must have 1 to {limit:,} characters, and no NUL.", limit=MAX_COMMAND))
    parsed = classify(command)
    acting: list[Part] = []  # the parts that do more than read inside the workspace
    written: list[Place] = []  # by those
    guarded = NAMES_OWN_FILES if _NAMES_LODGER.search(command) else None
    for part in parsed.parts:
        places, writes = await _places(part.paths, workspace), await _places(part.writes, workspace)
        if any(place.own for place in places):
            guarded = NAMES_OWN_FILES
        elif any(place.becomes_code for place in writes):
            guarded = CHANGES_CODE
        contained = len(places) < MAX_PATHS and all(p.inside and not p.holds_own for p in places)
        if not (part.reads_only and contained):
            acting.append(part)
            written += writes

    grantable = parsed.understood and not guarded
    prefixes = [part.prefix for part in acting if part.prefix]
    return Action(
        title=tr("Run a command"),
        effects=Effect.READ if grantable and not acting else Effect.RUN,
        detail=command,
        language="bash",
        risk=tr(risk) if (risk := guarded or parsed.risk) else None,
        exact=command.strip() if grantable else None,
        prefixes=tuple(dict.fromkeys(prefixes)) if grantable and len(prefixes) == len(acting) else (),
        unseen=await _targets_digest(acting, written, workspace),
    )


async def _places(patterns: Iterable[str], workspace: Workspace) -> list[Place]:
    paths: list[str] = []
    for pattern in patterns:
        room = MAX_PATHS - len(paths)
        if room <= 0:
            break
        matches = (
            await workspace.host.expand(pattern, workspace.root, room) if glob.has_magic(pattern) else []
        )
        paths += matches or [pattern]
    if workspace.project.host == LOCAL:
        return [await workspace.locate(path) for path in paths]
    return await asyncio.gather(*map(workspace.locate, paths))  # They share one round trip.


async def _targets_digest(parts: list[Part], written: list[Place], workspace: Workspace) -> str:
    """An approval is for `./deploy.sh` as it read, and `rm *.tmp` as it matched, when the card was shown."""
    digest = hashlib.sha256(repr(sorted(place.path for place in written)).encode())
    for place in await _places((part.script for part in parts if part.script), workspace):
        try:
            digest.update(await workspace.host.read(place.path, MAX_SCRIPT_BYTES) or b"")
        except (Problem, OSError):
            digest.update(place.path.encode(errors="replace"))
    return digest.hexdigest()
