"""Keeps code, paths and commands left-to-right for an owner who reads right-to-left."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from agent.language import spoken
from bot.rich import Rich

OPEN, CLOSE = "\u2066", "\u2069"  # Isolates: Telegram removes the older embedding marks.

_WORD = re.compile(r"[\w~./\\:@%+=?&#*$-]+", re.ASCII)
_TECHNICAL = re.compile(r"[/\\]|\.[A-Za-z]|^--?[A-Za-z]")
_ARABIC = re.compile("[\u0620-\u064a]")


def reads_leftwards(text: str) -> bool:
    return spoken() == "ar" and bool(_ARABIC.search(text))


def isolated(rich: Rich) -> Rich:
    """The marks lie outside code entities, so that what a tap copies is exact."""
    if spoken() != "ar":
        return rich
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
    for match in _WORD.finditer(text, start, end):
        word = match[0].rstrip(".:?")
        if len(word) > 1 and _TECHNICAL.search(word):
            yield match.start(), match.start() + len(word)
