"""Chromium, spoken to over a pipe. It exits when the pipe closes, so also if lodger dies."""

import asyncio
import contextlib
import itertools
import json
import os
import shutil
from collections.abc import AsyncIterator, Callable, Mapping
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any
from urllib.parse import urlsplit

from agent.errors import Problem
from agent.hosts import processes
from agent.language import tr

NAMES = ("chromium", "chromium-browser", "google-chrome")
SECONDS = 45
CLOSING_SECONDS = 5
LONGEST_MESSAGE = 40_000_000

FLAGS = (
    *("--headless", "--remote-debugging-pipe", "--disable-gpu", "--no-first-run", "--mute-audio"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-extensions", "--password-store=basic", "--disk-cache-size=20000000"),
    "--renderer-process-limit=2",  # Android kills Termux's children past 32.
    # No way round the proxy: not for loopback, and not over UDP.
    "--proxy-bypass-list=<-loopback>",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_ON_THREE_AND_FOUR = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null'

OnEvent = Callable[[str, dict[str, Any]], None]


class Rejected(Problem):
    pass


def find(setting: str) -> str:
    if program := next(filter(None, map(shutil.which, [setting] if setting else NAMES)), None):
        return program
    raise Problem(
        tr(
            "{name} was not found. Install it (in Termux: pkg install x11-repo, then "
            "pkg install chromium), or name it in web.browser.",
            name=setting or "Chromium",
        )
    )


class DevTools:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process
        self._numbers = itertools.count(1)
        self._answers: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self.on_event: OnEvent = lambda *_: None
        self.listening = asyncio.create_task(self._listen())

    def post(self, method: str, session: str = "", /, **params: object) -> int:
        """Without waiting for an answer."""
        assert self._process.stdin
        number = next(self._numbers)
        message = {
            "id": number,
            "method": method,
            "params": params,
            **({"sessionId": session} if session else {}),
        }
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        return number

    async def send(self, method: str, session: str = "", /, **params: object) -> dict[str, Any]:
        number = self.post(method, session, **params)
        self._answers[number] = answer = asyncio.get_running_loop().create_future()
        try:
            await asyncio.wait([answer, self.listening], timeout=SECONDS, return_when=asyncio.FIRST_COMPLETED)
        finally:
            del self._answers[number]
        if not answer.done():
            if self.listening.done():
                raise Problem(tr("Chromium has ended. Opening a page starts it afresh."))
            self.listening.cancel()  # A browser that hangs is as good as gone.
            raise Problem(tr("Chromium did not answer in {n} s. Opening a page starts it afresh.", n=SECONDS))
        if error := answer.result().get("error"):
            raise Rejected(tr("Chromium refused: {reason}", reason=error["message"]))
        return dict(answer.result()["result"])

    async def _listen(self) -> None:
        assert self._process.stdout
        with contextlib.suppress(EOFError, asyncio.LimitOverrunError):
            while True:
                message = json.loads(
                    (await self._process.stdout.readuntil(b"\0"))[:-1].decode(errors="replace")
                )
                if answer := self._answers.get(message.get("id")):
                    answer.set_result(message)
                elif "method" in message:
                    self.on_event(message["method"], message.get("params", {}))


@contextlib.asynccontextmanager
async def launched(
    program: str, profile: Path, proxy: str, environment: Mapping[str, str]
) -> AsyncIterator[DevTools]:
    flags = [*FLAGS, f"--user-data-dir={profile}", f"--proxy-server={proxy}"]
    flags += [f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {urlsplit(proxy).hostname}"]  # No look-ups.
    flags += ["--no-sandbox"] * (os.geteuid() == 0)  # It will not start as root otherwise.
    process = await asyncio.create_subprocess_exec(
        *("sh", "-c", _ON_THREE_AND_FOUR, "sh", program, *flags, "about:blank"),
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,
        env=environment,
        limit=LONGEST_MESSAGE,
        start_new_session=True,
    )
    try:
        yield DevTools(process)
    finally:
        assert process.stdin
        process.stdin.close()
        with contextlib.suppress(TimeoutError):  # Given the time, it saves its cookies.
            await asyncio.wait_for(process.wait(), CLOSING_SECONDS)
        await processes.end_session(process.pid)
