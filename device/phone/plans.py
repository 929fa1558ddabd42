"""What the families share: the kinds of action, and the form of a result."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from pydantic import Field

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import tr
from agent.store.projects import LOCAL
from agent.text import cut_middle
from agent.toolbox import Context
from agent.workspace import Place

Limit = Annotated[int, Field(ge=1, le=200)]
Line = Annotated[str, Field(max_length=200, pattern=r"^[^\x00-\x1f]*$")]
Text = Annotated[str, Field(min_length=1, max_length=20_000, pattern=r"^[^\x00]*$")]
Moment = Annotated[str, Field(description="ISO date or local time")]

MAX_CHARACTERS = 20_000


def personal(title: str, *filters: object) -> Action:
    """A reading. A grant covers this one kind of data, whatever the filters.

    Here and in `control`, `title` is a `phrase`: a grant names it, and must outlast a change of language.
    """
    subject = ", ".join(str(each) for each in filters if each)
    return Action(tr(title), Effect.PERSONAL, subject, exact=title)


def control(title: str, subject: str = "") -> Action:
    return Action(tr(title), Effect.DEVICE, subject, exact=subject or title)


def granted_length(seconds: int) -> str:
    """As stored grants spell it. What `duration` gives changes with the language."""
    hours, minutes, rest = seconds // 3600, seconds // 60 % 60, f"{seconds % 60} s"
    if hours:
        return f"{hours} h {minutes} min {rest}".removesuffix(" 0 s")
    return f"{minutes} min {rest}" if minutes else rest


def quoted(text: str) -> str:
    """On one line, so that other people's text cannot pass for a further entry."""
    return json.dumps(cut_middle(text, 2000), ensure_ascii=False)


def listing(entries: Sequence[str], limit: int, nothing: str, *, keep_last: bool = False) -> str:
    kept, room = [], MAX_CHARACTERS
    for entry in (entries[::-1] if keep_last else entries)[:limit]:
        if (room := room - len(entry)) < 0:
            break
        kept.append(entry)
    more = [f"[{len(entries) - len(kept)} more not shown]"] * (len(kept) < len(entries))
    return "\n".join([*more, *kept[::-1]] if keep_last else [*kept, *more]) or nothing


def has(text: str, wanted: str) -> bool:
    return wanted.strip().casefold() in text.casefold()


def moment(context: Context, text: str) -> datetime:
    try:
        parsed, zone = datetime.fromisoformat(text.strip()), context.agent.zone
    except ValueError:
        raise Problem(f"{text!r} is not an ISO date or time, such as 2030-01-31T09:00.") from None
    return parsed.astimezone(zone) if parsed.tzinfo else parsed.replace(tzinfo=zone)


async def local_file(context: Context, path: str) -> Place:
    if context.workspace.project.host != LOCAL:
        raise Problem("This takes a file on the phone, and the project is on another host.")
    return await context.workspace.locate_file(path)
