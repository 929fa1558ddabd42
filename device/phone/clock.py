"""Alarms and timers, in the phone's clock app."""

from dataclasses import replace
from typing import Annotated, Literal, get_args

from pydantic import Field

from agent.actions import Action
from agent.language import phrase
from agent.text import duration, weekday
from agent.toolbox import Context, Plan, Tool
from device.phone import android
from device.phone.plans import Line, control, granted_length

Day = Literal["sun", "mon", "tue", "wed", "thu", "fri", "sat"]  # Android counts from Sunday, as 1.

EXTRA = "android.intent.extra.alarm."


async def set_alarm(
    context: Context,
    hour: Annotated[int, Field(ge=0, le=23)],
    minute: Annotated[int, Field(ge=0, le=59)] = 0,
    label: Line = "",
    days: list[Day] | None = None,
) -> Plan:
    """Set an alarm in the clock app, for the next such time or weekly on days."""
    at = f"{hour:02}:{minute:02}"
    extras = ["--ei", f"{EXTRA}HOUR", str(hour), "--ei", f"{EXTRA}MINUTES", str(minute)]
    if days:
        extras += ["--eial", f"{EXTRA}DAYS", ",".join(str(get_args(Day).index(day) + 1) for day in days)]
    shown = " ".join([at, *(weekday(get_args(Day).index(day) - 1) for day in days or []), label]).strip()
    when = " ".join([at, *(days or [])])
    action = replace(control(phrase("Set an alarm"), f"{when} {label}".strip()), subject=shown)
    return _plan(context, action, f"an alarm for {when}", "SET_ALARM", label, extras)


async def set_timer(
    context: Context, seconds: Annotated[int, Field(ge=1, le=86400)], label: Line = ""
) -> Plan:
    """Start a timer in the clock app."""
    extras = ["--ei", f"{EXTRA}LENGTH", str(seconds)]
    length, shown = granted_length(seconds), f"{duration(seconds)} {label}".strip()
    action = replace(control(phrase("Set a timer"), f"{length} {label}".strip()), subject=shown)
    return _plan(context, action, f"a timer for {length}", "SET_TIMER", label, extras)


def _plan(context: Context, action: Action, what: str, verb: str, label: str, extras: list[str]) -> Plan:
    async def perform() -> str:
        intent = ["-a", f"android.intent.action.{verb}", *extras, "--ez", f"{EXTRA}SKIP_UI", "true"]
        await android.act(context, "am", "start", *intent, *["--es", f"{EXTRA}MESSAGE", label] * bool(label))
        return f"The clock app was asked to set {what}."

    return Plan(action, perform)


TOOLS = (Tool(set_alarm), Tool(set_timer))
