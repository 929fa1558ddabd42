"""What a check is, and what it may say."""

import asyncio
import contextlib
import functools
import sqlite3
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal, LiteralString

from agent.errors import Problem
from agent.language import phrase, tr
from agent.secrets import Secrets
from device.termux import on_phone
from lodger import config
from lodger.operations import perform
from lodger.paths import Paths
from lodger.wire import request

Status = Literal["ok", "warn", "fail", "unknown", "skip"]


class Finding(Exception):
    """A check returns one, or raises it from deeper down.

    This is the report's whitelist: words from the source, with numbers or more such words in braces.
    """

    def __init__(
        self, status: Status, says: LiteralString, fix: LiteralString = "", **values: float | LiteralString
    ) -> None:
        self.status, self._says, self._fix = status, says, fix
        self._values = {name: each if isinstance(each, str) else round(each) for name, each in values.items()}

    @property
    def says(self) -> str:
        return tr(self._says, **self._values)

    @property
    def fix(self) -> str:
        return tr(self._fix, **self._values)


class Patient:
    """What checks share. A check that needs a broken part is skipped, and that part's own check says why."""

    def __init__(self, paths: Paths) -> None:
        self.paths = paths

    @functools.cached_property
    def config(self) -> config.Config:
        try:
            return config.load(self.paths.config)
        except Problem:
            raise Finding("skip", phrase("It needs a working config.")) from None

    @functools.cached_property
    def secrets(self) -> Secrets:
        try:
            return Secrets(self.paths.state)
        except Problem:
            raise Finding("skip", phrase("It needs the stored keys.")) from None

    async def ask_service(self, operation: str) -> dict[str, bool] | None:
        """None if there is no service, and empty if it will not say."""
        try:
            answer = await request(self.paths, operation)
        except Problem:
            return {}
        return answer and dict(answer["result"])

    async def android(self, reading: str) -> str:
        """One of `device.service.state`'s readings. Empty without a privileged shell."""
        return (await asyncio.shield(self._android_state)).get(reading, "")

    @functools.cached_property
    def _android_state(self) -> asyncio.Task[dict[str, str]]:
        async def read() -> dict[str, str]:
            if self.paths.journal.exists():  # It holds the /access setting, and the doctor makes none.
                with contextlib.suppress(Problem, sqlite3.Error):
                    return dict(await perform(self.paths, "android_state"))
            return {}

        return asyncio.create_task(read())


@dataclass(frozen=True)
class Check:
    name: LiteralString
    examine: Callable[[Patient], Awaitable[Finding]]
    seconds: float = 15
    on_phone: bool = False

    async def run(self, patient: Patient) -> Finding:
        if self.on_phone and not on_phone():
            return Finding("skip", phrase("This is not a phone."))
        try:
            async with asyncio.timeout(self.seconds):
                return await self.examine(patient)
        except Finding as finding:
            return finding
        except TimeoutError:
            fix = phrase(
                "Check the network and that the device is not overloaded, then run the doctor again."
            )
            return Finding("fail", phrase("No answer came in {seconds} s."), seconds=self.seconds, fix=fix)
        except Exception as error:  # Its text could hold anything, so only its kind is given.
            kind = type(error).__name__
            return Finding(
                "fail",
                phrase("The check broke ({kind})."),
                kind=kind,
                fix=phrase("Send this report with a bug report."),
            )
