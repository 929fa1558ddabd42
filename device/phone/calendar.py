"""The calendar, through Android's content provider."""

import re
from datetime import UTC, datetime, time, timedelta

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import phrase, tr
from agent.text import lines, one_line, weekday
from agent.toolbox import Context, Plan, Tool
from device.phone import android
from device.phone.plans import Limit, Line, Moment, Text, has, listing, moment, personal, quoted

PROVIDER = "content://com.android.calendar"
DAY = timedelta(days=1)
MAY_WRITE = 500  # CalendarContract's CAL_ACCESS_CONTRIBUTOR
ESCAPES_FROM = 30  # the API level from which `content` splits a binding at every bare colon


async def read_calendar(
    context: Context, since: Moment = "", before: Moment = "", text: Line = "", limit: Limit = 50
) -> Plan:
    """Events in a period, by default the seven days from today."""
    zone = context.agent.zone
    start = moment(context, since or datetime.now(zone).date().isoformat())
    end = moment(context, before) if before else start + 7 * DAY
    if end <= start:
        raise Problem("before must be later than since. For one day, give the day after it.")

    async def perform() -> str:
        # All-day events are stored in UTC, so the query is wider than the period.
        path = f"instances/when/{_milliseconds(start - DAY)}/{_milliseconds(end + DAY)}"
        events = []
        for *times, all_day, place, title in await _query(
            context, path, "begin end allDay eventLocation title"
        ):
            first, last = (datetime.fromtimestamp(int(each) / 1000, UTC) for each in times)
            first, last = (
                each.replace(tzinfo=zone) if all_day == "1" else each.astimezone(zone)
                for each in (first, last)
            )
            if first < end and (last > start or first == start) and has(f"{title} {place}", text):
                where = f" at {quoted(place)}" if place else ""
                events.append((first, f"{_span(first, last, all_day == '1')} {quoted(title)}{where}"))
        return listing([line for _, line in sorted(events)], limit, "No events.")

    period = tr("{start} to {end}", start=start.date(), end=end.date())
    return Plan(personal(phrase("Read your calendar"), period, text), perform)


async def add_event(
    context: Context,
    title: Line,
    start: Moment,
    end: Moment = "",
    place: Line = "",
    notes: Text | None = None,
    calendar: Line = "",
) -> Plan:
    """Add an event, an hour long by default. Dates without a time make it all-day, with end the last day."""
    all_day = ":" not in start and "T" not in start.upper()
    first = moment(context, start)
    last = moment(context, end) if end else first if all_day else first + timedelta(hours=1)
    if all_day:
        first, last = (datetime.combine(each, time(), UTC) for each in (first, last + DAY))
    if last <= first or not title.strip():
        raise Problem("An event needs a title, and an end after its start.")
    span = _span(first, last, all_day)

    async def perform() -> str:
        number, name = await _writable(context, calendar)
        numbers = {"calendar_id": number, "dtstart": _milliseconds(first), "dtend": _milliseconds(last)}
        texts = {
            "title": title,
            "eventLocation": place,
            "description": notes,
            "eventTimezone": str(first.tzinfo),
        }
        escapes = int(await android.read(context, "getprop", "ro.build.version.sdk")) >= ESCAPES_FROM
        bindings = [f"{key}:l:{value}" for key, value in (numbers | {"allDay": int(all_day)}).items()]
        for key, value in texts.items():
            if value:
                bindings.append(f"{key}:s:" + (re.sub(r"[\\:]", r"\\\g<0>", value) if escapes else value))
        flags = [word for binding in bindings for word in ("--bind", binding)]
        await android.act(context, "content", "insert", "--uri", f"{PROVIDER}/events", *flags)
        where = " AND ".join(f"{key}={value}" for key, value in numbers.items())
        if (title,) not in await _query(context, "events", "title", "--where", where):
            raise Problem("Android did not show the event after adding it. Read the calendar before a retry.")
        return f"Added to {quoted(name)}: {span}."

    effects = Effect.PERSONAL | Effect.DEVICE | Effect.SEND  # A calendar syncs, and may be shared.
    subject, detail = f"{_shown_span(first, last, all_day)} {calendar}".strip(), lines(title, place, notes)
    exact = f"{span} {calendar}".strip() + f" {detail}"
    return Plan(Action(tr("Add to your calendar"), effects, subject, detail, exact=exact), perform)


async def _writable(context: Context, wanted: str) -> tuple[int, str]:
    where = ("--where", f"calendar_access_level>={MAY_WRITE} AND visible=1")
    calendars = await _query(context, "calendars", "_id isPrimary calendar_displayName", *where)
    named = [each for each in calendars if has(each[2], wanted)]
    exact = [each for each in named if has(wanted, each[2])]
    chosen = exact or (named if wanted else [each for each in named if each[1] == "1"] or named)
    if len(chosen) != 1:
        names = ", ".join(quoted(each[2]) for each in calendars) or "none"
        raise Problem(f"Nothing was added. Name one calendar; those that can be written are: {names}.")
    return int(chosen[0][0]), chosen[0][2]


async def _query(context: Context, path: str, columns: str, *flags: str) -> list[tuple[str, ...]]:
    """`content` escapes nothing, so free text belongs in the last columns."""
    names, uri = columns.split(), f"{PROVIDER}/{path}"
    text = await android.read(
        context, "content", "query", "--uri", uri, "--projection", ":".join(names), *flags
    )
    if text.strip() == "No result found.":
        return []
    if not text.startswith("Row: 0 "):
        raise Problem(f"The calendar gave no reading. {one_line(text, 200)}")
    fields = (rf"{name}=(-?\d+)" if name in ("begin", "end") else f"{name}=(.*?)" for name in names)
    row = re.compile(", ".join(fields), re.S)
    rows = map(row.fullmatch, re.split(r"(?:^|\n)Row: \d+ ", text.removesuffix("\n")))
    return [tuple("" if value == "NULL" else value for value in each.groups()) for each in rows if each]


def _milliseconds(when: datetime) -> int:
    return int(when.timestamp() * 1000)


def _span(first: datetime, last: datetime, all_day: bool) -> str:
    """For the model, and as stored grants spell it."""
    if all_day:
        until = f" to {last - DAY:%F}" if last - first > DAY else ""
        return f"{first:%a %F}{until} all day"
    return f"{first:%a %F %R} to {_end(first, last)}"


def _shown_span(first: datetime, last: datetime, all_day: bool) -> str:
    day = f"{weekday(first.weekday())} {first.date()}"
    if all_day:
        longer = last - first > DAY
        return tr(
            "{days} all day",
            days=tr("{start} to {end}", start=day, end=(last - DAY).date()) if longer else day,
        )
    return tr("{start} to {end}", start=f"{day} {first:%R}", end=_end(first, last))


def _end(first: datetime, last: datetime) -> str:
    return f"{last:%R}" if last.date() == first.date() else f"{last:%F %R}"


TOOLS = (Tool(read_calendar, untrusted=True), Tool(add_event))
