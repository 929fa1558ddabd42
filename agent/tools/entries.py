"""Moving and deleting. These act on a link itself, never on what it points to."""

from dataclasses import replace
from pathlib import PurePosixPath
from secrets import token_hex

from agent.actions import Effect
from agent.errors import Problem
from agent.language import tr
from agent.store.seen import Seen
from agent.toolbox import Context, Plan
from agent.tools.changes import MOVE, check_unchanged
from agent.tools.places import MAX_BYTES, Kind, action_on, kind_of, missing, risky, script
from agent.workspace import BECOMES_CODE, Place, Workspace


async def move_file(context: Context, path: str, to: str) -> Plan:
    """Move or rename a file or folder. `to` is its full new path, which must be free."""
    workspace = context.workspace
    (source, _), target = await _existing(workspace, path), await locate_vacancy(workspace, to)
    if PurePosixPath(target.path).is_relative_to(source.path):
        raise Problem(f"{source.name} cannot be moved into itself.")

    async def perform() -> str:
        await locate_vacancy(workspace, to)
        await script(workspace, MOVE, source.path, target.path)
        Seen(context.agent.journal, context.chat).forget(target.path)
        return f"Moved {source.name} to {target.name}."

    action = action_on(tr("Move"), Effect.EDIT, workspace, source, target)
    return Plan(replace(action, subject=f"{source.name} → {target.name}"), perform)


async def delete_file(context: Context, path: str, recursive: bool = False) -> Plan:
    """Delete a file. A folder needs recursive."""
    workspace, seen = context.workspace, Seen(context.agent.journal, context.chat)
    place, kind = await _existing(workspace, path)
    title = {"folder": tr("Delete a folder"), "link": tr("Delete a link")}.get(kind, tr("Delete a file"))
    action = action_on(title, Effect.EDIT, workspace, place)
    if kind == "folder":
        if not recursive:
            raise Problem(f"{place.name} is a folder. Set recursive to delete it with all that it holds.")
        action = risky(action, tr("It deletes a folder with all that it holds."))
    elif kind == "file" and seen.digest(place.path):
        check_unchanged(context, place, await workspace.host.read(place.path, MAX_BYTES) or b"")

    async def perform() -> str:
        await script(workspace, 'rm "$1" -- "$2"', "-rf" if kind == "folder" else "-f", place.path)
        seen.forget(place.path)
        return f"Deleted {place.name}."

    return Plan(action, perform)


async def locate_entry(workspace: Workspace, path: str) -> tuple[Place, Kind]:
    """For a change. Every link on the way is resolved, but not the last part of the path."""
    given, place = PurePosixPath(path), await workspace.locate_file(path)
    entry = str(PurePosixPath(await workspace.host.resolve(str(given.parent), workspace.root), given.name))
    if entry != place.path and await kind_of(workspace, entry) == "link":
        beside = await workspace.locate_file(
            f"{entry}.{token_hex(4)}"
        )  # A free name lies where the link does.
        link = replace(
            beside,
            path=entry,
            name=beside.name.rpartition(".")[0],
            holds_own=place.holds_own,
            becomes_code=beside.becomes_code or given.name.lower() in BECOMES_CODE,
        )
        return link, "link"
    return place, await kind_of(workspace, place.path)


async def locate_vacancy(workspace: Workspace, path: str) -> Place:
    place, kind = await locate_entry(workspace, path)
    if kind != "absent":
        raise Problem(f"{place.name} already exists, so nothing was changed.")
    return place


async def _existing(workspace: Workspace, path: str) -> tuple[Place, Kind]:
    place, kind = await locate_entry(workspace, path)
    if kind == "absent":
        raise missing(workspace, place)
    if PurePosixPath(workspace.root).is_relative_to(place.path):
        raise Problem(f"{place.path} holds the workspace itself, and must stay.")
    if place.holds_own:
        raise Problem(f"{place.name} holds lodger's own files, which file tools may not touch.")
    return place, kind
