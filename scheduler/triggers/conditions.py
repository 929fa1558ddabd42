"""What a trigger waits for, and whether a reading is an edge. Nothing here reads the phone or the journal."""

from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import PurePath
from typing import Any
from zoneinfo import ZoneInfo

from agent.errors import Problem
from agent.language import phrase, tr, trn
from agent.text import duration, lines
from device.phone.contacts import Contact
from device.phone.plans import has
from scheduler.timing import Timing
from scheduler.triggers import readings
from scheduler.triggers.readings import Arrival, Kind, Source

# What the last reading showed: whether a state held, or the keys of what was there. None: nothing is known.
Memory = bool | list[str] | None

# Modules beside this one, each with `KINDS` of its own.
FAMILIES = ("states", "arrivals")
KINDS: dict[str, Kind] = {
    name: kind for each in FAMILIES for name, kind in import_module(f"{__package__}.{each}").KINDS.items()
}

_SETTINGS = ("level", "network", "place", "app", "sender", "contains", "folder", "glob")
_FILTERS = {
    "network": phrase("network “{value}”"),
    "app": phrase("app “{value}”"),
    "sender": phrase("sender “{value}”"),
    "contains": phrase("contains “{value}”"),
    "glob": phrase("glob “{value}”"),
}


@dataclass(frozen=True)
class Condition:
    when: str  # a key of KINDS
    level: int = 0
    network: str = ""
    place: list[float] | None = None  # latitude, longitude
    radius: int = 200
    app: str = ""
    sender: str = ""
    contains: str = ""
    folder: str = ""
    glob: str = ""
    check_seconds: int = 0  # 0: as its source has it
    cooldown_seconds: int = 300

    def check(self) -> None:
        if self.when not in KINDS:
            raise Problem(f"when is one of: {', '.join(KINDS)}.")
        needed = self.kind.needs
        given = {name for name in _SETTINGS if getattr(self, name)}
        if needed and needed not in given:
            raise Problem(f"{self.when} needs {needed}.")
        if stray := given - {needed, *self.kind.filters}:
            raise Problem(f"{self.when} does not take {', '.join(sorted(stray))}.")
        if self.place and not (
            len(self.place) == 2 and abs(self.place[0]) <= 90 and abs(self.place[1]) <= 180
        ):
            raise Problem(f"{self.place} is not a latitude and a longitude.")

    @property
    def kind(self) -> Kind:
        return KINDS[self.when]

    @property
    def source(self) -> Source:
        return self.kind.source

    @property
    def interval(self) -> int:
        return self.source.seconds and (self.check_seconds or self.source.seconds)

    def timing(self, zone: ZoneInfo) -> Timing:
        return Timing(kind="manual", spec=str(self), zone=zone.key)

    def __str__(self) -> str:
        filters = filters_in_words({name: getattr(self, name) for name in self.kind.filters})
        return tr(self.kind.wording, **vars(self)) + (f" ({filters})" if filters else "")

    @property
    def terms(self) -> str:
        if not self.interval:
            return tr("It fires when lodger starts again. Nothing is sampled, so it costs no battery.")
        delay = tr(
            "Delay: up to {duration}, and more while Android keeps Termux asleep.",
            duration=duration(self.interval),
        )
        cost = trn(
            "Battery cost: {n:,} reading of {source} a day, {cost}.",
            "Battery cost: {n:,} readings of {source} a day, each {cost}.",
            86400 // self.interval,
            source=tr(self.source.name),
            cost=tr(self.source.cost),
        )
        rest = tr("After firing, it rests for {duration}.", duration=duration(self.cooldown_seconds))
        return lines(delay, f"{cost} {rest}" if self.cooldown_seconds else cost)

    def step(self, memory: Memory, reading: Any) -> tuple[Memory, bool, list[Arrival]]:
        """What to remember, whether this is an edge, and what has arrived. A first reading is no edge."""
        if not self.kind.holds:
            seen = set(memory) if isinstance(memory, list) else None
            present = [each for each in reading if seen is None or each.ready or each.key in seen]
            fresh = [] if seen is None else list(filter(self.matches, self._unseen(present, seen)))
            return sorted(each.key for each in present), bool(fresh), fresh
        was = memory if isinstance(memory, bool) else None
        if (now := self.kind.holds(self, reading, was)) is None:
            return was, False, []
        return now, was is not None and now != was and now != self.kind.on_ending, []

    def _unseen(self, present: list[Arrival], seen: set[str]) -> list[Arrival]:
        if self.source is readings.SMS:  # Deleting one lets an old one into the window.
            last = max((index for index, each in enumerate(present) if each.key in seen), default=-1)
            return present[last + 1 :]
        return [each for each in present if each.key not in seen]

    def matches(self, arrival: Arrival) -> bool:
        number = arrival.sender.rpartition(" ")[2]
        return (
            has(arrival.app, self.app)
            and (has(arrival.sender, self.sender) or Contact(arrival.sender, number).matches(self.sender))
            and _like(f"{arrival.sender}\n{arrival.text}", f"*{self.contains}*")
            and _like(PurePath(arrival.text).name, self.glob or "*")
        )


def filters_in_words(filters: Mapping[str, str]) -> str:
    return ", ".join(tr(_FILTERS[name], value=value) for name, value in filters.items() if value)


def _like(text: str, pattern: str) -> bool:
    """Only * is special. No text can make this slow, as it could a regular expression."""
    return fnmatchcase(text.casefold(), pattern.casefold().replace("[", "[[]").replace("?", "[?]"))
