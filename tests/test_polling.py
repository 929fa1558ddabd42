"""The long poll: it survives the network, rivals and bad updates, and loses or repeats nothing."""

import os
import subprocess
import time
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from lodger.lock import try_lock
from lodger.paths import Paths
from tests.standins import TOKEN, Hang, Refuse, Reply, call, wait_for
from tests.standins.telegram_api import RIVAL
from tests.tasks import status_details


@pytest.mark.slow
def test_a_poll_that_never_answers_is_abandoned(lodger, telegram):
    lodger.configure(telegram={"poll_seconds": 1})
    telegram.fail("getUpdates", Hang)
    lodger.start()
    telegram.say("hello")
    telegram.wait("Noted.", timeout=40)
    assert "Telegram: last poll" in status_details(lodger)
    assert telegram.overlapping_polls == 0


@pytest.mark.slow
def test_a_second_copy_exits_and_a_rival_is_reported_once(lodger, telegram, model):
    telegram.fail("getUpdates", Refuse(409, RIVAL), times=3)
    telegram.say("hello")
    lodger.start()
    second = lodger.command("run")
    assert second.returncode != 0
    assert "already running" in second.stderr

    telegram.wait("Noted.")
    telegram.say("/status")
    telegram.wait("in conflict")
    assert [message.silent for message in telegram.showing("Another program is reading")] == [False]
    assert telegram.overlapping_polls == 0


def test_a_webhook_is_named_and_left_alone(lodger, telegram):
    telegram.webhook = "https://elsewhere.test/hook"
    telegram.say("hello")
    lodger.start()
    telegram.wait("A webhook is set")
    assert telegram.webhook
    telegram.webhook = None
    telegram.wait("Noted.")


def test_a_backlog_arrives_in_order_with_its_times_past_an_unreadable_update(lodger, telegram, model):
    sent = int(time.time()) - 5 * 3600
    telegram.say("broken", entities="not a list")
    for word in ("one", "two", "three"):
        telegram.say(word, date=sent)
    lodger.start().settle()
    texts = model.requests[-1].user_texts
    assert [text.split()[-1] for text in texts] == ["one", "two", "three"]
    clock = f"sent {datetime.fromtimestamp(sent, ZoneInfo('Europe/Berlin')):%a %Y-%m-%d %H:%M}"
    assert all(clock in text for text in texts)

    lodger.restart().settle()
    assert len(telegram.showing("set it aside")) == 1
    assert lodger.query("SELECT tries FROM inbox WHERE state = 'set aside'") == [(3,)]


def test_an_update_is_stored_before_it_is_confirmed_and_is_answered_once(lodger, telegram, model):
    model.first(Reply(stall=True))
    telegram.fail("getUpdates", Hang, when=lambda params: "offset" in params)
    update = telegram.say("buy rice")
    lodger.start()
    wait_for(lambda: any("offset" in poll.params for poll in telegram.called("getUpdates")))
    assert lodger.query("SELECT count(*) FROM inbox") == [(1,)]
    wait_for(lambda: model.requests)

    lodger.restart().settle()
    telegram.redeliver(update)
    lodger.settle()
    assert len(telegram.showing("Noted.")) == 1
    assert model.requests[-1].text.count("buy rice") == 1


def test_update_ids_may_start_again_lower(lodger, telegram, model):
    lodger.start()
    for text, update_id in [("high", 900_000_000), ("low", 3_000_000), ("next", 3_000_001)]:
        telegram.next_update_id = update_id
        telegram.say(text)
        lodger.settle()
    assert [text.split()[-1] for text in model.requests[-1].user_texts] == ["high", "low", "next"]


def test_a_revoked_token_is_explained_where_lodger_runs(lodger, telegram):
    lodger.start()
    telegram.token = "7000000001:AAanother"
    wait_for(lambda: "rejects the bot token. Run `lodger setup`" in lodger.output)
    telegram.token = TOKEN
    telegram.say("hello")
    telegram.wait("Noted.")
    assert lodger.output.count("rejects the bot token") == 1


@pytest.mark.slow
def test_after_a_gap_the_owner_is_pointed_to_the_cards_that_wait(lodger, telegram, model):
    model.on("touch", Reply(calls=[call("shell", command="touch made")]))
    model.on("look", Reply(calls=[call("shell", command="ls")]))
    lodger.configure(provider={"may_log": True}).start()
    telegram.say("touch")
    telegram.say("look", message_thread_id=7)
    card = telegram.wait("touch made", button="Approve")
    telegram.wait("may log them", button="Approve")
    lodger.settle()
    lodger.kill()
    os.utime(lodger.state / "last-poll", (time.time() - 3600,) * 2)

    lodger.start()
    assert telegram.wait("A run is paused").thread == 7
    pointer, _ = telegram.showing("out of reach for 1 h")
    assert "touch made" in pointer.text
    telegram.tap(card, "Approve")
    wait_for((lodger.workspace / "made").exists)


@pytest.mark.slow
def test_a_start_waits_for_a_command_that_holds_the_lock(lodger, telegram):
    with try_lock(Paths(lodger.config, lodger.state)):
        lodger.start(wait=False)
        with pytest.raises(subprocess.TimeoutExpired):
            lodger.process.wait(2)
        assert not telegram.called("getUpdates")
    telegram.say("hello")
    telegram.wait("Noted.")
