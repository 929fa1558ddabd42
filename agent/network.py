"""How lodger connects to other machines: the proxy, TLS, and connections that stay warm."""

import functools
import ipaddress
import socket
import ssl
import urllib.request
from typing import Any
from urllib.parse import urlsplit

import httpx
from socksio import SOCKSError

from agent.config import NetworkConfig
from agent.errors import Problem
from agent.language import tr

KEEP_WARM_SECONDS = 300

# A warm connection dies silently when the phone changes network. This makes the kernel give up on
# unacknowledged data, so that it fails in seconds and not at the end of a model's long timeout.
_FAIL_FAST = (
    [(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 20_000)] if hasattr(socket, "TCP_USER_TIMEOUT") else []
)

tls = functools.cache(httpx.create_ssl_context)


class _Transport(httpx.AsyncHTTPTransport):
    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        try:
            return await super().handle_async_request(request)
        except SOCKSError as error:  # httpx lets it through when the proxy hangs up or is of another kind.
            raise httpx.ProxyError("the proxy did not answer as a SOCKS proxy") from error


def transport(url: str, network: NetworkConfig) -> httpx.AsyncHTTPTransport:
    """A connection pool for the server at `url`."""
    return _Transport(
        # Loading the certificates is slow, so plain HTTP gets a context that trusts nobody.
        verify=tls() if urlsplit(url).scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        proxy=proxy_for(url, network),
        limits=httpx.Limits(keepalive_expiry=KEEP_WARM_SECONDS),
        socket_options=_FAIL_FAST,
    )


def client(url: str, network: NetworkConfig, **options: Any) -> httpx.AsyncClient:
    return httpx.AsyncClient(transport=transport(url, network), **options)


async def body_within(limit: int, response: httpx.Response) -> bytes | None:
    """None as soon as it passes `limit` bytes."""
    body = bytearray()
    async for piece in response.aiter_bytes():
        body += piece
        if len(body) > limit:
            return None
    return bytes(body)


def is_nearby(url: str) -> bool:
    """Whether the server is on this machine or the owner's own network."""
    host = urlsplit(url).hostname or ""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return host == "localhost" or host.endswith(".local")


def proxy_for(url: str, network: NetworkConfig) -> str | None:
    if is_nearby(url):
        return None
    if network.proxy:
        return network.proxy
    parts, inherited = urlsplit(url), urllib.request.getproxies()
    if urllib.request.proxy_bypass(parts.netloc):
        return None
    proxy = inherited.get(parts.scheme) or inherited.get("all")
    if not proxy:
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    try:
        httpx.Proxy(proxy)
    except (ValueError, httpx.InvalidURL):
        raise Problem(
            tr(
                "The proxy in {variable} or ALL_PROXY is not an http, https or socks5 "
                "address. Correct it, or set network.proxy.",
                variable=f"{parts.scheme.upper()}_PROXY",
            )
        ) from None
    return proxy
