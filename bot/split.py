"""Cut rich text into parts that each fit one Telegram message."""

import re
from collections import deque
from collections.abc import Iterable
from itertools import chain

from bot.rich import Rich, Span

MAX_ENTITIES = 100
MAX_ENTITY_BYTES = 9000  # Telegram refuses at about 9.5 KB.
BYTES_PER_ENTITY = 32  # Generous; an address or a language comes on top.

# Telegram trims the start of a message, so indented code needs a line above it. This one is invisible.
INDENT_GUARD = "\u2060\n"

# Telegram takes a message of nothing but spaces, fillers and zero-width marks for an empty one.
_INK = re.compile(r"[^\s\u180e\u200b-\u200f\u2060\u2800\u3164\ufeff]")


def split(rich: Rich, limit: int = 4000) -> list[Rich]:
    """Parts of at most `limit` UTF-16 units, already trimmed. Appending text changes only the last."""
    text = rich.text.rstrip()
    ahead = deque(sorted(rich.spans, key=lambda span: (span.start, -span.end)))
    begun: list[Span] = []
    parts: list[Rich] = []
    end = 0
    while ink := _INK.search(text, end):
        start = ink.start()
        while ahead and ahead[0].start <= start:
            begun.append(ahead.popleft())
        begun = [span for span in begun if span.end > start]

        indent = min(_code_indent(text, end, start, begun), limit // 4)
        guard = INDENT_GUARD if indent else ""
        end = _text_reach(text, start, limit - len(guard) - indent)
        end = _entity_reach(chain(begun, ahead), start, end)
        end = best_cut(text, start, end)

        while ahead and ahead[0].start < end:
            begun.append(ahead.popleft())
        parts.append(Rich.join("", [Rich(guard), _excerpt(text, begun, start - indent, end)]))
    return parts


def _code_indent(text: str, cut: int, start: int, spans: list[Span]) -> int:
    """How many of the spaces between `cut` and `start` belong to the line of code at `start`."""
    code = next((span for span in spans if span.kind in ("pre", "code")), None)
    return len(text[max(cut, code.start) : start].rpartition("\n")[2]) if code else 0


def _text_reach(text: str, start: int, units: int) -> int:
    """How far `units` UTF-16 units go from `start`, in whole characters and at least one."""
    encoded = text[start : start + units].encode("utf-16-le")[: 2 * units]
    return start + max(1, len(encoded.decode("utf-16-le", "ignore")))


def _entity_reach(spans: Iterable[Span], start: int, end: int) -> int:
    """`end`, or the start of the first span before it that one message has no room for."""
    size = 0
    for count, span in enumerate(spans, 1):
        if span.start >= end:
            break
        size += BYTES_PER_ENTITY + len(span.value.encode())
        if span.start > start and (count > MAX_ENTITIES or size > MAX_ENTITY_BYTES):
            return span.start
    return end


def best_cut(text: str, start: int, end: int) -> int:
    if end == len(text):
        return end
    earliest = start + 1 + (end - start) // 4  # A tidy cut is not worth a nearly empty message.
    for gap in ("\n\n", "\n", " "):
        if (cut := text.rfind(gap, earliest, end + len(gap))) >= 0:
            return cut
    return end


def _excerpt(text: str, spans: list[Span], start: int, end: int) -> Rich:
    part = text[start:end].rstrip()
    clipped = (s._replace(start=max(s.start - start, 0), end=min(s.end - start, len(part))) for s in spans)
    return Rich(part, tuple(span for span in clipped if part[span.start : span.end].strip()))
