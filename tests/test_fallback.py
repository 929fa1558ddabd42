"""Another model stands in while the chat's own is out of action."""

import contextlib
import sqlite3

import pytest

from tests.standins import KEY, Error, Model
from tests.tasks import Task, read, reply_to

NO_CREDIT = Error(402, "Pay up.")


@pytest.fixture
def spare(lodger):
    with Model() as server:
        providers = {"spare": {"base_url": f"{server.url}/v1", "api_key": KEY}}
        lodger.configure(providers=providers, agent={"fallback": ["spare/second"]})
        yield server
    assert server.violations == []


def let_time_pass(lodger):
    with contextlib.closing(sqlite3.connect(lodger.state / "journal.db")) as journal, journal:
        journal.execute(
            """UPDATE facts SET value = json_set(value, '$."test/standin".since', 0) WHERE name = 'benched'"""
        )


@pytest.mark.slow
def test_a_stand_in_is_announced_once_and_gives_way_again(lodger, model, spare):
    model.first(NO_CREDIT)
    said = reply_to(lodger.start(), "hello")
    assert "spare/second stands in" in said and "out of credit" in said and "Noted." in said
    assert reply_to(lodger.restart(), "again") == "Noted."
    assert (len(model.requests), len(spare.requests)) == (1, 2)

    let_time_pass(lodger)
    model.first(Error(500, "Still down."))
    assert reply_to(lodger, "and again") == "Noted."
    assert (len(model.requests), len(spare.requests)) == (2, 3)
    let_time_pass(lodger)
    assert "test/standin is back" in reply_to(lodger, "once more")

    model.first(Error(401, "Who?"))
    assert "rejected the API key" in reply_to(lodger, "a bad key is not covered up")
    model.first(*[Error(500, "Down.")] * 3)
    spare.first(NO_CREDIT)
    said = reply_to(lodger, "both fail")
    assert "Down." in said and "Pay up." in said
    assert "Noted." in reply_to(lodger, "neither is locked out") and len(spare.requests) == 4


def test_local_data_goes_only_to_a_stand_in_that_is_cleared_for_it(lodger, telegram, model, spare):
    lodger.settings["providers"]["spare"]["may_log"] = True
    (lodger.workspace / "diary").write_text("dear diary")
    Task(lodger.configure().start(), read("diary")).results()
    model.first(NO_CREDIT, NO_CREDIT)
    assert "spare/second was passed over" in reply_to(lodger, "hello")
    assert not spare.requests

    telegram.say("/model")
    telegram.tap(telegram.wait("Fallback: spare/second", button="spare/second"), "spare/second")
    telegram.tap(telegram.wait("spare/second", button="Allow local data"), "Allow local data")
    assert "stands in" in reply_to(lodger, "/retry")
    assert "dear diary" in spare.requests[-1].text


@pytest.mark.slow
def test_offline_a_run_uses_what_can_be_reached_or_else_waits(lodger, telegram, model, spare):
    model.offline()
    assert "stands in" in reply_to(lodger.start(), "hello")
    spare.offline()
    telegram.say("anyone?")
    telegram.wait("I will keep trying")
    model.online()
    telegram.wait("test/standin is back", timeout=40)
    assert len(telegram.showing("I will keep trying")) == 1
