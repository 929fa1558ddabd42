"""The worker's side. Shells stay open, so a request costs one round trip and no login."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Awaitable, Callable
from secrets import token_hex

from agent.errors import Problem
from agent.hosts import dialogue
from agent.hosts.programs import Output
from agent.hosts.remote import scripts
from agent.hosts.remote.targets import Channel, Distro, LinkLost, Reader, Target
from agent.language import tr

MAX_BUSY, MAX_IDLE = 4, 2  # for each target. sshd allows ten sessions on a link, commands included.
START_SECONDS = 45
PIECE_BYTES = 262_144

Emit = Callable[[bytes], Awaitable[None]]


class Shell:
    def __init__(self, channel: Channel, name: str) -> None:
        self.channel, self._name = channel, name

    @classmethod
    async def start(cls, target: Target, name: str) -> "Shell":
        shell = cls(await _open(target, "sh", "-c", scripts.LOOP, name), name)
        mark, said = token_hex(16), (bytearray(), bytearray())
        try:
            async with asyncio.timeout(START_SECONDS):
                shell.send(scripts.greeting(mark))
                await shell.answer(mark, *said)
        except BaseException as error:
            shell.channel.close()
            if not isinstance(error, LinkLost | TimeoutError):
                raise
            complaint = (said[1] or said[0])[-500:].decode(errors="replace").strip()
            failure = tr("No shell started on {host}.", host=target.name)
            raise Problem(f"{failure} {complaint or tr('It said nothing.')}") from None
        return shell

    def send(self, line: str, stdin: bytes = b"") -> None:
        self.channel.write(scripts.encoded(f"{self._name} {line}\n") + stdin)

    async def answer(self, mark: str, stdout: bytearray, stderr: bytearray) -> int:
        async def collect(reader: Reader, into: bytearray) -> bytes | None:
            async def keep(piece: bytes) -> None:
                into.extend(piece)

            return await _until(mark, reader, keep)

        status, _ = await asyncio.gather(
            collect(self.channel.stdout, stdout), collect(self.channel.stderr, stderr)
        )
        return _status(status)


_idle: defaultdict[Target, list[Shell]] = defaultdict(list)
_room: defaultdict[Target, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(MAX_BUSY))
_said: defaultdict[str, asyncio.Queue[bytes]] = defaultdict(asyncio.Queue)  # by handle


async def ask(target: Target, script: str, stdin: bytes, emit: Emit) -> Output:
    """Like `run`, it emits an empty piece just before anything is sent."""
    async with _room[target]:
        idle = _idle[target]
        while idle and idle[-1].channel.stdout.at_eof():
            idle.pop().channel.close()
        shell = idle.pop() if idle else await Shell.start(target, f"lodger-{token_hex(8)}")
        mark, stdout, stderr = token_hex(16), bytearray(), bytearray()
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(shell.channel.close)
            await emit(b"")
            shell.send(scripts.framed(script, len(stdin), mark), stdin)
            status = await shell.answer(mark, stdout, stderr)
            if len(idle) < MAX_IDLE:
                cleanup.pop_all()
                idle.append(shell)
        return Output(status, bytes(stdout), bytes(stderr))


async def run(target: Target, handle: str, command: str, folder: str, emit: Emit) -> int:
    """A command gets a shell of its own, so that its session holds nothing else."""
    shell, mark = await Shell.start(target, handle), token_hex(16)
    with contextlib.closing(shell.channel):
        await emit(b"")
        shell.send(scripts.run(command, folder, mark))
        return _status(await _until(mark, shell.channel.stdout, emit))


async def converse(target: Target, handle: str, script: str, emit: Emit) -> bytes:
    shell = await Shell.start(target, handle)
    channel = shell.channel
    try:
        await emit(b"")
        shell.send(script)
        return await dialogue.pump(_said[handle], channel.write, channel.stdout, channel.stderr, emit)
    finally:
        channel.close()
        _said.pop(handle, None)


def say(handle: str, data: bytes) -> None:
    _said[handle].put_nowait(data)


async def _open(target: Target, *arguments: str) -> Channel:
    if isinstance(target, Distro):
        from agent.hosts.remote import proot

        return await proot.start(target, arguments)
    from agent.hosts.remote import ssh

    return await ssh.start(target, arguments)


async def _until(mark: str, reader: Reader, emit: Emit) -> bytes | None:
    """Pass on all that comes before the mark, and return the rest of its line. None if the stream ends."""
    wanted, held = b"\1" + mark.encode(), b""
    while piece := await reader.read(PIECE_BYTES):
        before, found, after = (held + piece).partition(wanted)
        held = found + after
        if not found and (start := before.rfind(b"\1")) >= 0 and wanted.startswith(before[start:]):
            before, held = before[:start], before[start:]
        if before:
            await emit(before)
        if b"\n" in after:
            return after.partition(b"\n")[0]
    return None


def _status(line: bytes | None) -> int:
    if not line or not line.strip().isdigit():
        raise LinkLost
    return int(line)
