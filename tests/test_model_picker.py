"""/model: lists, prices, and choices for one chat or all."""

import pytest

from tests.standins import KEY, Model, Proxy, wait_for
from tests.standins.server import Server
from tests.tasks import reply_to

PRICED = {"prompt": "0.000003", "completion": "0.000015"}
LISTED = [
    *({"id": f"big-{n:02}", "context_length": 200_000, "pricing": PRICED} for n in range(10)),
    {"id": "tiny", "context_length": 4096, "supported_parameters": []},
    {"id": "standin"},
]


class ListingModel(Model):
    def handle(self, connection, http):
        if http.method == "GET":
            connection.send_json(200, {"data": LISTED})
        else:
            super().handle(connection, http)


class PriceList(Server):
    asked = 0

    def handle(self, connection, http):
        self.asked += 1
        entry = {"cost": {"input": 2, "output": 8}, "limit": {"context": 64_000}, "reasoning": True}
        connection.send_json(200, {"groq": {"models": {"standin": entry, "big-00": entry}}})


@pytest.fixture
def model():
    with ListingModel() as server:
        yield server
    assert server.violations == []


@pytest.fixture
def prices(lodger):
    with PriceList() as server:
        lodger.configure(agent={"prices_url": f"{server.url}/api.json"})
        yield server


def press(lodger, *labels):
    for label in labels:
        lodger.settle()
        message = [each for each in lodger.telegram.messages if each.labels][-1]
        lodger.telegram.tap(message, label)
    lodger.settle()
    return next((each for each in reversed(lodger.telegram.messages) if each.labels), None)


@pytest.mark.slow
def test_a_model_is_found_starred_and_chosen_with_a_thinking_level(lodger, model, prices):
    reply_to(lodger.start(), "/model")
    assert "big-00 · $3/$15 · 200k" in press(lodger, "test ›").labels
    assert "Thinking: high" in press(lodger, "Next", "big-09", "This chat", "high", "Favourite").text
    reply_to(lodger, "hello")
    assert (model.requests[-1].body["model"], model.requests[-1].body["reasoning_effort"]) == (
        "big-09",
        "high",
    )
    assert "tool groups" in model.requests[-1].text.lower()
    ((dollars, read, written),) = lodger.query("SELECT dollars, input_tokens, output_tokens FROM usage")
    assert dollars == pytest.approx((read * 3 + written * 15) / 1e6)

    assert "0 models" in reply_to(lodger, "/model 100%")
    assert "1 model" in reply_to(lodger, "/model TIN")
    assert "high" not in press(lodger, "tiny", "All chats").labels
    reply_to(lodger.restart(), "hello")
    request = model.requests[-1]
    assert request.body["model"] == "tiny" and "reasoning_effort" not in request.body
    assert "shell" in request.tools and "load_tools" not in request.tools
    assert "tool groups" not in request.text.lower()

    reply_to(lodger, "/model")
    press(lodger, "★ test/big-09", "Fallback")
    assert "Fallback: test/big-09" in reply_to(lodger, "/model")
    lodger.configure(agent={"model": "test/big-01"}).restart()
    assert "Model: test/big-01" in reply_to(lodger, "/status")
    model.offline()
    said = reply_to(lodger, "/model big")
    assert "10 models" in said and "may be out of date" in said
    assert not prices.asked


def test_a_hosted_model_has_an_assumed_price_until_its_own_is_fetched(lodger, model, prices):
    with Proxy("http") as proxy:
        lodger.configure(
            network={"proxy": proxy.url},
            providers={"groq": {"base_url": f"http://groq.test:{model.port}/v1", "api_key": KEY}},
            agent={"model": "groq/standin"},
            limits={"day_dollars": 0.001},
        ).start()
        reply_to(lodger, "/status")
        assert not prices.asked
        reply_to(lodger, "hello")
        assert "unknown price" in reply_to(lodger, "/usage")
        assert "Paused at a limit" in reply_to(lodger, "again")
        wait_for(lambda: lodger.query("SELECT 1 FROM models WHERE input_price = 2"), 30, "the prices")
        press(lodger, "Continue")
        assert lodger.query("SELECT assumed FROM usage") == [(1,), (0,)]
        assert "$2/$8 · 64k" in reply_to(lodger, "/model groq/standin")
        assert "$3/$15 · 200k" in reply_to(lodger, "/model groq/big-00")
        assert prices.asked == 1
