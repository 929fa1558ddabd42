"""Flood control for each chat."""

import math
import time

from .faults import Refuse

BURST = 4
PER_SECOND = 1
# Requests that left the client a second apart can arrive slightly closer together.
JITTER = 0.1
METERED = {"sendMessage", "sendDocument", "sendPhoto", "sendLocation", "deleteMessage"}
METERED |= {"editMessageText", "editMessageCaption", "editMessageReplyMarkup"}
METERED |= {"sendRichMessage", "sendMediaGroup"}


def _too_many(seconds):
    return Refuse(429, f"Too Many Requests: retry after {math.ceil(seconds)}", math.ceil(seconds))


class FloodControl:
    def __init__(self):
        self._buckets = {}
        self._paused_until = {}

    def pause(self, chat_id, seconds):
        self._paused_until[chat_id] = time.monotonic() + seconds

    def check_pause(self, chat_id, complain):
        left = self._paused_until.get(chat_id, 0) - time.monotonic()
        if left > 0:
            complain(f"called with {left:.2f} s of retry_after left")
            raise _too_many(left)

    def spend(self, chat_id, complain):
        now = time.monotonic()
        tokens, then = self._buckets.get(chat_id, (BURST, now))
        tokens = min(BURST, tokens + (now - then) * PER_SECOND)
        if tokens < 1 - JITTER:
            complain(f"over the chat's rate of {PER_SECOND} a second with a burst of {BURST}")
            self.pause(chat_id, 1)
            raise _too_many(1)
        self._buckets[chat_id] = (tokens - 1, now)
