"""The tools that only look."""

import asyncio
import time
from typing import Annotated

from pydantic import Field

from agent import extras
from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import tr
from agent.letters import Letter
from agent.toolbox import Context, Plan, Result
from agent.workers import Worker
from device.screen import trail
from device.screen.display import Differs, Display
from device.screen.scene import describe, enter

PAUSE_SECONDS = 0.5
UNLOCK_POLL_SECONDS = 2

_pillow = Worker("device.screen.grid")


async def read_screen(context: Context) -> Plan:
    """Outline the phone's screen, one item a line with its id first. Actions report changes themselves."""
    scene = await enter(context)

    async def perform() -> str:
        return describe(context, scene.outline, whole=True)

    return Plan(scene.action(tr("Read the screen"), tr("All text"), Effect.READ), perform)


async def screenshot(
    context: Context, zoom: Annotated[list[int], Field(min_length=4, max_length=4)] | None = None
) -> Plan:
    """See the screen, when the outline is not enough. The grid's labels are the x and y that tap takes.
    zoom: left, top, right, bottom."""
    extras.require(context.agent, context.chat, "images")
    scene = await enter(context)

    async def perform() -> Result:
        picture = await _pillow.call("gridded", await scene.picture(), zoom)
        return Result(f"A screenshot of {scene.app}.", images=[picture])

    return Plan(scene.action(tr("Read the screen"), tr("A screenshot"), Effect.READ), perform)


async def wait_for_text(
    context: Context, text: str, seconds: Annotated[int, Field(ge=1, le=300)] = 20
) -> Plan:
    """Wait until the screen shows text."""
    scene = await enter(context)

    async def perform() -> str:
        outline, deadline = scene.outline, time.monotonic() + seconds
        while not outline.shows(text):
            if time.monotonic() > deadline:
                raise Differs(f"{text!r} did not appear in {seconds} s.\n{describe(context, outline)}")
            await asyncio.sleep(PAUSE_SECONDS)
            outline = await scene.display.look()
        arguments, summary = {"text": text, "seconds": seconds}, tr("Wait for “{text}”", text=text)
        step = trail.Step(tool="wait_for_text", arguments=arguments, app=scene.app, summary=summary)
        trail.extend(context, step)
        return describe(context, outline)

    return Plan(scene.action(tr("Wait for"), f"“{text}”", Effect.READ), perform)


async def wait_for_unlock(context: Context, minutes: Annotated[int, Field(ge=1, le=120)] = 10) -> Plan:
    """Ask the owner to unlock the phone, and wait for it."""
    agent, chat, display = context.agent, context.chat, Display(context)

    async def perform() -> str:
        if (await display.wake()).locked:
            request = Letter(
                title=chat.title,
                text=tr("Unlock the phone. I wait {minutes} min.", minutes=minutes),
                notify=True,
            )
            agent.outbox.post(chat.address, request, f"unlock:{context.call.id}")
            deadline = time.time() + minutes * 60
            while (await display.state()).locked:
                if time.time() > deadline:
                    raise Problem(tr("The phone was still locked after {minutes} min.", minutes=minutes))
                await asyncio.sleep(UNLOCK_POLL_SECONDS)
        return "The phone is unlocked."

    return Plan(Action(tr("Wait for the unlock"), Effect.NONE), perform)
