"""A value axis with round ticks. It counts in decimals, which neither overflow nor print as 0.30000000004."""

import math
from collections.abc import Sequence
from decimal import Decimal

_SUFFIXES = ("", "k", "M", "B", "T")


def written(value: Decimal, largest: Decimal | None = None) -> str:
    """With `largest`, in the unit that suits that, so that an axis has one unit throughout."""
    if not value:
        return "0"
    value, power = value.normalize(), (largest or value).adjusted()
    if not -5 < power < 15:
        return f"{value:e}".replace("e+", "e")
    thousands = power // 3 if power > 3 else 0
    return f"{value.scaleb(-3 * thousands):f}{_SUFFIXES[thousands]}"


def figure(value: float) -> str:
    """Four digits, and all of a number below a million."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e6 else written(Decimal(f"{value:.4g}"))


class Axis:
    def __init__(self, values: Sequence[float], from_zero: bool) -> None:
        low, high = Decimal(repr(min(values))), Decimal(repr(max(values)))
        if from_zero or low == high:
            low, high = min(low, Decimal(0)), max(high, Decimal(0))
        rough = (high - low or Decimal(5)) / 5
        steps = (Decimal(each).scaleb(rough.adjusted()) for each in (1, 2, 5, 10))
        step = next(each for each in steps if each >= rough)
        first = math.floor(low / step)
        self.ticks = [step * each for each in range(first, max(math.ceil(high / step), first + 1) + 1)]
        self.names = [written(tick, max(map(abs, self.ticks))) for tick in self.ticks]

    def share(self, value: float | Decimal) -> float:
        """From 0 at the first tick to 1 at the last."""
        return float((Decimal(str(value)) - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]))
