"""A screen task that worked is replayed without the model."""

import contextlib
import json
import sqlite3
import time

import pytest

from tests.android import android  # noqa: F401
from tests.screens import SHOP, TRANSIT, Script, cards, decide, on, screen, trip, turn  # noqa: F401
from tests.standins import call
from tests.standins.phone.screen import TELEGRAM, View, button
from tests.tasks import Task, reply_to

# ruff: noqa: F811

pytestmark = pytest.mark.slow


def test_a_routine_replays_through_the_gate_and_hands_over_when_the_screen_differs(
    lodger, telegram, model, screen
):
    lodger.start()
    assert "no screen task" in reply_to(lodger, "/routine save home")
    task = Script(lodger, *trip())
    decide(telegram, screen, TRANSIT)
    task.results()
    assert "5. Scroll" in reply_to(lodger, "/routine save Train Home")
    lodger.restart()

    app, asked = screen.apps[TRANSIT], len(model.requests)
    app.pages["start"].insert(0, button("Advert"))
    app.pages["plan"][1].text, screen.tapped = "Elsewhere", []
    telegram.say("/routine train home")
    decide(telegram, screen, "Routine train home")
    telegram.wait("Done: 5 steps", timeout=45)
    assert screen.tapped == ["Plan a trip", "Elsewhere", "Search"] and app.pages["plan"][1].text == "Home"
    assert app.views[-1].text.startswith("Train home") and len(model.requests) == asked
    assert len(cards(telegram)) == 2

    app.pages["plan"][2].text = "Find"
    model.on("stopped at step 4", turn(call("run_routine", name="train home")), "I took over.")
    telegram.say("/routine train home")
    decide(telegram, screen, "Routine train home")
    telegram.wait("I took over.", timeout=45)
    assert "just handed this task to you" in model.requests[-1].results[-1] and "Find" not in screen.tapped


def test_a_scheduled_routine_needs_no_model_and_its_payment_still_asks(lodger, telegram, model, screen):
    lodger.start(mode="full")
    schedule = call("schedule", prompt="/routine order", every="1d")
    task = Script(
        lodger, call("open_app", name="shop"), on("Pay now"), call("save_routine", name="order"), schedule
    )
    decide(telegram, screen, "Pay now")
    assert "Saved, with 2 steps" in task.results()[2]

    def come_due():
        lodger.kill()
        screen.front = TELEGRAM
        lodger.make_due(time.time() - 1)
        lodger.start()

    asked = len(model.requests)
    come_due()
    telegram.wait("Pay now", "Approve", timeout=45)
    assert screen.tapped == ["Pay now"]
    decide(telegram, screen, "Pay now")
    telegram.wait("Done: 2 steps", timeout=45)
    assert screen.tapped == ["Pay now"] * 2 and len(model.requests) == asked

    reply_to(lodger, "/routine delete order")
    come_due()
    telegram.wait("There is no routine named order")
    assert len(model.requests) == asked


def test_a_confirm_button_saved_by_the_first_release_asks_once_and_then_keeps_to_its_dialog(
    lodger, telegram, model, screen
):
    screen.apps[TRANSIT].pages["start"] = [question := View("签到？"), button("确定")]
    calls = {"open_app": {"name": TRANSIT, "fresh": True}, "tap": {"id": "6hu9", "long": False}}
    steps = [{"tool": tool, "arguments": each, "app": TRANSIT, "summary": ""} for tool, each in calls.items()]
    lodger.start(mode="full")
    with contextlib.closing(sqlite3.connect(lodger.state / "journal.db")) as journal, journal:
        journal.execute("INSERT INTO facts VALUES ('routines', ?)", [json.dumps({"daily": steps})])
    lodger.restart()

    telegram.say("/routine daily")
    decide(telegram, screen, "签到？")
    telegram.wait("Done: 2 steps", timeout=45)
    assert "Done: 2 steps" in reply_to(lodger, "/routine daily")
    assert screen.tapped == ["确定"] * 2 and len(cards(telegram)) == 1 and not model.requests

    question.text = "清空记录？"
    model.on("stopped at step 2", "I took over.")
    telegram.say("/routine daily")
    telegram.wait("I took over.", timeout=45)
    assert screen.tapped == ["确定"] * 2


def test_the_model_starts_a_routine_and_none_is_saved_from_coordinates(lodger, telegram, screen):
    lodger.start(mode="full")
    Script(lodger, *trip()[:2], call("save_routine", name="plan")).results()
    assert Task(lodger, call("run_routine", name="plan")).result() == "Started."
    telegram.wait("Done: 2 steps")
    assert screen.tapped == ["Plan a trip"] * 2
    Task(lodger, call("tap", x=500, y=500)).result()
    assert "by coordinates" in reply_to(lodger, "/routine save blind")
