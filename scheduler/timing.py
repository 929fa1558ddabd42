"""When a schedule is due. cronsim computes cron times: APScheduler's own reading of cron is not cron's."""

import heapq
import itertools
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from agent.errors import Problem
from agent.language import spoken, tr
from agent.text import duration, weekday
from agent.text import moment as in_words

if TYPE_CHECKING:
    from cronsim import CronSim

LONGEST_INTERVAL = 366 * 86400

_UNITS = {"seconds": 1, "secs": 1, "minutes": 60, "mins": 60, "hours": 3600, "hrs": 3600, "days": 86400}
_UNITS |= {"weeks": 7 * 86400}
_AMOUNT = r"(\d{1,9}(?:\.\d+)?) ?([a-z]+) ?"


class Timing(BaseModel, frozen=True):
    kind: Literal["at", "cron", "every", "manual"]
    spec: str  # for a manual one, the condition of its trigger
    zone: str
    pinned: bool = False  # if not, it follows the owner's zone

    @classmethod
    def manual(cls, zone: ZoneInfo) -> Self:
        """It runs only when fired."""
        return cls(kind="manual", spec="", zone=zone.key)

    @classmethod
    def cron(cls, zone: ZoneInfo, rule: str) -> Self:
        return cls(kind="cron", spec=rule, zone=zone.key)

    @classmethod
    def parse(cls, zone: ZoneInfo, at: str | None, cron: str | None, every: str | None) -> Self:
        given = {kind: spec for kind, spec in (("at", at), ("cron", cron), ("every", every)) if spec}
        if len(given) != 1:
            had = " and ".join(given) or "none"
            raise Problem(f"Nothing was scheduled. Give exactly one of at, cron and every; you gave {had}.")
        kind, spec = given.popitem()
        return cls.model_validate({"kind": kind, "spec": " ".join(spec.split()), "zone": zone.key})

    def after(self, moment: float) -> Iterator[float]:
        """Due times later than `moment`. An interval counts from `moment`."""
        zone = ZoneInfo(self.zone)
        match self.kind:
            case "at":
                if (once := _instant(self.spec, zone)) > moment:
                    yield once
            case "cron":
                start = datetime.fromtimestamp(moment, zone)
                if any(field.startswith("*") for field in self.spec.split()[:2]):
                    passes = heapq.merge(*(_as_the_clock_shows(self.spec, start, fold) for fold in (0, 1)))
                    times = (due for due, _ in itertools.groupby(passes))
                else:
                    times = (due.timestamp() for due in _cron(self.spec, start))
                # In the hour that repeats, cronsim can answer with that hour's first, past, occurrence.
                yield from (due for due in times if due > moment)
            case "every":
                interval = _seconds(self.spec)
                while True:
                    yield (moment := moment + interval)

    def local(self, moment: float) -> datetime:
        return datetime.fromtimestamp(round(moment), ZoneInfo(self.zone))

    def shown(self, moment: float) -> str:
        return in_words(self.local(moment))

    def moved(self, zone: ZoneInfo, due: float | None, now: float) -> tuple[Self, float | None]:
        """In another zone, with its next time. A set hour keeps its date, so no day has two runs or none."""
        moved = self.model_copy(update={"zone": zone.key})
        if not due or due <= now or self.kind == "every":
            return moved, due
        if self.kind == "at":
            return moved, _instant(self.spec, zone)
        if self.spec.split()[1].startswith("*"):
            return moved, next(moved.after(now), None)
        return moved, next(moved.after(self.local(due).replace(tzinfo=zone).timestamp() - 1), None)

    def __str__(self) -> str:
        if self.kind == "manual":
            return self.spec or tr("When started by hand")
        zone = tr("{zone}, pinned", zone=self.zone) if self.pinned else self.zone
        if self.kind == "at":
            return tr("Once, at {when} ({zone})", when=self.spec, zone=zone)
        if self.kind == "cron":
            return f"{_explained(self.spec, self.local(0))} ({zone})"
        typed = self.spec + "s" * self.spec.isdigit()
        return tr("Every {interval}", interval=typed if spoken() == "en" else duration(_seconds(self.spec)))


def _explained(text: str, start: datetime) -> str:
    """cronsim explains any line, but in English only. Other languages have words for the usual ones."""
    rule = _cron(text, start)
    if spoken() == "en":
        return rule.explain()
    if usual := re.fullmatch(r"(\d+) (\d+) (\*|\d+) \* ([^#L]+)", text.upper()):
        time, day, weekly = f"{int(usual[2]):02}:{int(usual[1]):02}", usual[3], usual[4] != "*"
        if day == "*" and not weekly:
            return tr("Every day at {time}", time=time)
        if day == "*":
            days = sorted({(each - 1) % 7 for each in rule.weekdays if isinstance(each, int)})
            return tr("At {time} on {weekdays}", time=time, weekdays=", ".join(map(weekday, days)))
        if not weekly:
            return tr("At {time} on day {day} of each month", time=time, day=int(day))
    return tr("By the cron rule {rule}", rule=text)


def _instant(text: str, zone: ZoneInfo) -> float:
    try:
        moment = datetime.fromisoformat(text.upper())
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()
    except (ValueError, OverflowError) as error:
        raise Problem(
            tr('"{text}" is not a date and time such as 2030-05-17T08:00 ({error}).', text=text, error=error)
        ) from None


def _cron(text: str, start: datetime) -> "CronSim":
    from cronsim import CronSim, CronSimError

    if len(text.split()) != 5:
        raise Problem(tr('"{text}" is not five cron fields: minute, hour, day, month, weekday.', text=text))
    try:
        return CronSim(text, start)
    except CronSimError as error:
        raise Problem(
            tr('"{text}" is not a valid cron expression: {error}.', text=text, error=error)
        ) from None


def _as_the_clock_shows(text: str, start: datetime, fold: int) -> Iterator[float]:
    """Given a zone, cronsim loses the whole day for such a line where a clock change skips midnight."""
    for wall in _cron(text, start.replace(tzinfo=None) - timedelta(hours=2)):
        moment = wall.replace(tzinfo=start.tzinfo, fold=fold).timestamp()
        if datetime.fromtimestamp(moment, start.tzinfo).replace(tzinfo=None) == wall:
            yield moment


def _seconds(text: str) -> float:
    spec = f"{text}s" if text.isdigit() else text.lower()
    amounts = [
        float(number) * next((size for name, size in _UNITS.items() if name.startswith(unit)), float("inf"))
        for number, unit in re.findall(_AMOUNT, spec)
    ]
    if not re.fullmatch(f"({_AMOUNT})+", spec) or not 1 <= sum(amounts) <= LONGEST_INTERVAL:
        raise Problem(
            tr(
                '"{text}" is not an interval from a second to a year, such as 90s, 15m, 1h30m or 2d.',
                text=text,
            )
        )
    return sum(amounts)
