"""Telling the owner that the clock has gone back, which holds up every schedule."""

import time

from agent.language import tr
from agent.text import duration
from bot.channel import TelegramChannel

SLACK_SECONDS = 150


class ClockWatch:
    """The wall clock's lead over the timers' clock grows in sleep, and shrinks only when it is set back."""

    def __init__(self, telegram: TelegramChannel) -> None:
        self._telegram = telegram
        self._lead = _lead() - min(telegram.poller.silence(), 0)  # The last poll may lie in the future.

    def check(self) -> None:
        lead = _lead()
        if (step := self._lead - lead) > SLACK_SECONDS:
            self._telegram.warn(
                tr(
                    "This device's clock has gone back by {time}. Schedules follow it, and none repeats a "
                    "run. If it is wrong now, turn on automatic date and time.",
                    time=duration(step),
                )
            )
        self._lead = lead


def _lead() -> float:
    return time.time() - time.monotonic()
