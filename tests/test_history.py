"""Whatever is stored, the history that goes out is one that a strict provider accepts."""

import random

import pytest

from agent.config import ProviderConfig
from agent.messages import Message, ToolRequest, paired
from agent.providers.base import Request
from agent.providers.provider import wire_format
from tests.standins import Model
from tests.standins.model_formats import Anthropic, Gemini, Responses
from tests.standins.model_rules import check

HI = Message(role="user", text="hi")


def asking(*ids, text=""):
    requests = [ToolRequest(id=each, name="shell", arguments=None) for each in ids]
    return Message(role="assistant", text=text, requests=requests)


@pytest.fixture(params=[Model, Responses, Anthropic, Gemini])
def server(request):
    with request.param() as server:
        yield server


def test_any_stored_messages_make_a_valid_history(server):
    exchange = wire_format(server.api)
    for seed in range(500):
        rng = random.Random(seed)
        stored = [
            rng.choice(
                [
                    Message(role="user", text=rng.choice(["hi", " "])),
                    asking(*rng.choices("abcdef", k=rng.randrange(3)), text=rng.choice(["", "so"])),
                    Message(role="tool", text="out", answers=rng.choice("abcdef")),
                ]
            )
            for _ in range(rng.randrange(15))
        ]
        history = paired([*stored, HI])
        body = exchange(
            Request("m", "test/m", "system", history, []), ProviderConfig(base_url=server.url)
        ).body()
        if server.api != Model.api:
            body = {
                "model": "m",
                "stream": True,
                "messages": server.translate(body, "m", exchange.headers(""))[0],
            }
        check(body, set())
        assert paired(history) == history


def test_a_late_result_moves_up_to_its_call():
    result = Message(role="tool", text="out", answers="a")
    assert paired([HI, asking("a"), HI, result]) == [HI, asking("a"), result, HI]
