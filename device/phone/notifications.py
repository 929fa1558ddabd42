"""The notification shade, apart from whatever the owner talks to lodger through."""

import hashlib
import secrets
from typing import Annotated, Any

from pydantic import Field

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import phrase, tr
from agent.toolbox import Context, Plan, Tool
from device import termux
from device.phone import android
from device.phone.plans import Limit, Line, Text, has, listing, personal, quoted
from device.screen.floor import held

NOTE_TAG = "note-"
NOTE_HEADING = phrase("Note from the model")  # No title that a model chooses can pass for lodger's own.


async def list_notifications(context: Context, app: Line = "", limit: Limit = 30) -> Plan:
    """The notifications now showing, with ids. app is part of a package name. Those of Telegram, Termux and
    blocked apps are never listed."""

    async def perform() -> str:
        entries = [
            f"{id} {each['when'][:16]} {each['packageName']}: {quoted(each['title'])} "
            + quoted("\n".join(each.get("lines") or [each["content"]]))
            for id, each in (await _showing(context)).items()
            if has(each["packageName"], app)
        ]
        return listing(entries, limit, "No notifications.")

    return Plan(personal(phrase("Read your notifications"), app), perform)


async def dismiss_notification(
    context: Context, id: Line, minutes: Annotated[int, Field(ge=1, le=10080)] = 60
) -> Plan:
    """Take a notification out of the shade. Android only lets another app's be snoozed, for minutes."""
    if not (shown := (await _showing(context)).get(id)):
        raise Problem(f"No notification has the id {id}. List them again.")

    async def perform() -> str:
        if _is_note(shown):
            await termux.act("notification-remove", shown["tag"])
            return "Dismissed."
        await android.act(
            context, "cmd", "notification", "snooze", "--for", str(minutes * 60_000), shown["key"]
        )
        return f"Snoozed for {minutes} min, along with any update to it. Then it comes back."

    subject = f"{shown['packageName']}: {quoted(shown['title'])}"
    effects = Effect.PERSONAL | Effect.DEVICE
    return Plan(Action(tr("Dismiss a notification"), effects, subject, exact=shown["packageName"]), perform)


async def post_notification(context: Context, text: Text, title: Line = "") -> Plan:
    """Show a plain notification on the phone."""
    heading = f"{tr(NOTE_HEADING)}: {title}" if title else tr(NOTE_HEADING)

    async def perform() -> str:
        tag = NOTE_TAG + secrets.token_hex(4)
        await termux.act("notification", "--id", tag, "--title", heading, stdin=text)
        return "Posted."

    return Plan(Action(tr("Post a notification"), Effect.DEVICE, title, text, exact="any note"), perform)


async def _showing(context: Context) -> dict[str, dict[str, Any]]:
    """Newest first, by a short id that stays the same from one listing to the next."""
    listed = sorted(await termux.read("notification-list"), key=lambda each: each["when"], reverse=True)
    return {
        hashlib.sha256(each["key"].encode()).hexdigest()[:6]: each
        for each in listed
        if _is_note(each) or not held(context.agent.journal, [each["packageName"]])
    }


def _is_note(shown: dict[str, Any]) -> bool:
    return bool(shown["packageName"] == "com.termux.api" and shown["tag"].startswith(NOTE_TAG))


TOOLS = (Tool(list_notifications, untrusted=True), Tool(dismiss_notification), Tool(post_notification))
