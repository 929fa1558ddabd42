"""The web group."""

import asyncio
import re
from dataclasses import replace
from typing import Annotated, Any, Literal

import httpx
from pydantic import Field, NonNegativeInt

from agent import extras
from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import tr
from agent.text import lines, one_line, sentences
from agent.toolbox import Context, Plan, Result, Tool
from agent.tools.output import shortened
from agent.web import depth, fetching, passages, searching, sources
from agent.web.access import ASK_FOR_IT, Access, Visit
from agent.web.addresses import NotPublic
from agent.web.engines import Freshness, Query
from agent.workers import IDLE_SECONDS, Worker

READING_SECONDS = 90
CITE = "Cite the sources that you use, as Markdown links."
NO_EXTRA = "[This is the whole page. The owner can type /extras web to get articles without their clutter.]"
OWN_HEADERS = {"host", "content-length", "transfer-encoding"}

Code = Annotated[str, Field(pattern="^[A-Za-z]{2}$")]
Method = Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]

_extraction, _pypdf = Worker("agent.web.extraction"), Worker("agent.workers.pdf")


class WebTools:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._recent: dict[tuple[int, str, bool], tuple[str, str]] = {}  # spares paging a second download

    def all(self) -> list[Tool]:
        return [Tool(each, untrusted=True) for each in (self.web_search, self.web_fetch, self.http_request)]

    async def web_search(
        self,
        context: Context,
        query: Annotated[str, Field(pattern=r"\S", max_length=400)],
        freshness: Freshness | None = None,
        language: Code | None = None,
        country: Code | None = None,
    ) -> Plan:
        """Search the web. language and country are two-letter codes, and work best together."""
        config, network = self._access.config, self._access.network
        depth.check(context, config)
        asked = Query(query, freshness or "", (language or "").lower(), (country or "").lower())

        async def perform() -> str:
            engines = searching.available(config, network, context.agent.secrets, asked)
            hits, ignored = await searching.search(engines, asked)
            found = [f"{sources.heading(hit.url, hit.title)}\n  {one_line(hit.snippet, 400)}" for hit in hits]
            caveat = f"These results are not filtered by {' or '.join(ignored)}." if ignored else ""
            return lines(*found, caveat, CITE) if hits else "Nothing was found."

        # Plain research marks the chat too, so a query asks only once there is local data to carry out.
        agent, chat = context.agent, context.chat
        leaky = chat.stranger or (agent.log.is_marked(chat) and sources.has_read_local_data(agent, chat))
        return Plan(
            Action(tr("Search the web"), Effect.NONE, query, detail=query * leaky, made_up=leaky), perform
        )

    async def web_fetch(
        self,
        context: Context,
        url: str,
        offset: NonNegativeInt = 0,
        find: str = "",
        whole: bool = False,
        private: bool = False,
    ) -> Plan:
        """Read a web page's article, a PDF or a text. offset reads on. find gives only the passages about
        some words. whole keeps menus and comments."""
        visit = self._access.visit(context, tr("Read a web page"), url, private)
        key = context.chat.id, url, whole

        async def perform() -> str:
            if not ((offset or find) and (known := self._recent.get(key))):
                known = await _read(visit, whole)
                self._recent = {key: known}
                asyncio.get_running_loop().call_later(IDLE_SECONDS, self._recent.clear)
            heading, text = known
            part = (
                await asyncio.to_thread(passages.about, text, find) if find else passages.page(text, offset)
            )
            return f"{heading}\n\n{part or 'It has no text. It may need the browser.'}\n\n{CITE}"

        return Plan(visit.action, perform)

    async def http_request(
        self,
        context: Context,
        url: str,
        method: Method = "GET",
        headers: dict[str, str] | None = None,
        body: Annotated[str, Field(max_length=100_000)] | None = None,
        private: bool = False,
    ) -> Plan:
        """Call an HTTP API, and get its status, headers and body."""
        visit = self._access.visit(context, tr("Send an HTTP request"), url, private)
        fields = [f"{name}: {value}" for name, value in (headers or {}).items()]
        for name, value in (headers or {}).items():
            if name.lower() in OWN_HEADERS or not re.fullmatch(r"[\w-]+\n[ -~]*", f"{name}\n{value}", re.A):
                raise Problem("A header must be one line of ASCII, and neither the host nor the length.")
        shown = lines(f"{method} {visit.url}", *fields, body and f"\n{body}")
        action = replace(visit.action, detail=shown, made_up=visit.action.made_up or bool(headers))
        if body is not None or method not in ("GET", "HEAD", "OPTIONS"):
            risk = sentences(tr("It acts in your name."), action.risk)
            action = replace(action, effects=Effect.SEND, risk=risk, exact=None)

        async def perform() -> Result:
            response, content = await _exchange(visit, method, headers, body)
            try:
                text = await _work(_extraction, "decoded", content, response.charset_encoding)
            except Problem as problem:  # The request has had its effect, so its status must be told.
                text = f"[{len(content):,} bytes. {problem}]"
            head = lines(*(f"{name}: {value}" for name, value in response.headers.items()))
            answer = f"{response.status_code} {response.reason_phrase}\n{head}\n\n{text}"
            return Result(shortened(context, answer), failed=response.is_error)

        return Plan(action, perform)


async def _exchange(visit: Visit, *request: Any) -> tuple[httpx.Response, bytes]:
    try:
        return await fetching.exchange(visit.begin(), visit.url, *request)
    except NotPublic as refusal:
        raise Problem(f"{refusal} {ASK_FOR_IT}") from None


async def _read(visit: Visit, whole: bool) -> tuple[str, str]:
    """A heading, and the text."""
    response, content = await _exchange(visit)
    if not response.is_success:
        raise Problem(f"{response.url.host} answered {response.status_code} {response.reason_phrase}.")
    kind, title, note = response.headers.get("Content-Type", "").lower(), "", ""
    if fetching.is_pdf(content):
        extras.require(visit.context.agent, visit.context.chat, "pdf")
        text = await _work(_pypdf, "text_of", content)
    elif "html" in kind or (not kind and content.lstrip().startswith(b"<")):
        article = not whole and extras.named("web").installed
        page = content, response.charset_encoding, str(response.url), article
        title, text = await _work(_extraction, "page_text", *page)
        note = NO_EXTRA if len(text) > passages.PAGE and not (whole or article) else ""
    else:
        text = await _work(_extraction, "decoded", content, response.charset_encoding)
    return lines(sources.heading(response.url, title), note), text


async def _work(worker: Worker, function: str, *arguments: object) -> Any:
    try:
        async with asyncio.timeout(READING_SECONDS):
            return await worker.call(function, *arguments)
    except TimeoutError:
        raise Problem(f"Its text could not be made out in {READING_SECONDS} s.") from None
