"""No secret reaches a log, the chat or the model."""

import json

import pytest

from agent.secrets import MASK, Secrets
from tests.standins import KEY, TOKEN, Drop, Error, Refuse, Reply

FAILS_WITH_THE_ADDRESS = f"""
import bot.desk
def fail(*_): raise OSError("/file/bot{TOKEN}/photo.jpg")
read = bot.desk.Desk.read
bot.desk.Desk.read = lambda *given: (fail if given[2].literal == "fail" else read)(*given)
"""


@pytest.mark.slow
def test_secrets_in_errors_messages_and_answers_go_nowhere(lodger, telegram, model):
    telegram.fail("getUpdates", Refuse(500, f"Failed at /bot{TOKEN}/getUpdates"))
    telegram.fail("sendMessage", Drop)
    telegram.fail("sendMessage", Refuse(400, f"Bad Request: /bot{TOKEN.replace(':', '%3A')}/sendMessage"))
    model.first(
        Error(400, f"Bad header: Bearer {KEY}"), Reply(chunks=[f"It is {KEY[:20]}", KEY[20:]], gap=0.3)
    )
    lodger.plant(FAILS_WITH_THE_ADDRESS).start("--debug")
    telegram.say(f"unreadable {TOKEN}", entities="not a list")
    for text in (f"my token is {TOKEN}", "hello", "/status", "fail"):
        telegram.say(text)
        lodger.settle()
    telegram.wait(f"It is {MASK}")

    assert f"OSError: /file/bot{MASK}" in lodger.output
    places = [lodger.output, repr([each.params for each in telegram.calls])]
    places += [repr(request.body) for request in model.requests]
    places += [path.read_text("latin-1") for path in lodger.state.iterdir() if path.is_file()]
    for secret in (TOKEN.partition(":")[2], KEY[:20]):
        assert not any(secret.lower() in place.lower() for place in places)


def test_an_error_before_the_log_starts_is_placed_but_not_quoted(lodger):
    lodger.env["ECHOED"] = TOKEN  # Not in the planted code, whose lines a traceback shows.
    lodger.plant("import os, lodger.app\nlodger.app._make_workspace = lambda _: int(os.environ['ECHOED'])")
    said, log = lodger.command("run").stderr, (lodger.state / "lodger.log").read_text()
    assert "ValueError" in said and "_make_workspace" in log
    assert TOKEN not in said + log


def test_a_secret_is_masked_inside_json_too(tmp_path):
    secrets, password = Secrets(tmp_path), 'pass"word\\123'
    secrets.hide(password)
    assert json.loads(secrets.mask(json.dumps([password]))) == [MASK]
