"""Keeps code, paths and commands left-to-right for an owner who reads right-to-left."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from agent.language import spoken
from bot.rich import Rich

OPEN, CLOSE = "\u2066", "\u2069"  # Isolates: Telegram removes the older embedding marks.
LEFTWARDS = "\u200f"

_EDGE = r"""[\w~./\\:@%+=?&#*$"'-]"""
_LATIN = re.compile(f"{_EDGE}(?:[ -~]*{_EDGE})?", re.ASCII)  # Isolated one by one, words would swap places.
_TECHNICAL = re.compile(r"[/\\]|\.[A-Za-z]|(?<!\S)--?[A-Za-z]|\$\d")
_OPENING = re.compile(r"\d*[.:?] +")  # an item's number, or the end of an Arabic clause
_LATIN_ITEM = re.compile(r"^(?= *(?:[•◦▪☐☑]|\d+\.) [!-~])", re.MULTILINE)
_ARABIC = re.compile("[\u0620-\u064a]")


def reads_leftwards(text: str) -> bool:
    return spoken() == "ar" and bool(_ARABIC.search(text))


def isolated(rich: Rich) -> Rich:
    """The marks lie outside code entities, so that what a tap copies is exact."""
    if spoken() != "ar":
        return rich
    rich = _items_leftwards(rich)
    stretches = list(_stretches(rich))
    starts, ends = [start for start, _ in stretches], [end for _, end in stretches]
    pieces, done = [], 0
    for start, end in stretches:
        pieces += [rich.text[done:start], OPEN, rich.text[start:end], CLOSE]
        done = end

    def moved(at: int) -> int:
        return at + bisect_left(starts, at) + bisect_right(ends, at)

    wrapped, spans = set(stretches), []
    for span in rich.spans:
        inset = span.kind == "code" and (span.start, span.end) in wrapped
        spans.append(span._replace(start=moved(span.start) + inset, end=moved(span.end) - inset))
    return Rich("".join(pieces) + rich.text[done:], tuple(spans))


def _items_leftwards(rich: Rich) -> Rich:
    """A line takes the direction of its first letter, so an item of code would change sides."""
    if not _ARABIC.search(rich.text):
        return rich
    code = {at for span in rich.spans if span.kind in ("code", "pre") for at in range(span.start, span.end)}
    items = [match.start() for match in _LATIN_ITEM.finditer(rich.text) if match.start() not in code]
    pieces = (rich.text[start:end] for start, end in pairwise([0, *items, len(rich.text)]))
    spans = (
        span._replace(
            start=span.start + bisect_left(items, span.start), end=span.end + bisect_left(items, span.end)
        )
        for span in rich.spans
    )
    return Rich(LEFTWARDS.join(pieces), tuple(spans))


def _stretches(rich: Rich) -> Iterator[tuple[int, int]]:
    """Code that has lines of its own is left alone: no isolate outlasts a line, and it needs none."""
    done = 0
    for start, end, kind in sorted((s.start, s.end, s.kind) for s in rich.spans if s.kind in ("code", "pre")):
        yield from _paths(rich.text, done, start)
        if kind == "code" and "\n" not in rich.text[start:end]:
            yield start, end
        done = end
    yield from _paths(rich.text, done, len(rich.text))


def _paths(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for match in _LATIN.finditer(text, start, end):
        words = match[0].rstrip(".:?")
        first = match.start() + len(opening[0] if (opening := _OPENING.match(words)) else "")
        if len(words) > 1 and _TECHNICAL.search(words):
            yield first, match.start() + len(words)
