"""Which network the phone is on."""

import re

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import tr
from agent.text import lines
from agent.toolbox import Context, Plan, Tool
from device import termux
from device.phone import android
from device.phone.plans import quoted


async def network(context: Context) -> Plan:
    """The network in use, and whether it is metered."""

    async def perform() -> str:
        wifi = await termux.read("wifi-connectioninfo")
        joined = wifi.get("supplicant_state") == "COMPLETED"
        try:
            route = default_network(await android.read(context, "dumpsys", "connectivity"))
        except Problem as problem:
            guess = "unmetered, unless this Wi-Fi is a hotspot" if joined else "metered"
            route = f"Probably {guess}. Android could not be asked: {problem}"
        if not joined:
            return lines("Wi-Fi: not connected", route)
        return lines(f"Wi-Fi: {quoted(wifi['ssid'])}, {wifi['rssi']} dBm, address {wifi['ip']}", route)

    return Plan(Action(tr("Read the network's state"), Effect.READ), perform)


def default_network(dump: str) -> str:
    active = re.search(r"^Active default network: (\w+)", dump, re.M)
    if active and active[1] == "none":
        return "No network is in use."
    found = active and re.search(
        rf"NetworkAgentInfo.*?network\{{{active[1]}\}}.*?Transports: (\S+) Capabilities: (\S+)", dump
    )
    if not found:
        raise Problem("dumpsys connectivity names no default network.")
    abilities = found[2].split("&")
    cost = "unmetered" if "NOT_METERED" in abilities else "metered"
    return f"In use: {found[1].lower()}, {cost}{'' if 'VALIDATED' in abilities else ', with no internet'}."


TOOLS = (Tool(network),)
