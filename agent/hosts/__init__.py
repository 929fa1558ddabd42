"""The narrow interface through which tools reach files and commands."""

from collections.abc import Callable, Mapping
from typing import Protocol

from agent.hosts.programs import Output

Sink = Callable[[bytes], None]


class Host(Protocol):
    async def resolve(self, path: str, folder: str) -> str:
        """The absolute path, with `~`, `..` and links resolved. It need not exist."""

    async def expand(self, pattern: str, folder: str, limit: int, near: bool = False) -> list[str]:
        """The first `limit` matches of a glob pattern. `near`: it reads only a few folders."""

    async def read(self, path: str, limit: int) -> bytes | None:
        """A regular file's bytes, or None if nothing is there. One over `limit` bytes is refused."""

    async def write(self, path: str, content: bytes) -> None:
        """Replace the file in one step, making its folder if need be."""

    async def execute(
        self, *arguments: str, folder: str, seconds: float, stdin: bytes = b"", env: Mapping[str, str] = {}
    ) -> Output:
        """Run one of lodger's own helper programs, such as git. `env` adds to the usual environment."""

    async def run(
        self, command: str, folder: str, timeout: float, track: Callable[[str], None], output: Sink
    ) -> int | None:
        """Run a shell command, and return its exit status, or None if it ran out of time.

        It starts only after `track` has been given a handle for `end`. Its stdout and stderr go to `output`.
        A timeout or a cancellation ends the command and its children before this returns.
        """

    async def end(self, handle: str) -> None:
        """End a command that outlived an earlier lodger, if it is still there."""
