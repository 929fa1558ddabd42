"""A damaged journal, a clock that goes back, a revoked token: each is reported, and nothing is lost to it."""

import contextlib
import os
import sqlite3
import threading
import time

import pytest

from tests.harness import FAKETIME, ShiftedClock
from tests.standins import TOKEN, Reply, call, wait_for
from tests.tasks import Task, reply_to, shell

DAMAGED = "is damaged"


@contextlib.contextmanager
def damaged(lodger, table):
    """Overwrite the table's first page in the file itself, as failing storage would, then put it back."""
    with (file := lodger.state / "journal.db").open("r+b", buffering=0) as disk:
        with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as journal:
            [(size,)] = journal.execute("PRAGMA page_size")
            [(page,)] = journal.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", [table])
            assert journal.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0
            disk.seek(place := (page - 1) * size)
            sound = disk.read(size)
            disk.seek(place)
            disk.write(b"\xff" * size)
            journal.execute("PRAGMA user_version = 1")  # Any write makes lodger drop the pages it holds.
        yield
        disk.seek(place)
        disk.write(sound)


@pytest.mark.slow
@pytest.mark.parametrize("table", ["inbox", "queue", "log", "outbox"])
def test_damage_under_a_running_service_is_reported_once_and_the_message_waits(
    lodger, telegram, model, table
):
    model.on("buy rice", "Rice it is.")
    assert reply_to(lodger.start(), "hello") == "Noted."
    with damaged(lodger, table):
        telegram.say("buy rice")
        assert "lodger restore" in telegram.wait(DAMAGED).text
        wait_for(lambda: "malformed" in lodger.output)
    telegram.wait("Rice it is.", timeout=30)
    lodger.settle()
    assert model.requests[-1].text.count("buy rice") == 1 and "hello" in model.requests[-1].text
    assert len(telegram.showing(DAMAGED)) == 1 and not telegram.showing("set it aside")
    assert lodger.query("PRAGMA integrity_check") == [("ok",)]


@pytest.mark.slow
@pytest.mark.parametrize("table", ["facts", "runs"])
def test_damage_found_at_the_start_is_named_and_a_waiting_card_outlasts_it(lodger, telegram, table):
    task = Task(lodger.start(), shell("echo once >> effects"))
    task.card()
    lodger.stop()
    with damaged(lodger, table):
        for _ in range(2):
            assert DAMAGED in lodger.command("run").stderr
        [notice] = telegram.showing(DAMAGED)
        assert "I cannot start" in notice.text and "lodger restore" in notice.text
    lodger.start()
    task.tap("Approve")
    task.result()
    assert (lodger.workspace / "effects").read_text() == "once\n"


@pytest.mark.slow
@pytest.mark.skipif(not FAKETIME, reason="libfaketime is not installed")
def test_a_clock_that_goes_back_is_reported_and_no_work_is_lost_or_repeated(lodger, telegram, model):
    clock, day = ShiftedClock(lodger), 86400
    model.on("stretch", "Time to move.")
    lodger.configure(telegram={"poll_seconds": 1}).start(mode="auto")
    Task(lodger, call("schedule", prompt="stretch", every="1h")).result()
    clock.set(3700)
    telegram.wait("Time to move.")
    reply_to(lodger, "/mode ask")
    task = Task(lodger, shell("echo once >> effects"))
    task.card()

    clock.set(-day)
    assert "25 h" in telegram.wait("clock has gone back").text
    task.tap("Approve")
    task.result()
    model.on("hello", "Hello.")
    assert reply_to(lodger, "hello") == "Hello."

    clock.set(3800)
    telegram.wait_polling()
    assert "Hello." in reply_to(lodger, "hello again")
    assert len(telegram.showing("Time to move.")) == 1
    clock.set(7300)
    wait_for(lambda: len(telegram.showing("Time to move.")) == 2)
    assert len(telegram.showing("clock has gone back")) == 1
    assert (lodger.workspace / "effects").read_text() == "once\n"


def test_a_clock_that_went_back_while_lodger_was_down_is_reported(lodger, telegram):
    lodger.start()
    wait_for((heartbeat := lodger.state / "last-poll").exists)
    lodger.stop()
    os.utime(heartbeat, (time.time() + 7230,) * 2)
    lodger.start()
    assert "2 h" in telegram.wait("clock has gone back").text


@pytest.mark.slow
def test_an_answer_that_a_revoked_token_held_up_comes_with_the_new_one(lodger, telegram, model):
    model.first(Reply("Thought.", hold=(hold := threading.Event())))
    lodger.start()
    telegram.say("think")
    wait_for(lambda: model.requests and not telegram.unconfirmed)
    telegram.token = f"{TOKEN}-reissued"
    hold.set()
    wait_for(lambda: "rejects the bot token" in lodger.output and lodger.query("SELECT 1 FROM outbox"))
    assert "rejects the bot token" in lodger.command("service", "status").stdout
    telegram.say("meanwhile")
    lodger.command("setup", typed=f"3\n{telegram.token}\n")
    telegram.wait("Noted.")
    lodger.settle()
    assert len(telegram.showing("Thought.")) == len(telegram.showing("Noted.")) == 1
