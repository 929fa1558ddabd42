"""The time to draw a 100 KB answer in both forms, against one of 25 KB: x4 is linear.

The chat gets an answer this long as a file, so the renderer is called here, with that limit lifted.
"""

import functools
import sys
import time
import timeit

from agent.letters import Letter
from bot import parts
from scripts.bench.bench import Row

SIZES = 25_000, 100_000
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


def render(_):
    parts.LONGEST_INLINE_ANSWER = sys.maxsize
    for name, (opening, unit) in SHAPES.items():
        for form in ("blocks", "entities"):
            texts = (f"# Title\n\n{opening}{unit * (size // len(unit))}" for size in SIZES)
            small, large = (seconds(text, form == "blocks") for text in texts)
            row = Row(f"Drawing 100 KB of {name} as {form}", cpu=1000 * large, family="Drawing 100 KB")
            yield row.judge(large / small, MAX_RATIO, "{:.1f} times 25 KB")
