"""Small helpers for text that a person or a model will read."""

import codecs
from collections.abc import Sequence
from datetime import datetime

from agent.language import tr


def decoded(content: bytes) -> str:
    """A text file, whatever byte order mark and line endings its editor gave it."""
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = content.decode("utf-16" if wide else "utf-8-sig", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def well_formed(text: str) -> str:
    """Join surrogate halves that arrived apart and replace lone ones, which nothing can encode."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def printable(text: str) -> str:
    """Spell out line breaks and hidden characters, with which a name could pass for another."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def one_line(text: str, width: int = 80) -> str:
    line = " ".join(text[: width * 4].split())
    return line if len(line) <= width else line[: width - 1] + "…"


def cut_middle(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters cut …]\n{text[-half:]}"


def first_word(text: str) -> tuple[str, str]:
    """And the rest, whatever spaces or line breaks come between."""
    first, rest = (*text.split(maxsplit=1), "", "")[:2]
    return first, rest


def lines(*pieces: str | None) -> str:
    """The pieces that are not empty, one to a line."""
    return "\n".join(filter(None, pieces))


def paragraphs(*pieces: str | None) -> str:
    return "\n\n".join(filter(None, pieces))


def first_lines(rows: Sequence[str], most: int) -> str:
    """With a count of those that are left out."""
    return lines(*rows[:most], tr("… and {n:,} more", n=len(rows) - most) if len(rows) > most else "")


def sentences(*pieces: str | None) -> str:
    """The pieces that are not empty, as one paragraph."""
    return " ".join(filter(None, pieces))


def count(number: int, noun: str) -> str:
    """English, for the model. What the owner reads goes through `trn`."""
    return f"{number} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    minutes, seconds = divmod(max(round(seconds), 0), 60)
    hours, minutes = divmod(minutes, 60)
    parts = [
        tr("{n} h", n=hours) if hours else "",
        tr("{n} min", n=minutes) if minutes else "",
        tr("{n} s", n=seconds) if seconds and not hours else "",
    ]
    return sentences(*parts) or tr("{n} s", n=0)


def weekday(number: int) -> str:
    """Monday is 0. strftime's names follow the system's locale, not the owner's language."""
    return (tr("Mon"), tr("Tue"), tr("Wed"), tr("Thu"), tr("Fri"), tr("Sat"), tr("Sun"))[number]


def moment(at: datetime) -> str:
    return f"{weekday(at.weekday())} {at:%Y-%m-%d %H:%M}"
