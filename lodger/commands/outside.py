"""`lodger notify`, `ask` and `share`: the ways in for scripts and other apps."""

import os
import re
import sys
from pathlib import Path
from typing import Any

import click

from agent.errors import Problem
from agent.text import decoded, well_formed
from lodger.paths import Paths

MAX_INPUT_BYTES = 1_000_000
RESTART_SECONDS = 30


@click.command()
@click.argument("text", nargs=-1)
@click.option("--file", "-f", type=click.Path(exists=True), help="Send this file, with TEXT as its caption.")
def notify(text: tuple[str, ...], file: str | None) -> None:
    """Send yourself a message or a file in Telegram.

    TEXT comes from standard input if it is "-", or if there is neither TEXT nor a file.
    """
    message = "" if file and not text else _read(text)
    if not message and not file:
        raise Problem("There is nothing to send. Give a text, pipe one in, or use --file.")
    _hand_in("notify", _ticket(), text=message, file=file and str(Path(file).absolute()))


@click.command()
@click.argument("prompt", nargs=-1)
@click.option("--wait", "-w", is_flag=True, help="Wait for the answer, and print it.")
def ask(prompt: tuple[str, ...], wait: bool) -> None:
    """Start a run in your Telegram chat.

    PROMPT comes from standard input if it is "-" or missing.
    """
    import asyncio

    if not (text := _read(prompt)):
        raise Problem("There is nothing to ask. Give a prompt, or pipe one in.")
    ticket = _ticket()
    under_way = _hand_in("ask", ticket, text=text)
    if wait and not under_way:
        raise Problem("There is no answer to wait for yet. It will go to the chat.")
    if wait:
        click.echo(asyncio.run(_await_answer(ticket)))


@click.command()
@click.argument("things", nargs=-1, metavar="[LINK | FILE | TEXT]...")
@click.option("--install", is_flag=True, help="Make Termux hand what is shared with it to lodger.")
def share(things: tuple[str, ...], install: bool) -> None:
    """Hand lodger a link or a file. It asks in the chat what to do with it."""
    if install:
        _install_hooks()
    elif not any(map(str.strip, things)):
        raise Problem("There is nothing to share. Give a link or a file.")
    for thing in filter(str.strip, things):
        if os.path.exists(thing):  # noqa: PTH110 - Path.exists raises on a link too long to be a name.
            kind, thing = "file", str(Path(thing).absolute())
        elif thing.startswith("/"):
            raise Problem(f"There is no file {thing!r}.")
        else:
            kind = "link" if re.fullmatch(r"[a-zA-Z][\w+.-]*:\S+", thing) else "text"
        if _hand_in("share", _ticket(), kind=kind, shared=well_formed(thing)):
            click.echo("lodger asks in the chat what to do with it.")


def _install_hooks() -> None:
    from device import share_hooks
    from lodger.launching import shell_command

    for hook, ours in share_hooks.install(shell_command("share")).items():
        advice = f'{hook} is your own, so it is unchanged. To use lodger, add: lodger share -- "$1"'
        click.echo(f"Installed {hook}" if ours else advice)


def _read(words: tuple[str, ...]) -> str:
    if words and words != ("-",):
        text = well_formed(" ".join(words))
    elif not words and sys.stdin.isatty():
        text = ""
    else:
        data = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
        if len(data) > MAX_INPUT_BYTES:
            raise Problem("The input is over 1 MB. Save it as a file, and pass that.")
        text = decoded(data)
        if "\0" in text:
            raise Problem("The input is not text. Save it as a file, and pass that.")
    return text.rstrip()


def _ticket() -> str:
    return os.urandom(8).hex()


def _hand_in(operation: str, ticket: str, **arguments: object) -> bool:
    """Returns whether it is under way, and says why if it is not."""
    import asyncio
    import logging

    from lodger.operations import perform

    logging.disable()  # With no service, the courier runs here, and its trouble is told below.
    if reason := asyncio.run(perform(Paths.find(), operation, ticket=ticket, **arguments)):
        click.echo(f"lodger: Only queued for now: {reason}.", err=True)
    return not reason


async def _await_answer(ticket: str) -> Any:
    """Outlasts a restart of the service. It never takes the lock, which the new service needs."""
    import asyncio

    from lodger.wire import request

    paths, misses = Paths.find(), 0
    while (misses := misses + 1) < RESTART_SECONDS * 10:
        if reply := await request(paths, "answer", ticket=ticket):
            return reply["result"]
        if reply is not None:
            misses = 0
        await asyncio.sleep(0.1)
    raise Problem("lodger stopped before it answered. The answer will go to the chat once it runs again.")


COMMANDS: list[click.Command] = [notify, ask, share]
