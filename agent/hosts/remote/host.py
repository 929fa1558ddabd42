"""A `Host` over a remote shell. The links and shells are a worker's, and close when it goes idle."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Mapping
from secrets import token_hex
from typing import Any

from agent.errors import Problem
from agent.hosts import Sink
from agent.hosts.programs import Missing, Output, TimedOut
from agent.hosts.remote import scripts
from agent.hosts.remote.targets import LinkLost, Target
from agent.language import tr
from agent.workers import Worker, WorkerDied

FILE_SECONDS = 300
FOREVER = float("inf")


class RemoteHost:
    def __init__(
        self, worker: Worker, target: Callable[[], Target], abandon: Callable[[str], Awaitable[str | None]]
    ) -> None:
        """`abandon` ends a command, or else keeps its handle for later and returns the obstacle."""
        self._worker, self._target, self._abandon = worker, target, abandon
        self._unresolved: list[str] = []
        self._resolving: asyncio.Task[list[str]] | None = None

    async def resolve(self, path: str, folder: str) -> str:
        """Paths that are asked for side by side share one round trip."""
        position = 2 * len(self._unresolved)
        self._unresolved.append(scripts.resolve(path, folder))
        self._resolving = self._resolving or asyncio.create_task(self._resolve_all())
        answer, status = (await asyncio.shield(self._resolving))[position : position + 2]
        if status != "0":
            raise Problem(answer.strip())
        return answer

    async def _resolve_all(self) -> list[str]:
        script, self._unresolved, self._resolving = "; ".join(self._unresolved), [], None
        return _fields(await self._look(script))

    async def expand(self, pattern: str, folder: str, limit: int, near: bool = False) -> list[str]:
        return _fields(await self._look(scripts.expand(pattern, folder, limit)))

    async def read(self, path: str, limit: int) -> bytes | None:
        too_big = tr(
            "{path} is over {limit:,} bytes. Use shell commands on it instead.", path=path, limit=limit
        )
        output = await self._look(scripts.read(path, limit, too_big))
        if output.status == scripts.ABSENT:
            return None
        if len(_checked(output)) > limit:
            raise Problem(too_big)
        return output.stdout

    async def write(self, path: str, content: bytes) -> None:
        script = scripts.write(path, len(content), f".lodger-{token_hex(8)}")
        if not (output := await self._act("ask", script, content, seconds=FILE_SECONDS)):
            raise TimedOut(
                tr("Outcome unknown: writing {path} took over {seconds} s.", path=path, seconds=FILE_SECONDS)
            )
        _checked(output)

    async def execute(
        self, *arguments: str, folder: str, seconds: float, stdin: bytes = b"", env: Mapping[str, str] = {}
    ) -> Output:
        handle = _new_handle()
        script = scripts.execute(arguments, folder, env, handle)
        output: Output | None = await self._act("ask", script, stdin, seconds=seconds, handle=handle)
        if not output:
            raise TimedOut(
                tr("{program} gave no answer in {seconds:g} s.", program=arguments[0], seconds=seconds)
            )
        if output.status == scripts.ABSENT and output.complaint == handle:
            raise Missing(
                tr("{program} is not installed on {host}.", program=arguments[0], host=self._target().name)
            )
        if output.status == scripts.REFUSED:
            raise Problem(output.complaint)
        return output

    async def run(
        self, command: str, folder: str, timeout: float, track: Callable[[str], None], output: Sink
    ) -> int | None:
        track(handle := _new_handle())
        status: int | None = await self._act(
            "run", handle, command, folder, seconds=timeout, handle=handle, output=output
        )
        return status

    async def converse(
        self, *arguments: str, folder: str, env: Mapping[str, str], said: asyncio.Queue[bytes], heard: Sink
    ) -> bytes:
        handle = _new_handle()

        async def speak() -> None:
            with contextlib.suppress(WorkerDied):  # The other call reports it.
                while True:
                    await self._worker.call("say", handle, await said.get())

        speaking, script = asyncio.create_task(speak()), scripts.converse(arguments, folder, env, handle)
        try:
            return bytes(
                await self._act("converse", handle, script, seconds=FOREVER, handle=handle, output=heard)
            )
        finally:
            speaking.cancel()

    async def end(self, handle: str) -> None:
        _checked(await self._look(scripts.end(handle)))

    async def _look(self, script: str) -> Output:
        """For what does no harm if it is done twice, and so can be tried again over a new link."""
        target = self._target()
        for _ in range(2):
            try:
                async with asyncio.timeout(FILE_SECONDS):
                    output: Output = await self._worker.call(
                        "ask", target, script, b"", on_item=lambda _: None
                    )
                    return output
            except (LinkLost, WorkerDied):
                continue
            except TimeoutError:
                raise TimedOut(
                    tr("{host} gave no answer in {seconds} s.", host=target.name, seconds=FILE_SECONDS)
                ) from None
        raise Problem(tr("The link to {host} keeps dropping. Try again in a while.", host=target.name))

    async def _act(
        self, function: str, *arguments: Any, seconds: float, handle: str = "", output: Sink | None = None
    ) -> Any:
        """For what must never be done twice. None if it ran out of time, counted from the sending."""
        target, sent, deadline = self._target(), False, asyncio.timeout(None)

        def hear(piece: bytes) -> None:
            nonlocal sent
            if not sent and not deadline.expired():
                deadline.reschedule(asyncio.get_running_loop().time() + seconds)
            sent = True
            if output and piece:
                output(piece)

        async def clear_up() -> str:
            obstacle = sent and handle and await self._abandon(handle)
            remark = tr("It may still be running, and is ended when I next work there.")
            return f" {remark} {obstacle}" if obstacle else ""

        try:
            async with deadline:
                return await self._worker.call(function, target, *arguments, on_item=hear)
        except TimeoutError:
            if trouble := await clear_up():
                raise TimedOut(
                    tr("Timed out after {seconds:g} s.{trouble}", seconds=seconds, trouble=trouble)
                ) from None
            return None
        except (LinkLost, WorkerDied):
            raise Problem(
                tr(
                    "Outcome unknown: the link to {host} dropped while this ran. It may have had all, "
                    "part or none of its effect, and it was not repeated.{trouble}",
                    host=target.name,
                    trouble=await clear_up(),
                )
            ) from None
        except asyncio.CancelledError:
            await clear_up()
            raise


def _new_handle() -> str:
    """It marks a command's processes, so it means the same after any number of reconnections."""
    return f"lodger-{token_hex(8)}"


def _checked(output: Output) -> bytes:
    if output.status:
        raise Problem(
            output.stderr.decode(errors="replace").strip()
            or tr("Exit status {status}.", status=output.status)
        )
    return output.stdout


def _fields(output: Output) -> list[str]:
    return scripts.decoded(_checked(output)).split("\0")[:-1]
