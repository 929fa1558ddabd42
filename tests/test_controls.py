"""Steering a run, and the chat's commands."""

import threading

import pytest

from bot.handlers import ROUTES
from tests.standins import OWNER, Error, Reply, wait_for
from tests.tasks import Task, read, reply_to, shell, toast


def start_held(lodger, reply):
    """Start a run whose first model call gets `reply` once the returned event is set."""
    release, asked = threading.Event(), len(lodger.model.requests)
    lodger.model.first(lambda _: release.wait(30) and reply)
    lodger.telegram.say("begin")
    wait_for(lambda: len(lodger.model.requests) > asked, 15, "the model call")
    return release


def heard(model):
    return [text.splitlines()[-1].rpartition("] ")[2] for text in model.requests[-1].user_texts]


def test_messages_typed_during_a_run_that_fails_still_arrive_once_and_in_order(lodger, telegram, model):
    release = start_held(lodger.start(), Error(400, "Bad day"))
    for text in ("/queue afterwards", "also the oven", "and the door", "/queue"):
        telegram.say(text)
    telegram.wait("3. afterwards")
    assert len(telegram.showing("Got it")) == 2 and telegram.showing("Queued")
    release.set()
    telegram.wait("Bad day")
    lodger.settle()
    assert heard(model) == ["begin", "also the oven", "and the door", "afterwards"]
    assert [len(request.user_texts) for request in model.requests] == [1, 3, 4]


def test_pause_parks_before_the_next_step(lodger, telegram):
    release = start_held(lodger.start(mode="auto"), Reply(calls=[shell("touch a")]))
    telegram.say("/pause")
    telegram.wait("Pausing")
    release.set()
    parked = telegram.wait("Paused.", button="Resume")
    lodger.settle()
    lodger.restart()
    assert "Paused" in reply_to(lodger, "/status")
    assert not (lodger.workspace / "a").exists()
    assert "Going on" in reply_to(lodger, "/resume")
    assert (lodger.workspace / "a").exists()
    assert "no longer paused" in toast(telegram, telegram.tap(parked, "Resume"))


def test_stop_closes_the_stream_and_lists_what_was_queued(lodger, telegram, model):
    model.on("begin", Reply("Half a", stall=True))
    model.on("hi", "Hello.")
    lodger.start()
    telegram.say("begin")
    telegram.wait("Half a")
    telegram.say("/queue later")
    telegram.say("/stop")
    telegram.wait("⏹ Stopped")
    wait_for(lambda: model.requests[0].abandoned, 15, "the stream to close")
    assert telegram.showing("• later")
    assert reply_to(lodger, "hi") == "Hello."
    assert "later" not in heard(model)


def test_a_model_that_repeats_itself_is_warned_and_then_ended(lodger, telegram, model):
    model.on("again", *[Reply(calls=[shell("cat absent")])] * 9)
    lodger.start()
    said = reply_to(lodger, "again")
    assert "5 times" in said and "No such file" in said and "shell: cat absent" in said
    assert ["Change course" in result for result in model.requests[-1].results] == [False, False, True, True]
    assert "Change course" not in Task(lodger, shell("cat absent")).result()


@pytest.mark.slow
def test_a_long_run_is_parked_and_can_go_on(lodger, telegram, model):
    model.on("wander", *(Reply(calls=[read(f"absent{number}")]) for number in range(102)), "Home.")
    lodger.start()
    telegram.say("wander")
    parked = telegram.wait("100 steps", button="Resume", timeout=90)
    assert len(model.requests) == 100 and not parked.silent
    telegram.tap(parked, "Resume")
    telegram.wait("Home.")


def test_retry_and_new(lodger, telegram, model):
    lodger.start()
    assert "nothing to retry" in reply_to(lodger, "/retry")
    model.first(Error(400, "Bad day"), "First try.", "Second try.", Error(400, "Worse day"))
    telegram.say("hello")
    telegram.tap(telegram.wait("Bad day", button="Retry"), "Retry")
    telegram.wait("First try.")
    assert reply_to(lodger, "/retry") == "Second try."
    assert model.requests[-1].messages == model.requests[0].messages

    reply_to(lodger, "more")
    reply_to(lodger, "/new")
    assert "before /new" in toast(telegram, telegram.tap(telegram.wait("Worse day"), "Retry"))
    card = Task(lodger, shell("touch a")).card()
    assert "New chat" in reply_to(lodger, "/new")
    assert not card.labels
    reply_to(lodger, "afresh")
    assert heard(model) == ["afresh"]


def test_commands_answer_without_the_model(lodger, telegram, model):
    lodger.start()
    listed = "\n".join(reply_to(lodger, f"/help {topic}") for topic in ("chat", "settings", "models"))
    for name in ("new", "stop", "status", "model", "mode", "retry", "queue", "pause", "resume", "grants"):
        assert f"/{name}:" in listed
    for text, expected in {
        "/stop": "Nothing is running",
        "/pause": "Nothing is running",
        "/resume": "Nothing is paused",
        "/queue": "Nothing is queued",
        "/STATUS@some_bot": "Idle",
        "/stauts": "Did you mean /status?",
        "/mdoel test/x": "Did you mean /mode",
        "/mode everything": "no mode",
        "/model tset/other": 'Did you mean "test"?',
        "/model": "test/standin",
        "/model test/other": "test/other",
    }.items():
        assert expected in reply_to(lodger, text)
    assert not model.requests

    telegram.say("/mode")
    telegram.tap(telegram.wait("Mode: ask", button="edits"), "edits")
    reply_to(lodger, "/new")
    assert "Model: test/other\nMode: edits" in reply_to(lodger, "/status")
    reply_to(lodger, "/tmp is full")
    assert heard(model) == ["/tmp is full"] and model.requests[-1].body["model"] == "other"
    assert "test/standin" in reply_to(lodger, "/model default")


def test_made_up_button_data_changes_nothing(lodger, telegram):
    lodger.start()
    card = Task(lodger, shell("touch a")).card()
    key = card.buttons[0]["callback_data"].partition(":")[2]
    made_up = [f"{verb}:{rest}" for verb in [*ROUTES.buttons, "x"] for rest in ("", "-1", "²", "9" * 30)]
    for number, data in enumerate([*made_up, "", f"pick:{key}:0", f"picked:{key}", "retry:1"]):
        sender = {"id": OWNER, "is_bot": False, "first_name": "Robin"}
        query = {
            "id": str(number),
            "from": sender,
            "message": card.wire(),
            "chat_instance": "1",
            "data": data,
        }
        telegram.push(callback_query=query)
        assert toast(telegram, str(number)), data
    lodger.settle()
    assert telegram.messages == [card] and "Approve" in card.labels
    assert "Traceback" not in lodger.output and not any(lodger.workspace.iterdir())


def test_a_retry_right_behind_a_new_message_leaves_the_earlier_answer_alone(lodger, telegram, model):
    model.first("The first answer.")
    reply_to(lodger.start(), "one")
    lodger.stop()
    telegram.say("two")
    telegram.say("/retry")
    lodger.start().settle()
    assert telegram.showing("under way") and "The first answer." in model.requests[-1].text
