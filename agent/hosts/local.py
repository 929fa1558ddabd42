"""The machine that lodger runs on."""

import asyncio
import contextlib
import glob
import itertools
import os
import shutil
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path
from secrets import token_hex

from agent.errors import Problem
from agent.files import save
from agent.hosts import Sink, dialogue, processes
from agent.hosts.programs import Output, run_program
from agent.language import phrase, tr

DRAIN_SECONDS = 0.2  # for output still in the pipe when a background child keeps it open

# The shell waits for the whole command on stdin, so nothing runs until its process is on record.
LAUNCHER = "IFS= read -rd '' __command || exit; exec </dev/null; eval \"$__command\""


# These make a command mean something other than what the gate read.
_CHANGES_MEANING = (
    "CDPATH",
    "BASH_ENV",
    "BASHOPTS",
    "SHELLOPTS",
    "BASH_FUNC_",
    "POSIXLY_CORRECT",
    "RIPGREP_",
)


class _Watcher(asyncio.SubprocessProtocol):
    """It reads on after the shell exits, so that a background child does not die of a broken pipe."""

    def __init__(self, output: Sink) -> None:
        self.exited, self.drained = asyncio.Event(), asyncio.Event()
        self.output = output

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.output(data)

    def process_exited(self) -> None:
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._transport.close()
        self.drained.set()


class LocalHost:
    def __init__(self, environment: dict[str, str]) -> None:
        self._environment = {
            name: value for name, value in environment.items() if not name.startswith(_CHANGES_MEANING)
        }
        # With a relative entry, `ls` could be a file in the workspace.
        folders = os.get_exec_path(environment)
        self._environment["PATH"] = os.pathsep.join(each for each in folders if each.startswith("/"))
        self._bash = shutil.which("bash")

    async def resolve(self, path: str, folder: str) -> str:
        return os.path.realpath(Path(folder, os.path.expanduser(path)))  # noqa: PTH111 (pathlib's raises)

    async def expand(self, pattern: str, folder: str, limit: int, near: bool = False) -> list[str]:
        matches = glob.iglob(os.path.expanduser(pattern), root_dir=folder)  # noqa: PTH111, PTH207
        first = itertools.islice(matches, limit)
        return list(first) if near else await asyncio.to_thread(list, first)

    async def read(self, path: str, limit: int) -> bytes | None:
        file = Path(path)
        if not file.exists():
            return None
        if not file.is_file():
            fault = (
                phrase("{path} is a folder.") if file.is_dir() else phrase("{path} is not a regular file.")
            )
            raise Problem(tr(fault, path=path))
        with file.open("rb") as opened:  # Some files, as under /proc, hold more than their size says.
            content = opened.read(limit + 1) if file.stat().st_size <= limit else None
        if content is None or len(content) > limit:
            raise Problem(
                tr(
                    "{path} is over {limit:,} bytes. Use shell commands on it instead.",
                    path=path,
                    limit=limit,
                )
            )
        return content

    async def write(self, path: str, content: bytes) -> None:
        if Path(path).exists() and not os.access(path, os.W_OK):
            raise Problem(tr("{path} is read-only.", path=path))
        await asyncio.to_thread(save, Path(path), content, mode=0o644)

    async def execute(
        self, *arguments: str, folder: str, seconds: float, stdin: bytes = b"", env: Mapping[str, str] = {}
    ) -> Output:
        return await run_program(
            *arguments, seconds=seconds, stdin=stdin, env={**self._environment, **env}, cwd=folder
        )

    async def run(
        self, command: str, folder: str, timeout: float, track: Callable[[str], None], output: Sink
    ) -> int | None:
        if not self._bash:
            raise Problem(tr("Commands need bash, which is not on PATH. Install it and restart lodger."))
        marker = token_hex(8)
        transport, watcher = await asyncio.get_running_loop().subprocess_exec(
            lambda: _Watcher(output),
            *("bash", "-c", LAUNCHER),
            executable=self._bash,
            stderr=subprocess.STDOUT,
            cwd=folder,
            env=self._environment | {processes.MARKER: marker},
            start_new_session=True,
        )
        pid = transport.get_pid()
        try:
            leader = processes.describe(pid)
            track(f"{pid} {leader.started if leader else 0} {marker}")
            stdin = transport.get_pipe_transport(0)
            assert isinstance(stdin, asyncio.WriteTransport)
            stdin.write(command.encode() + b"\0")
            stdin.close()
            async with asyncio.timeout(timeout):
                await watcher.exited.wait()
        except TimeoutError:
            await processes.end_session(pid, marker)
            return None
        except BaseException:
            await processes.end_session(pid, marker)
            raise
        else:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(DRAIN_SECONDS):
                    await watcher.drained.wait()
            return transport.get_returncode()
        finally:
            watcher.output = lambda _: None

    async def converse(
        self, *arguments: str, folder: str, env: Mapping[str, str], said: asyncio.Queue[bytes], heard: Sink
    ) -> bytes:
        marker = token_hex(8)
        process = await asyncio.create_subprocess_exec(
            *("sh", "-c", dialogue.TETHER, "sh", *arguments),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env={**self._environment, **env, processes.MARKER: marker},
            start_new_session=True,
        )
        assert process.stdin and process.stdout and process.stderr

        async def emit(piece: bytes) -> None:
            heard(piece)

        try:
            return await dialogue.pump(said, process.stdin.write, process.stdout, process.stderr, emit)
        finally:
            await processes.end_session(process.pid, marker)
            process.stdin.close()

    async def end(self, handle: str) -> None:
        number, started, marker = handle.split()
        session = int(number)
        leader = processes.describe(session)
        same_leader = leader is not None and leader.started == started
        ours = same_leader or any(processes.marker_of(pid) == marker for pid in processes.members(session))
        await processes.end_session(session if ours else None, marker)
