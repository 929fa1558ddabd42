"""Recorded and odd traffic in every format, wherever the network cuts it."""

import json
import random
import re
from itertools import pairwise

import pytest

from agent.config import ProviderConfig
from agent.messages import Message, ToolRequest, paired
from agent.providers.anthropic import AnthropicExchange
from agent.providers.base import ModelInfo, Request
from agent.providers.errors import Fault, ProviderError, refusal
from agent.providers.gemini import GeminiExchange
from agent.providers.listing import models_in
from agent.providers.openai_chat import ChatExchange
from agent.providers.openai_responses import ResponsesExchange
from agent.providers.sse import EventReader
from tests.harness import SHARED

FORMATS = {
    "chat": ChatExchange,
    "responses": ResponsesExchange,
    "anthropic": AnthropicExchange,
    "gemini": GeminiExchange,
}
CONFIG = ProviderConfig(base_url="https://example.com/v1")
HI = Message(role="user", text="hi")
STREAMS = SHARED / "streams"
recorded = pytest.mark.skipif(not STREAMS.is_dir(), reason="the recordings are not here")


def events_of(data, seed):
    rng, reader = random.Random(seed), EventReader()
    cuts = sorted(rng.choices(range(len(data) + 1), k=rng.choice([0, 5, 500])))
    return [event for a, b in pairwise([0, *cuts, len(data)]) for event in reader.feed(data[a:b])]


def events_at_every_cut(name):
    data = (STREAMS / f"{name}.sse").read_bytes()
    events, reader = EventReader().feed(data), EventReader()
    assert [event for at in range(len(data)) for event in reader.feed(data[at : at + 1])] == events
    for cut in range(len(data)):
        reader = EventReader()
        assert reader.feed(data[:cut]) + reader.feed(data[cut:]) == events
    return events


def reply_to(events, kind="chat", history=()):
    exchange = FORMATS[kind](Request("m", "test/m", "", history, []), CONFIG)
    streamed = "".join(map(exchange.feed, events))
    reply = exchange.reply()
    assert exchange.finished
    assert streamed == reply.message.text
    reply.message.model_dump_json()
    return reply


def reply_of(*deltas):
    return reply_to([*(json.dumps({"choices": [{"delta": delta}]}) for delta in deltas), "[DONE]"])


def body_for(author, history, **options):
    return ChatExchange(Request("m", author, "system", history, [], **options), CONFIG).body()


SUMS = [("add", {"a": 2, "b": 3}), ("multiply", {"a": 2, "b": 3})]
RECORDINGS = [  # how the text ends; the calls; tokens in and out, and any cost
    ("chat-openai-text", "London.", [], (78, 9)),
    ("chat-openai-parallel-tools", "", SUMS, (190, 379)),
    ("chat-deepseek-tool", "", [("weather", {"latitude": "52.5200", "longitude": "13.4050"})], (348, 65)),
    ("chat-mistral-thinking-parts", "144", [], (31, 66)),
    ("chat-openrouter-reasoning-tool", "", [("reasoning_weather", {"city": "Berlin"})], (626, 106, 0.001156)),
    ("chat-openrouter-repeated-name", "", [("llm_version", {})], (57, 17, 0.00007159)),
    ("responses-openai-text", "pong", [], (11, 5)),
    ("responses-openai-reasoning-tool", "", [("final_result", {"result": 6666})], (53, 469)),
    ("responses-openai-parallel-tools", "", SUMS, (109, 223)),
    ("anthropic-thinking-text", "**Gullet**", [], (34, 44)),
    ("anthropic-thinking-tool", "", [("fixed_version", {})], (598, 92)),
    ("anthropic-parallel-tools", "2 and 3 for you.", SUMS, (502, 137)),
    ("gemini-parallel-tools", "", SUMS, (157, 470)),
    ("gemini-thought-text", "might not see you.", [], (34, 1256)),
]


@pytest.mark.slow
@recorded
@pytest.mark.parametrize(("name", "ending", "calls", "tokens"), RECORDINGS)
def test_a_recorded_stream_reads_the_same_wherever_it_is_cut(name, ending, calls, tokens):
    reply = reply_to(events_at_every_cut(name), name.partition("-")[0])
    assert reply.message.text.endswith(ending) and bool(reply.message.text) == bool(ending)
    assert [(call.name, call.arguments) for call in reply.message.requests] == calls
    assert (reply.input_tokens, reply.output_tokens, reply.cost) == (*tokens, None)[:3]


@recorded
@pytest.mark.parametrize(
    ("name", "signature"),
    [
        ("chat-openrouter-reasoning-tool", "signature"),
        ("responses-openai-reasoning-tool", "encrypted_content"),
        ("anthropic-thinking-tool", "signature"),
        ("anthropic-thinking-text", "signature"),
        ("gemini-parallel-tools", "thoughtSignature"),
        ("gemini-thought-text", "thoughtSignature"),
    ],
)
def test_recorded_reasoning_goes_back_whole_and_only_to_its_author(name, signature):
    data, kind = (STREAMS / f"{name}.sse").read_text(), name.partition("-")[0]
    finished = data.partition("response.completed")[0]
    *_, value = re.findall(rf'"{signature}": ?"([^"]+)"', finished)
    history = paired([HI, reply_to(events_of(data.encode(), 0), kind, [HI]).message, HI])
    for author, expected in ("test/m", True), ("test/other", False):
        body = FORMATS[kind](Request("m", author, "", history, []), CONFIG).body()
        assert (value in json.dumps(body)) is expected


def test_each_server_gets_the_history_in_the_form_that_it_demands():
    request = ToolRequest(id="toolu_01-long", name="shell", arguments={})
    asked = Message(role="assistant", requests=[request], model="groq/m", replay={"reasoning_content": "Hm."})
    history = paired([HI, asked, HI])

    _, _, call, result, *rest = body_for("mistral/m", history)["messages"]
    assert re.fullmatch("[a-zA-Z0-9]{9}", result["tool_call_id"])
    assert call["tool_calls"][0]["id"] == result["tool_call_id"]
    assert [message["role"] for message in rest] == ["assistant", "user"]
    assert "reasoning_content" not in body_for("groq/m", history)["messages"][2]
    deepseek = body_for("deepseek/m", history, effort="none")
    assert (deepseek["messages"][2]["reasoning_content"], deepseek["thinking"]) == ("", {"type": "disabled"})


@pytest.mark.parametrize(
    ("kind", "usage", "counts"),
    [
        ("chat", {"prompt_tokens": 9, "prompt_cache_hit_tokens": 4, "total_tokens": 30}, (9, 4, 0, 21)),
        (
            "responses",
            {"input_tokens": 9, "input_tokens_details": {"cached_tokens": 4, "cache_write_tokens": 2}},
            (9, 4, 2, 0),
        ),
        (
            "anthropic",
            {"input_tokens": 3, "cache_read_input_tokens": 4, "cache_creation_input_tokens": 2},
            (9, 4, 2, 0),
        ),
        (
            "gemini",
            {"promptTokenCount": 9, "cachedContentTokenCount": 4, "thoughtsTokenCount": 5},
            (9, 4, 0, 5),
        ),
    ],
)
def test_cached_tokens_are_counted_as_part_of_the_input(kind, usage, counts):
    event = {
        "chat": {"usage": usage},
        "responses": {"type": "response.completed", "response": {"usage": usage}},
        "anthropic": {"type": "message_start", "message": {"usage": usage}},
        "gemini": {"usageMetadata": usage},
    }[kind]
    reply = reply_to([json.dumps(event), "[DONE]"], kind)
    assert (reply.input_tokens, reply.cached_tokens, reply.cache_write_tokens, reply.output_tokens) == counts


@pytest.mark.parametrize(
    ("kind", "event", "fault"),
    [
        ("responses", {"type": "error", "code": "context_length_exceeded"}, Fault.OVERFLOW),
        (
            "responses",
            {
                "type": "response.failed",
                "response": {"error": {"code": "subscription_sharing_usage_limit_exceeded"}},
            },
            Fault.QUOTA,
        ),
        ("anthropic", {"type": "error", "error": {"type": "overloaded_error"}}, Fault.PASSING),
        ("anthropic", {"type": "message_delta", "delta": {"stop_reason": "refusal"}}, Fault.LASTING),
        ("gemini", {"promptFeedback": {"blockReason": "SAFETY"}}, Fault.LASTING),
        ("gemini", {"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}, Fault.PASSING),
    ],
)
def test_a_failure_inside_a_stream_is_sorted_by_its_remedy(kind, event, fault):
    with pytest.raises(ProviderError) as caught:
        reply_to([json.dumps(event)], kind)
    assert caught.value.fault is fault


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("<think>a </thi b</think>Yes <think>", "Yes <think>"),
        ("<thin ice", "<thin ice"),
        ("a <think>", "a <think>"),
    ],
)
def test_an_opening_thought_in_tags_is_not_shown(text, shown):
    assert reply_of(*({"content": letter} for letter in text)).message.text == shown
    assert reply_of({"content": text}).message.text == shown


def test_a_list_of_models_gives_what_it_knows():
    priced = {"id": "a", "context_length": 8, "pricing": {"prompt": "0.000003", "completion": "-1"}}
    assert models_in({"data": [priced | {"supported_parameters": ["reasoning"]}, {"id": "b"}]}) == [
        ModelInfo("a", context=8, input_price=3, thinks=True),
        ModelInfo("b"),
    ]
    served = {"id": "s", "meta": {"n_ctx": 4096, "n_ctx_train": 8192}}
    assert models_in({"data": [served]}) == [ModelInfo("s", context=4096)]
    embedder = {"name": "models/e", "supportedGenerationMethods": ["embedContent"]}
    listed = [
        {"name": "models/g", "inputTokenLimit": 9},
        embedder,
        {"slug": "s"},
        {"slug": "h", "visibility": "hide"},
    ]
    assert models_in({"models": listed}) == [ModelInfo("g", context=9), ModelInfo("s")]


@pytest.mark.slow
@recorded
@pytest.mark.parametrize(
    ("name", "words"),
    [("groq-error-event", "validation failed"), ("openrouter-error-midstream", "Token limit")],
)
def test_an_error_in_a_recorded_stream_is_raised(name, words):
    with pytest.raises(ProviderError, match=words):
        reply_to(events_at_every_cut(f"chat-{name}"))


@recorded
@pytest.mark.parametrize(
    ("name", "fault", "words", "wait"),
    [
        ("400-anthropic-overflow", Fault.OVERFLOW, "too long", 0),
        ("400-openai-overflow", Fault.OVERFLOW, "too long", 0),
        ("400-gemini-bad-key", Fault.LASTING, "rejected the API key", 0),
        ("400-xai-bad-key", Fault.LASTING, "rejected the API key", 0),
        ("401-mistral-bad-key", Fault.LASTING, "It said: Invalid API Key", 0),
        ("429-gemini-retry-info", Fault.PASSING, "rate limit", 48),
        ("429-openai-quota", Fault.QUOTA, "out of credit", 3600),
        ("429-openrouter-upstream", Fault.PASSING, "rate-limited upstream", 0),
    ],
)
def test_a_recorded_error_is_sorted_by_its_remedy(name, fault, words, wait):
    error = refusal(int(name[:3]), (STREAMS / f"error-{name}.json").read_text())
    assert (error.fault, error.wait) == (fault, wait)
    assert words in str(error)


@pytest.mark.parametrize("index", [{}, {"index": 0}])
def test_calls_without_an_index_of_their_own_stay_apart(index):
    fragments = [
        {"id": "a", "function": {"name": "one", "arguments": '{"n":'}},
        {"function": {"arguments": "1}"}},
        {"id": "b", "function": {"name": "two", "arguments": {"n": 2}}},
    ]
    message = reply_of(*({"tool_calls": [fragment | index]} for fragment in fragments)).message
    assert [(call.name, call.arguments) for call in message.requests] == [
        ("one", {"n": 1}),
        ("two", {"n": 2}),
    ]


def test_a_character_cut_between_two_pieces_of_reasoning_is_joined():
    message = reply_of(*({"reasoning_details": [{"text": half}]} for half in "\ud83d\ude00")).message
    assert message.replay == {"reasoning_details": [{"text": "😀"}]}


def test_any_events_survive_any_cuts_and_line_endings():
    for seed in range(200):
        rng = random.Random(seed)
        events = ["".join(rng.choices("a :é😀\u2028\x85\n", k=rng.randrange(12))) for _ in range(5)]
        lines = [
            line
            for event in events
            for line in (": ping", *(f"data: {row}" for row in event.split("\n")), "")
        ]
        data = "".join(line + rng.choice(["\n", "\r\n"]) for line in lines).encode()
        assert events_of(data, seed) == events
