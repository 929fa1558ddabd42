"""Where the phone is, and what its sensors read."""

from typing import Any

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.hosts.programs import TimedOut
from agent.language import phrase, tr
from agent.letters import Letter
from agent.text import duration
from agent.toolbox import Context, Plan, Result, Tool
from device import termux
from device.phone.plans import Line, has, personal

GPS_SECONDS, NETWORK_SECONDS = 30, 15


async def location(context: Context, precise: bool = False) -> Plan:
    """Where the phone is. The owner gets a map pin. precise waits for GPS."""

    async def perform() -> Result:
        fix = await _fix(precise)
        place = (fix["latitude"], fix["longitude"])
        metres, source, age = round(fix["accuracy"]), fix["provider"], duration(fix["elapsedMs"] / 1000)
        text = tr(
            "The phone was here, within {metres} m, by {source}, {duration} ago.",
            metres=metres,
            source=source,
            duration=age,
        )
        letter, quality = Letter(place=place, text=text), f"within {metres} m, by {source}, {age} ago"
        return Result(f"{place[0]:.5f}, {place[1]:.5f}, {quality}. The owner has a map pin.", [letter])

    return Plan(personal(phrase("Read your location")), perform)


async def _fix(precise: bool) -> Any:
    """Indoors a fresh fix may never come, so the last one known stands in, with its age."""
    provider, seconds = ("gps", GPS_SECONDS) if precise else ("network", NETWORK_SECONDS)
    try:
        return await termux.read("location", "-p", provider, "-r", "once", seconds=seconds)
    except TimedOut:
        return await termux.read("location", "-p", "passive", "-r", "last")


async def read_sensor(context: Context, name: Line = "") -> Plan:
    """Read a sensor (light, accelerometer, step counter…) by part of its name. With no name, list them."""

    async def perform() -> str:
        names = (await termux.read("sensor", "-l"))["sensors"]
        if not name.strip():
            return "\n".join(names) or "This phone lists no sensors."
        if not (matching := [each for each in names if has(each, name)]):
            raise Problem(f"No sensor matches {name!r}. These exist: {', '.join(names)}.")
        try:
            readings = await termux.read("sensor", "-s", min(matching, key=len), "-n", "1")
        except TimedOut:
            await termux.call("sensor", "-c", seconds=3)  # Or it would stay on and drain the battery.
            raise
        return "\n".join(
            f"{sensor}: {', '.join(f'{value:g}' for value in reading['values'])}"
            for sensor, reading in readings.items()
        )

    return Plan(Action(tr("Read a sensor"), Effect.READ, name), perform)


TOOLS = (Tool(location), Tool(read_sensor))
