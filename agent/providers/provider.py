"""One model server: its key, the connection, the deadlines, and the stream."""

import asyncio
import contextlib
import json
import os
import pkgutil
import re
import zlib
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

import httpx
from pydantic_core import to_json

from agent import network
from agent.config import NetworkConfig, ProviderConfig
from agent.language import phrase, tr
from agent.providers.base import ModelInfo, Reply, Request
from agent.providers.errors import Fault, ProviderError, Rejected, refusal
from agent.providers.sse import EventReader
from agent.secrets import Secrets

if TYPE_CHECKING:
    from agent.providers.exchange import Exchange

Answer = TypeVar("Answer")


JSON = "application/json"
CONNECT_SECONDS = 20
TRAILER_SECONDS = 2  # Usage may follow the end marker.
MAX_REPLY = 4_000_000
MAX_OVERHEAD = 20_000_000  # bytes of one response that add nothing to the answer
KEY_FORM = re.compile(r"[!-~]+")

_UNREACHABLE = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)
_GARBLED = (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError)


def wire_format(api: str) -> "type[Exchange]":
    """Each choice for a provider's `api` setting is the `FORMAT` of the module that is named after it."""
    found: type[Exchange] = pkgutil.resolve_name(f"agent.providers.{api.replace('-', '_')}:FORMAT")
    return found


async def _whole(response: httpx.Response) -> str:
    if (body := await network.body_within(MAX_OVERHEAD, response)) is None:
        raise _too_long(MAX_OVERHEAD)
    return body.decode("utf-8-sig", "replace")


def _too_long(limit: int) -> ProviderError:
    return ProviderError(Fault.LASTING, tr("The model's answer ran past {limit:,} characters.", limit=limit))


class Provider:
    takes_key = True  # from the owner

    def __init__(self, name: str, config: ProviderConfig, net: NetworkConfig, secrets: Secrets) -> None:
        self.name, self.config, self._net, self._secrets = name, config, net, secrets
        self.secret = f"providers.{name}.api_key"  # the name that its key is stored under
        # For a key that expires. Awaited with "" before each use, and with the key if that is rejected.
        self.renew: Callable[[str], Awaitable[None]] | None = None
        self._urls = [url for url in (config.base_url, config.spare_url) if url]
        self._clients: dict[str, httpx.AsyncClient] = {}
        self._refused_efforts: set[tuple[str, str | None]] = set()
        self._refused_thoughts: set[str] = set()
        self.use(key=self._configured_key())
        for header, value in config.headers.items():
            if re.search("auth|key|token|secret|cookie", header, re.I):
                secrets.hide(value.rpartition(" ")[2])

    def _configured_key(self) -> str:
        inherited = (os.environ.get(variable, "").strip() for variable in self.config.key_variables)
        stored = self._secrets.get(self.secret)
        return self.config.api_key or stored or next(filter(KEY_FORM.fullmatch, inherited), "")

    def use(self, *, key: str, url: str = "") -> None:
        """From the next request on, send this key, and to this address if one is given."""
        self._key, self._urls = key, [url] if url else self._urls
        if key:
            self._secrets.hide(key)
        for client in self._clients.values():
            client.headers = self._headers()

    def store_key(self, key: str) -> None:
        """An empty one removes the stored key."""
        self._secrets.put(self.secret, key)
        self.use(key=self._configured_key())

    def with_key(self, key: str) -> "Provider":
        """A copy to try a key with."""
        return Provider(self.name, self.config.model_copy(update={"api_key": key}), self._net, self._secrets)

    @property
    def has_key(self) -> bool:
        return bool(self._key)

    @property
    def usable(self) -> bool:
        return self.has_key or not self.config.needs_key

    @property
    def default_model(self) -> str:
        """Empty if the server has to be asked."""
        return self.config.default_model

    @property
    def may_log(self) -> bool:
        if self.config.may_log is not None:
            return self.config.may_log
        return not (self._key or self.config.needs_key or all(map(network.is_nearby, self._urls)))

    @property
    def clearance(self) -> str:
        """The name of the fact that the owner lets local data go to this server."""
        return f"cleared {self.config.base_url}"

    @property
    def tag(self) -> str:
        """Stands for this server in a button's data."""
        return f"{zlib.crc32(self.config.base_url.encode()):08x}"

    @property
    def _format(self) -> "type[Exchange]":
        return wire_format(self.config.api)

    def _headers(self) -> httpx.Headers:
        headers = httpx.Headers({"User-Agent": "lodger", **self._format.headers(self._key)})
        headers.update(self.config.headers)
        return headers

    @property
    def client(self) -> httpx.AsyncClient:
        """For the address in use: the spare one may need another route, or TLS."""
        if (url := self._urls[0]) not in self._clients:
            timeout = httpx.Timeout(None, connect=CONNECT_SECONDS)
            self._clients[url] = network.client(
                url, self._net, base_url=url, headers=self._headers(), timeout=timeout
            )
        return self._clients[url]

    async def close(self) -> None:
        while self._clients:
            await self._clients.popitem()[1].aclose()

    async def _send(self, request: httpx.Request) -> httpx.Response:
        """A server may close a warm connection just as it is used. llama-server does, after a stream."""
        try:
            return await self.client.send(request, stream=True)
        except (httpx.RemoteProtocolError, httpx.ReadError):
            return await self.client.send(request, stream=True)

    async def models(self) -> list[ModelInfo]:
        before = self._urls[0]
        try:
            return await self._authorised(self._list_models)
        except ProviderError:
            if self._urls[0] == before:
                raise
        return await self._authorised(self._list_models)  # at the spare address

    async def _list_models(self) -> list[ModelInfo]:
        from agent.providers.listing import models_in

        try:
            url = self._urls[0] + self._format.models_path
            get = self.client.build_request("GET", url, timeout=CONNECT_SECONDS)
            async with contextlib.aclosing(await self._send(get)) as response:
                body = await _whole(response)
            if not response.is_success:
                raise self._refusal(response, body, pictures=False)
            return models_in(json.loads(body))
        except httpx.HTTPError as error:
            raise self._unreachable(error) from None
        except _GARBLED:
            raise ProviderError(
                Fault.LASTING, tr("{url} did not list any models.", url=self._urls[0])
            ) from None

    async def _authorised(self, attempt: Callable[[], Awaitable[Answer]]) -> Answer:
        if not self.usable:
            unsigned = phrase("{provider} is not signed in. Send /key {provider}, then /retry.")
            keyless = phrase("{provider} has no key. Send /key {provider}, then /retry.")
            text = tr(unsigned if self.config.sign_in_url else keyless, provider=self.name)
            raise ProviderError(Fault.LASTING, text, rejected=Rejected.KEY)
        if not self.renew:
            return await attempt()
        await self.renew("")
        key = self._key
        try:
            return await attempt()
        except ProviderError as error:
            if error.rejected is not Rejected.KEY:
                raise
        await self.renew(key)
        return await attempt()

    async def reply(self, request: Request, on_text: Callable[[str], None]) -> Reply:
        return await self._authorised(lambda: self._reply_with_thoughts(request, on_text))

    async def _reply_with_thoughts(self, request: Request, on_text: Callable[[str], None]) -> Reply:
        """A model that does not think, or an account that is not verified, refuses to be asked for them."""
        plain = replace(request, thoughts=False)
        if not request.thoughts or request.model in self._refused_thoughts:
            return await self._reply_leniently(plain, on_text)
        try:
            return await self._reply_leniently(request, on_text)
        except ProviderError as error:
            if error.rejected not in (Rejected.EFFORT, Rejected.REASONING):
                raise
        reply = await self._reply_leniently(plain, on_text)
        self._refused_thoughts.add(request.model)
        return reply

    async def _reply_leniently(self, request: Request, on_text: Callable[[str], None]) -> Reply:
        """A rejected thinking level, or rejected reasoning, gets one more try without it."""
        if (request.model, request.effort) in self._refused_efforts:
            request = replace(request, effort=None)
        try:
            return await self._reply(request, on_text)
        except ProviderError as error:
            rejected, bare = error.rejected, [message.without_reasoning() for message in request.history]
            replayed = bare != list(request.history)
            if not (
                (rejected is Rejected.EFFORT and request.effort)
                or (rejected is Rejected.REASONING and replayed)
            ):
                raise
        if rejected is Rejected.EFFORT:
            reply = await self._reply_leniently(replace(request, effort=None), on_text)
            self._refused_efforts.add((request.model, request.effort))
            return reply
        reply = await self._reply(replace(request, history=bare), on_text)
        return replace(reply, message=reply.message.model_copy(update={"starts_afresh": True}))

    async def _reply(self, request: Request, on_text: Callable[[str], None]) -> Reply:
        exchange = self._format(request, self.config)
        try:
            await self._stream(exchange, on_text)
        except _UNREACHABLE as error:
            raise self._unreachable(error) from None
        except (TimeoutError, httpx.HTTPError) as error:
            if not exchange.finished:
                quiet = phrase("{provider} went quiet. /retry tries again.")
                dropped = phrase("{provider} dropped the connection. /retry tries again.")
                text = tr(quiet if isinstance(error, TimeoutError) else dropped, provider=self.name)
                raise ProviderError(Fault.PASSING, text) from None
        if not exchange.finished:
            raise ProviderError(
                Fault.PASSING, tr("The answer from {name} broke off. /retry tries again.", name=self.name)
            )
        try:
            reply = exchange.reply()
        except _GARBLED:
            raise self._garbled() from None
        if not reply.message.text.strip() and not reply.message.requests:
            raise ProviderError(Fault.PASSING, tr("The model gave an empty answer. /retry tries again."))
        return reply

    async def _stream(self, exchange: "Exchange", on_text: Callable[[str], None]) -> None:
        content = self._secrets.mask(to_json(exchange.body()).decode())
        clock, reader = asyncio.get_running_loop().time, EventReader()
        url = self._urls[0] + exchange.path
        post = self.client.build_request("POST", url, content=content, headers={"Content-Type": JSON})
        async with (
            asyncio.timeout(self.config.first_output_seconds) as deadline,
            contextlib.aclosing(await self._send(post)) as response,
        ):
            if response.is_success and not self.config.stream:
                return self._feed(exchange, [await _whole(response)], on_text)
            if not response.is_success or response.headers.get("Content-Type", "").startswith(JSON):
                # Some gateways give an error the status 200, and some call their stream JSON.
                body = await _whole(response)
                if not response.is_success or body.lstrip().startswith("{"):
                    raise self._refusal(response, body, exchange.request.has_pictures)
                return self._feed(exchange, reader.feed(f"{body}\n\n".encode()), on_text)
            overhead = 0
            async for chunk in response.aiter_bytes():
                size, finished = exchange.size, exchange.finished
                self._feed(exchange, reader.feed(chunk), on_text)
                if exchange.finished and not finished:
                    deadline.reschedule(clock() + TRAILER_SECONDS)
                elif exchange.size > size:
                    deadline.reschedule(clock() + self.config.between_outputs_seconds)
                elif (overhead := overhead + len(chunk)) > MAX_OVERHEAD:
                    raise _too_long(MAX_OVERHEAD)
            return self._feed(exchange, reader.feed(b"\n\n"), on_text)

    def _feed(self, exchange: "Exchange", events: list[str], on_text: Callable[[str], None]) -> None:
        for event in filter(str.strip, events):
            try:
                text = exchange.feed(self._secrets.mask(event))
            except _GARBLED:
                raise self._garbled() from None
            if text:
                on_text(text)
        if exchange.size > MAX_REPLY:
            raise _too_long(MAX_REPLY)

    def _refusal(self, response: httpx.Response, body: str, pictures: bool) -> ProviderError:
        error = refusal(response.status_code, self._secrets.mask(body), response.headers, pictures)
        if response.status_code == 404 and error.fault is Fault.LASTING and len(self._urls) > 1:
            self._urls.reverse()
            error.fault = Fault.PASSING
        return error

    def _garbled(self) -> ProviderError:
        return ProviderError(
            Fault.PASSING, tr("{name} sent a garbled answer. /retry tries again.", name=self.name)
        )

    def _unreachable(self, error: Exception) -> ProviderError:
        self._urls.reverse()
        return ProviderError(
            Fault.UNREACHABLE,
            tr("{name} cannot be reached ({error}).", name=self.name, error=str(error) or tr("no answer")),
        )
