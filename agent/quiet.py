"""Quiet hours, the whole bot's or one schedule's, kept in the form "22:00-07:00"."""

import re
from datetime import datetime

_SPAN = r" *[-–] *".join([r"([01]?\d|2[0-3])(?::([0-5]\d))?"] * 2)


def hours_in(text: str) -> str | None:
    """From what a person writes, such as "22-7"."""
    found = re.fullmatch(_SPAN, text)
    return "{:02}:{:02}-{:02}:{:02}".format(*map(int, found.groups("0"))) if found else None


def is_quiet(hours: str, local: datetime) -> bool:
    start, _, end = hours.partition("-")
    now = f"{local:%H:%M}"
    return start <= now < end if start <= end else not end <= now < start
