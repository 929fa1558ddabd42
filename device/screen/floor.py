"""What no mode allows on the screen, and what asks in every mode."""

import re
import time
from collections.abc import Iterable
from dataclasses import replace

from agent.actions import Action
from agent.errors import Problem
from agent.language import phrase, tr
from agent.store.journal import Journal
from agent.text import lines
from device.screen import words
from device.screen.outline import Item, Outline, field_name
from device.screen.state import SHADE

FUTILE_TAPS = 3
SAME_SPOT = 24  # pixels
NAMELESS_SECONDS = 3600

# Through any of these the agent could approve its own cards, or widen its own rights.
_HELD = {
    "Telegram": r".*telegra(m|ph).*|.*\b(challe|neko|na|extera|ayu|owl|fork|cherry|octo|mercury|nice)gram\b.*"
    r"|nekox\.messenger",
    "Termux": r"com\.termux(\..*)?",
    "Shizuku": r"moe\.shizuku\..*",
    phrase("the notification shade"): re.escape(SHADE),
    phrase(
        "a permission dialog"
    ): r".*\.(permissioncontroller|packageinstaller|vpndialogs)|com\.lbe\.security\.miui"
    r"|com\.topjohnwu\.magisk|me\.weishu\.kernelsu",
}
_TELEGRAM_WEB = re.compile(r"(https?://)?web[akz]?\.telegram\.org\b", re.I)


class Held(Problem):
    def __init__(self, what: str) -> None:
        super().__init__(
            tr(
                "Refused: this is {what}, which lodger neither reads nor touches, in any mode. It can "
                "press home or open another app; the rest is for the owner to do.",
                what=what,
            )
        )


def blocked(journal: Journal) -> list[str]:
    return list(journal.recall("blocked apps") or [])


def set_blocked(journal: Journal, package: str, wanted: bool) -> None:
    others = set(blocked(journal)) - {package}
    journal.note("blocked apps", sorted(others | {package} if wanted else others))


def held(journal: Journal, packages: Iterable[str]) -> str | None:
    """What the first of them that is out of bounds is called."""
    for package in packages:
        for name, pattern in _HELD.items():
            if re.fullmatch(pattern, package, re.I):
                return tr(name)
        if package in blocked(journal):
            return tr("{package}, an app that the owner has blocked", package=package)
    return None


def check_app(journal: Journal, *packages: str) -> None:
    if name := held(journal, packages):
        raise Held(name)


def check_page(journal: Journal, outline: Outline) -> None:
    check_app(journal, outline.package)
    if any(_TELEGRAM_WEB.match(item.value or item.label) for item in outline.items):
        raise Held(tr("Telegram in a browser"))


def conceal(journal: Journal, package: str, field: Item) -> None:
    """Keep this field unread even after a tap on "show password".

    One with no name cannot be told from the app's other such fields, so those are all hidden, for a while.
    """
    until = None if field.resource else time.time() + NAMELESS_SECONDS
    journal.note(
        "filled fields", (journal.recall("filled fields") or {}) | {field_name(package, field): until}
    )


def concealed(journal: Journal) -> set[str]:
    filled = journal.recall("filled fields") or {}
    return {name for name, until in filled.items() if until is None or until > time.time()}


def costly(outline: Outline, items: Iterable[Item]) -> Item | None:
    """The first that looks as if it pays or ends an account, by its own words or by what it confirms."""
    at_stake = words.AT_STAKE.search(words.bare(outline.words))
    for item in items:
        label = words.bare(item.label)
        confirms = words.CONFIRMS.match(label) or words.SUBSCRIBES.match(label)
        priced = item.role == "button" and words.AMOUNT.fullmatch(label)
        if not item.editable and (
            words.COSTLY.search(f"{label}\n{_spelled(item.resource)}") or priced or (confirms and at_stake)
        ):
            return item
    return None


def speaking(items: Iterable[Item]) -> Item | None:
    """The first that looks as if it sends, posts or calls."""
    for item in items:
        says = any(map(words.SPEAKS.fullmatch, words.bare(item.label).split(" | ")))
        named = item.role == "button" and re.search(r"\b(send|publish)\b", _spelled(item.resource), re.I)
        if not item.editable and (says or named):
            return item
    return None


def weighed(action: Action, outline: Outline, pressed: list[Item]) -> Action:
    """No card for an app covers speaking for the owner. Paying asks in every mode, and again if the
    screen says anything new."""
    if item := costly(outline, pressed):
        risk = tr("It may pay, send money or delete an account, through {control}.", control=item.name)
        return replace(action, risk=risk, always_asks=True, unseen=f"{action.unseen}\n{outline.words}")
    if item := speaking(pressed):
        written = lines(*(each.value for each in outline.items), action.detail)
        return replace(
            action, risk=tr("It may act in your name, through {control}.", control=item.name), detail=written
        )
    return action


def _spelled(resource: str) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", resource)


def count_tap(journal: Journal, run_id: int, x: float, y: float, screen: str) -> None:
    """`screen` is a digest of what shows before the tap."""
    last = journal.recall("last tap")
    again = (
        last and last["on"] == [run_id, screen] and max(abs(last["x"] - x), abs(last["y"] - y)) <= SAME_SPOT
    )
    if again and last["times"] >= FUTILE_TAPS:
        raise Problem(
            tr(
                "Refused: {times} taps on this spot have changed nothing. Try something else.",
                times=FUTILE_TAPS,
            )
        )
    tap = (
        last | {"times": last["times"] + 1} if again else {"on": [run_id, screen], "x": x, "y": y, "times": 1}
    )
    with journal.transaction(durable=False):
        journal.note("last tap", tap)
