"""The chart tool. `agent.workers.charts` does the drawing."""

import asyncio
from typing import Literal

from pydantic import FiniteFloat

from agent import extras
from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import tr
from agent.letters import Letter
from agent.text import one_line, well_formed
from agent.toolbox import Context, Plan, Result
from agent.workers import Worker

MOST_SERIES = 8
MOST_LABELS = {"line": 1000, "bar": 100, "pie": 12}
MOST_BARS = 200

_pillow = Worker("agent.workers.charts")


async def chart(
    context: Context,
    kind: Literal["line", "bar", "pie"],
    title: str,
    labels: list[str],
    series: list[list[FiniteFloat | None]],
    names: list[str] | None = None,
) -> Plan:
    """Send the owner a chart. Put the unit in the title. Labels are evenly spaced, and each series has one
    value for each, or null for a gap. Several series need names; a pie takes one."""
    _check(kind, labels, series, names := names or [])
    agent = context.agent

    def shown(text: str) -> str:
        return one_line(agent.secrets.mask(well_formed(text)), 200)

    async def perform() -> Result:
        extras.require(agent, context.chat, "images")
        words = shown(title), [*map(shown, labels)], [*map(shown, names)]
        picture = await _pillow.call("draw", kind, *words, series)
        photo = await asyncio.to_thread(agent.outbox.attach, "chart.png", picture, photo=True)
        return Result("The chart is on its way to the owner.", [Letter(attachment=photo)])

    return Plan(Action(tr("Send you a chart"), Effect.NONE, title, outgoing=context.chat.stranger), perform)


def _check(kind: str, labels: list[str], series: list[list[float | None]], names: list[str]) -> None:
    values = [value for each in series for value in each if value is not None]
    if not values:
        raise Problem("There are no values to draw.")
    if len(series) > (most := 1 if kind == "pie" else MOST_SERIES):
        raise Problem(f"A {kind} chart takes at most {most} series.")
    if len(labels) > MOST_LABELS[kind]:
        raise Problem(f"A {kind} chart takes at most {MOST_LABELS[kind]} labels. Group the values.")
    if kind == "bar" and len(labels) * len(series) > MOST_BARS:
        raise Problem(f"A bar chart takes at most {MOST_BARS} bars. Group the values, or draw lines.")
    for number, each in enumerate(series, 1):
        if len(each) != len(labels):
            raise Problem(f"Series {number} has {len(each)} values for {len(labels)} labels.")
    if len(names) != len(series) and (names or len(series) > 1):
        raise Problem(f"There are {len(names)} names for {len(series)} series.")
    if kind == "pie" and (min(values) < 0 or not any(values)):
        raise Problem("A pie cannot show negative values, or only zeros. Draw bars.")
