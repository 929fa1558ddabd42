"""What the command line asks of the journal's owner: the service, or itself when no service runs."""

import asyncio
import contextlib
import os
from typing import Any

from agent.errors import Problem
from agent.hosts.processes import MARKER, started_by_lodger
from agent.language import speak, spoken
from lodger.lock import try_lock
from lodger.paths import Paths
from lodger.wire import request

STARTUP_SECONDS = 30

NOT_FROM_THE_AGENT = "lodger takes no prompt, approval or setting from a command that it started itself."


def refuse_own_commands(refusal: str = NOT_FROM_THE_AGENT) -> None:
    """The socket turns away a service's commands, but one of them can outlive it."""
    if MARKER in os.environ or started_by_lodger(os.getppid()):
        raise Problem(refusal)


async def perform(paths: Paths, name: str, **arguments: object) -> Any:
    """Do one of the app's operations, or "restart", which makes a running service read its config again."""
    for _ in range(STARTUP_SECONDS * 10):
        if lock := try_lock(paths):
            with lock:
                return None if name == "restart" else await _perform_here(paths, name, arguments)
        if answer := await request(paths, name, **arguments):
            return answer["result"]
        await asyncio.sleep(0.1)
    raise Problem("Another lodger holds the journal but does not answer. Stop it and try again.")


async def _perform_here(paths: Paths, name: str, arguments: dict[str, object]) -> Any:
    """Only this way pays for importing the app."""
    import sqlite3

    from lodger.service import last_good
    from lodger.service.full_disk import unsaved

    with contextlib.ExitStack() as ending:
        ending.callback(speak, spoken())  # The app speaks the owner's language; the command line does not.
        app, _ = last_good.assemble(paths)
        ending.callback(app.agent.journal.close)
        if not (operation := app.operations[name]).open_to_commands:
            refuse_own_commands()
        try:
            return await operation.perform(**arguments)
        except sqlite3.Error as error:
            raise unsaved(error) from None
