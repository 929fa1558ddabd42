"""A loopback SOCKS proxy that applies the address rule. A client that uses it has no way round the rule."""

import asyncio
import contextlib
import secrets
import sys
from typing import Self

from agent.errors import Problem
from agent.web.addresses import AddressRule
from agent.web.tunnels import SOCKS_IPV4, endpoint, read_socks_target

CONNECT, GRANTED, REFUSED = 1, 0, 2
MOST_FAILURES = 50


class Sieve:
    def __init__(self, rule: AddressRule) -> None:
        self.rule = rule
        self.failures: dict[str, Problem] = {}  # by endpoint, since SOCKS cannot carry a reason
        self._clients: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._accept, host := _secret_host(), 0)
        self.url = f"socks5://{host}:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        for client in self._clients:
            client.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._clients.add(client := asyncio.create_task(self._serve(reader, writer)))
        client.add_done_callback(self._clients.discard)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, EOFError):
            await reader.readexactly((await reader.readexactly(2))[1])
            writer.write(b"\5\0")
            command, host, port = await read_socks_target(reader)
            if command != CONNECT:
                return
            try:
                far_reader, far_writer = await self.rule.open(host, port)
            except Problem as problem:
                self.failures = dict(
                    [*self.failures.items(), (endpoint(host, port), problem)][-MOST_FAILURES:]
                )
                writer.write(_reply(REFUSED))
                return
            self.failures.pop(endpoint(host, port), None)
            writer.write(_reply(GRANTED))
            await asyncio.gather(_pour(reader, far_writer), _pour(far_reader, writer))


def _secret_host() -> str:
    """Chromium cannot log in to a SOCKS proxy, so its address, which apps cannot list, is the password."""
    if sys.platform == "darwin":  # It has no other loopback address.
        return "127.0.0.1"
    return "127." + ".".join(str(1 + secrets.randbelow(254)) for _ in range(3))


def _reply(status: int) -> bytes:
    return bytes([5, status, 0, SOCKS_IPV4]) + bytes(6)


async def _pour(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with contextlib.closing(sink), contextlib.suppress(OSError):
        while data := await source.read(65536):
            sink.write(data)
            await sink.drain()
