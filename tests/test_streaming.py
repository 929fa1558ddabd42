"""What the chat shows while a run works, and the one message that says it is over."""

import re
import threading
import time
from itertools import pairwise

import pytest

from tests.standins import Error, Refuse, Reply, call, wait_for

WORDS = [f"word{number} " for number in range(40)]
WHOLE = "".join(WORDS).strip()


def loud(telegram):
    return [message.text for message in telegram.messages if not message.silent]


@pytest.mark.slow
def test_first_words_go_out_alone_and_edits_are_spaced(lodger, telegram, model):
    model.first(Reply(chunks=WORDS, gap=0.15))
    lodger.pace(real=True).start()
    telegram.say("hello")
    answer = telegram.wait("word0")
    telegram.say("/status")
    telegram.wait("Working for")
    telegram.wait(WHOLE)
    assert len(answer.history) > 2
    assert all(WHOLE.startswith(text) for text in answer.history)
    previews = [telegram.called("sendMessage")[0], *telegram.called("editMessageText")[:-1]]
    assert all(later.at - earlier.at >= 1.5 for earlier, later in pairwise(previews))


def test_a_half_streamed_answer_is_overwritten_after_a_kill(lodger, telegram, model):
    model.first(Reply("The first att", stall=True), "The second attempt.")
    lodger.start()
    telegram.say("hello")
    half = telegram.wait("The first att")
    wait_for(lambda: lodger.query("SELECT 1 FROM shown WHERE message_id"))
    lodger.restart().settle()
    assert telegram.messages == [half]
    assert half.text == "The second attempt."


@pytest.mark.slow
def test_a_flood_wait_silences_the_chat_but_not_the_polling(lodger, telegram, model):
    """The stand-in itself objects to any call made during the wait."""
    model.first(Reply(chunks=WORDS, gap=0.06))
    telegram.fail("editMessageText", Refuse(429, "Too Many Requests: retry after 3", 3))
    lodger.start()
    telegram.say("hello")
    wait_for(lambda: telegram.called("editMessageText"))
    telegram.say("and more")
    telegram.wait("Noted.")
    lodger.settle()
    assert [message.text for message in telegram.showing("word0")] == [WHOLE]


@pytest.mark.slow
def test_typing_ends_with_a_run_that_fails_or_is_stopped(lodger, telegram, model):
    lodger.plant("import bot.live; bot.live.TYPING_GAP = 0.3").start()
    for ending in ("Failed", "Stopped"):
        release, earlier = threading.Event(), len(telegram.called("sendChatAction"))
        model.first(lambda _, release=release: release.wait(30) and Error(400, "No."))
        telegram.say("hello")
        wait_for(lambda earlier=earlier: telegram.called("sendChatAction")[earlier:])
        telegram.say("/stop") if ending == "Stopped" else release.set()
        last = telegram.wait(ending)
        release.set()
        time.sleep(0.7)  # for two more, if it went on
        assert telegram.called("sendChatAction")[-1].at < last.at


def test_a_refused_preview_is_dropped_without_holding_up_the_rest(lodger, telegram, model):
    model.first(Reply("Half", stall=True))
    telegram.fail("sendMessage", Refuse(400, "Bad Request: no"))
    lodger.start()
    telegram.say("hello")
    wait_for(lambda: telegram.called("sendMessage"))
    telegram.say("/status")
    assert "to send" not in telegram.wait("Working for").text
    assert "Sending failed" not in lodger.output


@pytest.mark.slow
def test_tool_work_shows_in_one_quiet_card_even_if_its_first_send_fails(lodger, telegram, model):
    command = "until [ -e go ]; do sleep 0.05; done"
    model.on("work", Reply(calls=[call("shell", command=command), call("shell", command="ls")]), "All done.")
    telegram.fail("sendMessage", Refuse(429, "Too Many Requests: retry after 1", 1))
    lodger.configure(agent={"notify_after_seconds": 600}).start(mode="full")
    telegram.say("work")
    card = telegram.wait(command, button="Stop")
    (lodger.workspace / "go").touch()
    telegram.wait("Used 2 tools")
    lodger.settle()
    assert telegram.showing("shell:") == [card]
    assert card.silent
    assert card.labels == []


def test_a_long_run_ends_with_exactly_one_message_that_notifies(lodger, telegram, model):
    ready = threading.Event()
    model.first(
        Reply("Looking.", calls=[call("shell", command="ls")], cost=0.01, hold=ready),
        Reply(chunks=["All ", "done."], gap=0.2, cost=0.0025),
        Error(400, "No such model."),
    )
    lodger.configure(agent={"notify_after_seconds": 0.1}).start()
    telegram.say("hello")
    wait_for(lambda: telegram.called("sendChatAction"))
    ready.set()
    lodger.settle()
    assert telegram.called("sendChatAction")[-1].at < telegram.messages[-1].at
    (done,) = loud(telegram)
    assert re.fullmatch(r"✅ Done after \d+ s · \$0\.0125", done)
    assert telegram.showing("All done.")

    telegram.say("again")
    lodger.settle()
    _, failed = loud(telegram)
    assert re.search(r"No such model.*Failed after \d+ s", failed, re.DOTALL)
