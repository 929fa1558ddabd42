"""The worker's side: one connection to each server that is in use, on the `mcp` package."""

import asyncio
import contextlib
import logging
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, TypeVar

import httpx2
from mcp import Client, MCPError, StdioServerParameters, stdio_client, types
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from agent.errors import Problem
from agent.hosts import processes
from agent.language import tr
from agent.mcp.launch import Emit, Json, Launch
from agent.mcp.sign_in import SignIn
from agent.text import one_line

IDLE_SECONDS = 100  # Less than the worker's, so that a server has gone before its worker goes.
MAX_PAGES = 50
MAX_MESSAGE_BYTES = 20_000_000

Answer = TypeVar("Answer")

logging.disable()  # The library's log would quote tokens, and nothing masks a worker's output.


class Connection:
    """The library wants a connection opened and closed by one task, so each has its own."""

    def __init__(self, launch: Launch) -> None:
        self.launch, self.sign_in = launch, SignIn(launch)
        self.open, self._users = True, 0
        self._ready: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        self._idle: asyncio.TimerHandle | None = None
        self._complaints = tempfile.TemporaryFile("a+", errors="replace")  # noqa: SIM115
        self.task = asyncio.create_task(self._hold())

    def close(self) -> None:
        if self.open:
            self.open = False
            self.task.cancel()

    async def _hold(self) -> None:
        seconds = self.launch.server.timeout_seconds
        me = types.Implementation(name="lodger", version="1")
        try:
            async with Client(
                self._transport(), read_timeout_seconds=seconds, client_info=me, cache=None
            ) as client:
                self._ready.set_result(client)
                await asyncio.Event().wait()
        finally:
            self.open = False
            await processes.end_session(None, self.launch.marker)

    @contextlib.asynccontextmanager
    async def _transport(self) -> AsyncIterator[Any]:
        launch, server = self.launch, self.launch.server
        if server.command:
            env = launch.environment | server.env | {processes.MARKER: launch.marker}
            program = StdioServerParameters(
                command=server.command, args=server.args, env=env, cwd=launch.folder
            )
            transport = stdio_client(program, self._complaints)
        else:
            keyed = "authorization" in map(str.lower, server.headers)
            http = httpx2.AsyncClient(
                headers=server.headers,
                auth=None if keyed else self.sign_in.provider(),
                timeout=httpx2.Timeout(server.timeout_seconds, read=None),
                proxy=None if launch.nearby else launch.proxy,
                trust_env=not launch.nearby,
            )
            limit = MAX_MESSAGE_BYTES
            transport = (
                sse_client(server.url, httpx_client_factory=lambda *_, **__: http, max_sse_event_size=limit)
                if server.transport == "sse"
                else streamable_http_client(server.url, http_client=http, max_sse_event_size=limit)
            )
        async with transport as streams:
            yield streams

    async def use(self, request: Callable[[Client], Awaitable[Answer]], emit: Emit) -> Answer:
        async def perform() -> Answer:
            return await request(await asyncio.shield(self._ready))

        self.sign_in.emit = emit
        self._users += 1
        if self._idle:
            self._idle.cancel()
        work = asyncio.create_task(perform())
        try:
            await asyncio.wait([work, self.task], return_when=asyncio.FIRST_COMPLETED)
            if work.done():
                return work.result()
            raise ConnectionError(tr("the connection was closed"))
        except Exception as error:
            refused = isinstance(error, MCPError) and error.code not in (
                types.CONNECTION_CLOSED,
                types.REQUEST_TIMEOUT,
            )
            if not refused:
                self.close()
                await asyncio.wait([self.task])
            cause = self.task.done() and not self.task.cancelled() and self.task.exception()
            raise self._explain(cause or error) from None
        finally:
            work.cancel()
            self._users -= 1
            if self.sign_in.waiting or not self._ready.done():
                self.close()
            elif not self._users:
                self._idle = asyncio.get_running_loop().call_later(IDLE_SECONDS, self.close)
            await self.sign_in.save()

    def _explain(self, error: BaseException) -> Problem:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        reason = one_line(str(error), 500) or type(error).__name__
        if isinstance(error, FileNotFoundError):
            reason = tr("{command} is not installed, or not on PATH", command=self.launch.server.command)
        self._complaints.seek(max(self._complaints.seek(0, 2) - 2000, 0))
        last = "\n".join(self._complaints.read().splitlines()[-8:])
        output = "\n" + tr("Its last output:\n{output}", output=last) if last else ""
        return Problem(
            tr(
                "The MCP server {name} failed: {reason}.{output}",
                name=self.launch.name,
                reason=reason.rstrip("."),
                output=output,
            )
        )


_connections: dict[str, Connection] = {}


async def _connect(launch: Launch) -> Connection:
    while old := _connections.get(launch.name):
        if old.open and old.launch.server == launch.server:
            return old
        await stop(launch.name)
    return _connections.setdefault(launch.name, Connection(launch))


async def stop(name: str) -> None:
    if connection := _connections.get(name):
        connection.close()
        await asyncio.wait([connection.task])
        if _connections.get(name) is connection:
            del _connections[name]


async def list_tools(launch: Launch, emit: Emit) -> list[Json]:
    async def request(client: Client) -> list[Json]:
        tools: list[Json] = []
        cursor = None
        for _ in range(MAX_PAGES):
            page = await client.list_tools(cursor=cursor)
            tools += [
                {"name": tool.name, "description": tool.description or "", "schema": tool.input_schema}
                for tool in page.tools
            ]
            if not (cursor := page.next_cursor):
                return tools
        raise Problem(tr("its list of tools has over {most} pages", most=MAX_PAGES))

    known = _connections.get(launch.name)
    connection = await _connect(launch)
    try:
        return await connection.use(request, emit)
    except Problem:
        if connection is not known:
            raise
    await stop(launch.name)  # It may have died, or forgotten us, since its last use.
    return await (await _connect(launch)).use(request, emit)


async def call_tool(launch: Launch, name: str, arguments: Json, emit: Emit) -> Json:
    result = await (await _connect(launch)).use(lambda client: client.call_tool(name, arguments), emit)
    if len(result.model_dump_json(exclude_none=True)) > MAX_MESSAGE_BYTES:
        raise Problem(f"The call ran, but its result is over {MAX_MESSAGE_BYTES:,} bytes. Ask for less.")
    return result.model_dump(mode="json", by_alias=True, exclude_none=True)


def redirected(address: str) -> None:
    if not any(each.open and each.sign_in.accept(address) for each in _connections.values()):
        raise Problem(
            tr("No sign-in is waiting for that address. Send /mcp, pick the server and tap Connect.")
        )
