"""The wake lock, and the saver that gives it up while the battery is low."""

import asyncio
import logging
import time
from collections.abc import Callable

from agent.errors import Problem
from agent.language import phrase, tr
from agent.store.journal import Journal
from device import termux

logger = logging.getLogger(__name__)

SAMPLE_SECONDS = 300
MARGIN_PERCENT = 3  # so that a reading that wavers does not switch the saver on and off

COST = (
    "lodger holds a wake lock so that it can answer while the screen is off. "
    "That keeps the processor and Wi-Fi from sleeping, and costs battery all day."
)
DELAY = phrase("answers and schedules can be 15 minutes late, or hours if the phone lies still")


class WakeLock:
    def __init__(self, journal: Journal, saver_percent: int, tell: Callable[[str], None]) -> None:
        self._journal, self._saver_percent, self._tell = journal, saver_percent, tell
        self._sample_due = asyncio.Event()
        self._sampled_at = 0.0
        self.held: bool | None = None

    @property
    def saving(self) -> bool:
        return bool(self._saver_percent and self._journal.recall("saving battery"))

    def status(self) -> str:
        if self.saving:
            return tr("Battery saver: on, so {delay}", delay=tr(DELAY))
        return tr("Wake lock: taken") if self.held else tr("Wake lock: not taken")

    def set_saver(self, percent: int) -> None:
        if percent != self._saver_percent:
            self._saver_percent = percent
            self._sample_due.set()

    def check(self) -> None:
        """Samples ride on the poll's wake-ups, so the saver needs no timer."""
        if self._saver_percent and abs(time.time() - self._sampled_at) > SAMPLE_SECONDS:
            self._sample_due.set()

    async def keep(self) -> None:
        await self._hold(not self.saving)
        while True:
            self._sampled_at = time.time()
            self._sample_due.clear()
            self._announce(low := bool(self._saver_percent) and await self._battery_is_low())
            await self._hold(not low)
            await self._sample_due.wait()

    async def _battery_is_low(self) -> bool:
        try:
            battery = await termux.read("battery-status")
        except Problem as problem:
            logger.warning("The battery saver has no reading, so the wake lock stays: %s", problem)
            return False
        limit = self._saver_percent + MARGIN_PERCENT * self.saving
        return bool(battery.get("plugged") == "UNPLUGGED" and battery.get("percentage", 100) <= limit)

    def _announce(self, low: bool) -> None:
        if low != self.saving:
            with self._journal.transaction():
                self._journal.note("saving battery", low)
                self._tell(
                    tr(
                        "🪫 The battery is low, so I let the phone sleep. Until it charges, {delay}, "
                        "and you may have to tap a button again.",
                        delay=tr(DELAY),
                    )
                    if low
                    else tr("🔋 The battery saver is off, and I answer at once again.")
                )

    async def _hold(self, wanted: bool) -> None:
        if wanted != self.held:
            try:
                await termux.call("wake-lock" if wanted else "wake-unlock")
                self.held = wanted
            except Problem as problem:
                logger.warning("The wake lock could not be changed: %s", problem)
