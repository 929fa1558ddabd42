"""The media keys."""

from typing import Literal

from agent.language import phrase
from agent.toolbox import Context, Plan, Tool
from device.phone import android
from device.phone.plans import control


async def media_control(
    context: Context, key: Literal["play", "pause", "stop", "next", "previous", "rewind", "fast-forward"]
) -> Plan:
    """Press a media key, for whichever app is playing or played last."""

    async def perform() -> str:
        await android.act(context, "cmd", "media_session", "dispatch", key)
        return f"Pressed {key}."

    return Plan(control(phrase("Press a media key"), key), perform)


TOOLS = (Tool(media_control),)
