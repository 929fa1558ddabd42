"""What the file tools share: looking at a place on any host, and describing it to the gate."""

import contextlib
import re
from dataclasses import replace
from typing import Literal, cast

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import phrase, tr
from agent.workspace import Place, Workspace

MAX_BYTES = 20_000_000
SECONDS = 120
CHANGES_CODE = phrase("It changes a file that is later run or obeyed.")

Kind = Literal["link", "folder", "file", "special", "absent"]

_KIND = """if [ -L "$1" ]; then echo link; elif [ -d "$1" ]; then echo folder
elif [ -f "$1" ]; then echo file; elif [ -e "$1" ]; then echo special; else echo absent; fi"""


async def script(workspace: Workspace, text: str, *arguments: str) -> str:
    """Run a fixed POSIX script on the host. What varies goes in `arguments`, and so stays text."""
    output = await workspace.host.execute("sh", "-c", text, "sh", *arguments, folder="/", seconds=SECONDS)
    if output.status:
        raise Problem(output.complaint or tr("It failed with exit status {status}.", status=output.status))
    return output.text


async def kind_of(workspace: Workspace, path: str) -> Kind:
    return cast(Kind, (await script(workspace, _KIND, path)).strip())


async def existing_bytes(workspace: Workspace, place: Place, limit: int) -> bytes:
    if (content := await workspace.host.read(place.path, limit)) is None:
        raise missing(workspace, place)
    return content


async def text_at(workspace: Workspace, place: Place) -> str | None:
    content = await workspace.host.read(place.path, MAX_BYTES)
    if content is None:
        return None
    workspace.opened.append(place)
    if b"\0" not in content:  # UTF-16 and many binary files would decode, as nonsense.
        with contextlib.suppress(UnicodeDecodeError):
            return content.decode()
    raise Problem(f"{place.name} is not UTF-8 text. Use shell commands on it, or view_image for a picture.")


async def existing_text(workspace: Workspace, place: Place) -> str:
    if (text := await text_at(workspace, place)) is None:
        raise missing(workspace, place)
    return text


def missing(workspace: Workspace, place: Place) -> Problem:
    """Models make up home folders, and take web addresses for paths."""
    if re.match(r"https?:/", place.name, re.I):
        return Problem("That is a web address, not a file. Read it with web_fetch, or with curl.")
    hint = "" if place.inside else f" The workspace is {workspace.root}: give a path relative to it."
    return Problem(f"{place.name} does not exist.{hint}")


def action_on(title: str, effect: Effect, workspace: Workspace, *places: Place) -> Action:
    inside = all(place.inside for place in places)
    action = Action(
        title,
        effect,
        subject=", ".join(place.name for place in places),
        paths=tuple(place.path for place in places),
        outside=not inside,
        exact=places[0].path if len(places) == 1 else None,
        prefixes=(f"{workspace.root}/",) if inside else (),
    )
    if effect is Effect.EDIT and any(place.becomes_code for place in places):
        return risky(action, tr(CHANGES_CODE))
    return action


def risky(action: Action, risk: str) -> Action:
    return replace(action, risk=risk, exact=None, prefixes=())
