"""Showing a file: a picture to the model, or anything to the owner."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import PurePosixPath

from agent import extras, media
from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import tr
from agent.letters import Attachment, Letter
from agent.received import PICTURES
from agent.store import spool
from agent.toolbox import Context, Plan, Result
from agent.tools.places import MAX_BYTES, action_on, existing_bytes
from agent.workspace import Place

MAX_ALBUM = 10
UPLOAD_PATIENCE = 30  # seconds
PLAYS_AS = {
    ".ogg": "voice",
    ".oga": "voice",
    ".opus": "voice",
    ".mp3": "audio",
    ".m4a": "audio",
    ".mp4": "video",
}


async def view_image(context: Context, path: str) -> Plan:
    """Look at a PNG, JPEG, GIF, WebP or BMP picture."""
    place = await context.workspace.locate_file(path)

    async def perform() -> Result:
        content = await existing_bytes(context.workspace, place, MAX_BYTES)
        extras.require(context.agent, context.chat, "images")
        picture = await media.scaled(content)
        return Result(f"This is {place.name}.", images=[picture])

    return Plan(action_on(tr("Look at a picture"), Effect.READ, context.workspace, place), perform)


async def send_file(context: Context, path: str, caption: str = "", as_document: bool = False) -> Plan:
    """Send the owner a file of up to 50 MB. Media show or play in the chat, unless as_document."""
    return _sending(context, [await context.workspace.locate_file(path)], caption, as_document)


async def send_album(context: Context, paths: list[str], caption: str = "") -> Plan:
    """Send the owner up to 10 pictures as one album."""
    if not 1 <= len(paths) <= MAX_ALBUM:
        raise Problem(f"An album takes 1 to {MAX_ALBUM} pictures, not {len(paths)}.")
    if others := [path for path in paths if PurePosixPath(path).suffix.lower() not in PICTURES]:
        raise Problem(f"{others[0]} is not a picture. Use send_file for it.")
    return _sending(context, [await context.workspace.locate_file(path) for path in paths], caption)


async def send_place(context: Context, latitude: float, longitude: float, caption: str = "") -> Plan:
    """Show the owner a place as a map pin."""
    if not (abs(latitude) <= 90 and abs(longitude) <= 180):
        raise Problem("A latitude is from -90 to 90, and a longitude from -180 to 180.")

    async def letter() -> Letter:
        return Letter(place=(latitude, longitude), text=caption)

    action = Action(tr("Send you a map pin"), Effect.READ, subject=f"{latitude}, {longitude}")
    return _delivery(context, action, letter)


def _sending(context: Context, places: list[Place], caption: str, as_document: bool = False) -> Plan:
    async def attach(place: Place) -> Attachment:
        file = PurePosixPath(place.path)
        content = await existing_bytes(context.workspace, place, spool.MAX_BYTES)
        suffix = "" if as_document else file.suffix.lower()
        copy = await asyncio.to_thread(context.agent.outbox.attach, file.name, content, suffix in PICTURES)
        return copy.model_copy(update={"plays_as": PLAYS_AS.get(suffix)})

    async def letter() -> Letter:
        first, *rest = [await attach(place) for place in places]
        return Letter(attachment=first, album=rest, text=caption)

    return _delivery(
        context, action_on(tr("Send you a file"), Effect.READ, context.workspace, *places), letter
    )


def _delivery(context: Context, action: Action, letter: Callable[[], Awaitable[Letter]]) -> Plan:
    outbox, key = context.agent.outbox, f"file:{context.call.run_id}:{context.call.id}"

    async def perform() -> str:
        if not outbox.holds(key):  # After a kill, it may be queued already.
            outbox.post(context.chat.address, await letter(), key)
        if await outbox.delivered(key, UPLOAD_PATIENCE):
            return f"{action.subject} was sent."
        if outbox.gave_up_on(key):
            raise Problem(f"Telegram did not accept {action.subject}. The owner has been told why.")
        return f"{action.subject} is queued, and has not reached the owner yet. Do not queue it again."

    # It reaches only the owner, so it counts as reading, unless somebody else's message asked for it.
    return Plan(replace(action, outgoing=context.chat.stranger), perform)
