"""How punctual a schedule is among many, awake and after a sleep."""

import signal
import statistics
import time

from scripts.bench.bench import PATIENCE
from tests.harness import ShiftedClock
from tests.standins import Hang, wait_for

TICKS = 5
DELAYS = "SELECT 1000 * (runs.started_at - due) FROM occurrences JOIN runs ON runs.id = run_id"


def schedules(bench):
    def tick():
        wait_for(lambda: len(lodger.query(DELAYS)) >= TICKS, PATIENCE)
        bench.telegram.say(f"/schedules pause {bench.scale.schedules + 1}")

    lodger = bench.lodger
    bench.start()
    yield bench.say("/schedules add prompt every 1s: tick")
    row = bench.time(f"{TICKS} runs of it", tick)
    row.note = f"Due time to start: {statistics.median(late for (late,) in lodger.query(DELAYS)):.1f} ms"
    yield row

    bench.stop()
    count = lodger.make_due(time.time() - 60, "job 1")
    yield bench.time(f"A start, until the overdue schedules have run: {count:,}", lodger.start)


def sleep(bench):
    def wake():
        lodger.process.send_signal(signal.SIGCONT)
        telegram.wait("wake up", button="Done", timeout=PATIENCE)

    lodger, telegram, clock = bench.lodger, bench.telegram, ShiftedClock(bench.lodger)
    bench.start()
    bench.say("/schedules add reminder every 90m: wake up")
    telegram.fail("getUpdates", Hang)  # The worst case: a whole poll is ahead, and it never returns.
    polls = len(telegram.called("getUpdates"))
    telegram.push(my_chat_member={})
    wait_for(lambda: len(telegram.called("getUpdates")) > polls)
    lodger.process.send_signal(signal.SIGSTOP)
    clock.set(7200)
    yield bench.time("Waking to a reminder after a two-hour sleep, with a dead poll", wake)
