"""A year of schedules on a real journal, with a made-up clock, against a cron of the test's own."""

import collections
import contextlib
import itertools
import random
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from agent.letters import Address
from lodger.app import App
from lodger.config import Config
from lodger.paths import Paths
from scheduler.store import Task
from scheduler.timer import Scheduler
from scheduler.timing import Timing
from scheduler.wording import outcome

ZONES = ["Europe/Berlin", "America/New_York", "Australia/Sydney", "Asia/Kolkata", "America/Santiago", "UTC"]
START = datetime(2031, 1, 1, 0, 0, 30, tzinfo=UTC).timestamp()
END = START + 365 * 86400


def values(field, lowest, highest):
    found = set()
    for part in field.split(","):
        span, _, step = part.partition("/")
        first, _, last = (f"{lowest}-{highest}" if span == "*" else span).partition("-")
        found.update(range(int(first), int(last or first) + 1, int(step or 1)))
    return found


def cron_times(spec, zone):
    """As crontab(5) has it: a set time that repeats runs once, and one that is skipped runs at the change."""
    minute, hour, day, month, weekday = spec.split()
    follows_the_clock = minute.startswith("*") or hour.startswith("*")
    for today in (date(2030, 12, 30) + timedelta(days) for days in range(370)):
        matches = today.day in values(day, 1, 31), today.isoweekday() % 7 in values(weekday, 0, 6)
        either = not day.startswith("*") and not weekday.startswith("*")
        if today.month not in values(month, 1, 12) or not (any if either else all)(matches):
            continue
        for hours, minutes in itertools.product(values(hour, 0, 23), values(minute, 0, 59)):
            wall = datetime.combine(today, time(hours, minutes))
            while not (shown := instants(wall, zone)) and not follows_the_clock:
                wall += timedelta(minutes=1)
            yield from shown if follows_the_clock else shown[:1]


def instants(wall, zone):
    both = {wall.replace(tzinfo=zone, fold=fold).timestamp() for fold in (0, 1)}
    return sorted(each for each in both if datetime.fromtimestamp(each, zone).replace(tzinfo=None) == wall)


def some_cron(chance):
    minute, hour, day = chance.randrange(60), chance.choice([0, 1, 2, 2, 3, 8, 23]), chance.randint(1, 31)
    return chance.choice(
        [
            f"{minute} {hour} * * *",
            f"{minute} {hour} * * 0",
            f"{minute} {hour} * * 1-5",
            f"{minute} {hour} {day} * {chance.randrange(7)}",
            f"{minute} 1-3 * 3,4,9-11 0",
            f"{minute} * 1-9,25-31 3,4,10,11 0" if day == 1 else f"{minute} */2 * 3,10 0",
            f"*/20 {hour} * 3,4,9-11 0",
            f"0 {hour} {day} * *",
        ]
    )


class Killed(BaseException):
    pass


class World:
    def __init__(self, chance):
        self.chance, self.now, self.alarm, self.kills = chance, START, None, 0
        self.boot()

    def boot(self):
        """Nothing but the journal's file outlives a kill."""
        self.agent = App(Paths.find(), Config.model_validate({"agent": {"timezone": "UTC"}})).agent
        self.scheduler = Scheduler(self.agent, lambda: self.now)
        self.scheduler._alarm = self

    def add_job(self, *_, run_date, **__):
        self.alarm = run_date.timestamp()

    @contextlib.contextmanager
    def mortal(self):
        write, left = self.agent.journal.write, itertools.count(self.chance.randrange(12), -1)

        def write_or_die(*arguments):
            if not next(left):
                raise Killed
            return write(*arguments)

        self.agent.journal.write = write_or_die
        with contextlib.suppress(Killed):
            yield
        self.agent.journal.close()
        self.kills += 1
        self.boot()

    def work(self):
        """Stands in for the driver. Most runs end at once; a few wait for an owner who never answers."""
        journal = self.agent.journal
        busy = journal.column(
            "SELECT schedule_id FROM runs, chats ON chats.id = chat_id WHERE state != 'ended'"
        )
        assert len(set(busy)) == len(busy), "two runs of one schedule at once"
        with journal.transaction(durable=False):
            journal.write("DELETE FROM queue")
            journal.write("UPDATE runs SET state = 'ended' WHERE state != 'ended' AND state = 'stopping'")
            if (luck := self.chance.random()) > 0.02:
                change = "state = 'parked'" if luck < 0.04 else "state = 'ended', outcome = 'done'"
                journal.write(f"UPDATE runs SET {change} WHERE state != 'ended' AND state = 'running'")

    def live(self):
        while self.now < END:
            if self.chance.random() < 0.005:
                with self.mortal():
                    self.scheduler.check()
            self.scheduler.check()
            while self.scheduler.schedules.due(self.now, 1):  # The alarm would ring again at once.
                self.scheduler.check()
            self.work()
            if self.scheduler.schedules.waiting():
                continue
            luck = self.chance.random()
            if luck < 0.01:
                self.now = min(
                    self.now + self.chance.expovariate(1 / 40_000), END
                )  # asleep, down, or set ahead
            elif luck < 0.02:
                self.now -= self.chance.uniform(0, 7200)
            else:
                self.now = min(self.alarm, END)
        for _ in range(20):
            self.scheduler.check()
            self.work()


@pytest.mark.slow
@pytest.mark.parametrize("schedules", [6, pytest.param(200, marks=pytest.mark.slow)])
def test_every_due_time_of_a_year_has_exactly_one_row(tmp_path, monkeypatch, schedules):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("LODGER_HOME", str(tmp_path))
    (tmp_path / "state").mkdir()
    world, expected = World(chance := random.Random(schedules)), {}
    store, chat = world.scheduler.schedules, world.agent.chats.current(Address("telegram"))
    columns = {**chat.address._asdict(), "mode": chat.mode, "project_id": chat.project_id, "also_sees": {}}
    for number in range(schedules):
        zone, spec = ZONES[number % len(ZONES)], some_cron(chance)
        timing = Timing(kind="cron", spec=spec, zone=zone, pinned=True)
        schedule = store.add(Task("prompt", f"job {number}"), timing, runs_late=bool(number % 5), **columns)
        store.change(schedule, next_due=next(timing.after(START)))
        expected[schedule.id] = sorted(
            {due for due in cron_times(spec, ZoneInfo(zone)) if START < due <= END}
        )

    world.live()

    store, outcomes = world.scheduler.schedules, collections.Counter()
    for number, times in expected.items():
        rows = store.occurrences("schedule_id = ? ORDER BY due", number)
        assert [row.due for row in rows] == times, store.get(number).timing
        assert all(row.started_at >= row.due for row in rows if row.started_at)
        outcomes.update(outcome(world.agent, row) for row in rows)
    assert world.agent.journal.value("SELECT count(*) FROM runs") == outcomes.total() - outcomes["missed"]
    del outcomes["running"]  # the last of a schedule, still unanswered
    assert set(outcomes) == {"ran", "late", "missed", "blocked"} and world.kills
    print(dict(outcomes), world.kills, "kills")
