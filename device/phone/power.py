"""The battery, and what used it."""

import re

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import tr
from agent.text import lines
from agent.toolbox import Context, Plan, Tool
from device import termux
from device.phone import android

SHOWN = 12

_ESTIMATES = re.compile(r"^( *)Estimated power use \(mAh\):\n((?:\1(?: +\S|UID ).*\n?)*)", re.M)
_CONSUMER = re.compile(r"^ *(?:uid (\w+)|([a-z][\w -]*)): (\d+(?:\.\d+)?)(?![\d.,])", re.M | re.I)


async def battery(context: Context) -> Plan:
    """The battery's charge, temperature and health."""

    async def perform() -> str:
        state = await termux.read("battery-status")
        if state.get("present") is False:
            return "This device has no battery."
        if "percentage" not in state:
            raise Problem(f"termux-battery-status gave no charge. {termux.CHECK_THE_APP}")
        forms = {"percentage": "{}%", "status": "{}", "plugged": "{}", "health": "health {}"}
        facts = [form.format(state[key]).lower() for key, form in forms.items() if key in state]
        heat = f", {state['temperature']:.1f} °C" if "temperature" in state else ""
        return ", ".join(facts).replace("_", " ") + heat

    return Plan(Action(tr("Read the battery"), Effect.READ), perform)


async def battery_usage(context: Context) -> Plan:
    """Which apps and parts drained the battery since it was last charged."""

    async def perform() -> str:
        dump = await android.read(context, "dumpsys", "batterystats", "--charged")
        return summarise(dump, await android.packages(context))

    return Plan(Action(tr("Read the battery's usage"), Effect.READ), perform)


def summarise(dump: str, packages: dict[str, int]) -> str:
    dump = dump.rpartition("Statistics since last charge:")[2]
    if not (estimates := _ESTIMATES.search(dump)):
        raise Problem("Android has no estimate of power use yet. It starts anew with each full charge.")
    apps: dict[str, float] = {}
    parts: dict[str, float] = {}
    for uid, part, used in _CONSUMER.findall(estimates[2]):
        if uid:
            apps.setdefault(_owner(uid, packages), float(used))
        elif not apps or part[0].isupper():  # Newer releases break each app down on the lines below it.
            parts.setdefault(part, float(used))
    totals = re.findall(r"^ *(Time on battery: [^(]*|Screen on: [^(]*|Capacity: .*)", dump, re.M)[:3]
    return lines(*map(str.strip, totals), _ranking("Apps", apps), _ranking("Parts", parts))


def _owner(uid: str, packages: dict[str, int]) -> str:
    number = android.uid_of(uid)
    if number is not None and number < 10_000:
        return f"Android (uid {number})"
    return min((name for name in packages if packages[name] == number), key=len, default=f"uid {uid}")


def _ranking(heading: str, used: dict[str, float]) -> str:
    most = sorted((name for name in used if used[name]), key=lambda name: -used[name])[:SHOWN]
    return f"{heading}, in mAh: {', '.join(f'{name} {used[name]:g}' for name in most)}" if most else ""


TOOLS = (Tool(battery), Tool(battery_usage))
