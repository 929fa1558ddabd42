"""One open Android shell. Marks around each command carry its status and a checksum of its output."""

import asyncio
import contextlib
import hashlib
import shlex
from secrets import token_hex

from agent.errors import Problem
from agent.hosts import Sink
from agent.hosts.capture import Capture
from agent.hosts.programs import TimedOut
from agent.language import phrase, tr
from device.shizuku.access import Unavailable
from device.shizuku.pipes import Pipes

START_SECONDS = 60  # The first start waits for the owner to accept a dialog.
ANSWER_SECONDS = 5
CHECKSUM_SECONDS = 1

# Given a mark and a command. Output stays in pipes, since Android's services may refuse any other file.
_JOB = (
    'exec 3>&1; { sh -c "$2" 2>&1 3>&-; echo "$1-status$?"; } '
    '| tee /proc/self/fd/4 4>&1 >&3 | echo "$1-sum$(md5sum)"'
)

# It runs each line that it is sent. Shizuku kills only the outer shell when rish goes, so this subshell
# lives to see its input end, and then ends the command under way.
_LOOP = f"""exec 2>&1; (trap '' HUP; job=; NL='
'
start() {{ setsid sh -c {shlex.quote(_JOB)} sh "$@" </dev/null 2>/dev/null & job=$!; }}
finish() {{ [ -z "$job" ] || {{ kill -9 $job -$job $(pgrep -s $job); wait $job; }} 2>/dev/null; job=; }}
echo "$mark$(id -u)"; while IFS= read -r line; do eval "$line"; done; finish); exit"""


class Lost(Problem):
    """The shell went away during a command."""


class Session:
    def __init__(self, backend: str, uid: int, pipes: Pipes) -> None:
        self.backend, self.uid, self._pipes = backend, uid, pipes

    def __str__(self) -> str:
        return f"{self.backend}, uid {self.uid}"

    @classmethod
    async def start(cls, backend: str, pipes: Pipes) -> "Session":
        """Raises `Unavailable` with whatever the program said instead of giving a shell."""
        mark, said = token_hex(12), Capture()
        pipes.send(f"mark={mark}; {_LOOP}")
        try:
            async with asyncio.timeout(START_SECONDS):
                return cls(backend, int(await pipes.until(mark, said.feed)), pipes)
        except BaseException as error:
            pipes.flush(said.feed)
            await pipes.close()
            if isinstance(error, EOFError | TimeoutError | ValueError):
                raise Unavailable(said.text().strip() or tr("It gave no answer.")) from None
            raise

    async def answers(self, after: str = ":") -> bool:
        """Whether the shell is still there. Whatever it printed before is dropped."""
        mark = token_hex(12)
        self._pipes.send(f"{after}; echo {mark}")
        with contextlib.suppress(EOFError, TimeoutError):
            async with asyncio.timeout(ANSWER_SECONDS):
                await self._pipes.until(mark)
                return True
        return False

    async def run(self, command: str, seconds: float, sink: Sink) -> int:
        """A timeout, a cancellation or an error in `sink` ends the command and its children."""
        mark, digest = token_hex(12), hashlib.md5(usedforsecurity=False)

        def take(data: bytes) -> None:
            digest.update(data)
            sink(data)

        self._pipes.send(f"start {mark} " + shlex.quote(command).replace("\n", "'\"$NL\"'"))
        try:
            async with asyncio.timeout(seconds):
                status = await self._pipes.until(f"{mark}-status", take)
            digest.update(f"{mark}-status{status}\n".encode())
            checksum = await self._checksum(mark, take)
        except EOFError:
            self._pipes.flush(sink)
            raise Lost(
                tr(
                    "Outcome unknown: the shell ({shell}) went away while this ran. It may have had all, "
                    "part or none of its effect, and it was not repeated. Check before you try it again.",
                    shell=self,
                )
            ) from None
        except TimeoutError:
            self._pipes.flush(sink)
            late = (
                phrase("Timed out after {seconds:g} s, and was ended ({shell}).")
                if await self.answers("finish")
                else phrase("Timed out after {seconds:g} s, and may still be running ({shell}).")
            )
            raise TimedOut(tr(late, seconds=seconds, shell=self)) from None
        except BaseException:
            await self.answers("finish")
            raise
        self._pipes.send("job=")
        if not status.isdecimal() or checksum[:32] != digest.hexdigest():
            raise Problem(tr("The command ran ({shell}), but its output was damaged on the way.", shell=self))
        return int(status)

    async def _checksum(self, mark: str, take: Sink) -> str:
        """A child in the background can hold the output open. It is then cut off, and left running."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(CHECKSUM_SECONDS):
                return await self._pipes.until(f"{mark}-sum", take)
        self._pipes.send("kill -9 $(pgrep -x -P $job tee) 2>/dev/null")
        async with asyncio.timeout(ANSWER_SECONDS):
            return await self._pipes.until(f"{mark}-sum", take)

    async def close(self) -> None:
        await self._pipes.close()
