"""A provider's faults end in one answer or one notice, and never spoil the chat."""

import asyncio
import contextlib
import json
import sqlite3

import pytest

from agent.config import NetworkConfig, ProviderConfig
from agent.providers.provider import Provider
from agent.secrets import Secrets
from tests.standins import KEY, Error, Model, Reply, call, wait_for


def ask(lodger, text="hello"):
    """The texts that one message adds to the chat."""
    before = set(lodger.telegram.messages)
    lodger.telegram.say(text)
    lodger.settle()
    return [message.text for message in lodger.telegram.messages if message not in before]


def stream(*deltas, finish="stop"):
    choices = [*({"delta": delta} for delta in deltas), {"finish_reason": finish}]
    return Reply(raw="".join(f"data: {json.dumps({'choices': [each]})}\n\n" for each in choices).encode())


def test_empty_answers_and_errors_are_never_stored_as_the_models_words(lodger, model):
    model.first(Reply(), Error(500, "Boom."), Error(500, "Boom."))
    (notice,) = ask(lodger.start())
    assert "Boom." in notice
    assert ask(lodger) == ["Noted."]
    assert [message["role"] for message in model.requests[-1].messages] == ["system", "user", "user"]


def test_each_refusal_gets_its_own_remedy_and_locks_nothing(lodger, model):
    lodger.start()
    model.first(Error(429, "Slow down.", headers={"Retry-After": "1"}))
    assert ask(lodger) == ["Noted."]
    assert model.requests[1].at - model.requests[0].at >= 1

    for error, remedy in [
        (Error(401, "Who?"), "rejected the API key"),
        (Error(429, "Quota.", "insufficient_quota"), "out of credit"),
        (Error(429, "Tomorrow.", headers={"Retry-After": "9000"}), "rate limit"),
        (Error(200, "Pay up.", 402), "out of credit"),
        (Reply(raw=b'data: {"error": {"code": 402, "message": "Pay up."}}\n\n'), "out of credit"),
    ]:
        model.first(error)
        (notice,) = ask(lodger)
        assert remedy in notice
    model.first(explanation := "Error 402 means insufficient_quota: you are out of credit.")
    assert ask(lodger) == [explanation]
    assert len(model.requests) == 8


@pytest.mark.slow
def test_a_broken_stream_is_retried_without_running_a_tool_again(lodger, model):
    lodger.configure(provider={"between_outputs_seconds": 0.5}, agent={"notify_after_seconds": 600})
    model.first(
        Reply(calls=[call("shell", command="echo once >> count")]),
        Reply("Half a sen", stall=True),
        Reply("Half again", calls=[call("shell", command="echo cut >> count")], cut=True),
        Reply("Slow but whole.", delay=1),
    )
    shown = ask(lodger.start(mode="full"))
    assert [text for text in shown if "shell:" not in text] == ["Slow but whole."]
    assert (lodger.workspace / "count").read_text() == "once\n"

    model.first(
        *[Reply(chunks=["Half", " more"], gap=0.1, cut=True)] * 2, stream({"content": "H"}, finish="error")
    )
    (notice,) = ask(lodger)
    assert "The provider failed" in notice


def test_cut_and_malformed_calls_do_not_run_or_spoil_the_history(lodger, model):
    (lodger.workspace / "a").write_text("kept")
    odd = {"index": 0, "id": "functions.x:0", "function": {"name": "read file!", "arguments": "{}"}}
    model.first(
        Reply(calls=[call("write_file", raw='{"path": "a", "content": "ha')]), stream({"tool_calls": [odd]})
    )
    assert "Noted." in ask(lodger.start(mode="full"))
    cut, unknown = model.requests[-1].results
    assert "cut short" in cut
    assert unknown.startswith("Error")
    assert (lodger.workspace / "a").read_text() == "kept"


def test_every_call_has_one_result_after_a_stop_and_after_damage_on_disk(lodger, telegram, model):
    model.first(Reply(calls=[call("shell", command="ls"), call("shell", command="touch made")]))
    ask(lodger.start())
    ask(lodger, "/stop")
    assert ask(lodger) == ["Noted."]
    assert len(model.requests[-1].results) == 2

    lodger.kill()
    with contextlib.closing(sqlite3.connect(lodger.state / "journal.db")) as journal, journal:
        journal.execute("DELETE FROM log WHERE id = (SELECT min(id) FROM log WHERE source = 'shell')")
    assert ask(lodger.start()) == ["Noted."]
    assert "No result was recorded." in model.requests[-1].results


def test_an_overflow_summarises_the_oldest_turns_and_says_so(lodger, model):
    lodger.start()
    for letter in "abc":
        ask(lodger, letter * 2000)
    model.context_limit = model.requests[-1].size
    notice, answer = ask(lodger, "the latest")
    assert "summary" in notice
    assert answer == "Noted."
    assert "aaa" not in model.requests[-1].text
    assert "the latest" in model.requests[-1].text

    model.context_limit = 10
    assert "/new" in ask(lodger)[-1]


@pytest.mark.slow
def test_an_unreachable_provider_is_reported_once_and_waited_for(lodger, telegram, model):
    model.offline()
    model.first(Error(503, "Still loading."))
    lodger.start()
    telegram.say("hello")
    assert not telegram.wait("I will keep trying").silent
    model.online()
    telegram.wait("Noted.", timeout=40)
    assert len(telegram.showing("cannot be reached")) == 1


async def listed(tmp_path, **settings):
    provider = Provider("test", ProviderConfig(**settings), NetworkConfig(), Secrets(tmp_path))
    try:
        return await provider.models()
    finally:
        await provider.close()


def test_models_are_listed_at_the_spare_address_if_the_first_is_gone(tmp_path):
    with Model() as first, Model() as spare:
        first.offline()
        urls = {"base_url": f"{first.url}/v1", "spare_url": f"{spare.url}/v1"}
        assert asyncio.run(listed(tmp_path, api_key=KEY, **urls))


def test_the_spare_address_takes_over_from_one_that_is_gone(lodger, model):
    with Model() as spare:
        model.first(Error(404, "Moved."))
        lodger.configure(provider={"spare_url": f"{spare.url}/v1"}).start()
        assert ask(lodger) == ask(lodger) == ["Noted."]
        assert (len(model.requests), len(spare.requests)) == (1, 2)


def test_local_data_goes_to_a_provider_that_may_log_only_after_one_consent(lodger, telegram, model):
    (lodger.workspace / "diary").write_text("dear diary")
    model.on("read", Reply(calls=[call("read_file", path="diary")]), "Read it.")
    lodger.configure(provider={"may_log": True}).start()
    ask(lodger, "read")
    telegram.tap(telegram.wait("may log them", button="Deny"), "Deny")
    telegram.wait("Stopped")
    ask(lodger, "read")
    ask(lodger, "/resume")
    assert not any("dear diary" in request.text for request in model.requests)

    telegram.tap(telegram.wait("may log them", button="Approve"), "Approve")
    wait_for(lambda: "dear diary" in model.requests[-1].text)
    ask(lodger, "/new")
    assert "Read it." in ask(lodger.restart(), "read")


def test_reasoning_goes_back_only_to_its_author(lodger, model):
    model.first(stream({"reasoning_content": "Hmm."}, {"content": "Yes."}))
    assert ask(lodger.start()) == ["Yes."]
    for name, replayed in [("other", None), ("standin", "Hmm.")]:
        ask(lodger, f"/model test/{name}")
        ask(lodger)
        first_answer = model.requests[-1].messages[2]
        assert (first_answer["content"], first_answer.get("reasoning_content")) == ("Yes.", replayed)
