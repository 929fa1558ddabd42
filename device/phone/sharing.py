"""Passing things to and from other apps: the clipboard and the share sheet."""

from dataclasses import replace

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import phrase, tr
from agent.text import cut_middle
from agent.toolbox import Context, Plan, Tool
from agent.tools.places import action_on
from device import termux
from device.phone.plans import MAX_CHARACTERS, Text, local_file, personal


async def read_clipboard(context: Context) -> Plan:
    """Read the clipboard."""

    async def perform() -> str:
        if not (text := await termux.call("clipboard-get")):
            raise Problem(
                "The clipboard is empty or hidden: from Android 10, Termux:API reads it only while Termux "
                "is on the screen."
            )
        return cut_middle(context.agent.secrets.mask(text), MAX_CHARACTERS)

    return Plan(personal(phrase("Read your clipboard")), perform)


async def set_clipboard(context: Context, text: Text) -> Plan:
    """Put text on the clipboard."""

    async def perform() -> str:
        await termux.act("clipboard-set", stdin=text)
        return "Copied."

    effects = Effect.PERSONAL | Effect.DEVICE
    return Plan(Action(tr("Replace your clipboard"), effects, detail=text, exact=text), perform)


async def share(context: Context, text: Text | None = None, path: str | None = None) -> Plan:
    """Open Android's share sheet with a text or a file."""
    if bool(text) == bool(path):
        raise Problem("Give either text or path.")
    effects = Effect.DEVICE | Effect.SEND
    action, files = Action(tr("Share with another app"), effects, detail=text or "", exact=text), []
    if path:
        place = await local_file(context, path)
        action = replace(action_on(action.title, effects, context.workspace, place), prefixes=())
        files = [place.path]

    async def perform() -> str:
        await termux.act("share", "-a", "send", *files, stdin=text or "")
        return "Asked Android for the share sheet. Nothing is shared until an app is picked there."

    return Plan(action, perform)


TOOLS = (Tool(read_clipboard, untrusted=True), Tool(set_clipboard, editable="text"), Tool(share))
