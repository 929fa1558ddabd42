"""Gaps, a broken config, a full disk, signals, and parts that fail."""

import asyncio
import contextlib
import json
import os
import resource
import socket
import sqlite3
import subprocess
import time
from urllib.parse import urlsplit

import pytest

from agent.config import NetworkConfig
from bot.api import Api
from tests.harness import alive
from tests.standins import TOKEN, Reply, call, wait_for
from tests.tasks import Task, reply_to, shell, status_details

HOUR = 3600
EVERY_DAY = call("schedule", prompt="water the plants", every="24h")


def backdate(lodger, seconds):
    os.utime(lodger.state / "last-poll", (time.time() - seconds,) * 2)


def change_fact(lodger, name, change):
    [(value,)] = lodger.query("SELECT value FROM facts WHERE name = ?", name)
    with contextlib.closing(sqlite3.connect(lodger.state / "journal.db")) as journal, journal:
        value = json.dumps(change(json.loads(value)))
        journal.execute("UPDATE facts SET value = ? WHERE name = ?", [value, name])


@pytest.mark.slow
def test_after_a_kill_one_report_tells_the_gap_and_what_became_of_the_work(lodger, phone, telegram, model):
    lodger.start(mode="auto")
    Task(lodger, EVERY_DAY).result()
    Task(lodger, call("ask_user", question="Tea or coffee?"))
    telegram.wait("Tea or coffee?")
    model.first(Reply(stall=True))
    asked = len(model.requests)
    telegram.say("think", message_thread_id=7)
    wait_for(lambda: len(model.requests) > asked)
    lodger.kill()
    backdate(lodger, 2 * HOUR)
    lodger.make_due(time.time() - HOUR)

    lodger.start()
    report = telegram.wait("out of reach for 2 h.").text
    for part in ("killed", "resumed 1 unfinished run", "water the plants (1 h late)", "Tea or coffee?"):
        assert part in report
    lodger.settle()
    status = status_details(lodger.restart())
    assert all(part in status for part in ("Last gap: 2 h", "battery optimisation", "child processes"))
    assert len(telegram.showing("out of reach")) == 1


@pytest.mark.slow
@pytest.mark.parametrize("cause", ["I was stopped", "the device restarted", "the device slept", "offline"])
def test_the_report_names_the_likely_cause(lodger, telegram, cause):
    lodger.configure(telegram={"poll_seconds": 1}).start()
    wait_for((lodger.state / "last-poll").exists)
    if cause == "offline":
        telegram.offline()
        wait_for(lambda: lodger.query("SELECT 1 FROM facts WHERE value LIKE '%offline%'"))
        change_fact(lodger, "gap clues", lambda clues: clues | {"trouble_since": time.time() - 6 * HOUR})
        backdate(lodger, 6 * HOUR)
        telegram.online()
    elif "slept" in cause:
        wait_for(lambda: telegram.showing("out of reach") or backdate(lodger, 6 * HOUR))
    else:
        lodger.stop()
        backdate(lodger, 6 * HOUR)
        change_fact(lodger, "booted", lambda booted: booted - HOUR * ("restarted" in cause))
        lodger.start()
    text = telegram.wait("out of reach for 6 h").text
    assert cause in text and "; then" not in text


def test_started_offline_it_stays_up_says_so_once_and_finishes_starting_later(lodger, telegram):
    telegram.offline()
    lodger.start(wait=False)
    wait_for(lambda: "Polling failed" in lodger.output)
    assert lodger.command("service", "status", "--quiet").returncode == 0
    telegram.online()
    telegram.say("hello")
    telegram.wait("Noted.")
    wait_for(lambda: telegram.called("setMyCommands"))
    assert lodger.output.count("Polling failed") == 1


def test_when_ipv6_leads_nowhere_it_connects_over_ipv4(telegram, monkeypatch):
    port = urlsplit(telegram.url).port
    try:
        hole = socket.create_server(("::1", port), family=socket.AF_INET6, backlog=0)
    except OSError:
        pytest.skip("there is no IPv6 loopback")
    addresses = [
        (socket.AF_INET6, socket.SOCK_STREAM, 6, "", ("::1", port, 0, 0)),
        (socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port)),
    ]
    with hole, socket.create_connection(("::1", port)):  # With its queue full, it drops what comes next.
        with pytest.raises(TimeoutError):
            socket.create_connection(("::1", port), 0.2)
        monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: addresses)
        api = Api(TOKEN, f"http://localhost:{port}", NetworkConfig())
        assert asyncio.run(api.call("getMe"))["username"] == "standin_bot"


@pytest.mark.slow
def test_a_broken_config_is_left_alone_and_the_last_good_one_used(lodger, telegram):
    lodger.start().stop()
    good = lodger.config.read_text()
    lodger.config.write_text(broken := good.replace('"test/standin"', '"test/standin",'))
    lodger.start()
    notice = telegram.wait("last settings that worked").text
    assert str(lodger.config) in notice and "not valid TOML" in notice
    lodger.settle()
    assert reply_to(lodger.restart(), "hello") == "Noted."
    assert "using the last good one" in reply_to(lodger, "/status")
    assert len(telegram.showing("last settings that worked")) == 1
    assert lodger.config.read_text() == broken

    lodger.configure(agent={"workspace": str(lodger.config / "inside a file")}).restart()
    telegram.wait("agent.workspace")
    lodger.config.write_text(good)
    assert "last good" not in reply_to(lodger.restart(), "/status")


@pytest.mark.slow
def test_a_fallback_brings_back_no_higher_mode_old_owner_or_old_token(lodger, telegram):
    lodger.start(mode="full").stop()
    good = lodger.config.read_text()
    lodger.config.write_text(good.replace('"full"', '"edits",'))
    lodger.start()
    telegram.wait("the default mode is ask")
    assert "Mode: ask" in reply_to(lodger, "/mode")
    lodger.stop()

    polls = len(telegram.called("getUpdates"))
    for old, new in (
        ("owner_id = ", "owner_id = 9"),
        ("owner_id", "# owner_id"),
        ('token = "', 'token = "9'),
    ):
        lodger.config.write_text(good.replace(old, new) + ",")
        assert "owner or bot token differs" in lodger.command("run").stderr
    assert len(telegram.called("getUpdates")) == polls and len(telegram.showing("I cannot start")) == 1


def test_an_unreadable_journal_is_kept_and_reported_once(lodger, telegram):
    lodger.start().stop()
    (journal := lodger.state / "journal.db").write_bytes(damaged := b"damaged" + journal.read_bytes())
    for _ in range(2):
        assert lodger.command("run").returncode == 1
    [notice] = telegram.messages
    assert "I cannot start" in notice.text and str(journal) in notice.text
    assert journal.read_bytes() == damaged


@pytest.fixture
def filler(lodger):
    """Puts lodger's state on a small disk. Calling it fills that, and returns the file to delete."""
    lodger.state.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", lodger.state]).returncode:
        pytest.skip("a tmpfs cannot be mounted")

    def fill():
        with pytest.raises(OSError, match="No space"):
            (lodger.state / "filler").write_bytes(bytes(9_000_000))
        return lodger.state / "filler"

    yield fill
    lodger.kill()
    subprocess.run(["umount", "--lazy", lodger.state], check=True)


@pytest.mark.slow
@pytest.mark.parametrize("ending", [None, "kill", "stop"])
def test_a_full_disk_is_reported_once_and_loses_nothing(lodger, telegram, model, filler, ending):
    lodger.start(mode="auto")
    Task(lodger, EVERY_DAY).result()
    if ending == "stop":
        lodger.stop()
    file = filler()
    model.on("buy rice", "Rice it is.")
    telegram.say("buy rice")
    if ending == "stop":
        lodger.start(wait=False)
    telegram.wait("I cannot save anything")
    if ending == "kill":
        wait_for(lambda: list(lodger.state.glob("alarm-*")))
        lodger.kill()
        lodger.start(wait=False)
        wait_for(lambda: "Waiting for space" in lodger.output)
    assert telegram.unconfirmed == 1

    file.unlink()
    telegram.wait("Rice it is.", timeout=30)
    telegram.wait("I can save again")
    assert "water the plants" in reply_to(lodger, "/schedules")
    assert model.requests[-1].text.count("buy rice") == 1
    assert len(telegram.showing("I cannot save anything")) == 1
    assert lodger.query("PRAGMA integrity_check") == [("ok",)]


@pytest.mark.slow
def test_a_schedule_that_cannot_be_saved_is_not_confirmed_until_it_is(lodger, telegram, model):
    lodger.configure(telegram={"poll_seconds": 1}).start(mode="auto")
    task = Task(lodger, shell("touch waiting; until [ -e go ]; do sleep 0.05; done"), EVERY_DAY)
    wait_for((lodger.workspace / "waiting").exists)
    resource.prlimit(lodger.process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    (lodger.workspace / "go").touch()
    telegram.say("/status")
    telegram.wait("I cannot save anything")
    assert not telegram.showing("Finished") and not lodger.query("SELECT 1 FROM schedules")

    resource.prlimit(lodger.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert "Next run" in task.results()[1]
    assert lodger.query("SELECT count(*) FROM schedules") == [(1,)]
    assert len(telegram.showing("I cannot save anything")) == 1


@pytest.mark.slow
def test_sigterm_ends_it_and_a_command_that_ignores_sigterm(lodger, telegram):
    # A thread that never ends, as in a name lookup that gets no answer.
    lodger.plant("import threading; threading.Thread(target=threading.Event().wait).start()")
    lodger.start(mode="full")
    Task(lodger, shell("trap '' TERM; echo $$ >draft; mv draft pid; sleep 100"))
    wait_for((lodger.workspace / "pid").exists)
    lodger.stop()
    assert not alive(int((lodger.workspace / "pid").read_text()))
    assert lodger.query("SELECT value FROM facts WHERE name = 'running'") == [("false",)]


FAULTY_FEATURE = """
import bot.courier, lodger.features.staying_alive as feature
async def task(): raise KeyError("in a task")
def hook(): raise ValueError("in a hook")
def attach(app):
    app.tasks.append(task)
    app.on_wake.insert(0, hook)
feature.attach = attach
real, faults = bot.courier.Courier.run, [RuntimeError("in the courier")]
async def run(self):
    if faults: raise faults.pop()
    await real(self)
bot.courier.Courier.run = run
"""


def test_a_part_that_fails_is_reported_once_and_stops_nothing_else(lodger, telegram):
    lodger.plant(FAULTY_FEATURE)
    lodger.start()
    wait_for(lambda: "task failed, and will be tried again (2 times so far)" in lodger.output)
    assert "Noted." in reply_to(lodger, "hello")
    assert len(telegram.showing("A part of lodger failed")) == 3


def test_the_log_rotates(lodger):
    lodger.state.mkdir()
    for name in ("lodger.log", "lodger.log.1"):
        (lodger.state / name).write_text("old\n" * 250_000)
    lodger.start()
    assert sorted(file.name for file in lodger.state.glob("lodger.log*")) == ["lodger.log", "lodger.log.1"]
    assert "old\n" not in (lodger.state / "lodger.log").read_text()


def test_leftovers_of_a_kill_block_no_start_and_no_other_program_is_signalled(lodger, telegram):
    lodger.start().kill()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        (lodger.state / "lock").write_text(str(other.pid))
        assert lodger.command("service", "end-if-deaf").returncode == 0
        assert reply_to(lodger.start(), "hello") == "Noted."
        assert other.poll() is None


LIKE_TERMUX = """
import os, sys
del os.link
def refuse_tmp(event, arguments):
    if event == "open" and os.path.dirname(str(arguments[0])) in ("/tmp", "/var/tmp"):
        raise PermissionError(arguments[0])
sys.addaudithook(refuse_tmp)
"""


def test_it_needs_no_tmp_hard_links_or_zone_files_and_takes_the_phones_zone(lodger, phone, model):
    lodger.plant(LIKE_TERMUX)
    lodger.env["PYTHONTZPATH"] = ""
    phone.props["persist.sys.timezone"] = "Asia/Kathmandu"
    lodger.configure(agent={"timezone": None}).start(mode="auto")
    results = Task(lodger, call("write_file", path="note", content="text"), shell("mktemp")).results()
    assert (lodger.workspace / "note").read_text() == "text"
    assert phone.env["TMPDIR"] in results[1]
    assert "Asia/Kathmandu" in model.requests[-1].text
