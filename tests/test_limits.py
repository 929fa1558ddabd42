"""Usage is counted, and a limit pauses the run until the owner says to go on."""

import contextlib
import json
import sqlite3
import time
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from agent.config import NetworkConfig, ProviderConfig
from agent.models.known import Model
from agent.models.meter import FREE, prices_of
from agent.providers import PRESETS
from agent.providers.base import ModelInfo
from agent.providers.provider import Provider
from agent.secrets import Secrets
from tests.standins import Reply, call
from tests.tasks import Task, reply_to, shell


def costly_steps(number, cost):
    return [Reply(calls=[shell(f"echo {n}")], cost=cost) for n in range(number)]


def test_the_default_daily_cap_stops_a_loop_and_only_continue_lifts_it(lodger, telegram, model):
    model.first(*costly_steps(7, cost=2))
    assert "Today has used $6.00" in reply_to(lodger.start(mode="full"), "loop")
    assert "Paused at a limit" in reply_to(lodger.restart(), "/resume")
    assert len(model.requests) == 3
    telegram.tap(telegram.wait("$6.00", button="Continue"), "Continue")
    telegram.wait("Today has used $12.00", button="Continue")
    assert len(model.requests) == 6

    reply_to(lodger, "/model test/free-and-nearby")
    reply_to(lodger, "/new")
    usage = reply_to(lodger, "/usage")
    assert f"{datetime.now(ZoneInfo('Europe/Berlin')):%m-%d} ██████████" in usage
    assert "test/standin $12.00" in usage and "$5.00 a day" in usage
    assert "from 1 to 90" in reply_to(lodger, "/usage ²")
    reply_to(lodger, "a free model is not held up")
    assert len(model.requests) > 6


def test_a_nearby_gateway_meets_the_cap_only_with_large_calls(lodger, model):
    def answer(tokens):
        choice = {"delta": {"content": "Done."}, "finish_reason": "stop"}
        event = {"choices": [choice], "usage": {"prompt_tokens": tokens, "completion_tokens": 1}}
        return Reply(raw=f"data: {json.dumps(event)}\n\ndata: [DONE]\n\n".encode())

    model.first(answer(40_000), answer(40_000), answer(100_000))
    lodger.configure(limits={"day_dollars": 0.1}).start()
    assert [reply_to(lodger, "go") for _ in range(3)] == ["Done."] * 3
    assert "Today has used $0.50" in reply_to(lodger, "go")


def test_a_chatgpt_plan_costs_nothing_whatever_the_price_list_says(tmp_path):
    plan = Provider("chatgpt", ProviderConfig(**PRESETS["chatgpt"]), NetworkConfig(), Secrets(tmp_path))
    for info in ModelInfo("m"), ModelInfo("m", input_price=2, output_price=8):
        assert prices_of(Model("chatgpt/m", plan, info)) is FREE


def test_a_run_is_limited_in_tokens_and_counts_those_of_its_child_chats(lodger, telegram, model):
    lodger.configure(limits={"run_tokens": 500}).start()
    task = Task(lodger, shell("touch a"))
    task.card()
    lodger.stop()
    with contextlib.closing(sqlite3.connect(lodger.state / "journal.db")) as journal, journal:
        journal.execute("INSERT INTO chats (id, channel, topic, parent_id) VALUES (9, 'telegram', 0, 1)")
        journal.execute(
            "INSERT INTO queue (chat_id, text, source, untrusted, held, at) VALUES (9, 'go', 'job', 0, 0, 0)"
        )
    lodger.start()
    telegram.tap(telegram.wait("limits.run_tokens is 500 tokens", button="Continue"), "Continue")
    telegram.wait("Noted.")
    assert lodger.query("SELECT chat_id, run_id FROM usage") == [(1, 1), (9, 1)]
    task.tap("Approve")
    telegram.tap(telegram.wait("This run has used", button="Continue"), "Continue")
    task.results()
    assert "Finished" in reply_to(lodger, "a new run starts from nothing")


@pytest.mark.slow
def test_time_counts_work_but_not_waiting_for_the_owner(lodger, telegram):
    lodger.configure(limits={"day_minutes": 0.02}).start()
    task = Task(lodger, shell("touch a"))
    task.card()
    time.sleep(1.5)
    task.tap("Approve")
    task.results()
    Task(lodger, shell("touch b; sleep 1.3")).tap("Approve")
    telegram.wait("limits.day_minutes", button="Continue")


def test_a_schedule_is_held_to_its_own_limit_and_listed_by_name(lodger, telegram, model):
    Task(lodger.start(mode="full"), call("schedule", prompt="water the plants", every="1h")).results()
    lodger.stop()
    with contextlib.closing(sqlite3.connect(lodger.state / "journal.db")) as journal, journal:
        journal.execute("UPDATE schedules SET dollar_limit = 0.6")
    model.first(*costly_steps(3, cost=0.3))
    lodger.make_due(time.time())
    lodger.start()
    telegram.wait("the schedule's limit is $0.60", button="Continue")
    assert "$0.60" in reply_to(lodger, "/usage").partition("By schedule")[2]
