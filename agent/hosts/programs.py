"""Running a helper program, with no shell, under a deadline."""

import asyncio
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from subprocess import PIPE

from agent.errors import Problem
from agent.hosts.processes import end_session
from agent.language import tr
from agent.secrets import public_environment


class Missing(Problem):
    pass


class TimedOut(Problem):
    pass


class Failed(Problem):
    def __init__(self, program: str, complaint: str) -> None:
        super().__init__(tr("{program} failed: {complaint}", program=program, complaint=complaint))


@dataclass(frozen=True)
class Output:
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def text(self) -> str:
        return self.stdout.decode(errors="replace")

    @property
    def complaint(self) -> str:
        return (self.stderr or self.stdout).decode(errors="replace").strip()


async def run_program(
    *arguments: str,
    seconds: float,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    cwd: str | None = None,
) -> Output:
    """It is found on PATH. At the deadline, or if cancelled, it is ended with all that it started."""
    if not shutil.which(arguments[0]):
        raise Missing(tr("{program} is not installed.", program=arguments[0]))
    env = public_environment() if env is None else env
    process = await asyncio.create_subprocess_exec(
        *arguments, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=env, cwd=cwd, start_new_session=True
    )
    try:
        async with asyncio.timeout(seconds):
            stdout, stderr = await process.communicate(stdin)
    except BaseException as error:
        await end_session(process.pid)
        if isinstance(error, TimeoutError):
            raise TimedOut(
                tr("{program} gave no answer in {seconds:g} s.", program=arguments[0], seconds=seconds)
            ) from None
        raise
    return Output(process.returncode or 0, stdout, stderr)
