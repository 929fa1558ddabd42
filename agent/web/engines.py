"""The search engines: what each is asked, and how its answer is read."""

import html
import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple
from urllib.parse import parse_qs, urlsplit

from agent import network
from agent.config import NetworkConfig
from agent.errors import Problem
from agent.web.fetching import HEADERS, body_of

WANTED = 8

Freshness = Literal["day", "week", "month", "year"]


class Query(NamedTuple):
    text: str
    freshness: str = ""
    language: str = ""
    country: str = ""


class Hit(NamedTuple):
    url: str
    title: str
    snippet: str


@dataclass(frozen=True)
class Engine:
    name: str
    ask: Callable[["Engine", Query], Awaitable[list[Hit]]]
    url: str
    network: NetworkConfig
    filters: tuple[str, ...] = ()  # the fields of a query that it obeys
    key: str = ""
    chosen: bool = False  # the owner set it up

    async def get(self, headers: dict[str, str] | None = None, path: str = "", **params: str | int) -> str:
        return await self._send("GET", path, headers=headers, params=_given(params))

    async def post(self, headers: dict[str, str], **fields: object) -> str:
        return await self._send("POST", "", headers=headers, json=_given(fields))

    async def _send(self, method: str, path: str, **request: Any) -> str:
        async with (
            network.client(self.url, self.network, headers=HEADERS, timeout=None) as client,
            client.stream(method, self.url + path, **request) as response,
        ):
            if response.status_code != 200:
                raise Problem(f"it answered {response.status_code}")
            return (await body_of(response)).decode(errors="replace")


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def _plain(markup: str) -> str:
    return html.unescape(re.sub(r"<[^<>]*>", "", markup))


def _hits(results: list[dict[str, Any]], snippet: str) -> list[Hit]:
    return [Hit(str(r["url"]), str(r.get("title") or ""), _plain(r.get(snippet) or "")) for r in results]


async def tavily(engine: Engine, query: Query) -> list[Hit]:
    proof = {"Authorization": f"Bearer {engine.key}"} if engine.key else {"X-Tavily-Access-Mode": "keyless"}
    answer = await engine.post(proof, query=query.text, max_results=WANTED, time_range=query.freshness)
    return _hits(json.loads(answer)["results"], "content")


async def brave(engine: Engine, query: Query) -> list[Hit]:
    answer = await engine.get(
        {"X-Subscription-Token": engine.key, "Accept": "application/json"},
        q=query.text,
        count=WANTED,
        freshness=query.freshness and f"p{query.freshness[0]}",
        search_lang=query.language,
        country=query.country.upper(),
    )
    return _hits(json.loads(answer).get("web", {}).get("results", []), "description")


async def searxng(engine: Engine, query: Query) -> list[Hit]:
    locale = query.language and f"{query.language}-{query.country.upper()}".rstrip("-")
    answer = await engine.get(
        path="/search", q=query.text, format="json", language=locale, time_range=query.freshness
    )
    return _hits(json.loads(answer)["results"], "content")


async def exa(engine: Engine, query: Query) -> list[Hit]:
    call = {"name": "web_search_exa", "arguments": {"query": query.text, "numResults": WANTED}}
    accept = {"Accept": "application/json, text/event-stream"}
    answer = await engine.post(accept, jsonrpc="2.0", id=1, method="tools/call", params=call)
    result = json.loads([answer, *re.findall(r"(?m)^data: ?(.+)", answer)][-1])["result"]
    if result.get("isError"):
        raise Problem("it reported an error")
    text = "\n---\n".join(block.get("text", "") for block in result["content"])
    entries = (re.match(r"(?s)\s*Title: ([^\n]*)\n.*?URL: (\S+)(.*)", each) for each in text.split("\n---\n"))
    return [Hit(entry[2], entry[1], entry[3]) for entry in entries if entry]


async def duckduckgo(engine: Engine, query: Query) -> list[Hit]:
    country = "uk" if query.country == "gb" else query.country
    region = country and query.language and f"{country}-{query.language}"
    page = await engine.get(path="/", q=query.text, df=query.freshness[:1], kl=region)
    hits: list[Hit] = []
    for attributes, words in re.findall(r"(?s)<a ([^<>]*result__(?:a|snippet)\b[^<>]*)>(.*?)</a>", page):
        link = html.unescape("".join(re.findall(r'href="([^"]*)"', attributes)))
        if "result__a" in attributes:
            hits.append(Hit(parse_qs(urlsplit(link).query).get("uddg", [link])[0], _plain(words), ""))
        elif hits:
            hits[-1] = hits[-1]._replace(snippet=_plain(words))
    return [hit for hit in hits if "duckduckgo.com/y.js" not in hit.url]
