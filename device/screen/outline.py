"""From uiautomator's XML to a few short lines.

An id is a digest of what its item is and says, never of where it is. So it outlives a scroll and a restart,
and it finds nothing once its item has gone.
"""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from agent.language import phrase, tr
from agent.text import one_line, printable, well_formed
from device.screen.words import CONFIRMS, bare

ID_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
MOST_JOINED = 4  # A control with more texts than this is a page, not a row.
MAX_DEPTH, MAX_NODES = 300, 20_000

_CLOCK = re.compile(r"(?<!\d)\d+:\d\d(:\d\d)?")
_SURROGATES = re.compile(r"&#(5[5-7]\d{3});")  # Older releases write an emoji as two of these.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}  # those that JSON leaves raw
_FLAGS = ("selected", "focused")
_UNNAMED = {
    "button": phrase("a button"),
    "toggle": phrase("a toggle"),
    "field": phrase("a field"),
    "password": phrase("a password"),
    "slider": phrase("a slider"),
    "list": phrase("a list"),
}


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def centre(self) -> tuple[int, int]:
        return (self.left + self.right) // 2, (self.top + self.bottom) // 2

    @property
    def area(self) -> int:
        return max(self.right - self.left, 0) * max(self.bottom - self.top, 0)

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom


@dataclass
class Item:
    role: str  # text, button, toggle, field, password, slider or list
    label: str
    resource: str
    box: Box
    states: list[str]
    value: str = ""  # of a field
    length: int = 0  # of what a field holds, shown or not
    id: str = ""

    @property
    def editable(self) -> bool:
        return self.role in ("field", "password")

    @property
    def confirms(self) -> bool:
        return self.role == "button" and bool(CONFIRMS.match(bare(self.label)))

    @property
    def name(self) -> str:
        """For a card."""
        if words := self.label or self.resource:
            return f"“{printable(one_line(words, 200))}”"
        return tr(_UNNAMED.get(self.role, phrase("a control")))

    def __str__(self) -> str:
        place = "at {},{}".format(*self.box.centre)
        words = [
            self.id,
            "" if self.role == "text" else self.role,
            _quoted(self.label) if self.label else f"#{one_line(self.resource)}" if self.resource else place,
            f"= {_quoted(self.value)}" if self.value else "",
            *self.states,
        ]
        return " ".join(filter(None, words))


@dataclass(frozen=True)
class Outline:
    package: str
    box: Box | None = None  # None: Android could not describe the screen
    items: list[Item] = field(default_factory=list)

    @property
    def lines(self) -> list[str]:
        return [str(item) for item in self.items]

    @property
    def words(self) -> str:
        """All that it says, but for clocks and countdowns."""
        return _CLOCK.sub("", "\n".join(f"{item.label} {item.value}".strip() for item in self.items))

    @property
    def focused(self) -> Item | None:
        return next((item for item in reversed(self.items) if "focused" in item.states), None)

    def find(self, id: str) -> Item | None:
        return next((item for item in self.items if item.id == id.strip().lower()), None)

    def find_confirmation(self, id: str) -> Item | None:
        """The one confirm button that would have this id if nothing were written around it."""
        found = [
            item
            for item in self.items
            if item.confirms and _spelled(hashlib.sha256(_seed(self.package, item, [])).digest()) == id
        ]
        return found[0] if len(found) == 1 else None

    def shows(self, text: str) -> bool:
        return any(text.casefold() in f"{item.label} {item.value}".casefold() for item in self.items)

    def under(self, x: float, y: float) -> list[Item]:
        """Smallest first."""
        hit = [item for item in self.items if item.box.holds(x, y) and item.role != "list"]
        return sorted(hit, key=lambda item: item.box.area)

    def pressed_at(self, x: float, y: float) -> list[Item]:
        """A touch goes to the innermost control there, whichever item was meant."""
        under = self.under(x, y)
        return under[:1] + [item for item in under if item.role != "text"][:1]

    @property
    def buttons(self) -> list[Item]:
        """A key can press a form's button from anywhere in the form."""
        return [item for item in self.items if item.role == "button"]


def parse(xml: str, concealed: Container[str] = ()) -> Outline:
    """Raises `ValueError` unless it is a whole dump. Fields named in `concealed` count as passwords."""
    if xml.count("<node") > MAX_NODES:
        raise ValueError(f"it has over {MAX_NODES:,} elements")
    try:
        root = ElementTree.fromstring(well_formed(_SURROGATES.sub(lambda ref: chr(int(ref[1])), xml)))
    except ElementTree.ParseError as error:
        raise ValueError(str(error)) from None
    if (window := root.find("node")) is None:
        raise ValueError("it holds no window")
    level = [root]
    for _ in range(MAX_DEPTH + 1):
        level = [child for node in level for child in node]
    if level:
        raise ValueError(f"it has over {MAX_DEPTH} levels")
    package, found = window.get("package", ""), list(_items(root, concealed))
    _give_ids(package, root, found)
    return Outline(package, _box(window), [item for item, _ in found])


def field_name(package: str, item: Item) -> str:
    return f"{package}/{item.resource}"


def changes(before: list[str], after: list[str]) -> str | None:
    """None if so much has changed that the whole is easier to read."""
    old, new = {line[:4]: line for line in before}, {line[:4]: line for line in after}
    listed = [f"- {line}" for id, line in old.items() if id not in new]
    listed += [f"{'~' if id in old else '+'} {line}" for id, line in new.items() if old.get(id) != line]
    return "\n".join(listed) if len(listed) < len(after) else None


def _items(
    parent: Element, concealed: Container[str], joined: bool = False
) -> Iterator[tuple[Item, Element]]:
    """`joined`: the plain texts here are already in the label of a control above."""
    for node in parent:
        role, box, texts = _role(node), _box(node), _texts(node)
        if not box.area:
            yield from _items(node, concealed, joined and role == "text")
            continue
        inner = list(_plain_texts(node)) if role in ("button", "toggle") else []
        joins = 0 < len(inner) <= MOST_JOINED
        label = " | ".join(dict.fromkeys(texts + inner * joins))
        item = Item(role, label, node.get("resource-id", "").rpartition("/")[2], box, _states(node))
        if item.editable:
            _fill(item, node, concealed)
        if role != "text" or (label and not joined):
            yield item, node
        if item.role != "password":
            yield from _items(node, concealed, joined if role == "text" else joins)


def _fill(item: Item, node: Element, concealed: Container[str]) -> None:
    hint, text, description = (node.get(name, "") for name in ("hint", "text", "content-desc"))
    text = "" if text == hint else text  # An empty field gives its hint as its text.
    item.length = len(text)
    if item.role == "field" and text and field_name(node.get("package", ""), item) in concealed:
        item.role = "password"
        item.states.append("revealed")
    if item.role == "password":
        item.label = hint
    else:
        item.label, item.value = " | ".join(dict.fromkeys(filter(None, (description, hint)))), text


def _role(node: Element) -> str:
    kind = node.get("class", "")
    if _is(node, "password"):
        return "password"
    if kind.endswith(("EditText", "AutoCompleteTextView")):
        return "field"
    if _is(node, "checkable"):
        return "toggle"
    if kind.endswith("SeekBar"):
        return "slider"
    if _is(node, "clickable") or _is(node, "long-clickable"):
        return "button"
    return "list" if _is(node, "scrollable") else "text"


def _states(node: Element) -> list[str]:
    states = [flag for flag in (*_FLAGS, "scrollable") if _is(node, flag)]
    if _is(node, "checkable"):
        states.append("checked" if _is(node, "checked") else "unchecked")
    return states + ["disabled"] * (node.get("enabled") == "false")


def _texts(node: Element) -> list[str]:
    return [text for name in ("text", "content-desc") if (text := node.get(name, "").strip())]


def _plain_texts(parent: Element) -> Iterator[str]:
    """Those below it that belong to no other control."""
    for node in parent:
        if _role(node) == "text":
            yield from _texts(node) if _box(node).area else ()
            yield from _plain_texts(node)


def _give_ids(package: str, root: Element, found: list[tuple[Item, Element]]) -> None:
    parents = {child: parent for parent in root.iter() for child in parent}
    surroundings: dict[Element, list[str]] = {}

    def around(node: Element) -> list[str]:
        """The first plain texts beside it: its row's, or its dialog's."""
        if (parent := parents.get(node)) is None:
            return []
        if parent not in surroundings:
            own = _texts(parent) if _role(parent) == "button" else []
            surroundings[parent] = [*own, *_plain_texts(parent)][:MOST_JOINED] or around(parent)
        return surroundings[parent]

    alike = Counter((item.role, item.resource, item.label) for item, _ in found)
    taken: set[str] = set()
    latest: dict[bytes, bytes] = {}  # by seed, so that twins do not each retry the ids of all before them
    for item, node in found:
        identity = (item.role, item.resource, item.label)
        vague = alike[identity] > 1 or (item.role in ("button", "toggle") and not item.label)
        # What a confirmation does depends on the text around it, so that text is part of its id.
        seed = _seed(package, item, around(node) if vague or item.confirms else [])
        digest = latest.get(seed) or hashlib.sha256(seed).digest()
        while (id := _spelled(digest)) in taken:
            digest = hashlib.sha256(digest).digest()
        taken.add(id)
        item.id, latest[seed] = id, digest


def _seed(package: str, item: Item, beside: list[str]) -> bytes:
    """Saved routines hold ids, so a change here breaks them."""
    return (_CLOCK.sub("", repr(beside)) + repr((package, item.role, item.resource, item.label))).encode()


def _spelled(digest: bytes) -> str:
    return "".join(ID_LETTERS[byte % len(ID_LETTERS)] for byte in digest[:4])


def _is(node: Element, flag: str) -> bool:
    return node.get(flag) == "true"


def _box(node: Element) -> Box:
    edges = re.findall(r"-?\d+", node.get("bounds", ""))
    return Box(*map(int, edges)) if len(edges) == 4 else Box(0, 0, 0, 0)


def _quoted(text: str) -> str:
    """On one line, so that an app's text cannot pass for more items."""
    return json.dumps(text, ensure_ascii=False).translate(_LINE_BREAKS)
