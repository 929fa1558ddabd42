import itertools
import random
import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from agent.errors import Problem
from agent.language import speak, tr
from agent.text import weekday
from scheduler.store import first_due
from scheduler.timing import Timing

BERLIN = ZoneInfo("Europe/Berlin")


def timing(zone=BERLIN, at=None, cron=None, every=None):
    return Timing.parse(zone, at, cron, every)


def test_sunday_is_zero_and_monday_is_one():
    start = datetime(2027, 1, 1, tzinfo=BERLIN).timestamp()
    days = [timing(cron=f"0 9 * * {day}") for day in (0, 1)]
    assert [f"{each.local(next(each.after(start))):%A}" for each in days] == ["Sunday", "Monday"]


@pytest.mark.parametrize("seed", range(12))
def test_a_daily_time_comes_once_each_local_day_through_both_clock_changes(seed):
    chance = random.Random(seed)
    zone = ZoneInfo(
        chance.choice(["Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "Asia/Kolkata"])
    )
    daily = timing(zone, cron=f"{chance.randrange(60)} {chance.choice([1, 2, 2, 3])} * * *")
    start = datetime(2027, 1, 1, tzinfo=zone)
    moment, days = start.timestamp(), []
    for _ in range(365):
        moment = next(daily.after(moment))
        days.append(daily.local(moment).date())
        moment += chance.uniform(0, 7200)  # lodger may look again at any time, in the repeated hour too
    assert days == [(start + timedelta(days)).date() for days in range(365)]


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90s", 90), ("15m", 900), ("1h30m", 5400), ("2 Days", 172800), (" 1 hour 5 min", 3900), ("60", 60)],
)
def test_intervals_as_people_write_them(text, seconds):
    assert list(itertools.islice(timing(every=text).after(0), 2)) == [seconds, 2 * seconds]


def test_a_day_that_has_no_midnight_keeps_its_other_times():
    sundays = timing(ZoneInfo("America/Santiago"), cron="*/20 1 * * 0")
    monday = datetime(2031, 9, 1, tzinfo=BERLIN).timestamp()
    assert sundays.shown(next(sundays.after(monday))) == "Sun 2031-09-07 01:00"


def test_a_time_without_an_offset_is_local():
    assert first_due(timing(at="2099-07-01t08:00")) == first_due(timing(at="2099-07-01T06:00Z")) > time.time()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"cron": "0 25 * * *"}, "Bad hour"),
        ({"cron": "0 8 30 2 *"}, "day-of-month"),
        ({"cron": "0 0 8 * * *"}, "five cron fields"),
        ({"at": "2099-02-30T08:00"}, "2099-02-30"),
        ({"at": "2001-01-01T08:00"}, "never comes"),
        ({"every": "1 month"}, "not an interval"),
        ({"every": "0s"}, "not an interval"),
        ({"every": "-5m"}, "not an interval"),
    ],
)
def test_a_bad_time_is_named(arguments, complaint):
    with pytest.raises(Problem, match=complaint):
        first_due(timing(**arguments))


@pytest.mark.parametrize(
    ("cron", "zone", "expected"),
    [
        ("0 8 * * *", "America/New_York", "Wed 2027-06-02 08:00"),  # not a second time on the 1st
        ("0 8 * * *", "Asia/Tokyo", "Wed 2027-06-02 08:00"),
        ("0 12 * * *", "Asia/Tokyo", "Tue 2027-06-01 12:00"),  # already past there, so it runs late
        ("0 * * * *", "America/New_York", "Tue 2027-06-01 04:00"),
    ],
)
def test_travel_neither_doubles_nor_drops_a_day(cron, zone, expected):
    now = datetime(2027, 6, 1, 9, 30, tzinfo=BERLIN).timestamp()
    moved, due = timing(cron=cron).moved(ZoneInfo(zone), next(timing(cron=cron).after(now)), now)
    assert moved.shown(due) == expected


def test_cron_lines_are_put_into_words_outside_english(request):
    request.addfinalizer(lambda: speak("en"))
    speak("ru")
    weekend = f"{weekday(5)}, {weekday(6)}"
    for line, words in {
        "5 8 * * *": tr("Every day at {time}", time="08:05"),
        "0 8 * * sun,6": tr("At {time} on {weekdays}", time="08:00", weekdays=weekend),
        "0 8 15 * *": tr("At {time} on day {day} of each month", time="08:00", day=15),
        **{
            rule: tr("By the cron rule {rule}", rule=rule)
            for rule in ("0 8 15 * 1", "0 8 * * 1#2", "0 8 * * 5L", "*/5 * * * *", "0 8 * 3 *")
        },
    }.items():
        assert str(timing(cron=line)) == f"{words} (Europe/Berlin)"


def test_a_look_in_the_hour_that_repeats_finds_tomorrows_time():
    daily = timing(cron="30 2 * * *")
    due = next(daily.after(datetime(2027, 10, 31, 2, 10, tzinfo=BERLIN, fold=1).timestamp()))
    assert daily.local(due).isoformat() == "2027-11-01T02:30:00+01:00"
