"""The long poll. A batch is on disk before the next poll confirms it."""

import asyncio
import contextlib
import logging
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from agent.language import phrase, tr
from agent.text import duration
from bot.api import Api, Cause, Trouble
from bot.budget import Backoff
from bot.config import TelegramConfig
from bot.updates import ALLOWED_UPDATES

logger = logging.getLogger(__name__)

OVERDUE_SECONDS = 10  # after its own timeout, a poll is taken for dead and reopened on a new connection
STUCK_SECONDS = 60  # longer than any deadline of a call
CONFLICT_MEMORY_SECONDS = 1800

RIVAL = phrase(
    "Another program is reading this bot's messages, so some will not reach me. "
    "Stop the other copy, or revoke the token in @BotFather and run `lodger setup`."
)
WEBHOOK = phrase("A webhook is set for this bot, so I get no messages. `lodger setup` can remove it.")


class Audience(Protocol):
    def receive(self, updates: list[dict[str, Any]]) -> None:
        """Store a batch. If this raises, Telegram serves the batch again."""

    def reconnected(self, since: float) -> None:
        """The first poll after a start, a failure or a sleep worked. The one before it did at `since`."""

    def warn(self, text: str) -> None: ...


class Poller:
    def __init__(
        self, api: Api, config: TelegramConfig, heartbeat: Path, on_wake: Callable[[], None]
    ) -> None:
        self._api, self._config, self._heartbeat, self._on_wake = api, config, heartbeat, on_wake
        self._seconds = config.poll_seconds  # of the poll under way
        self._backoff = Backoff()
        self._offset: int | None = None
        self._conflicts, self._last_conflict = 0, 0.0
        self._connected = False
        self._turn_due = 0.0
        self._error: Exception | None = None
        self.trouble: str | None = None

    @property
    def alive(self) -> bool:
        """Whether the loop turns, even if only to fail. The clock stands still in sleep, as the loop does."""
        return time.monotonic() < self._turn_due

    @property
    def cannot_store(self) -> bool:
        return isinstance(self._error, sqlite3.OperationalError | OSError)

    @property
    def cause(self) -> Cause | None:
        return self._error.cause if isinstance(self._error, Trouble) else None

    @property
    def in_conflict(self) -> bool:
        """Rivals take turns, so a poll that worked does not show that the other has gone."""
        return time.time() - self._last_conflict < CONFLICT_MEMORY_SECONDS

    @property
    def plain_trouble(self) -> str | None:
        return tr("I was offline") if self.cause in (Cause.OFFLINE, Cause.LOST) else self.trouble

    def _last_poll(self) -> float:
        return self._heartbeat.stat().st_mtime if self._heartbeat.exists() else time.time()

    def silence(self) -> float:
        """Seconds since the last completed poll, across restarts."""
        return time.time() - self._last_poll()

    def status(self) -> str:
        lines = [
            tr("Telegram: last poll {time} ago", time=duration(self.silence())),
            self.trouble and f"⚠️ {self.trouble}",
        ]
        if self.in_conflict and not self.trouble:
            ago = duration(time.time() - self._last_conflict)
            lines.append("⚠️ " + tr("Another poller or a webhook was in conflict {time} ago", time=ago))
        return "\n".join(filter(None, lines))

    async def run(self, audience: Audience) -> None:
        while True:
            try:
                self._seconds = self._config.poll_seconds
                self._turn_due = time.monotonic() + self._seconds + STUCK_SECONDS
                self._on_wake()
                await self._poll(audience)
            except (Trouble, sqlite3.Error, OSError) as error:
                self._connected = False
                wait = max(self._backoff.next(), error.wait if isinstance(error, Trouble) else 0)
                self._report(error, audience)
                self._turn_due = time.monotonic() + wait + STUCK_SECONDS
                await asyncio.sleep(wait)

    async def _poll(self, audience: Audience) -> None:
        seconds = self._seconds if self._connected else 1  # A short poll tells soon that the link is back.
        updates = await self._api.call(
            "getUpdates",
            seconds + OVERDUE_SECONDS,
            offset=self._offset,
            timeout=seconds,
            allowed_updates=ALLOWED_UPDATES,
        )
        since = self._last_poll()
        if updates:
            audience.receive(updates)
        # This batch's own last id, never the highest seen: after a quiet week, ids can start again lower.
        self._offset = updates[-1]["update_id"] + 1 if updates else None
        if not self._connected or time.time() - since > self._seconds + OVERDUE_SECONDS:
            self._on_wake()  # What fell due meanwhile belongs in the report of the gap.
            audience.reconnected(since)
            if self.trouble:
                logger.info("Polling works again, after %d failures", self._backoff.failures)
            self._connected, self.trouble, self._error, self._backoff.failures = True, None, None, 0
        self._heartbeat.touch()

    def _report(self, error: Exception, audience: Audience) -> None:
        text = str(error)
        if isinstance(error, Trouble) and error.cause is Cause.CONFLICT:
            text = tr(WEBHOOK if error.says("webhook") else RIVAL)
            self._conflicts = self._conflicts + 1 if self.in_conflict else 1
            self._last_conflict = time.time()
            if self._conflicts == 2:  # One alone can be a poll of ours that the network held back.
                with contextlib.suppress(sqlite3.Error):  # A full disk must not end the polling.
                    audience.warn(text)
        if text != self.trouble:
            logger.warning("Polling failed, and will be retried: %s", text)
        self.trouble, self._error = text, error
