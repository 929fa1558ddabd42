"""An outline has every text of its dump but no password, one item a line. A damaged dump is refused."""

import contextlib
import itertools
import json
from xml.sax.saxutils import quoteattr

from device.screen import outline
from scripts.prove.fuzz_mutators import mutated, pumped

SIGNS = [*"\n\r\u2028\x85\"'<>&\\| é😀", "12:30", "OK", "\nabcd button"]
FLAGS = ["clickable", "long-clickable", "checkable", "checked", "scrollable", "focused", "password"]
CLASSES = ["View", "TextView", "TextView", "EditText", "SeekBar"]
BOX = 'bounds="[0,0][9,9]"'
PIECES = [*'<>"&/[]-9', "&#0;", "&#55357;", "&#99999999;", "\ud800", "<node>", "</node>", "9" * 400]
NODES = [
    "<node>",
    "</node>",
    f'<node text="OK" clickable="true" {BOX}/>',
    f'<node text="a" {BOX}/>',
    "<node/>",
]


def _node(rng, numbers, texts, depth, hidden=False):
    """`texts` gathers each text, and whether it should show."""
    text = rng.choice(["", f"w{next(numbers)}w{''.join(rng.choices(SIGNS, k=2))}z"])
    flags, kind, width = rng.sample(FLAGS, rng.choice([0, 0, 1, 2])), rng.choice(CLASSES), rng.randrange(9)
    hidden |= "password" in flags and width > 0
    if text and width:
        texts[text] = not hidden
    inner = "".join(_node(rng, numbers, texts, depth - 1, hidden) for _ in range(rng.randint(0, depth)))
    attributes = "".join(f' {flag}="true"' for flag in flags) + f' resource-id="app:id/{rng.choice("ab")}"'
    return f'<node text={quoteattr(text)} class="{kind}" bounds="[0,0][{width},9]"{attributes}>{inner}</node>'


def _outlined(xml):
    with contextlib.suppress(ValueError):
        seen = outline.parse(xml)
        assert len({item.id for item in seen.items}) == len("\n".join(seen.lines).splitlines()), xml
        assert seen.words is not None and len(seen.pressed_at(1.5, 1.5)) <= 2
        return seen
    return None


def check(rng, folder, counts):
    texts = {}
    xml = f"<hierarchy>{_node(rng, itertools.count(), texts, 5)}</hierarchy>"
    seen = _outlined(xml)
    said = json.dumps([str(item).removeprefix(item.id) for item in seen.items])  # An id can spell "w9w".
    for text, shows in texts.items():
        assert seen.shows(text) == shows, (text, xml)
        assert (text.partition("w")[2].partition("w")[0].join("ww") in said) == shows, xml
    moved = outline.parse(xml.replace("[0,0]", "[0,1]"))
    assert [item.id for item in moved.items] == [item.id for item in seen.items], xml
    counts["dumps"] += 1
    counts["texts"] += len(texts)
    for _ in range(5):
        _outlined(mutated(rng, xml, PIECES))
        counts["damaged"] += 1


def strain(rng):
    what, text = pumped(rng, NODES, 200_000)
    if rng.random() < 0.3:
        what, text = pumped(rng, [*"9:a ", "&amp;"], 200_000)
        text = f'<node text="{text}" {BOX}/>{NODES[2]}'
    closed = text + "</node>" * (text.count("<node>") - text.count("</node>"))
    return what, lambda: _outlined(f"<hierarchy><node>{closed}</node></hierarchy>")
