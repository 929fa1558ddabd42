"""Long output: shown live, cut in the middle for the model, and kept on disk for paging."""

import asyncio
import re
from pathlib import Path
from typing import Self

from pydantic import NonNegativeInt

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.events import Working
from agent.files import save, trim
from agent.hosts.capture import Capture
from agent.language import tr
from agent.steps.progress import progress
from agent.text import lines, one_line, printable
from agent.toolbox import Context, Plan

SHOWN_END = 12_000  # characters
KEPT_END = 1_000_000  # bytes
KEPT_IN_ALL = 50_000_000
PROGRESS_SECONDS = 1

_TERMINAL_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class Transcript:
    """Takes a command's output. While it is open, the progress card shows the latest line."""

    def __init__(self, context: Context) -> None:
        self._context, self._capture = context, Capture(KEPT_END)
        self._due: asyncio.TimerHandle | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._due:
            self._due.cancel()

    def feed(self, data: bytes) -> None:
        self._capture.feed(data)
        if not self._due and not self._context.chat.in_background:
            self._due = asyncio.get_running_loop().call_later(PROGRESS_SECONDS, self._show)

    def text(self) -> str:
        return shortened(self._context, self._capture.text(self._context.agent.secrets.mask))

    def _show(self) -> None:
        self._due, mask = None, self._context.agent.secrets.mask_unfinished
        if line := last_line(mask(_TERMINAL_CODE.sub("", self._capture.ending()))):
            show_line(self._context, line)


def show_line(context: Context, line: str) -> None:
    """At the foot of the progress card, until it is next drawn."""
    if not context.chat.in_background:
        run = context.agent.runs.get(context.call.run_id)
        card = progress(context.agent, run)
        card = card.model_copy(update={"code": lines(card.code, f"› {line}")})
        context.agent.emit(Working(context.chat, run.progress_key, card, f"› {line}"))


def last_line(text: str) -> str:
    """A progress bar redraws itself after a carriage return, which therefore ends a line too."""
    return printable(one_line(text.rstrip().replace("\r", "\n").rpartition("\n")[2]))


def shortened(context: Context, text: str) -> str:
    text, name = context.agent.secrets.mask(text), context.call.request.id
    if len(text) <= 2 * SHOWN_END:
        return text
    file = _file(context, name)
    try:
        save(file, text.encode())
        trim(file.parent, KEPT_IN_ALL)
        how = f'read_output(id="{name}", offset={SHOWN_END}) reads on'
    except OSError as error:  # The command has run, so its result must not turn into this failure.
        how = f"they could not be kept: {error.strerror}"
    return (
        f"{text[:SHOWN_END]}\n[… {len(text) - 2 * SHOWN_END:,} characters cut; {how} …]\n{text[-SHOWN_END:]}"
    )


async def read_output(context: Context, id: str, offset: NonNegativeInt = 0) -> Plan:
    """Page through a result that was cut. offset counts characters."""

    async def perform() -> str:
        file = _file(context, id)
        text = file.read_bytes().decode() if file.exists() else context.agent.log.result(context.chat, id)
        if text is None:
            raise Problem(f"No output is kept under the id {id}.")
        if offset >= len(text):
            raise Problem(f"That output has only {len(text):,} characters.")
        end = offset + SHOWN_END
        more = f"\n[More follows: read on from offset {end} of {len(text)}.]" * (end < len(text))
        return f"[From offset {offset}]\n{text[offset:end]}{more}"

    return Plan(Action(tr("Read output"), Effect.READ, subject=one_line(id)), perform)


def _file(context: Context, name: str) -> Path:
    return context.agent.journal.path.parent / "outputs" / f"{context.chat.id}-{name.encode().hex()[:200]}"
