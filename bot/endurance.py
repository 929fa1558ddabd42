"""Keeping one part's failure from ending the others."""

import asyncio
import logging
import sqlite3
from collections.abc import Awaitable, Callable

from agent.language import tr
from bot.budget import Backoff

logger = logging.getLogger(__name__)


class Guard:
    """Logs each failure of a part, and warns the owner of the first."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._reported: set[str] = set()

    async def keep_running(self, task: Callable[[], Awaitable[object]]) -> None:
        backoff = Backoff()
        while True:
            try:
                await task()
            except Exception as error:
                self._report(task, error)
                await asyncio.sleep(backoff.next())
            else:
                return

    def call(self, hook: Callable[[], object]) -> None:
        try:
            hook()
        except Exception as error:
            self._report(hook, error)

    def _report(self, part: object, error: Exception) -> None:
        name = getattr(part, "__qualname__", type(part).__name__)
        logger.error("%s failed, and will be tried again", name, exc_info=error)
        if name in self._reported or isinstance(error, sqlite3.OperationalError):
            return  # A journal that cannot be written is reported another way.
        try:
            self._warn(
                tr(
                    "A part of lodger failed ({part}: {error}). The rest goes on, and it will be tried "
                    "again. `lodger service logs` has the details.",
                    part=name,
                    error=type(error).__name__,
                )
            )
            self._reported.add(name)
        except sqlite3.Error:
            logger.warning("The owner could not be told")
