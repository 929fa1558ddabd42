"""An outside agent's request for permission, as an action for the gate and the card."""

import difflib
import json
from dataclasses import replace

from agent.acp.connection import Json
from agent.actions import Action, Effect
from agent.language import tr
from agent.text import lines, printable
from agent.tools.places import action_on
from agent.tools.shell import describe_command
from agent.workspace import Workspace

ANYTHING = Effect.RUN | Effect.SEND  # for a request that does not say enough about itself
ON_FILES = {"read": Effect.READ, "search": Effect.READ, "edit": Effect.EDIT}


async def describe(name: str, asked: Json, workspace: Workspace) -> Action:
    kind, given = str(asked.get("kind", "other")), asked.get("rawInput")
    contents = _objects(asked.get("content"))
    diffs = [each for each in contents if each.get("type") == "diff"]
    paths = dict.fromkeys(str(each.get("path")) for each in [*_objects(asked.get("locations")), *diffs])
    places = [await workspace.locate_file(path) for path in paths]
    texts = [str(each.get("text", "")) for each in _objects([each.get("content") for each in contents])]
    shown = lines(*map(_diff, diffs), *texts, _spelled(given))

    match given:
        case {"command": str(command), **others} if kind == "execute":
            # The agent's shell may stand in any folder, so no command counts as only reading.
            action = await describe_command(command, workspace)
            action = replace(
                action, effects=Effect.RUN, subject=lines(*texts, _spelled(others)), language="sh"
            )
        case _ if kind in ON_FILES and places:
            action = replace(action_on("", ON_FILES[kind], workspace, *places), detail=shown)
            action = replace(action, language="diff" if diffs else "")
        case _:
            action = Action("", ANYTHING, ", ".join(place.name for place in places), shown)
    # A grant names a path or a command, whatever is done with it, so only a command can have one.
    if action.effects != Effect.RUN:
        action = replace(action, exact=None, prefixes=())
    title = printable(str(asked.get("title", "")))
    return replace(
        action,
        title=tr("{name} asks: {kind}", name=name, kind=printable(kind)),
        subject=lines(title, action.subject),
    )


def _objects(value: object) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _spelled(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=1) if value else ""


def _diff(change: Json) -> str:
    old, new = (str(text).split("\n") if text else [] for text in map(change.get, ("oldText", "newText")))
    path = printable(str(change.get("path")))
    return "\n".join(difflib.unified_diff(old, new, path, path, lineterm=""))
