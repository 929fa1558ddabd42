"""Keeps at most one model loaded: from its first use until it is idle, replaced or killed."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from secrets import token_hex

from agent.core import Agent
from agent.errors import Problem
from agent.hosts.processes import end_session
from agent.language import tr
from agent.local.config import LocalConfig
from agent.local.library import Library, Model
from agent.local.provider import SERVER_FACT
from agent.local.server import Server, missing_runtime
from agent.providers.base import Reply, Request
from agent.providers.errors import Fault, ProviderError

WITHOUT_TOOLS = "You are lodger, an assistant on your owner's device. You have no tools. Be brief."


class Keeper:
    def __init__(
        self, agent: Agent, settings: LocalConfig, library: Library, tell: Callable[[str], None]
    ) -> None:
        self._agent, self._settings, self._library, self._tell = agent, settings, library, tell
        self._turn = asyncio.Lock()  # The server has one slot, and no model is unloaded in mid-answer.
        self._server: Server | None = None
        self._resting: asyncio.Task[None] | None = None

    @property
    def loaded(self) -> str:
        return self._server.name if self._server else ""

    def status(self) -> str:
        return self.loaded and tr("Local model in memory: {name}", name=self.loaded)

    async def reply(self, request: Request, on_text: Callable[[str], None]) -> Reply:
        async with self._turn:
            self._wake()
            try:
                return await self._ask(request, on_text)
            except ProviderError:
                raise
            except Problem as problem:
                raise ProviderError(Fault.LASTING, str(problem)) from None
            finally:
                if self._server:
                    self._resting = asyncio.create_task(self._rest(self._server))

    async def unload(self) -> None:
        """Also ends a server that an earlier lodger left behind."""
        async with self._turn:
            self._wake()
            await self._end()

    async def _ask(self, request: Request, on_text: Callable[[str], None]) -> Reply:
        server = await self._serving(self._library.get(request.model))
        if request.tools and self._library.get(request.model).drops_tools:
            request = replace(request, system=WITHOUT_TOOLS, tools=[])
        try:
            return await server.provider.reply(request, on_text)
        except ProviderError as error:
            if error.fault not in (Fault.PASSING, Fault.UNREACHABLE):
                raise
            await asyncio.wait([server.ended], timeout=1)  # The connection closes before the process is gone.
            if not server.ended.done() and error.fault is Fault.PASSING:
                raise
            cause = server.ended.result() if server.ended.done() else str(error)
            await self._end()
            raise Problem(tr("{cause}\n/retry starts it again.", cause=cause)) from None

    async def _serving(self, model: Model) -> Server:
        if self._server and self._server.name == model.name and not self._server.ended.done():
            return self._server
        if not model.ready:
            raise Problem(
                tr("The file of {name} is missing or incomplete. See /local {name}", name=model.name)
            )
        if advice := missing_runtime(self._settings):
            raise Problem(advice)
        await self._end()
        self._agent.journal.note(SERVER_FACT, marker := token_hex(8))
        server = Server(model, self._library.template(model), self._settings, self._agent.secrets)
        try:
            await server.start(marker)
            self._server = server
            self._note_tools(self._library.get(model.name), await server.takes_tools())
        except BaseException:
            await self._end()
            raise
        return server

    def _note_tools(self, model: Model, takes_tools: bool) -> None:
        with self._agent.journal.transaction():
            self._library.put(replace(model, drops_tools=not takes_tools))
            if not takes_tools and not model.drops_tools:
                self._tell(
                    tr(
                        "The chat template of {name} leaves tools out, so it can talk but not act. Pick "
                        "another model, or give it a template: /local template {name} PATH",
                        name=model.name,
                    )
                )

    async def _rest(self, server: Server) -> None:
        died, _ = await asyncio.wait([server.ended], timeout=self._settings.idle_seconds)
        async with self._turn:
            await self._end()
        if died:
            self._tell(tr("{result}\nIt starts again when it is next needed.", result=server.ended.result()))

    def _wake(self) -> None:
        if self._resting:
            self._resting.cancel()

    async def _end(self) -> None:
        server, self._server = self._server, None
        if server:
            server.stop()
            await server.provider.close()
        if marker := self._agent.journal.recall(SERVER_FACT):
            await end_session(None, marker)
            self._agent.journal.note(SERVER_FACT, None)
