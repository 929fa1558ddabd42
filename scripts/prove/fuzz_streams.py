"""A provider's stream, in each format: any chunking gives the same reply, and damage gives a `Problem`."""

import asyncio
import contextlib
import functools
import json
import re
import sqlite3
import tempfile
from pathlib import Path
from types import SimpleNamespace

import httpx

from agent.config import NetworkConfig, ProviderConfig
from agent.errors import Problem
from agent.messages import Message
from agent.providers.base import Request
from agent.providers.provider import Provider
from agent.secrets import Secrets
from scripts.prove.fuzz_mutators import mutated, pumped
from tests.standins import Reply, call
from tests.standins.model_formats import Anthropic, Gemini, Responses

URL = "http://127.0.0.1/v1"  # never connected to
SIGNS = [*'aé😀\n\r\u2028"\\{} \0', "data: ", "[DONE]", "\n\n"]
PIECES = [*'{}[]":,\n\r\\ 9', "data: ", "data:", "\n\n", "null", "\\ud800", '{"a":', "[DONE]", "\udcff"]
ODD_VALUES = ["null", "true", "-1", "1.5", "1e999", "NaN", "9" * 30, '""', '"x"', '"\\ud800"', "[]", "{}"]
ODD_VALUES += ["[1]", "[{}]", '{"a":1}', *("[" * depth + "]" * depth for depth in (300, 100_000))]
ODD_VALUES += [json.dumps('{"a":' * depth + "1" + "}" * depth) for depth in (220, 300, 100_000)]

_VALUE = re.compile(r'(?<=": )(?:"(?:[^"\\]|\\.)*"|[\w.]+|\{[^{}]*\}|\[[^\[\]]*\])')


def _stream(api, reply):
    request = SimpleNamespace(
        size=400,
        body={"model": "m", "stream_options": {"include_usage": True}},
        sent={"model": "m", "messages": [], "include": ["reasoning.encrypted_content"]},
    )
    signer = SimpleNamespace(sign=lambda *_: "signature", _prefix=lambda *_: "")
    servers = {each.api: functools.partial(each.events, signer) for each in (Responses, Anthropic, Gemini)}
    events = servers[api](request, reply) if api in servers else reply._events(request)
    return b"".join(event for event in events if isinstance(event, bytes))


async def _read(api, chunks, secrets):
    """The text that was shown as it came, and the reply."""

    async def body():
        for chunk in chunks:
            yield chunk

    provider = Provider("test", ProviderConfig(base_url=URL, api=api), NetworkConfig(), secrets)
    transport = httpx.MockTransport(lambda _: httpx.Response(200, content=body()))
    provider._clients[URL], shown = httpx.AsyncClient(transport=transport), []
    reply = await provider.reply(
        Request("m", "test/m", "", [Message(role="user", text="?")], []), shown.append
    )
    return "".join(shown), reply


def _chunked(rng, data):
    cuts = sorted(rng.choices(range(len(data) + 1), k=rng.choice([0, 3, 200])))
    return [data[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def _must_be_storable(reply):
    assert Message.model_validate_json(reply.message.model_dump_json()).text == reply.message.text
    numbers = (reply.input_tokens, reply.output_tokens, reply.cached_tokens, reply.cache_write_tokens)
    with contextlib.closing(sqlite3.connect(":memory:")) as journal:
        for number in (*numbers, reply.cost or 0):
            assert journal.execute("SELECT ?1 >= 0 AND ?1 < 1e12", [number]).fetchone()[0], reply


def _damaged(rng, text):
    if rng.random() < 0.2:
        return mutated(rng, text, PIECES)
    value = rng.choice([*_VALUE.finditer(text), *re.finditer(r'(?<=": )\d+', text)])
    return text[: value.start()] + rng.choice(ODD_VALUES) + text[value.end() :]


async def _check(rng, secrets, counts, api):
    def words():
        return "".join(rng.choices(SIGNS, k=4))

    pieces = ["Yes", *(words() for _ in range(rng.randint(0, 3)))]
    arguments = [{"text": words(), "list": [n, None]} for n in range(rng.randint(0, 2))]
    script = Reply(chunks=pieces, calls=[call("tool", **each) for each in arguments], thought=words())
    data = _stream(api, script)
    for line_end in (b"\n", b"\r\n", b"\r"):
        framed = rng.choice([b"", b"\xef\xbb\xbf", b": ping\n\n"]) + data.replace(b"\r\n", b"\n")
        shown, reply = await _read(api, _chunked(rng, framed.replace(b"\n", line_end)), secrets)
        assert shown == reply.message.text == "".join(pieces), (api, framed)
        assert [each.arguments for each in reply.message.requests] == arguments, (api, framed)
        assert (reply.input_tokens, reply.output_tokens) == (100, script.tokens), (api, framed)
        counts["chunkings"] += 1
    for _ in range(20):
        counts["damaged"] += 1
        damaged = _damaged(rng, data.decode()).encode(errors="surrogateescape")
        with contextlib.suppress(Problem):
            _must_be_storable((await _read(api, _chunked(rng, damaged), secrets))[1])
            counts["of them accepted"] += 1


APIS = ["openai-chat", Responses.api, Anthropic.api, Gemini.api]


def check(rng, folder, counts):
    for api in APIS:
        asyncio.run(_check(rng, Secrets(folder), counts, api))


def strain(rng):
    api, (what, text) = rng.choice(APIS), pumped(rng, PIECES, 500_000)
    data = b"data: " + text.encode(errors="surrogateescape")

    def read():
        chunks = (data[at : at + 100] for at in range(0, len(data), 100))
        with tempfile.TemporaryDirectory() as folder, contextlib.suppress(Problem):
            asyncio.run(_read(api, chunks, Secrets(Path(folder))))

    return (api, *what), read
