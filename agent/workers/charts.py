"""Charts for a phone's screen. Pillow does not smooth its shapes, so they are drawn at twice the size."""

import io
import itertools
import math
from collections.abc import Sequence

from PIL import Image, ImageDraw

from agent.workers.axis import Axis, figure
from agent.workers.lettering import SIZE, fit, width, wrap, write

WIDTH, TALLEST, MARGIN, GAP = 2000, 5600, 70, 30
RIGHT, LINE, PLOT = WIDTH - MARGIN, SIZE * 1.4, 1100
MOST_ROWS = 24  # bars that lie down, each with its value
INK, FAINT, GRID = "#1c2430", "#566070", "#dfe3e8"
# The first seven are Okabe and Ito's, which colour-blind people can tell apart.
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"),
    *("#000000", "#999999", "#6a3d9a", "#f0e442", "#8c510a", "#b2df8a"),
)

Series = Sequence[Sequence[float | None]]


def draw(kind: str, title: str, labels: list[str], names: list[str], series: Series) -> bytes:
    sheet = _Sheet(labels, series)
    sheet.heading(title, names if kind != "pie" else [])
    crowded = max(map(width, labels)) + GAP > (RIGHT - MARGIN - 4 * SIZE) / len(labels)
    if kind == "pie":
        sheet.pie()
    elif kind == "bar" and crowded and len(labels) * len(series) <= MOST_ROWS:
        sheet.rows()
    else:
        sheet.plot(bars=kind == "bar")
    sheet.image.crop((0, 0, WIDTH, int(sheet.y + MARGIN))).reduce(2).save(png := io.BytesIO(), "PNG")
    return png.getvalue()


class _Sheet:
    """Filled from the top: `y` is where the next thing goes."""

    def __init__(self, labels: list[str], series: Series) -> None:
        self.labels, self.series = labels, series
        self.values = [value for each in series for value in each if value is not None]
        self.image = Image.new("RGB", (WIDTH, TALLEST), "white")
        self.pen, self.y = ImageDraw.Draw(self.image), float(MARGIN)

    def heading(self, title: str, names: list[str]) -> None:
        for line in wrap(title, RIGHT - MARGIN, 3):
            write(self.pen, MARGIN, self.y + LINE / 2, line, INK, bold=True)
            self.y += LINE
        x = float(MARGIN)
        for name, colour in zip((fit(each, RIGHT - MARGIN - SIZE) for each in names), COLOURS, strict=False):
            if x + SIZE + width(name) > RIGHT:
                x, self.y = MARGIN, self.y + LINE
            self._key(x, name, colour)
            x += 2 * SIZE + width(name)
        self.y += LINE * bool(names) + 2 * GAP

    def _key(self, x: float, name: str, colour: str) -> None:
        self.pen.circle((x + SIZE / 3, self.y + LINE / 2), SIZE / 3, colour)
        write(self.pen, x + SIZE, self.y + LINE / 2, name, INK)

    def _box(self, x0: float, y0: float, x1: float, y1: float, colour: str) -> None:
        self.pen.rectangle((min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)), colour)

    def pie(self) -> None:
        values, largest = [value or 0 for value in self.series[0]], max(self.values)
        whole = sum(value / largest for value in values)  # The plain sum could overflow.
        shares = [value / largest / whole for value in values]
        disc = ((WIDTH - PLOT) / 2, self.y, (WIDTH + PLOT) / 2, self.y + PLOT)
        angles = itertools.accumulate((360 * share for share in shares), initial=-90.0)
        self.y += PLOT + 2 * GAP
        for label, value, share, (start, end), colour in zip(
            self.labels, self.series[0], shares, itertools.pairwise(angles), COLOURS, strict=False
        ):
            if share:
                self.pen.pieslice(disc, start, end, colour)
            percent = "<0.1%" if 0 < share < 0.001 else f"{share:.1%}"
            amount, amount_end = "–" if value is None else figure(value), RIGHT - 4 * SIZE
            self._key(MARGIN, fit(label, amount_end - width(amount) - MARGIN - SIZE - GAP), colour)
            write(self.pen, amount_end, self.y + LINE / 2, amount, FAINT, 1)
            write(self.pen, RIGHT, self.y + LINE / 2, percent, INK, 1)
            self.y += LINE

    def rows(self) -> None:
        """Bars that lie down under their labels, which then have the whole width."""
        axis = Axis(self.values, from_zero=True)
        low, high = axis.share(min(0, *self.values)), axis.share(max(0, *self.values))
        room = RIGHT - MARGIN - GAP - max(width(figure(value)) for value in self.values)

        def x(value: float) -> float:
            return MARGIN + room * (axis.share(value) - low) / (high - low or 1)

        for label, *values in zip(self.labels, *self.series, strict=True):
            write(self.pen, MARGIN, self.y + LINE / 2, fit(label, RIGHT - MARGIN), INK)
            self.y += LINE
            for value, colour in zip(values, COLOURS, strict=False):
                self._box(x(0), self.y + 8, x(value or 0), self.y + SIZE - 8, colour)
                self._box(x(0) - 2, self.y, x(0) + 2, self.y + SIZE, FAINT)
                amount = "–" if value is None else figure(value)
                write(self.pen, x(max(value or 0, 0)) + GAP, self.y + SIZE / 2, amount, FAINT)
                self.y += SIZE
            self.y += GAP / 2

    def plot(self, bars: bool) -> None:
        axis, bottom = Axis(self.values, from_zero=bars), self.y + GAP + PLOT
        left = MARGIN + max(map(width, axis.names)) + GAP
        slot = (RIGHT - left) / len(self.labels)
        for tick, name in zip(axis.ticks, axis.names, strict=True):
            y = bottom - PLOT * axis.share(tick)
            self._box(left, y - 2, RIGHT, y + 2, GRID if tick else FAINT)
            write(self.pen, left - GAP, y, name, FAINT, 1)
        for number, (values, colour) in enumerate(zip(self.series, COLOURS, strict=False)):
            points = [
                None if value is None else (left + slot * (index + 0.5), bottom - PLOT * axis.share(value))
                for index, value in enumerate(values)
            ]
            thickness = slot * 0.8 / len(self.series)
            for x, y in filter(None, points if bars else []):
                x += thickness * number - slot * 0.4
                self._box(x, y, x + thickness * 0.92, bottom - PLOT * axis.share(0), colour)
            if not bars:
                self._line(points, colour)
        self.y = bottom + GAP
        self._label_slots(left, slot)

    def _line(self, points: Sequence[tuple[float, float] | None], colour: str) -> None:
        stretches = ([*filter(None, each)] for _, each in itertools.groupby(points, key=bool))
        for stretch in filter(None, stretches):
            self.pen.line(stretch, colour, 10 if len(points) < 200 else 6, "curve")
            for point in stretch if len(points) <= 40 or len(stretch) == 1 else []:
                self.pen.circle(point, 14, colour)

    def _label_slots(self, left: float, slot: float) -> None:
        """As many labels as fit side by side, evenly spaced, each under a tick."""
        word = max((width(each) for label in set(self.labels) for each in label.split()), default=0)
        every = math.ceil((min(word, 8 * SIZE) + 2 * GAP) / slot)
        deepest, free = 1, 0.0
        for index in range(0, len(self.labels), every):
            x, lines = left + slot * (index + 0.5), wrap(self.labels[index], slot * every - GAP, 3)
            half = max(map(width, lines), default=0) / 2
            middle = min(max(x, GAP + half), WIDTH - GAP - half)
            if middle - half < free:
                continue
            self._box(x - 2, self.y - GAP, x + 2, self.y - 8, FAINT)
            for row, line in enumerate(lines):
                write(self.pen, middle, self.y + LINE * (row + 0.5), line, FAINT, 0.5)
            deepest, free = max(deepest, len(lines)), middle + half + GAP / 2
        self.y += LINE * deepest
