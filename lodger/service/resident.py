"""The resident process: start every part, and end cleanly when asked."""

import asyncio
import contextlib
import functools
import gc
import logging
import os
import signal
import sqlite3
import sys
import threading
import time
from collections.abc import Awaitable, Callable
from typing import BinaryIO

from agent.defaults import adopt_changed_defaults
from agent.errors import Problem
from agent.store.journal import is_damage
from agent.text import lines
from bot.endurance import Guard
from lodger import __version__
from lodger.app import App, Operation
from lodger.launching import SUPERVISED, own_command
from lodger.lock import try_lock
from lodger.paths import Paths
from lodger.service import damage, failed_start, health, last_good, logs
from lodger.service.control import Control
from lodger.service.gaps import Gaps
from lodger.setup.qr import show_pairing_link

logger = logging.getLogger(__name__)

Foreground = Callable[[], Awaitable[object]] | None

LOCK_SECONDS = 90
LAST_MOMENT_SECONDS = 1.7  # A name lookup, for one, cannot be cancelled.


def run(paths: Paths, debug: bool = False, foreground: Foreground = None) -> None:
    """Serve until a signal comes, or until `foreground` returns."""
    supervised = bool(os.environ.pop(SUPERVISED, None))  # Commands must not inherit it.
    lock = _claim(paths, supervised)
    service = Service(paths, supervised, foreground)
    with lock:
        while True:
            try:
                service.serve(debug)
                break
            except (Problem, sqlite3.Error, OSError) as error:
                if foreground or not failed_start.lacks_space(paths, error):
                    problem = error if isinstance(error, Problem) else service.explain(error)
                    if not foreground:
                        failed_start.report(paths, problem)
                    raise problem from None
            except Exception as error:
                raise service.explain(error) from None
            failed_start.wait_for_space(paths)
    service.start_again_if_asked()


def _claim(paths: Paths, supervised: bool) -> BinaryIO:
    """A command such as `lodger notify` holds the lock briefly. Only another service answers the socket."""
    if not (lock := try_lock(paths)) and supervised:
        asyncio.run(health.dismiss_stray(paths))
        lock = try_lock(paths, wait=True)
    deadline = time.monotonic() + LOCK_SECONDS
    while not lock:
        if asyncio.run(health.ask(paths)) or time.monotonic() > deadline:
            raise Problem(
                f"lodger is already running on {paths.state}, and two copies would split its messages."
            )
        time.sleep(0.05)
        lock = try_lock(paths)
    return lock


class Service:
    def __init__(self, paths: Paths, supervised: bool, foreground: Foreground) -> None:
        self._paths, self._supervised, self._foreground = paths, supervised, foreground
        self._restart = False

    def serve(self, debug: bool) -> None:
        app, config_fault = last_good.assemble(self._paths)
        with contextlib.closing(app.agent.journal):
            if not app.telegram and not self._foreground:
                raise Problem("There is no bot token yet. Run `lodger setup`, or `lodger chat` to talk here.")
            logs.start(self._paths.log, app.agent.secrets, to_stderr=not self._foreground, debug=debug)
            gc.freeze()  # What start-up made lives for good, so collections need never look at it.
            gc.enable()
            asyncio.run(self._serve(app, config_fault))

    def explain(self, error: Exception) -> Problem:
        logs.last_words(self._paths.log, error)
        if is_damage(error):
            return Problem(damage.advice(self._paths.journal))
        return Problem(f"lodger stopped on an error ({type(error).__name__}). See {self._paths.log}.")

    def start_again_if_asked(self) -> None:
        if self._restart:
            command = [*own_command(), *sys.argv[1:]]
            os.execvpe(command[0], command, os.environ | ({SUPERVISED: "1"} if self._supervised else {}))

    async def _serve(self, app: App, config_fault: str | None) -> None:
        ending = asyncio.Event()

        def end(restart: bool = False) -> None:
            self._restart = restart
            server.close()
            ending.set()

        async def attend() -> None:
            assert self._foreground
            await self._foreground()
            end()

        async def state() -> dict[str, object]:
            return {
                "polling": bool(app.telegram and app.telegram.poller.alive),
                "supervised": self._supervised,
                "report": lines(*(line() for line in app.desk.reporters)) or "No bot token",
            }

        app.restart = lambda: end(restart=True)
        app.operations["health"] = Operation(state, open_to_commands=True)
        guard = Guard(app.telegram.warn if app.telegram else logger.warning)
        app.on_wake[:] = [functools.partial(guard.call, hook) for hook in app.on_wake]

        with contextlib.closing(server := await Control(app).open()):
            for request in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(request, end)
            _pick_up(app, config_fault)
            guard.call(app.scheduler.check)
            async with asyncio.TaskGroup() as group:
                parts = [group.create_task(guard.keep_running(task)) for task in app.tasks]
                if app.telegram:
                    parts.append(group.create_task(app.telegram.run(show_pairing_link)))
                if self._foreground:
                    parts.append(group.create_task(attend()))
                await ending.wait()
                self._leave_in_time()
                with contextlib.suppress(sqlite3.Error):
                    app.agent.journal.note("running", False)
                for part in parts:
                    part.cancel()
                await app.driver.halt()

    def _leave_in_time(self) -> None:
        def leave() -> None:
            self.start_again_if_asked()
            os._exit(0)

        timer = threading.Timer(LAST_MOMENT_SECONDS, leave)
        timer.daemon = True
        timer.start()


def _pick_up(app: App, config_fault: str | None) -> None:
    """Go on from where the last process ended."""
    journal = app.agent.journal
    after_crash = bool(journal.recall("running"))
    with journal.transaction():
        journal.note("running", True)
        if app.telegram:
            Gaps(app.agent).note_start(after_crash, app.telegram.poller.silence())
        last_good.announce(app, config_fault)
        adopt_changed_defaults(app.agent)
    app.driver.resume(after_crash)
    failed_start.forget(app.paths)
    logger.info("lodger %s is running", __version__)
