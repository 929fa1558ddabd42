"""What a run can wait for."""

import contextlib
import re
from collections.abc import Collection
from typing import Any

from agent.core import Agent
from agent.errors import Problem
from agent.language import tr
from agent.text import one_line
from device import shizuku, termux
from device.phone.network import default_network


def parse(text: str) -> list[str]:
    """From words such as "charging, battery above 40%"."""
    text = re.sub(r"battery\s*(?:>|above|over)?\s*(\d+)\s*%?", r"battery>\1", text.lower())
    names = [word for word in re.split(r"[,\s]+", text) if word not in ("", "and")]
    for name in names:
        if not re.fullmatch(r"unmetered|charging|online|battery>\d\d?", name):
            raise Problem(
                tr(
                    '"{name}" is not a condition. These are: unmetered, charging, online, battery>40.',
                    name=name,
                )
            )
    return list(dict.fromkeys(names))


async def sample(agent: Agent, names: Collection[str], online: bool) -> dict[str, str]:
    """For each condition, what it still waits for: empty if it holds."""
    lacking = {"online": "" if online else tr("a connection")}
    power = [name for name in names if name.startswith(("charging", "battery"))]
    try:
        if power:
            battery = await termux.read("battery-status")
            lacking |= {name: _power_lacking(name, battery) for name in power}
        if "unmetered" in names:
            lacking["unmetered"] = "" if await _unmetered(agent) else tr("an unmetered network")
    except Problem as problem:
        reading = tr("a reading from the phone ({problem})", problem=one_line(str(problem), 300))
        return dict.fromkeys(names, reading) | lacking
    return lacking


def _power_lacking(name: str, battery: dict[str, Any]) -> str:
    if name == "charging":
        return "" if str(battery.get("plugged")).startswith("PLUGGED") else tr("the charger")
    level = int(name.partition(">")[2])
    return "" if battery.get("percentage", 0) > level else tr("the battery to pass {level}%", level=level)


async def _unmetered(agent: Agent) -> bool:
    """Only the privileged shell can tell a hotspot from other Wi-Fi."""
    if (shell := shizuku.of(agent)).known:
        with contextlib.suppress(Problem):
            dump = await shell.run("dumpsys connectivity", seconds=20, root_allowed=False)
            return "unmetered" in default_network(dump.text)
    return bool((await termux.read("wifi-connectioninfo")).get("supplicant_state") == "COMPLETED")
