"""JSON-RPC with an agent's process, one message a line."""

import asyncio
import itertools
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from agent.errors import Problem
from agent.hosts.dialogue import Conversing
from agent.language import tr
from agent.text import well_formed

MAX_LINE_BYTES = 20_000_000

Json = dict[str, Any]


class Refusal(Problem):
    """The agent answered with an error."""


class Connection:
    def __init__(
        self,
        host: Conversing,
        arguments: Sequence[str],
        folder: str,
        env: Mapping[str, str],
        hear: Callable[[Json], None],
    ) -> None:
        """`hear` is given the agent's own requests and notifications."""
        self._hear, self._said = hear, asyncio.Queue[bytes]()
        self._numbers, self._unfinished = itertools.count(1), bytearray()
        self._answers: dict[int, asyncio.Future[Json]] = {}
        self._ending = tr("It was closed.")
        self.process = asyncio.create_task(
            host.converse(*arguments, folder=folder, env=env, said=self._said, heard=self._read)
        )
        self.process.add_done_callback(self._ended)

    def send(self, **fields: Any) -> None:
        self._said.put_nowait(json.dumps({"jsonrpc": "2.0", **fields}).encode() + b"\n")

    def request(self, method: str, **params: Any) -> asyncio.Future[Json]:
        if self.process.done():
            raise Problem(self._ending)
        number = next(self._numbers)
        answer = self._answers[number] = asyncio.get_running_loop().create_future()
        answer.add_done_callback(lambda done: done.cancelled() or done.exception())  # It may go unread.
        self.send(id=number, method=method, params=params)
        return answer

    def end(self) -> None:
        if not self.process.cancelling():  # A second cancellation would cut the clearing up short.
            self.process.cancel()

    async def close(self) -> None:
        self.end()
        await asyncio.wait([self.process])

    def _read(self, piece: bytes) -> None:
        self._unfinished += piece
        if b"\n" in piece:
            *whole, self._unfinished = self._unfinished.split(b"\n")
            for line in whole:
                self._take(line)
        if len(self._unfinished) > MAX_LINE_BYTES:
            self._ending = tr(
                "It sent a message of over {most:,} bytes, so it was ended.", most=MAX_LINE_BYTES
            )
            self._unfinished.clear()
            self.end()

    def _take(self, line: bytearray) -> None:
        try:
            message = json.loads(well_formed(json.dumps(json.loads(line), ensure_ascii=False)))
        except (ValueError, RecursionError):
            return  # Agents and login scripts print banners.
        match message:
            case {"method": str()}:
                self._hear(message)
            case {"id": int(number)} if (answer := self._answers.pop(number, None)) and not answer.done():
                match message:
                    case {"error": {"message": str(text)} as error}:
                        answer.set_exception(
                            Refusal(
                                tr("It said: {text} {data}", text=text, data=error.get("data") or "").strip()
                            )
                        )
                    case {"result": dict(result)}:
                        answer.set_result(result)
                    case _:
                        answer.set_result({})

    def _ended(self, process: asyncio.Task[bytes]) -> None:
        if not process.cancelled():
            cause = process.exception() or process.result().decode(errors="replace").strip()
            self._ending = tr("Its process ended. {cause}", cause=cause).strip()
        for answer in self._answers.values():
            if not answer.done():
                answer.set_exception(Problem(self._ending))
