"""The camera and the microphone. What they take goes to the owner."""

import asyncio
import contextlib
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from agent import extras, media
from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import phrase, tr
from agent.letters import Letter
from agent.text import duration, one_line
from agent.toolbox import Context, Plan, Result, Tool
from device import termux
from device.phone.plans import granted_length

IN_THE_BACKGROUND = "From Android 11, Termux:API may use it only while Termux is on the screen."
_PHOTO_TITLES = {
    ("back", False): phrase("Take a photo with the back camera"),
    ("front", False): phrase("Take a photo with the front camera"),
    ("back", True): phrase("Take a photo with the back camera, for the model to see"),
    ("front", True): phrase("Take a photo with the front camera, for the model to see"),
}


async def take_photo(context: Context, camera: Literal["back", "front"] = "back", look: bool = False) -> Plan:
    """Take a photo and send it to the owner. With look, you see it too."""

    async def perform() -> Result:
        if look:
            extras.require(context.agent, context.chat, "images")
        ids = [each["id"] for each in await termux.read("camera-info") if each["facing"] == camera]
        if not ids:
            raise Problem(f"This phone has no {camera} camera.")
        with _scratch(context, "photo", "jpg") as file:
            await termux.act("camera-photo", "-c", ids[0], str(file), seconds=30)
            letter = await _letter(context, file, "camera")
            images = [await media.scaled(file.read_bytes())] if look else []
        return Result("The photo is on its way to the owner.", [letter], images=images, untrusted=look)

    title = _PHOTO_TITLES[camera, look]
    return Plan(_capture(tr(title), title), perform)


async def record_audio(context: Context, seconds: Annotated[int, Field(ge=1, le=900)] = 10) -> Plan:
    """Record from the microphone and send the recording to the owner."""

    async def perform() -> Result:
        with _scratch(context, "recording", "m4a") as file:
            # The app holds the limit, so the microphone goes off even if lodger is killed.
            answer = await termux.call("microphone-record", "-f", str(file), "-l", str(seconds), "-e", "aac")
            if not answer.startswith("Recording started"):
                raise Problem(f"The recording did not start. {one_line(answer, 200) or termux.CHECK_THE_APP}")
            try:
                await asyncio.sleep(seconds)
            finally:
                await termux.call("microphone-record", "-q")
            letter = await _letter(context, file, "microphone")
        return Result("The recording is on its way to the owner.", [letter])

    title = tr("Record from the microphone for {duration}", duration=duration(seconds))
    return Plan(_capture(title, f"Record from the microphone for {granted_length(seconds)}"), perform)


def _capture(title: str, exact: str) -> Action:
    """More than a reading, so it is never done again after a crash."""
    return Action(title, Effect.PERSONAL | Effect.DEVICE, exact=exact)


@contextlib.contextmanager
def _scratch(context: Context, kind: str, suffix: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="lodger-") as folder:
        yield Path(folder, f"{kind}-{datetime.now(context.agent.zone):%Y%m%d-%H%M%S}.{suffix}")


async def _letter(context: Context, file: Path, source: str) -> Letter:
    def attach() -> Letter:
        if not (file.exists() and file.stat().st_size):
            raise Problem(f"The {source} gave nothing. Check its permission. {IN_THE_BACKGROUND}")
        return Letter(
            attachment=context.agent.outbox.attach(file.name, file.read_bytes(), source == "camera")
        )

    return await asyncio.to_thread(attach)


TOOLS = (Tool(take_photo), Tool(record_audio))
