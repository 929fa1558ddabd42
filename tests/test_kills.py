"""After SIGKILL and a restart, the owner gets the answer with nothing more typed, and nothing runs twice."""

import asyncio
import subprocess
import threading

import pytest

from agent.hosts.local import LocalHost
from tests.harness import alive
from tests.standins import Reply, call, wait_for

whole_tree_or_parent = pytest.mark.parametrize("tree", [True, False], ids=["whole tree", "parent alone"])


def pid_in(file):
    return int(wait_for(lambda: file.exists() and file.read_text().strip()))


@whole_tree_or_parent
def test_killed_while_idle(lodger, telegram, model, tree):
    model.on("still there", "Still here.")
    lodger.start().kill(tree)
    telegram.say("still there?")
    lodger.start().settle()
    assert [message.text for message in telegram.messages] == ["Still here."]


@pytest.mark.slow
@whole_tree_or_parent
def test_killed_in_a_model_call(lodger, telegram, model, tree):
    model.first(Reply("never sent", hold=threading.Event()))
    model.on("think", "Thought.")
    lodger.start()
    telegram.say("think")
    wait_for(lambda: model.requests)
    lodger.restart(tree).settle()
    assert [message.text for message in telegram.messages] == ["Thought."]


@pytest.mark.slow
@whole_tree_or_parent
def test_killed_in_a_command(lodger, telegram, model, tree):
    command = "echo sent >> sms.txt; sleep 600 & echo $! > pid; wait"
    model.on("text them", Reply(calls=[call("shell", command=command)]), "I cannot tell if it went.")
    lodger.start(mode="full")
    telegram.say("text them")
    sleeper = pid_in(lodger.workspace / "pid")
    lodger.kill(tree)
    assert tree or alive(sleeper)

    lodger.start()
    telegram.wait("I cannot tell if it went.")
    assert "sms.txt" in telegram.wait("outcome is unknown").text
    assert model.requests[-1].results[0].startswith("Outcome unknown")
    assert (lodger.workspace / "sms.txt").read_text() == "sent\n"
    assert not alive(sleeper)


@pytest.mark.slow
@whole_tree_or_parent
def test_killed_with_an_approval_waiting(lodger, telegram, model, tree):
    model.on("note it", Reply(calls=[call("shell", command="echo x >> note.txt")]), "Noted down.")
    lodger.start()
    telegram.say("note it")
    card = telegram.wait("note.txt", button="Approve")
    lodger.settle()
    for _ in range(4):  # Waiting is not a step, so these deaths do not count against the run.
        lodger.restart(tree)
    telegram.tap(card, "Approve")
    telegram.wait("Noted down.")
    assert (lodger.workspace / "note.txt").read_text() == "x\n"
    assert len(model.requests) == 2


def test_a_command_that_kills_lodger_is_not_run_again(lodger, telegram, model):
    model.on("restart", Reply(calls=[call("shell", command="echo x >> ran.txt; kill -9 $PPID")]), "Back.")
    lodger.start(mode="full")
    telegram.say("restart yourself")
    wait_for(lambda: lodger.exited)
    lodger.start()
    telegram.wait("Back.")
    assert (lodger.workspace / "ran.txt").read_text() == "x\n"


@pytest.mark.slow
def test_three_deaths_at_one_step_park_the_run(lodger, telegram, model):
    model.first(*[Reply("never sent", hold=threading.Event())] * 3)
    model.on("think", "Thought.")
    lodger.start()
    telegram.say("think")
    for deaths in (1, 2, 3):
        wait_for(lambda deaths=deaths: len(model.requests) == deaths)
        lodger.restart()
    telegram.tap(telegram.wait("died 3 times", button="Resume"), "Resume")
    telegram.wait("Thought.")


@pytest.mark.slow
def test_clean_exits_are_not_deaths_and_end_the_running_command(lodger, telegram, model):
    hold = threading.Event()
    model.on(
        "work", Reply(calls=[call("shell", command="echo $$ > pid; sleep 600")]), Reply("Over.", hold=hold)
    )
    lodger.start(mode="full")
    telegram.say("work")
    shell = pid_in(lodger.workspace / "pid")
    for requests in (2, 3, 4, 5):
        lodger.stop()
        assert not alive(shell)
        lodger.start()
        wait_for(lambda requests=requests: len(model.requests) == requests)
    hold.set()
    telegram.wait("Over.")
    assert "Traceback" not in lodger.output


def test_a_program_that_inherited_a_commands_process_id_is_left_alone():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as other:
        asyncio.run(LocalHost({}).end(f"{other.pid} another-start-time another-marker"))
        assert other.poll() is None
