"""Light, vibration and noise."""

from typing import Annotated

from pydantic import Field

from agent.language import phrase, tr
from agent.toolbox import Context, Plan, Tool
from device import termux
from device.phone import changes
from device.phone.plans import control
from device.phone.settings import Volume

CALL = phrase("Here I am. Your phone is over here.")


async def torch(context: Context, on: bool) -> Plan:
    """Turn the torch on or off."""
    state = "on" if on else "off"

    async def perform() -> str:
        await termux.act("torch", state)
        return f"Asked Android to turn the torch {state}."

    return Plan(control(phrase("Turn the torch on") if on else phrase("Turn the torch off")), perform)


async def vibrate(context: Context, milliseconds: Annotated[int, Field(ge=1, le=10_000)] = 1000) -> Plan:
    """Vibrate, even in silent mode."""

    async def perform() -> str:
        await termux.act("vibrate", "-f", "-d", str(milliseconds))
        return "Asked Android to vibrate."

    return Plan(control(phrase("Vibrate")), perform)


async def ring_phone(context: Context, times: Annotated[int, Field(ge=1, le=30)] = 6) -> Plan:
    """Help to find the phone: it vibrates and calls out at full volume, even in silent mode."""

    async def perform() -> str:
        volume = Volume("alarm")
        old, loudest = await volume.read(context), await volume.step("100%")
        change = changes.record(context.agent, context.chat, "alarm_volume", old, loudest)
        try:
            await volume.write(context, loudest)
            for _ in range(times):
                await termux.act("vibrate", "-f", "-d", "2000")
                await termux.act("tts-speak", "-s", "ALARM", stdin=tr(CALL), seconds=20)
        finally:
            await volume.write(context, old)
            changes.forget(context.agent, change)
        return "The phone has called out, and its alarm volume is as it was."

    return Plan(control(phrase("Ring the phone")), perform)


TOOLS = (Tool(torch), Tool(vibrate), Tool(ring_phone))
