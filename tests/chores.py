"""Functions for a worker to run."""

import asyncio
import os
from pathlib import Path

from agent.language import tr

pid, variable = os.getpid, os.getenv


def fail():
    raise ValueError("no such thing")


def back():
    return tr("Back")


def die():
    os._exit(1)


async def count_to(limit, emit):
    for number in range(limit):
        await emit(number)
    return "counted"


async def hang(file, emit):
    try:
        await emit("begun")
        await asyncio.sleep(600)
    finally:
        Path(file).write_text("tidied")
