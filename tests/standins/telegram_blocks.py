"""Telegram's rules for rich messages, as of Bot API 10.2.

Only the kinds that show text are known here. So a button, or media that Telegram would fetch, fails a test.
"""

from .telegram_rules import BLANKED, REMOVED, Invalid, check_url, units

MAX_CHARACTERS, MAX_BLOCKS, MAX_DEPTH, MAX_COLUMNS = 32768, 500, 16, 20

# For each kind, the fields that it needs and those that it may have.
BLOCKS = {
    "paragraph": ("text", ""),
    "heading": ("text size", ""),
    "pre": ("text", "language"),
    "footer": ("text", ""),
    "divider": ("", ""),
    "mathematical_expression": ("expression", ""),
    "list": ("items", ""),
    "blockquote": ("blocks", ""),
    "details": ("summary blocks", ""),
    "table": ("cells", "is_bordered is_striped"),
}
TEXTS = dict.fromkeys(("bold", "italic", "underline", "strikethrough", "spoiler", "code"), ("text", ""))
TEXTS |= {"url": ("text url", ""), "mathematical_expression": ("expression", "")}
ITEM = ("blocks", "has_checkbox is_checked value type")
CELL = ("align valign", "text is_header")
VALUES = {
    "size": range(1, 7),
    "align": ("left", "center", "right"),
    "valign": ("top", "middle", "bottom"),
    "value": range(2**31),
    **dict.fromkeys(("has_checkbox", "is_checked", "is_header", "is_bordered", "is_striped"), (True,)),
}


def rich_message(message, complain):
    """Returns the words that the chat will show, a line for each block or row."""
    _check_fields(message, ("blocks", "is_rtl skip_entity_detection"))
    reader = _Reader(complain)
    text = reader.blocks(message["blocks"], 1)
    if not text.strip():
        raise Invalid("RICH_MESSAGE_EMPTY")
    if reader.characters > MAX_CHARACTERS:
        raise Invalid("RICH_MESSAGE_TEXT_TOO_LONG")
    if reader.count > MAX_BLOCKS:
        raise Invalid("RICH_MESSAGE_BLOCKS_TOO_MANY")
    return text


def nodes(value):
    """Every block, item, cell and piece of styled text, outermost first."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for each in value if isinstance(value, list) else []:
        yield from nodes(each)


def words(text):
    if isinstance(text, dict):
        return words(text.get("text", text.get("expression", "")))
    return text if isinstance(text, str) else "".join(map(words, text))


def _check_fields(node, fields):
    needed, optional = (set(names.split()) for names in fields)
    if not needed <= node.keys() <= needed | optional:
        raise Invalid(f"can't parse rich message: wrong fields in {node!r:.200}")
    for name in node.keys() & VALUES.keys():
        if node[name] not in VALUES[name]:
            raise Invalid(f"can't parse rich message: {name} is {node[name]!r}")


def _kind(node, kinds, depth):
    if node.get("type") not in kinds:
        raise Invalid(f"can't parse rich message: unsupported type in {node!r:.200}")
    if depth > MAX_DEPTH:
        raise Invalid("RICH_MESSAGE_DEPTH_INVALID")
    needed, optional = kinds[node["type"]]
    _check_fields(node, (f"type {needed}", optional))
    return node["type"]


class _Reader:
    """Items, rows and cells each count as a level, which is the strictest reading of the limit."""

    def __init__(self, complain):
        self.count = self.characters = 0
        self._complain = complain

    def blocks(self, blocks, depth):
        return "\n".join(self._block(block, depth) for block in self._some(blocks))

    def _some(self, children):
        if not children:
            raise Invalid("RICH_MESSAGE_CONTENT_REQUIRED")
        self.count += len(children)
        return children

    def _block(self, block, depth):
        match _kind(block, BLOCKS, depth):
            case "divider":
                return "───"
            case "blockquote" | "details":
                return self.blocks(block["blocks"], depth + 1)
            case "list":
                if len({"value" in item for item in block["items"]}) > 1:
                    raise Invalid("list must be either ordered or unordered")
                return "\n".join(self._item(item, depth + 1) for item in self._some(block["items"]))
            case "table":
                return "\n".join(self._row(row, depth + 2) for row in self._some(block["cells"]))
        if not (text := self._text(block.get("text", block.get("expression")), depth)).strip():
            raise Invalid("RICH_MESSAGE_CONTENT_REQUIRED")
        return text

    def _item(self, item, depth):
        _check_fields(item, ITEM)
        number = f"{item['value']}. " if "value" in item else ""
        box = "☑ " if "is_checked" in item else "☐ " if "has_checkbox" in item else ""
        return (number + box or "• ") + self.blocks(item["blocks"], depth + 1)

    def _row(self, cells, depth):
        if not 1 <= len(cells) <= MAX_COLUMNS:
            raise Invalid("RICH_MESSAGE_TABLE_COLS_TOO_MANY")
        for cell in cells:
            _check_fields(cell, CELL)
        return " | ".join(self._text(cell.get("text", ""), depth) for cell in cells)

    def _text(self, text, depth):
        if isinstance(text, list):
            return "".join(self._text(piece, depth) for piece in text)
        if isinstance(text, dict):
            if _kind(text, TEXTS, depth + 1) == "url":
                check_url(text["url"], "rich text URL")
            return self._text(text.get("text", text.get("expression")), depth + 1)
        if REMOVED.search(text) or BLANKED.search(text):
            self._complain(f"Telegram would rewrite {text!r:.80}")
        self.characters += units(text)
        return text
