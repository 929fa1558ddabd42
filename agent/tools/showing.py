"""Showing a file: a picture to the model, or anything to the owner."""

import asyncio
from dataclasses import replace
from pathlib import PurePosixPath

from agent import extras, media
from agent.actions import Effect
from agent.errors import Problem
from agent.language import tr
from agent.letters import Letter
from agent.received import PICTURES
from agent.store import spool
from agent.toolbox import Context, Plan, Result
from agent.tools.places import MAX_BYTES, action_on
from agent.workspace import Place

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
        content = await _content(context, place, MAX_BYTES)
        extras.require(context.agent, context.chat, "images")
        picture = await media.scaled(content)
        return Result(f"This is {place.name}.", images=[picture])

    return Plan(action_on(tr("Look at a picture"), Effect.READ, context.workspace, place), perform)


async def send_file(context: Context, path: str, caption: str = "", as_document: bool = False) -> Plan:
    """Send the owner a file of up to 50 MB. Media show or play in the chat, unless as_document."""
    place = await context.workspace.locate_file(path)
    outbox, key = context.agent.outbox, f"file:{context.call.run_id}:{context.call.id}"

    async def perform() -> str:
        if not outbox.holds(key):  # After a kill, it may be queued already.
            file, content = PurePosixPath(place.path), await _content(context, place, spool.MAX_BYTES)
            suffix = "" if as_document else file.suffix.lower()
            copy = await asyncio.to_thread(outbox.attach, file.name, content, suffix in PICTURES)
            del content
            copy = copy.model_copy(update={"plays_as": PLAYS_AS.get(suffix)})
            outbox.post(context.chat.address, Letter(attachment=copy, text=caption), key)
        if await outbox.delivered(key, UPLOAD_PATIENCE):
            return f"{place.name} was sent."
        if outbox.gave_up_on(key):
            raise Problem(f"Telegram did not accept {place.name}. The owner has been told why.")
        return f"{place.name} is queued, and has not reached the owner yet. Do not queue it again."

    # It reaches only the owner, so it counts as reading, unless somebody else's message asked for it.
    action = action_on(tr("Send you a file"), Effect.READ, context.workspace, place)
    return Plan(replace(action, outgoing=context.chat.stranger), perform)


async def _content(context: Context, place: Place, limit: int) -> bytes:
    if (content := await context.workspace.host.read(place.path, limit)) is None:
        raise Problem(f"{place.name} does not exist.")
    return content
