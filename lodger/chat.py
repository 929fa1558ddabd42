"""`lodger chat`: passes typed lines to the service and prints what comes back."""

import asyncio
import contextlib
import signal
import sys
import threading

from agent.errors import Problem
from lodger.commands.outside import MAX_INPUT_BYTES
from lodger.paths import Paths
from lodger.wire import Line, connect

WELCOME = "Type a message, or /help. A number picks a [button]. Ctrl-C stops a run, and Ctrl-D leaves."
READ_AHEAD = 20  # lines


class Chat:
    def __init__(self, line: Line) -> None:
        self._line = line
        self._typed: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._room = threading.Semaphore(READ_AHEAD)
        self._ready = asyncio.Event()  # every line so far has been dealt with
        self._sent = 0
        self._interactive = sys.stdin.isatty()

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        self._line.send(operation="chat")
        if self._interactive:
            print(WELCOME, file=sys.stderr)
        loop.add_signal_handler(signal.SIGINT, self._interrupt)
        threading.Thread(target=self._read_stdin, args=[loop], daemon=True).start()
        tasks = [asyncio.create_task(self._forward()), asyncio.create_task(self._show())]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for task in tasks:
                task.cancel()

    def _read_stdin(self, loop: asyncio.AbstractEventLoop) -> None:
        # Unbuffered, since a thread that holds a buffer's lock would hang the interpreter's exit.
        with contextlib.suppress(RuntimeError), open(0, "rb", buffering=0, closefd=False) as stdin:
            while self._room.acquire() and (line := stdin.readline(MAX_INPUT_BYTES + 1)):
                loop.call_soon_threadsafe(self._typed.put_nowait, line)
            loop.call_soon_threadsafe(self._typed.put_nowait, None)

    async def _forward(self) -> None:
        """A person may interject at any time; piped lines each wait their turn."""
        while True:
            if not self._interactive:
                await self._ready.wait()
            if (line := await self._typed.get()) is None:
                return
            if len(line) > MAX_INPUT_BYTES:
                raise Problem("A line is over 1 MB. Save it as a file, and name that.")
            self._room.release()
            self._send(line.decode("utf-8-sig", "replace").rstrip())

    async def _show(self) -> None:
        while message := await self._line.receive():
            if "problem" in message:
                raise Problem(message["problem"])
            if message.get("ready") == self._sent:
                self._ready.set()
                print("> " * self._interactive, end="", flush=True)
            else:
                print(message.get("print", ""), end="", flush=True)
        raise Problem("The service has stopped. Run `lodger chat` again; nothing is lost.")

    def _send(self, text: str) -> None:
        self._sent += 1
        self._ready.clear()
        self._line.send(line=text)

    def _interrupt(self) -> None:
        if not self._ready.is_set():
            self._send("/stop")
        if self._ready.is_set() or not self._interactive:
            while not self._typed.empty():
                self._typed.get_nowait()
            self._typed.put_nowait(None)


async def attach(paths: Paths) -> bool:
    """Chat through the running service; False if there is none."""
    if not (line := await connect(paths)):
        return False
    with contextlib.closing(line.writer):
        await Chat(line).run()
    return True
