"""Commands with more rights than Termux has, over a shell that stays open while it is in use."""

import asyncio
import contextlib
import functools
import os
import shlex
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from agent.core import Agent
from agent.errors import Problem
from agent.hosts import Sink
from agent.language import phrase, tr
from agent.text import one_line
from device.shizuku.access import Access, Setting, Unavailable, backends_for

if TYPE_CHECKING:
    from device.shizuku.session import Session

IDLE_SECONDS = 300
QUEUE_SECONDS = 90  # Longer than a shell may take to start.
MAX_COMMAND_BYTES = 100_000  # Linux takes 128 KiB in one argument.
MAX_OUTPUT_BYTES = 16_000_000

NO_ROOT = phrase("This project does not allow root. /access changes that.")


@dataclass(frozen=True)
class Ran:
    status: int
    output: bytes  # stdout and stderr together
    backend: str
    uid: int

    @property
    def text(self) -> str:
        return self.output.decode(errors="replace")

    def checked(self, program: str) -> str:
        """The text, unless `program` failed."""
        if self.status:
            raise Problem(
                tr(
                    "{program} failed with status {status}: {complaint}",
                    program=program,
                    status=self.status,
                    complaint=one_line(self.text, 300),
                )
            )
        return self.text


class Privileged:
    def __init__(self, agent: Agent, idle_seconds: float = IDLE_SECONDS) -> None:
        self._agent, self._idle_seconds = agent, idle_seconds
        self._sessions: dict[str, Session] = {}
        self._turn = asyncio.Lock()
        self._closing: asyncio.Task[None] | None = None

    @property
    def setting(self) -> Setting:
        return Setting(self._agent.journal.recall("access") or Setting.AUTO)

    @setting.setter
    def setting(self, setting: Setting) -> None:
        self._agent.journal.note("access", setting)

    @property
    def known(self) -> dict[str, int]:
        """The permitted back ends that worked when last tried, each with its uid. Nothing is probed."""
        if self.setting is Setting.NORMAL:
            return {}
        worked = self._agent.journal.recall("shells") or {}
        permitted = backends_for(None, Setting.BOTH if self.setting is Setting.AUTO else self.setting)
        return {backend: worked[backend] for backend in permitted if backend in worked}

    async def run(
        self,
        command: str,
        *,
        seconds: float,
        access: Access | None = None,
        sink: Sink | None = None,
        root_allowed: bool = True,
    ) -> Ran:
        """Run `command` in Android's sh, never twice. With a `sink`, the output goes there instead.

        Raises `Unavailable` if it did not start, `TimedOut`, or another `Problem`.
        """
        if "\0" in command or len(command.encode(errors="replace")) > MAX_COMMAND_BYTES:
            raise Problem(f"A privileged command can have up to {MAX_COMMAND_BYTES:,} bytes, and no NUL.")
        output = bytearray()

        def keep(data: bytes) -> None:
            output.extend(data)
            if len(output) > MAX_OUTPUT_BYTES:
                raise Problem(f"The command printed over {MAX_OUTPUT_BYTES:,} bytes, and was ended.")

        names = [name for name in backends_for(access, self.setting) if root_allowed or name != "su"]
        if not names:
            raise Unavailable(tr(NO_ROOT))
        async with self._in_turn():
            session = await self._session(names)
            # Shizuku may have been started as root. That is no gain if lodger is root itself.
            if session.uid == 0 and os.getuid() != 0 and not root_allowed:
                raise Unavailable(
                    tr("{backend} runs as root here. {advice}", backend=session.backend, advice=tr(NO_ROOT))
                )
            status = await session.run(command, seconds, sink or keep)
        return Ran(status, bytes(output), session.backend, session.uid)

    async def call(self, *arguments: str, seconds: float) -> str:
        """Run one program, whose arguments stay text, and return what it printed."""
        return (await self.run(shlex.join(arguments), seconds=seconds)).checked(arguments[0])

    async def probe(self, backend: str) -> int:
        """Open one back end, whatever the setting, and return its uid. Raises `Unavailable`."""
        async with self._in_turn():
            return (await self._session([backend])).uid

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()

    @contextlib.asynccontextmanager
    async def _in_turn(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(QUEUE_SECONDS):
                await self._turn.acquire()
        except TimeoutError:
            raise Unavailable(
                tr("Another command is using the privileged shell. Wait, or /stop it.")
            ) from None
        try:
            if self._closing:
                self._closing.cancel()
                self._closing = None
            yield
        finally:
            self._closing = asyncio.create_task(self._close_when_idle()) if self._sessions else None
            self._turn.release()

    async def _close_when_idle(self) -> None:
        try:
            await asyncio.sleep(self._idle_seconds)
        finally:
            if self._closing is asyncio.current_task():  # Idle, or the event loop is ending.
                async with self._turn:
                    await self.close()

    async def _session(self, names: list[str]) -> "Session":
        """One that has just answered, so that a shell which died while idle costs no command."""
        from device.shizuku import backends

        for name in names:
            if session := self._sessions.get(name):
                if await session.answers():
                    return session
                await self._sessions.pop(name).close()
        reasons = []
        for name in names:
            try:
                session = self._sessions[name] = await backends.start(self._agent, name)
            except Unavailable as reason:
                reasons.append(f"{name}: {reason}")
                self._remember(name, None)
            else:
                self._remember(name, session.uid)
                return session
        raise Unavailable("\n".join(reasons))

    def _remember(self, backend: str, uid: int | None) -> None:
        before = self._agent.journal.recall("shells") or {}
        after = {name: each for name, each in (before | {backend: uid}).items() if each is not None}
        if after != before:
            self._agent.journal.note("shells", after)


@functools.cache
def of(agent: Agent) -> Privileged:
    return Privileged(agent)
