"""The child's side of a worker."""

import asyncio
import importlib
import inspect
import os
import socket
import sys
from typing import Any

from agent.errors import Problem
from agent.language import speak
from agent.workers.wire import receive, send


async def serve(module: str, descriptor: int) -> None:
    reader, writer = await asyncio.open_connection(sock=socket.socket(fileno=descriptor))
    running: dict[int, asyncio.Task[None]] = {}

    async def perform(
        number: int, name: str, arguments: tuple[Any, ...], streams: bool, language: str
    ) -> None:
        async def emit(item: Any) -> None:
            send(writer, (number, "item", item))
            await writer.drain()

        try:
            speak(language)
            result = getattr(importlib.import_module(module), name)(*arguments, *[emit] * streams)
            send(writer, (number, "result", await result if inspect.isawaitable(result) else result))
        except (Exception, asyncio.CancelledError) as error:
            # Unpickling a library's own exception would import that library in the parent.
            light = isinstance(error, Problem) and type(error).__module__ != module
            send(writer, (number, "error", error if light else Problem(str(error) or type(error).__name__)))
        finally:
            del running[number]

    while request := await receive(reader):
        number, name = request[:2]
        if name:
            running[number] = asyncio.create_task(perform(*request))
            await asyncio.sleep(0)  # A task that is cancelled before it begins would never answer.
        elif number in running:
            running[number].cancel()


if __name__ == "__main__":
    os.set_inheritable(int(sys.argv[2]), False)
    asyncio.run(serve(sys.argv[1], int(sys.argv[2])))
