"""Running the programs that a build needs."""

import os
import subprocess
import sys
from pathlib import Path

from agent.errors import Problem
from agent.language import tr


def say(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)


def last_words(output: str) -> str:
    return "\n".join(output.strip().splitlines()[-8:])[-1200:]


def run(purpose: str, *command: str | Path, seconds: float = 1800, **variables: str) -> str:
    """Return its output. `purpose` starts the sentence that reports a failure."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            env=environment | variables,
            timeout=seconds,
        )
    except FileNotFoundError:
        raise Problem(
            tr("{purpose} needs {program}, which is not installed.", purpose=purpose, program=command[0])
        ) from None
    except subprocess.TimeoutExpired:
        raise Problem(
            tr("{purpose} did not end in {seconds:g} s.", purpose=purpose, seconds=seconds)
        ) from None
    if done.returncode:
        raise Problem(
            tr("{purpose} failed:\n{output}", purpose=purpose, output=last_words(done.stderr or done.stdout))
        )
    return done.stdout


def succeeds(*command: str | Path) -> bool:
    try:
        run("It", *command)
    except Problem:
        return False
    return True
