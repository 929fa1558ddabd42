"""asyncssh's side. Only a worker imports this."""

import asyncio
import contextlib
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import asyncssh

from agent.errors import Problem
from agent.hosts.remote.targets import Channel, Endpoint, LinkLost, Server
from agent.language import tr

CONNECT_SECONDS = 15
KEEPALIVE_SECONDS, KEEPALIVES = 10, 3
WINDOW_BYTES = 1_048_576

_links: dict[Server, asyncssh.SSHClientConnection] = {}
_connecting: defaultdict[Server, asyncio.Lock] = defaultdict(asyncio.Lock)


class _Stream:
    """A lost link reads as the end of the stream."""

    def __init__(self, refill: Callable[[], None]) -> None:
        self.waiting, self.ended, self.news, self._refill = bytearray(), False, asyncio.Event(), refill

    async def read(self, n: int) -> bytes:
        if not self.waiting:
            self._refill()
        while not self.waiting and not self.ended:
            self.news.clear()
            await self.news.wait()
        piece = bytes(self.waiting[:n])
        del self.waiting[:n]
        return piece

    def at_eof(self) -> bool:
        return self.ended


class _Session(asyncssh.SSHClientSession[bytes]):
    """asyncssh's own streams reopen the window while a backlog waits, so a flood would fill the memory.

    Here a pause ends only by taking in the whole backlog, which is one window at most.
    """

    def __init__(self) -> None:
        self.stdout, self.stderr, self._refilling = _Stream(self._refill), _Stream(self._refill), False

    def connection_made(self, chan: asyncssh.SSHClientChannel[bytes]) -> None:
        self._channel = chan

    def data_received(self, data: bytes, datatype: int | None) -> None:
        stream = self.stderr if datatype else self.stdout
        stream.waiting += data
        stream.news.set()
        if len(stream.waiting) > WINDOW_BYTES and not self._refilling:
            self._channel.pause_reading()

    def _refill(self) -> None:
        self._refilling = True
        self._channel.resume_reading()
        self._refilling = False

    def eof_received(self) -> bool:
        for stream in (self.stdout, self.stderr):
            stream.ended = True
            stream.news.set()
        return False

    def connection_lost(self, exc: Exception | None) -> None:
        self.eof_received()

    def write(self, data: bytes) -> None:
        try:
            self._channel.write(data)
        except OSError:
            raise LinkLost from None

    def close(self) -> None:
        self._channel.abort()


async def start(server: Server, arguments: tuple[str, ...]) -> Channel:
    command = f"exec {shlex.join(arguments)}"
    with _explained(server.name):
        link = await _link(server)
        try:
            return await _session(link, command)
        except (asyncssh.Error, OSError):
            if not link.is_closed():
                raise
        return await _session(await _link(server), command)  # The link had died unnoticed.


async def _session(link: asyncssh.SSHClientConnection, command: str) -> _Session:
    session = _Session()
    await link.create_session(lambda: session, command, encoding=None, request_pty=False, window=WINDOW_BYTES)
    return session


async def _link(server: Server) -> asyncssh.SSHClientConnection:
    async with _connecting[server]:
        if server not in _links or _links[server].is_closed():
            _links[server] = await asyncssh.connect(
                **_place(server.endpoint),
                **_login(server),
                known_hosts=([asyncssh.import_public_key(server.host_key)], [], []),
                x509_trusted_certs=None,
                agent_forwarding=False,
                x11_forwarding=False,
                connect_timeout=CONNECT_SECONDS,
                keepalive_interval=KEEPALIVE_SECONDS,
                keepalive_count_max=KEEPALIVES,
            )
        return _links[server]


def _place(endpoint: Endpoint) -> dict[str, Any]:
    return {"host": endpoint.host, "port": endpoint.port or (), "username": endpoint.user or ()}


def _login(server: Server) -> dict[str, Any]:
    if server.private_key:
        return {"client_keys": [asyncssh.import_private_key(server.private_key)], "agent_path": None}
    return {"password": server.password, "client_keys": None} if server.password else {}


@contextlib.contextmanager
def _explained(name: str) -> Iterator[None]:
    review = tr(
        "If you know why, the owner can compare and accept the new key with /ssh trust {name}.", name=name
    )
    try:
        yield
    except asyncssh.HostKeyNotVerifiable:
        raise Problem(
            tr(
                "Refused: the host key of {name} has changed, or that of its jump host is unknown. "
                "Another machine may be posing as it. {review}",
                name=name,
                review=review,
            )
        ) from None
    except asyncssh.KeyExchangeFailed as error:
        raise Problem(
            tr(
                "Refused: {name} may have a new host key ({reason}). {review}",
                name=name,
                reason=error.reason,
                review=review,
            )
        ) from None
    except asyncssh.PermissionDenied:
        raise Problem(
            tr("{name} refused the login. Choose a key or a password with /ssh {name}.", name=name)
        ) from None
    except TimeoutError:
        raise Problem(
            tr(
                "{name} gave no answer in {seconds} s. Is it on, and in reach?",
                name=name,
                seconds=CONNECT_SECONDS,
            )
        ) from None
    except (asyncssh.Error, OSError, ValueError) as error:
        raise Problem(tr("{name} cannot be reached over SSH: {error}", name=name, error=error)) from None


async def host_key(name: str, endpoint: Endpoint) -> str:
    """The key that the server shows. Nothing of the owner's is sent to it."""
    place = _place(endpoint)
    with _explained(name):
        async with asyncio.timeout(CONNECT_SECONDS):
            options = await asyncssh.SSHClientConnectionOptions.construct(**place)
            key = await asyncssh.get_server_host_key(place["host"], place["port"], options=options)
    if not key:
        raise Problem(tr("{name} shows no host key, so it cannot be told from another machine.", name=name))
    return key.export_public_key().decode().strip()


def make_key() -> tuple[str, str]:
    """The private half and the public one."""
    key = asyncssh.generate_private_key("ssh-ed25519", comment="lodger")
    return key.export_private_key().decode(), key.export_public_key().decode().strip()
