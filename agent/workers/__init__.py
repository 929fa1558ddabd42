"""Heavy libraries run in child processes that exit when idle, and so give their memory back."""

import asyncio
import itertools
import socket
import sys
from collections.abc import Callable
from subprocess import DEVNULL
from typing import Any

from agent.errors import Problem
from agent.hosts import processes
from agent.language import spoken, tr
from agent.secrets import public_environment
from agent.workers.wire import receive, send

IDLE_SECONDS = 120


class WorkerDied(Problem):
    pass


class Worker:
    """Calls the functions of one module, which only the child imports. It starts on first use.

    Arguments and results are pickled. Calls to async functions run side by side and can be cancelled.
    """

    def __init__(self, module: str, idle_seconds: float = IDLE_SECONDS) -> None:
        self._module, self._idle_seconds = module, idle_seconds
        self._child: _Child | None = None
        self._starting = asyncio.Lock()

    async def call(
        self, function: str, /, *arguments: Any, on_item: Callable[[Any], None] | None = None
    ) -> Any:
        """With `on_item`, the function gets one more argument: an async `emit` whose items arrive there."""
        async with self._starting:
            if not self._child or self._child.closed:
                self._child = await _Child.start(self._module, self._idle_seconds)
        return await self._child.call(function, arguments, on_item)


class _Child:
    def __init__(
        self,
        process: asyncio.subprocess.Process,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        idle: float,
    ) -> None:
        self._process, self._writer, self._idle_seconds = process, writer, idle
        self._calls: dict[int, tuple[asyncio.Future[Any], Callable[[Any], None] | None]] = {}
        self._numbers = itertools.count()
        self._idle: asyncio.TimerHandle | None = None
        self._listening = asyncio.create_task(self._listen(reader))

    @classmethod
    async def start(cls, module: str, idle_seconds: float) -> "_Child":
        ours, theirs = socket.socketpair()
        with theirs:
            command = (sys.executable, "-P", "-m", "agent.workers", module, str(theirs.fileno()))
            process = await asyncio.create_subprocess_exec(
                *command,
                stdin=DEVNULL,
                stdout=DEVNULL,
                env=public_environment(),
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        return cls(process, *await asyncio.open_connection(sock=ours), idle_seconds)

    @property
    def closed(self) -> bool:
        return self._writer.is_closing()

    async def call(
        self, function: str, arguments: tuple[Any, ...], on_item: Callable[[Any], None] | None
    ) -> Any:
        number, answer = next(self._numbers), asyncio.get_running_loop().create_future()
        self._calls[number] = answer, on_item
        if self._idle:
            self._idle.cancel()
        send(self._writer, (number, function, arguments, on_item is not None, spoken()))
        try:
            return await asyncio.shield(answer)
        except asyncio.CancelledError:
            await self._cancel(number, answer)
            raise
        finally:
            del self._calls[number]
            if not self._calls:  # The child exits when its socket closes, as it also does if lodger dies.
                self._idle = asyncio.get_running_loop().call_later(self._idle_seconds, self._writer.close)

    async def _cancel(self, number: int, answer: asyncio.Future[Any]) -> None:
        """Wait until the call has really ended. A child that does not react is ended whole."""
        answer.add_done_callback(lambda done: done.exception())  # Nobody wants its outcome now.
        send(self._writer, (number, None, (), False))
        await asyncio.wait([answer], timeout=3 * processes.GRACE_SECONDS)
        if not answer.done():
            await processes.end_session(self._process.pid)

    async def _listen(self, reader: asyncio.StreamReader) -> None:
        try:
            while message := await receive(reader):
                number, kind, value = message
                answer, on_item = self._calls.get(number, (None, None))
                if kind == "item" and on_item:
                    on_item(value)
                elif kind == "result" and answer:
                    answer.set_result(value)
                elif kind == "error" and answer:
                    answer.set_exception(value)
        finally:
            self._writer.close()
            for answer, _ in self._calls.values():
                if not answer.done():
                    answer.set_exception(WorkerDied(tr("A helper process died; Android may have killed it.")))
