"""whisper.cpp: its models, and its program."""

import math
import os
import shutil
from collections.abc import Awaitable, Callable
from pathlib import Path

from agent.core import Agent
from agent.errors import Problem
from agent.hosts.programs import Failed, run_program
from agent.language import tr
from agent.local.hub import Hub

NAME, PROGRAM = "whisper.cpp", "whisper-cli"
REPOSITORY = "ggerganov/whisper.cpp"
SECONDS = 1800  # for one piece
BYTES_PER_SECOND = 32_000  # of a piece
FRAMES_PER_SECOND, FEWEST_FRAMES, ALL_FRAMES = 50, 512, 1500


def model_file(agent: Agent, choice: str) -> Path | None:
    """None unless the choice is "whisper.cpp/NAME" or "whisper.cpp/PATH"."""
    provider, _, model = (part.strip() for part in choice.partition("/"))
    if provider.lower() != NAME:
        return None
    if "/" in model:
        return Path.home() / Path(model).expanduser()
    return agent.journal.path.parent / "whisper" / f"ggml-{model}.bin"


def check_programs() -> None:
    if not shutil.which("ffmpeg"):
        raise Problem(tr("ffmpeg is not installed. In Termux, run `pkg install ffmpeg`."))
    if not shutil.which(PROGRAM):
        raise Problem(
            tr("{program} is not installed. docs/local-models.md says how to build it.", program=PROGRAM)
        )


def check(model: Path) -> None:
    check_programs()
    if not model.is_file():
        raise Problem(tr("The model {model} is not there.", model=model))


async def transcribe(model: Path, wave: Path, language: str | None) -> str:
    # It would otherwise work through a window of 30 s, however short the note.
    frames = math.ceil(wave.stat().st_size / BYTES_PER_SECOND + 2) * FRAMES_PER_SECOND
    window = min(max(frames, FEWEST_FRAMES), ALL_FRAMES)
    options = f"-nt -np -t {min(os.cpu_count() or 1, 4)} -ac {window} -l {language or 'auto'}".split()
    output = await run_program(PROGRAM, "-m", str(model), "-f", str(wave), *options, seconds=SECONDS)
    if output.status:
        raise Failed(PROGRAM, output.complaint[-200:] or tr("Android may have killed it."))
    return output.text


async def fetch(model: Path, hub: Hub, check_network: Callable[[], Awaitable[None]]) -> None:
    """From the repository that whisper.cpp's own script uses. Another try goes on where one broke off."""
    await check_network()
    if not (file := {each.path: each for each in await hub.files(REPOSITORY, ".bin")}.get(model.name)):
        raise Problem(tr("{repository} has no {name}.", repository=REPOSITORY, name=model.name))
    model.parent.mkdir(exist_ok=True)
    await hub.download(file, part := model.with_suffix(".part"), check_network)
    part.replace(model)
