"""/usage. Its lines are narrow enough for a phone."""

from datetime import date, timedelta

from pydantic import BaseModel

from agent import extras
from agent.core import Agent
from agent.errors import Problem
from agent.language import phrase, tr, trn
from agent.letters import Button, Letter
from agent.models.meter import ASSUMED, Meter, amount
from agent.text import lines, one_line
from bot.handlers.visit import Visit

USUAL_DAYS, MOST_DAYS = 7, 90
MOST_NAMES = 10
BAR = 10
WIDTH = 30
SPANS = {"run": phrase("{amount} a run"), "day": phrase("{amount} a day")}


class Total(BaseModel):
    name: str
    read: int
    cached: int
    written: int
    dollars: float
    assumed: bool

    @property
    def tokens(self) -> int:
        return self.read + self.written

    @property
    def cost(self) -> str:
        return "~" * self.assumed + amount(self.dollars, "dollars")

    @property
    def detail(self) -> str:
        cached = self.cached / max(self.read, 1)
        return tr(
            "{read} in ({cached:.0%} cached), {written} out",
            read=short(self.read),
            cached=cached,
            written=short(self.written),
        )


def short(number: float) -> str:
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= size * 0.9995:
            return f"{number / size:.3g}{letter}"
    return f"{number:.0f}"


def _dates(meter: Meter, argument: str) -> list[date]:
    days = int(argument) if argument.isdecimal() and len(argument) < 4 else 0 if argument else USUAL_DAYS
    if not 1 <= days <= MOST_DAYS:
        raise Problem(tr("/usage takes a number of days, from 1 to {most}.", most=MOST_DAYS))
    return [date.fromisoformat(meter.today) - timedelta(back) for back in reversed(range(days))]


def command(meter: Meter, visit: Visit, argument: str) -> None:
    visit.reply(report(visit.agent, meter, argument))


def send_chart(meter: Meter, visit: Visit, argument: str) -> None:
    agent, days = visit.agent, [each.isoformat() for each in _dates(meter, argument)]

    def daily(column: str) -> list[float]:
        return [agent.journal.value(f"SELECT total({column}) FROM usage WHERE day = ?", day) for day in days]

    title, values = tr("Dollars a day (estimated)"), daily("dollars")
    if not any(values):
        title, values = tr("Tokens a day"), daily("input_tokens + output_tokens")
    chart = {"kind": "bar", "title": title, "labels": [day[5:] for day in days], "series": [values]}
    visit.errand(title, ("chart", chart))


def report(agent: Agent, meter: Meter, argument: str) -> Letter:
    days = len(dates := _dates(meter, argument))

    def totals(name: str) -> list[Total]:
        sql = (
            f"SELECT {name} AS name, sum(input_tokens) AS read, sum(cached_tokens) AS cached,"
            " sum(output_tokens) AS written, total(dollars) AS dollars, max(assumed) AS assumed"
            " FROM usage INDEXED BY usage_by_day"
            " WHERE day >= ? AND name IS NOT NULL GROUP BY name ORDER BY 5 DESC, 2 DESC"
        )
        return agent.journal.rows(Total, sql, dates[0].isoformat())

    limits = (
        tr(SPANS[name.partition("_")[0]], amount=amount(limit, name.partition("_")[2]))
        for name, limit in meter.limits or ()
        if limit
    )
    note = tr("Limits: {limits}.", limits=listed) if (listed := ", ".join(limits)) else tr("Limits: none.")
    title = trn("Usage, last {n} day", "Usage, last {n} days", days)
    if not (whole := next(iter(totals("'all'")), None)):
        return Letter(title=title, text=tr("No model has been used."), note=note)
    if whole.assumed:
        note += "\n" + tr(
            "~ marks an unknown price, taken as ${read} in and ${written} out "
            "for a million tokens. Opening the provider in /model looks it up.",
            read=ASSUMED.input_price,
            written=ASSUMED.output_price,
        )
    parts = (
        _chart(dates, {each.name: each for each in totals("day")}, by_cost=whole.dollars > 0),
        _table(tr("By model"), totals("model")),
        _table(tr("By schedule"), totals("schedule")),
        _table(
            tr("Of which"),
            [
                each.model_copy(update={"name": tr("compaction")})
                for each in totals("nullif(summary, 0) || ''")
            ],
        ),
    )
    text = lines(tr("{cost} (estimated)", cost=whole.cost), whole.detail)
    buttons = [[Button(label=tr("Chart"), data=f"usagechart:{days}")]] * extras.named("images").installed
    return Letter(title=title, text=text, code="\n\n".join(filter(None, parts)), note=note, buttons=buttons)


def _chart(dates: list[date], days: dict[str, Total], by_cost: bool) -> str:
    heights = {name: total.dollars if by_cost else total.tokens for name, total in days.items()}

    def row(day: date) -> str:
        if not (total := days.get(day.isoformat())):
            return f"{day:%m-%d}"
        height = heights[total.name]
        bar = "█" * max(round(BAR * height / max(heights.values())), 1) if height else ""
        return f"{day:%m-%d} {bar:<{BAR}} {short(total.tokens):>5} {total.cost}"

    return lines(*map(row, dates))


def _table(title: str, totals: list[Total]) -> str:
    rows = (f"{one_line(each.name, WIDTH)} {each.cost}\n {each.detail}" for each in totals[:MOST_NAMES])
    more = tr("and {n} more", n=len(totals) - MOST_NAMES) if totals[MOST_NAMES:] else ""
    return lines(title, *rows, more) if totals else ""
