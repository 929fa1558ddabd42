"""Answers that are hard to draw, and the time for 100 KB of them against 25 KB: four times is linear.

The chat gets an answer that long as a file, so for those the renderer is called here, with that limit lifted.
"""

import functools
import sys
import time
import timeit

from agent.letters import Letter
from bot import parts
from scripts.bench.bench import Row

SIZES, INLINE_SIZES = (25_000, 100_000), (1980, 19_980)  # just under two of the product's thresholds
MAX_RATIO = 10  # Quadratic is 16. A block that outgrows a rich message is drawn twice, which makes up to 8.
SHAPES = {  # an opening, and what is repeated after it
    "prose": ("", "Some **bold** words, `code` and a [link](https://example.com) in a sentence.\n\n"),
    "mixed": ("", "## Title\n\n- [x] $a^2$\n\n|a|b|\n|-|-|\n|1|2|\n\n```py\nx = 1\n```\n\n"),
    "one word": ("", "a"),
    "long table": ("|a|b|\n|-|-|\n", "|1|2|\n"),
    "wide row": ("|a|b|\n|-|-|\n", "|`"),
    "long list": ("", "- item\n"),
    "nested quotes": ("", "> "),
    "nested lists": ("", "- "),
    "open emphasis": ("", "*a _b "),
    "open brackets": ("", "["),
    "open links": ("", "[a]("),
    "open images": ("", "![a"),
    "backticks": ("", "`a``"),
    "dollars": ("", "$1 "),
    "open formulas": ("", "\\( "),
    "open displays": ("", "\\[ a\n"),
    "backslashes": ("", "\\"),
    "ampersands": ("", "&a"),
    "underscores": ("", "__a"),
}


def seconds(markdown, blocks):
    draw = functools.partial(parts.parts_of, Letter(markdown=markdown), parts.Forms(blocks=blocks))
    return timeit.timeit(draw, timer=time.process_time, number=1)


def render(bench):
    bench.start()
    for name, (opening, unit) in SHAPES.items():
        for size in INLINE_SIZES:
            bench.model.first(f"# Title\n\n{opening}{unit * (size // len(unit))}")
            bench.say("/new")
            row = bench.say("hello", f"An answer of {size:,} characters of {name}")
            row.family = "Answers that are hard to draw"
            yield row
    parts.LONGEST_INLINE_ANSWER = sys.maxsize
    for name, (opening, unit) in SHAPES.items():
        for form in ("blocks", "entities"):
            texts = (f"# Title\n\n{opening}{unit * (size // len(unit))}" for size in SIZES)
            small, large = (seconds(text, form == "blocks") for text in texts)
            row = Row(f"Drawing 100 KB of {name} as {form}", cpu=1000 * large, family="Drawing 100 KB")
            yield row.judge(large / small, MAX_RATIO, "{:.1f} times 25 KB")
