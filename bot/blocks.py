"""A model's Markdown as the blocks of Telegram's rich messages.

Telegram's own Markdown can hold buttons and load media, so it never gets any. These blocks only show text.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

from bot import markdown
from bot.direction import isolated
from bot.rich import Rich, Span, utf16_length

if TYPE_CHECKING:
    from markdown_it.token import Token

Block = dict[str, Any]

MAX_BLOCKS, MAX_CHARACTERS = 490, 32_000  # Telegram's, less room for the mark of a repeat
MAX_COLUMNS = 20
MAX_CONTAINERS = 4  # Telegram allows 16 levels. A list or a table takes two, and styles take up to four.


def blocks_of(tokens: Iterable[Token], depth: int = 0) -> Iterator[Block]:
    """The blocks up to the end of their container, which is inside `depth` others."""
    tokens = iter(tokens)
    for token in tokens:
        match token.type:
            case "paragraph_open" | "heading_open":
                inline, _close = next(tokens), next(tokens)
                text = markdown.inline(inline.children or [])
                heading = {"type": "heading", "size": int(token.tag[1])} if token.tag != "p" else {}
                yield from paragraph(text, **heading)
            case "bullet_list_open" | "ordered_list_open" | "blockquote_open" if depth == MAX_CONTAINERS:
                yield from paragraph(next(markdown.pieces(chain([token], tokens), depth)))
            case "bullet_list_open" | "ordered_list_open":
                yield {"type": "list", "items": list(_items(tokens, depth + 1))}
            case "blockquote_open":
                if inner := list(blocks_of(tokens, depth + 1)):
                    yield {"type": "blockquote", "blocks": inner}
            case "fence" | "code_block":
                yield from _code(*markdown.fenced(token))
            case "table":
                yield from _table(token.content)
            case "hr":
                yield {"type": "divider"}
            case _:
                return


def paragraph(rich: Rich, **fields: object) -> list[Block]:
    """None for a blank text, which Telegram would refuse."""
    return [{"type": "paragraph", "text": _text(rich), **fields}] if rich.text.strip() else []


def details(summary: str, rich: Rich) -> list[Block]:
    inner = paragraph(rich)
    return [{"type": "details", "summary": summary, "blocks": inner}] if inner else []


def _items(tokens: Iterator[Token], depth: int) -> Iterator[Block]:
    for number, checked in markdown.list_items(tokens):
        item: Block = {"blocks": list(blocks_of(tokens, depth)) or [{"type": "paragraph", "text": "\u2060"}]}
        if number:
            item |= {"value": int(number[:-1]), "type": "1"}
        if checked is not None:
            item |= {"has_checkbox": True} | ({"is_checked": True} if checked else {})
        yield item


def _code(caption: Rich, code: Rich) -> Iterator[Block]:
    yield from paragraph(caption)
    if not code.text.strip():
        return
    if (language := code.spans[0].value) == markdown.MATH:
        yield {"type": "mathematical_expression", "expression": code.text}
    else:
        yield {"type": "pre", "text": code.text} | ({"language": language} if language else {})


def _table(source: str) -> list[Block]:
    rows, alignments = markdown.table_of(source)
    if max(map(len, rows)) > MAX_COLUMNS:
        return paragraph(markdown.records(rows))

    def cell(row: int, column: int) -> Block:
        text = rows[row][column] if column < len(rows[row]) else Rich()
        place = {"align": alignments.get(column, "left"), "valign": "top"}
        return {"text": _text(text), **place} | ({} if row else {"is_header": True})

    columns = range(max(map(len, rows)))
    cells = [[cell(row, column) for column in columns] for row in range(len(rows))]
    return [{"type": "table", "cells": cells, "is_bordered": True, "is_striped": True}]


def _text(rich: Rich) -> Any:
    """Spans, which nest properly, as a tree."""
    rich = isolated(rich)
    spans = (span for span in rich.spans if "blockquote" not in span.kind)
    ahead = deque(sorted(spans, key=lambda span: (span.start, -span.end)))

    def between(start: int, end: int) -> Any:
        pieces = []
        while ahead and ahead[0].start < end:
            span = ahead.popleft()
            pieces += [rich.text[start : span.start], _styled(span, between(span.start, span.end))]
            start = span.end
        return [*filter(None, [*pieces, rich.text[start:end]])] if pieces else rich.text[start:end]

    return between(0, len(rich.text))


def _styled(span: Span, text: Any) -> Block:
    if span.kind == "text_link":
        return {"type": "url", "text": text, "url": span.value}
    if span.value == markdown.MATH:
        return {"type": "mathematical_expression", "expression": text}
    return {"type": "code" if span.kind == "pre" else span.kind, "text": text}


def messages(blocks: Iterable[Block]) -> list[list[Block]]:
    """Groups that each fit a message. There are none if some block fits no message, however it is cut."""
    groups: list[list[Block]] = []
    count = length = 0
    for block in chain.from_iterable(map(_cut, blocks)):
        more, longer = _size(block)
        if not _fits(more, longer):
            return []
        if not groups or not _fits(count + more, length + longer):
            groups.append([])
            count = length = 0
        groups[-1].append(block)
        count, length = count + more, length + longer
    return groups if all(plain_text(group).strip() for group in groups) else []


def _cut(block: Block) -> Iterator[Block]:
    """A list, quote or table in runs that each fit a message. Every run of a table has its heading."""
    name = next((name for name in ("items", "blocks", "cells") if name in block), None)
    if not name:
        yield block
        return
    head = block[name][: name == "cells"]
    bare = count, length = _size(block | {name: head})
    run: list[Any] = []
    for child in block[name][len(head) :]:
        more, longer = _size(child)
        if run and not _fits(count + more, length + longer):
            yield block | {name: head + run}
            run, (count, length) = [], bare
        run.append(child)
        count, length = count + more, length + longer
    yield block | {name: head + run}


def _fits(count: int, length: int) -> bool:
    return count <= MAX_BLOCKS and length <= MAX_CHARACTERS


def _size(node: Any) -> tuple[int, int]:
    return _count(node), utf16_length(plain_text(node))


def _count(node: Any) -> int:
    """Blocks, list items and table rows count. Cells do not."""
    children = node.get("items") or node.get("blocks") or node.get("cells") if isinstance(node, dict) else []
    return 1 + sum(map(_count, children or []))


def plain_text(node: Any, separator: str = "") -> str:
    """The words of a rich message, sent or received, or of any piece of one."""
    match node:
        case str():
            return node
        case list():
            return separator.join(map(plain_text, node))
        case {"cells": list(rows)}:
            return "\n".join(plain_text(row, " | ") for row in rows)
        case {"items": items}:
            return plain_text(items, "\n")
        case {"blocks": blocks}:
            box = "[x]" if node.get("is_checked") else "[ ]" if node.get("has_checkbox") else ""
            lead = (plain_text(each) for each in (node.get("label"), box, node.get("summary")))
            return " ".join([*filter(None, lead), plain_text(blocks, "\n")])
        case {"text": text} | {"expression": text} | {"caption": text}:
            return plain_text(text)
    return ""
