"""Keeping large downloads off mobile data."""

import time

from agent.errors import Problem
from agent.language import tr
from device.termux import on_phone
from lodger.app import App
from scheduler import conditions

CHECK_SECONDS = 15


class Metered(Problem):
    pass


class NetworkGuard:
    def __init__(self, app: App, waived: bool = False) -> None:
        self._agent, self._next_check = app.agent, 0.0
        self._on = app.config.local.unmetered_only and not waived and on_phone()

    async def check(self, what: str) -> None:
        """Call it as often as you like: it asks the phone only now and then."""
        if self._on and time.monotonic() >= self._next_check:
            self._next_check = time.monotonic() + CHECK_SECONDS
            if lacking := (await conditions.sample(self._agent, ["unmetered"], True))["unmetered"]:
                raise Metered(tr("The download of {what} needs {condition}.", what=what, condition=lacking))
