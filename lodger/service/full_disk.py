"""Telling the owner that nothing can be saved, and then that it can again."""

import asyncio
import shutil
from pathlib import Path

from agent.errors import Problem
from agent.language import phrase, tr
from bot.channel import TelegramChannel
from lodger.service.alarm import Alarm

FULL_BYTES, ROOM_BYTES = 100_000, 1_000_000  # apart, so that a nearly full disk is reported once

KIND = "disk"
WARNING = phrase(
    "I cannot save anything: the storage is full, or cannot be written to. Please free some space. "
    "Nothing that I have taken in is lost, and Telegram keeps new messages for 24 hours. I will go on "
    "by myself."
)


def is_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < FULL_BYTES


def unsaved(error: Exception) -> Problem:
    return Problem(tr("That could not be saved: {error}. Free some space if the disk is full.", error=error))


class DiskWatch:
    def __init__(self, state: Path, telegram: TelegramChannel, alarm: Alarm) -> None:
        self._state, self._telegram, self._alarm = state, telegram, alarm
        self._full = asyncio.Event()

    def check(self) -> None:
        if self._telegram.poller.cannot_store or is_full(self._state):
            self._full.set()
            return
        self._full.clear()
        if self._alarm.has_sounded(KIND) and shutil.disk_usage(self._state).free > ROOM_BYTES:
            self._telegram.tell(tr("✅ I can save again, and am catching up."))
            self._alarm.reset(KIND)

    async def warn_when_full(self) -> None:
        while await self._full.wait():
            if self._full.is_set():  # It may have been cleared since this task was woken.
                await self._alarm.sound(KIND, tr(WARNING))
                self.check()  # Room may have come back while the warning was on its way.
            self._full.clear()
