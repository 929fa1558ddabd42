"""Any Markdown, as entities and as blocks, passes the strict Telegram stand-in, with no word lost."""

import re

from agent.letters import Letter
from bot.parts import LONGEST_INLINE_ANSWER, MOST_MESSAGES, Forms, parts_of
from scripts.prove.fuzz_mutators import pumped
from tests.standins.telegram_blocks import rich_message
from tests.standins.telegram_rules import message_text
from tests.test_blocks import MORE
from tests.test_markdown import FRAGMENTS

PIECES = [
    *FRAGMENTS,
    *MORE,
    "> ",
    "- ",
    "1. ",
    "#",
    "\n|",
    "|\n",
    "|:-:",
    "\n~~~",
    "\n999999999. ",
    "\n```math\n",
]
PIECES += [
    "\u200b",
    "\u2060",
    "\u3164",
    "\xa0",
    "\u030a",
    "\u0332",
    "\u2028",
    "\x85",
    "\0",
    "&#0;",
    "&nbsp;",
    "א",
]

_WORD = re.compile(r"é\d+é")


def _repaired(why):
    raise AssertionError(why)


def _shown(markdown, blocks):
    parts = parts_of(Letter(markdown=markdown), Forms(blocks=blocks)).values()
    assert len(parts) <= MOST_MESSAGES + 1, (len(parts), markdown[:99])
    return "".join(
        part.file.decode()
        if part.file
        else rich_message(part.blocks, _repaired)
        if part.blocks
        else message_text(part.rich.text, part.rich.entities(), _repaired)[0]
        for part in parts
    )


def check(rng, folder, counts):
    for length in (1, 2, 3, 5, 10, 30, 400):
        pieces = rng.sample(PIECES, rng.choice([3, 6, 20]))  # A few at a time meet each other more often.
        words = (f"é{n}é" * (rng.random() < 0.7) for n in range(length))
        body = "".join("".join(rng.choices(pieces, k=rng.randint(1, 4))) + word for word in words)
        markdown = (rng.choice(["", "# T\n"]) + body)[:LONGEST_INLINE_ANSWER]
        for blocks in (True, False):
            try:
                lost = set(_WORD.findall(markdown)) - set(_WORD.findall(_shown(markdown, blocks)))
            except Exception as error:
                raise AssertionError(error, blocks, markdown) from error
            assert not lost, (lost, blocks, markdown)
            counts["rendered"] += 1


def strain(rng):
    what, text = pumped(rng, PIECES, LONGEST_INLINE_ANSWER - 4)
    return what, lambda: _shown(rng.choice(["", "# T\n"]) + text, blocks=rng.random() < 0.5)
