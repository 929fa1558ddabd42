"""Catching the browser on its way back from a sign-in page."""

import asyncio
import contextlib
from collections.abc import Callable

from agent.language import tr

SECONDS = 30


async def catch(accept: Callable[[str], bool], port: int = 0) -> asyncio.Server:
    """Listen on loopback. `accept` gets each path with its query, and says if a sign-in waited for it."""

    async def greet(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        faults = OSError, ValueError, EOFError, asyncio.LimitOverrunError
        with contextlib.closing(writer), contextlib.suppress(*faults):
            request = await asyncio.wait_for(reader.readuntil(b"\r\n\r\n"), SECONDS)
            _, target, _ = request.decode().split(" ", 2)
            taken = accept(target)
            status = "200 OK" if taken else "404 Not Found"
            text = tr("Go back to the chat.") if taken else tr("No sign-in is waiting.")
            head = f"HTTP/1.0 {status}\r\nContent-Type: text/plain; charset=utf-8"
            writer.write(f"{head}\r\n\r\n{text}".encode())

    return await asyncio.start_server(greet, "127.0.0.1", port)
