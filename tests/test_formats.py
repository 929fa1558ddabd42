"""The real process against a strict server of each wire format."""

import asyncio
import contextlib
import io
from itertools import pairwise

import pytest
from PIL import Image

from agent.config import NetworkConfig, ProviderConfig
from agent.messages import Message
from agent.providers.base import Request
from agent.providers.provider import Provider
from agent.secrets import Secrets
from tests.standins import KEY, Error, Model, Reply, call
from tests.standins.model_formats import Anthropic, Gemini, Responses
from tests.standins.server import Disconnect
from tests.test_providers import ask

SIGNING = [Responses, Anthropic, Gemini]
every_format = pytest.mark.parametrize("model", [Model, *SIGNING], indirect=True)
LOOK = Reply(calls=[call("shell", command="ls")], thought="Let me look.")


@pytest.fixture
def model(request):
    with getattr(request, "param", Model)() as server:
        yield server
    assert server.violations == []


@pytest.fixture
def lodger(lodger, model):
    return lodger.configure(provider={"api": model.api}, agent={"mode": "full", "notify_after_seconds": 600})


@pytest.mark.slow
@every_format
def test_a_task_with_parallel_calls_pictures_and_a_broken_stream(lodger, telegram, model):
    Image.new("RGB", (8, 8), "red").save(picture := io.BytesIO(), "JPEG")
    (lodger.workspace / "red.jpg").write_bytes(picture.getvalue())
    calls = [call("view_image", path="red.jpg"), call("shell", command="echo é >> count; cat count")]
    model.first(
        Reply("Half", calls=calls, cut=True),
        Reply("Looking.", calls=calls, thought="Both at once."),
        Reply(chunks=["It is ", "red ", "😀."], thought="Red."),
    )
    lodger.configure(provider={"headers": {"X-Team": "phones"}}).start()
    assert ask(lodger)[-1] == "It is red 😀."
    last = model.requests[-1]
    assert (len(last.results), len(last.images), last.headers["X-Team"]) == (2, 1, "phones")
    assert (lodger.workspace / "count").read_text() == "é\n"
    ((read, written),) = lodger.query("SELECT input_tokens, output_tokens FROM runs")
    assert read == sum(request.size // 4 for request in model.requests[1:]) and written

    telegram.say(None, photo=[telegram.upload(picture.getvalue(), width=8, height=8)], caption="And this?")
    telegram.wait("Noted.")
    assert len(model.requests[-1].images) == 2

    model.first(Reply("Too lo", finish="length"))
    assert "output limit" in ask(lodger)[-1]
    model.key = "another"
    assert "rejected the API key" in ask(lodger)[-1]


@pytest.mark.slow
@every_format
def test_each_request_extends_the_one_before_until_a_group_loads(lodger, model):
    model.on("turn", LOOK, Reply("Seen.", thought="That is all."))
    model.on("load", Reply(calls=[call("load_tools", group="git")], thought="I need git."), "Loaded.")
    lodger.start()
    for number in range(20):
        ask(lodger, "load" if number == 10 else f"turn {number}")
    pairs = list(pairwise(model.requests))
    broken = [after for before, after in pairs if not after.raw.startswith(before.raw.removesuffix(b"]}"))]
    assert len(pairs) == 39
    assert broken == [after for before, after in pairs if before.tools != after.tools] == [model.requests[21]]
    if model.api != Model.api:  # Anthropic's reasoning from before the new tools is void.
        assert len(model.replayed[-1]) == (17 if model.api == "anthropic" else 38)


@pytest.mark.slow
@pytest.mark.parametrize("model", SIGNING, indirect=True)
def test_rejected_reasoning_is_dropped_for_good_after_one_retry(lodger, model):
    model.on("look", LOOK, Reply("Seen.", thought="That is all."))
    ask(lodger.start(), "look")
    model.expired.update(model.signed)
    assert ask(lodger, "look")[-1] == "Seen."
    assert ask(lodger.restart(), "look")[-1] == "Seen."
    assert [len(signatures) for signatures in model.replayed] == [0, 1, 2, 0, 1, 2, 3]
    assert model.requests[-1].text.count("Seen.") == 2


def test_a_chat_moves_between_all_formats_even_in_the_middle_of_a_task(lodger, telegram, model):
    with contextlib.ExitStack() as stack:
        servers = {"test": model} | {kind.api: stack.enter_context(kind()) for kind in SIGNING}
        for name, server in servers.items():
            server.first(Reply(calls=[call("shell", command="touch x")], thought="Hm."))
            server.on("work", Reply(f"Done by {name}.", thought="Done."))
            lodger.configure(
                providers={name: {"api": server.api, "base_url": f"{server.url}/v1", "api_key": KEY}}
            )
        lodger.start(mode="ask")
        ask(lodger, "work")
        for name in [*list(servers)[1:], "anthropic"]:
            ask(lodger, f"/model {name}/standin")
            (card,) = [message for message in telegram.messages if "Approve" in "".join(message.labels)]
            telegram.tap(card, "Approve")
            lodger.settle()
        telegram.wait("Done by anthropic.")
        assert len(servers["anthropic"].requests[-1].results) == 4
        assert len(servers["anthropic"].replayed[-1]) == 1
        assert [server.violations for server in servers.values()] == [[]] * 4


def test_a_server_that_cannot_stream_still_calls_tools(lodger, model):
    model.streams = False
    model.first(
        Error(500, "Busy."), Reply(calls=[call("shell", command="echo a"), call("shell", command="echo b")])
    )
    assert ask(lodger.configure(provider={"stream": False}).start())[-1] == "Noted."
    assert [result.split()[0] for result in model.requests[-1].results] == ["a", "b"]


@every_format
def test_a_thinking_level_that_is_refused_is_left_out_from_then_on(model, tmp_path):
    config = ProviderConfig(api=model.api, base_url=f"{model.url}/v1", api_key=KEY)
    provider = Provider("test", config, NetworkConfig(), Secrets(tmp_path))
    request = Request("standin", "test/standin", "Be brief.", [Message(role="user", text="hi")], [], "medium")
    model.first(Error(400, "This model does not support the effort parameter."))

    async def converse():
        texts = [(await provider.reply(request, print)).message.text for _ in range(2)]
        listed = await provider.models()
        await provider.close()
        return texts, [each.id for each in listed]

    assert asyncio.run(converse()) == (["Noted."] * 2, ["standin"])
    assert [b"medium" in each.raw.lower() for each in model.requests] == [True, False, False]


@pytest.mark.parametrize("model", [Responses, Gemini], indirect=True)
def test_thinking_is_asked_for_where_the_owner_wants_to_see_it(lodger, telegram, model):
    model.first(LOOK, Reply("Empty.", thought="Nothing is there."))
    lodger.configure(provider={"api": model.api}, agent={"progress": "full"}).start()
    telegram.say("hello")
    answer = telegram.wait("Empty.")
    lodger.settle()
    assert answer.styled("expandable_blockquote") == ["Nothing is there."]


@pytest.mark.parametrize(
    ("model", "field", "refusal"),
    [
        (Responses, b'"summary"', "Your organization must be verified to generate reasoning summaries."),
        (Gemini, b"includeThoughts", "Thinking is not enabled for this model."),
    ],
    indirect=["model"],
)
def test_a_model_that_will_not_show_its_thinking_still_answers(model, tmp_path, field, refusal):
    config = ProviderConfig(api=model.api, base_url=f"{model.url}/v1", api_key=KEY)
    provider = Provider("test", config, NetworkConfig(), Secrets(tmp_path))
    hello = [Message(role="user", text="hi")]
    request = Request("standin", "test/standin", "Be brief.", hello, [], "medium", thoughts=True)
    model.first(Error(400, refusal))

    async def converse():
        texts = [(await provider.reply(request, print)).message.text for _ in range(2)]
        await provider.close()
        return texts

    assert asyncio.run(converse()) == ["Noted."] * 2
    assert [field in each.raw for each in model.requests] == [True, False, False]
    assert all(b"medium" in each.raw.lower() for each in model.requests)


def test_a_connection_closed_as_it_is_used_costs_no_try(lodger, model):
    class HangUp:
        def play(self, connection, request):
            raise Disconnect

    model.first(*[Error(500, "Busy.")] * 2, HangUp())
    assert ask(lodger.start()) == ["Noted."]
