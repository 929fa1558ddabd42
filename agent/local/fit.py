"""Whether a model fits this device, judged before it is downloaded."""

import os
from enum import StrEnum

from agent.language import phrase

CACHE_BYTES_PER_TOKEN = 150_000  # Qwen3 4B takes 147 kB, and most models of a phone's size take less.
WORKING_BYTES = 200_000_000


class Fit(StrEnum):
    GOOD = phrase("fits")
    TIGHT = phrase("tight on memory")
    NO = phrase("too large for the memory")


def memory() -> int:
    """All of it: what is free says little, because Android fills it with apps that it can close."""
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def memory_needed(size: int, context: int) -> int:
    return size + context * CACHE_BYTES_PER_TOKEN + WORKING_BYTES


def judge(size: int, context: int) -> Fit:
    share = memory_needed(size, context) / memory()
    return Fit.GOOD if share <= 0.55 else Fit.TIGHT if share <= 0.7 else Fit.NO
