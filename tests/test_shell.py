"""Running commands, and ending them."""

import os
import re
import signal
from pathlib import Path

import pytest

from tests.harness import alive
from tests.standins import wait_for
from tests.tasks import Task, reply_to, shell

# One child ignores SIGTERM, `timeout` moves one to a process group of its own, and one leaves the session.
STUBBORN = (
    "(trap '' TERM; exec sleep 60) & a=$!; timeout 60 sleep 60 & b=$!; "
    "setsid sleep 60 & echo $a $b $! | tee pids; wait"
)


def peak_kilobytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def test_status_input_and_output(lodger):
    lodger.start(mode="full")
    commands = ["echo out; echo err >&2; exit 3", "cat; read x || echo ended", "pwd", r"printf 'a\xff\0b'"]
    assert Task(lodger, *map(shell, commands)).results() == [
        "out\nerr\n\n[Exit status 3]",
        "ended",
        str(lodger.workspace),
        "a\ufffd\0b",
    ]
    assert Task(lodger, shell("exit 4")).result() == "[Exit status 4]"
    before = peak_kilobytes(lodger.process.pid)
    flood = Task(lodger, shell("echo first; yes | head -c 300000000; echo last")).result()
    assert flood.startswith("first") and flood.endswith("last") and "characters cut" in flood
    assert len(flood) < 30_000 and peak_kilobytes(lodger.process.pid) - before < 20_000

    child = int(Task(lodger, shell("sleep 60 & echo $!")).result())
    assert alive(child)
    os.kill(child, signal.SIGKILL)


@pytest.mark.slow
def test_a_timeout_ends_every_child_and_keeps_the_output(lodger):
    lodger.start(mode="full")
    pids, _, rest = Task(lodger, shell(STUBBORN, timeout=2)).result().partition("\n")
    assert "Timed out" in rest
    assert [alive(pid) for pid in pids.split()] == [False] * 3


def test_stopped_is_said_only_once_every_child_is_gone(lodger, telegram):
    lodger.start(mode="full")
    Task(lodger, shell(STUBBORN), shell("touch never"))
    file = lodger.workspace / "pids"
    pids = wait_for(lambda: file.exists() and file.read_text().split(), 15, "the children")
    telegram.say("/stop")
    telegram.wait("Stopped")
    assert [alive(pid) for pid in pids] == [False] * 3
    lodger.model.on("hi", "Hello.")
    assert reply_to(lodger, "hi") == "Hello."
    assert not (lodger.workspace / "never").exists()


def test_whitespace_at_the_edges_is_not_hidden(lodger):
    lodger.start()
    task = Task(lodger, shell("touch a\\ \ntouch b  "))
    assert "touch a\\␣\ntouch b␣␣" in task.tap("Deny").text
    task.result()
    (lodger.workspace / "spaced").write_text("\n  a \n\n")
    (lodger.workspace / "blank").write_text(" \n")
    results = Task(lodger, shell("cat spaced"), shell("cat blank")).results()
    assert results == ["\n  a \n", r"(only whitespace: ' \n')"]
