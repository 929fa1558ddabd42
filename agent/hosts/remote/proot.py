"""Starting a program in a proot-distro container."""

import asyncio
import re
import shutil
import subprocess
import threading
from dataclasses import dataclass
from subprocess import PIPE
from typing import IO

from agent.errors import Problem
from agent.hosts.programs import Missing
from agent.hosts.remote.targets import Channel, Distro
from agent.language import tr


@dataclass(frozen=True)
class _Pipes:
    stdin: asyncio.WriteTransport
    stdout: asyncio.StreamReader
    stderr: asyncio.StreamReader
    outputs: tuple[asyncio.ReadTransport, ...]

    def write(self, data: bytes) -> None:
        self.stdin.write(data)

    def close(self) -> None:
        for pipe in (self.stdin, *self.outputs):
            pipe.close()


async def start(distro: Distro, arguments: tuple[str, ...]) -> Channel:
    """proot must stay for as long as a job that it started, and asyncio's subprocesses die with the loop."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]*", distro.name):
        raise Problem(
            tr('"{name}" is not a container\'s name. `proot-distro list` shows them.', name=distro.name)
        )
    if not shutil.which("proot-distro"):
        raise Missing(tr("proot-distro is not installed. In Termux: pkg install proot-distro"))
    process = subprocess.Popen(
        ["proot-distro", "login", distro.name, "--no-kill-on-exit", "--", *arguments],
        stdin=PIPE,
        stdout=PIPE,
        stderr=PIPE,
        env=dict(distro.environment),
        start_new_session=True,
    )
    threading.Thread(target=process.wait, daemon=True).start()
    stdin, _ = await asyncio.get_running_loop().connect_write_pipe(asyncio.Protocol, process.stdin)
    (out, stdout), (err, stderr) = await _reading(process.stdout), await _reading(process.stderr)
    return _Pipes(stdin, stdout, stderr, (out, err))


async def _reading(pipe: IO[bytes] | None) -> tuple[asyncio.ReadTransport, asyncio.StreamReader]:
    reader = asyncio.StreamReader()
    protocol = asyncio.StreamReaderProtocol(reader)
    transport, _ = await asyncio.get_running_loop().connect_read_pipe(lambda: protocol, pipe)
    return transport, reader
