"""Long lists, a screenful at a time."""

from collections.abc import Sequence
from typing import TypeVar

from agent.language import tr
from agent.letters import Button

Item = TypeVar("Item")

PAGE_SIZE = 8


def page_of(items: Sequence[Item], page: int, verb: str) -> tuple[Sequence[Item], int, list[list[Button]]]:
    """The nearest page that exists: its items, its number, and a row of buttons that turn it."""
    last = max(len(items) - 1, 0) // PAGE_SIZE
    page = min(page, last)
    turners = [
        Button(label=label, data=f"{verb}:{target}")
        for label, target in ((tr("‹ Previous"), page - 1), (tr("Next ›"), page + 1))
        if 0 <= target <= last
    ]
    return items[page * PAGE_SIZE : (page + 1) * PAGE_SIZE], page, [turners] if turners else []
