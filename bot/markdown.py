"""Turn a model's Markdown into Telegram text and entities.

Where CommonMark would swallow characters that were probably meant literally, they are kept:
a stray asterisk is a blemish, but a changed path or formula is a wrong answer.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby, zip_longest
from typing import TYPE_CHECKING

from bot.rich import Kind, Rich, Span, clean

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.rules_core import StateCore
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

BULLETS = "•◦▪"
CHECKBOXES = {"[ ] ": False, "[x] ": True, "[X] ": True}
MATH = "math"  # the language of code that is a formula
INDENT = "    "
RULE = "─" * 12
PHONE_COLUMNS = 34  # A wider code block wraps on a narrow phone.
MAX_LABEL = 80  # A longer column heading is too much to repeat in every record.
MAX_URL_BYTES = 2048
MAX_LAZY_LINES = 30  # that still belong to a quote, from its first line without a ">"

_STYLES: dict[str, Kind] = {"strong_open": "bold", "em_open": "italic", "s_open": "strikethrough"}
_LANGUAGE = re.compile(r"[\w+#.-]{1,32}", re.ASCII)
_WEB_ADDRESS = re.compile(r"https?://[\w-]+(?:\.[\w-]+)+(?::(?P<port>[0-9]{1,5}))?(?:[/?#]\S*)?", re.I)
_CELL = re.compile(r"((?:\\\||`[^`]*`|[^|])*)\|")
_LITERAL = re.compile(
    r"""
      (?: :// | (?<=\b[A-Za-z]):\\ | \\(?=[^\W_]) )     # the rest of an address or a Windows path,
      [\w!#$%&*+,\-./:;=?@\\~()']* (?<![*_~.,:;!?)'])   # less the punctuation that closes around it
    | (?<!_) __[^\W_]\w*__                              # __init__
    | (?<=[A-Za-z0-9_]) \[ (?![^\[\]]*\]\(http)         # handlers[name](event)
    | \\\\                                              # \\server
    | (?<![0-9]) \\ (?![*_~`\[\]<>#|&!+-])              # a backslash with no markup to escape
    """,
    re.VERBOSE,
)
_NOT_AN_OPENER = re.compile(
    r"""
      (?<=[A-Za-z0-9)\]]) \*          # 2*3*4, x**2
    | (?<=[/\\.=]) (?: _ | \*(?!\*) ) # pkg/_private_/, ?q=*a*
    | \*[./] | (?<=/) \*\*/           # *.py, src/**/
    """,
    re.VERBOSE,
)

# The entities over a run of text, outermost first, each with its address if it is a link.
_Marks = tuple[tuple[Kind, str], ...]


def parse(markdown: str) -> list[Token]:
    """Any text is valid input, including an answer that is still being written."""
    return _parser().parse(markdown) if markdown.strip() else []


def render(tokens: Iterable[Token]) -> Rich:
    return Rich.join("\n\n", pieces(iter(tokens), depth=0))


def needs_blocks(tokens: Iterable[Token]) -> bool:
    """Whether there is a heading, table, task or formula, which entities can only imitate."""
    return any(
        token.type in ("heading_open", "table")
        or token.info == MATH
        or "checked" in token.meta
        or needs_blocks(token.children or [])
        for token in tokens
    )


# Parsing


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt  # Too slow to import at start-up.

    from bot import maths

    class Parser(MarkdownIt):
        """Hands over every address as written, for `_runs` to link or to show."""

        def validateLink(self, url: str) -> bool:  # noqa: N802
            return True

        def normalizeLink(self, url: str) -> str:  # noqa: N802
            return url

    parser = Parser("commonmark", {"html": False}).enable(["table", "strikethrough"])
    # These would hide "[note]: text" and the brackets of <std::vector>. Telegram links bare addresses itself.
    parser.disable(["reference", "autolink"])
    parser.block.ruler.at("table", _parse_table, {"alt": ["paragraph"]})
    parser.block.ruler.at("blockquote", _parse_quote, {"alt": ["paragraph", "blockquote", "list"]})
    parser.block.ruler.before("table", "too_deep", _parse_too_deep)
    parser.inline.ruler.before("escape", "literal", _parse_literal)
    parser.inline.ruler.at("emphasis", _parse_emphasis)
    parser.block.ruler.before("fence", "formula", maths.block_rule, {"alt": ["paragraph"]})
    parser.inline.ruler.before("literal", "formula", maths.inline_rule)
    parser.core.ruler.before("inline", "tasks", _parse_tasks)
    return parser


def _parse_tasks(state: StateCore) -> None:
    for item, opening, text in zip(state.tokens, state.tokens[1:], state.tokens[2:], strict=False):
        is_item = (item.type, opening.type) == ("list_item_open", "paragraph_open")
        if is_item and text.content[:4] in CHECKBOXES:
            item.meta["checked"], text.content = CHECKBOXES[text.content[:4]], text.content[4:]


def _parse_too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Read a block as a paragraph just short of the depth at which markdown-it discards text."""
    from markdown_it.rules_block import paragraph

    return state.level + 2 >= state.md.options.maxNesting and paragraph(state, start, end, silent)


def _parse_quote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """markdown-it looks for a quote's lazy lines up to the next blank one, which can take quadratic time."""
    from markdown_it.rules_block import blockquote

    lazy = start
    while not silent and lazy < end and state.src.startswith(">", state.bMarks[lazy] + state.tShift[lazy]):
        lazy += 1
    return blockquote(state, start, min(end, lazy + MAX_LAZY_LINES), silent)


def _parse_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Yield a table as one token of source lines, because markdown-it drops surplus cells."""
    from markdown_it.rules_block.table import getLine, table

    first = len(state.tokens)
    found = table(state, start, end, silent)
    if found and not silent:
        del state.tokens[first:]
        state.push("table", "", 0).content = "\n".join(getLine(state, n) for n in range(start, state.line))
    return found


def _parse_literal(state: StateInline, silent: bool) -> bool:
    match = _LITERAL.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.push("text", "", 0).content = match[0]
    state.pos = match.end()
    return True


def _parse_emphasis(state: StateInline, silent: bool) -> bool:
    from markdown_it.rules_inline import emphasis

    start, first = state.pos, len(state.delimiters)
    found = emphasis.tokenize(state, silent)
    if found and _NOT_AN_OPENER.match(state.src, start):
        for delimiter in state.delimiters[first:]:
            delimiter.open = False
    return found


# Blocks


def pieces(tokens: Iterator[Token], depth: int) -> Iterator[Rich]:
    """Render blocks up to the end of their container, which is inside `depth` lists."""
    for token in tokens:
        match token.type:
            case "paragraph_open" | "heading_open":
                text, _close = next(tokens), next(tokens)
                yield inline(text.children or [], bold=token.type == "heading_open")
            case "bullet_list_open" | "ordered_list_open":
                yield Rich.join("\n", _list(tokens, depth))
            case "blockquote_open":
                yield _quote(Rich.join("\n\n", pieces(tokens, depth)))
            case "fence" | "code_block":
                yield Rich.join("\n", fenced(token))
            case "table":
                yield _table(token.content)
            case "hr":
                yield Rich(RULE)
            case _:
                return


def list_items(tokens: Iterator[Token]) -> Iterator[tuple[str, bool | None]]:
    """Each item's number, as in "2.", and whether its box is ticked. The caller reads its blocks."""
    first_number = None
    for index, item in enumerate(tokens):
        if item.type != "list_item_open":
            return
        first_number = first_number or item.info
        # "1. 1. 1." counts up, but numbers that the writer chose stay.
        number = item.info and f"{int(item.info) + index * (item.info == first_number)}{item.markup}"
        yield number, item.meta.get("checked")


def _list(tokens: Iterator[Token], depth: int) -> Iterator[Rich]:
    for number, checked in list_items(tokens):
        box = "" if checked is None else "☑" if checked else "☐"
        marker = f"{number} {box}".strip() or BULLETS[depth % len(BULLETS)]
        body = Rich.join("\n", pieces(tokens, depth + 1))
        opens_with_block = body.text.startswith(INDENT) or any(
            span.start == 0 and span.kind in ("pre", "blockquote") for span in body.spans
        )
        yield Rich.join("\n" if opens_with_block else " ", [Rich(INDENT * depth + marker), body])


def _quote(body: Rich) -> Rich:
    inner = (span for span in body.spans if span.kind != "blockquote")  # Telegram's quotes do not nest.
    return Rich(body.text, (Span("blockquote", 0, len(body.text)), *inner))


def fenced(token: Token) -> tuple[Rich, Rich]:
    """A code block's caption and its code."""
    code, info = token.content.rstrip().lstrip("\n"), token.info.strip()
    word = info.partition(" ")[0]
    language = word if code and _LANGUAGE.fullmatch(word) else ""
    caption = "" if info == language else info  # Such as "python title=main.py".
    return Rich.styled(caption), Rich.styled(code, "pre", language)


# Tables


def table_of(source: str) -> tuple[list[list[Rich]], dict[int, str]]:
    """The rows, heading first, and the alignment of each column that is not to the left."""
    heading, ruler, *body = (_cells(line) for line in source.split("\n"))
    rows = [[_cell(cell) for cell in row] for row in (heading, *body)]
    return rows, {
        n: "center" if each[0] == ":" else "right" for n, each in enumerate(ruler) if each[-1:] == ":"
    }


def _table(source: str) -> Rich:
    rows, alignments = table_of(source)
    columns = zip_longest(*rows, fillvalue=Rich())
    widths: list[int] = []
    for column in columns:
        widths.append(max(_width(cell.text) for cell in column))
        if sum(widths) + 2 * (len(widths) - 1) > PHONE_COLUMNS:
            return records(rows)
    if any(span.kind == "text_link" for row in rows for cell in row for span in cell.spans):
        return records(rows)  # A code block cannot hold a link.
    return _grid(rows, widths, set(alignments))


def _cells(line: str) -> list[str]:
    line = line.strip().removeprefix("|")
    if not line.endswith("|") or line.endswith("\\|"):
        line += " |"
    return [cell.strip().replace("\\|", "|") for cell in _CELL.findall(line)]


def _cell(source: str) -> Rich:
    return inline(_parser().parseInline(source)[0].children or [])


def _grid(rows: list[list[Rich]], widths: list[int], right_aligned: set[int]) -> Rich:
    def pad(column: int, text: str) -> str:
        gap = " " * (widths[column] - _width(text))
        return gap + text if column in right_aligned else text + gap

    lines = ["  ".join(pad(n, cell.text) for n, cell in enumerate(row)).rstrip() for row in rows]
    lines.insert(1, "  ".join("-" * width for width in widths))
    return Rich.styled("\n".join(lines).rstrip().lstrip("\n"), "pre")


def records(rows: list[list[Rich]]) -> Rich:
    """The table as one "heading: cell" paragraph for each row."""
    heading, *body = rows
    labels = [Rich.styled(_shorten(cell.text), "bold") for cell in heading]
    paragraphs = [
        Rich.join(
            "\n", (Rich.join(": ", pair) for pair in zip_longest(labels[: len(row)], row, fillvalue=Rich()))
        )
        for row in body
    ]
    labels_suffice = any(len(row) >= len(heading) for row in body) and all(
        len(cell.text) <= MAX_LABEL and all(span.kind != "text_link" for span in cell.spans)
        for cell in heading
    )
    return Rich.join("\n\n", paragraphs if labels_suffice else [Rich.join(" | ", heading), *paragraphs])


def _shorten(label: str) -> str:
    return label if len(label) <= MAX_LABEL else label[:MAX_LABEL] + "…"


def _width(text: str) -> int:
    """Columns in a fixed-width font. U+FE0F counts as one because it makes a symbol a wide emoji."""
    return sum(
        2 if unicodedata.east_asian_width(char) in "WF" else 1
        for char in text
        if char == "\ufe0f" or unicodedata.category(char) not in ("Mn", "Me", "Cf")
    )


# Inline text


def inline(tokens: list[Token], bold: bool = False) -> Rich:
    """Join runs of text, stretching each entity over as many runs as proper nesting allows."""
    texts: list[str] = []
    spans: list[Span] = []
    opened: list[tuple[Kind, str, int]] = []
    length = 0
    for marks, runs in groupby([*_runs(tokens, (("bold", ""),) if bold else ()), ("", ())], lambda r: r[1]):
        while tuple(mark[:2] for mark in opened) != marks[: len(opened)]:
            kind, url, start = opened.pop()
            if start < length:
                spans.append(Span(kind, start, length, url))
        opened += ((kind, url, length) for kind, url in marks[len(opened) :])
        texts.append(clean("".join(text for text, _ in runs)))
        length += len(texts[-1])
    return Rich("".join(texts), tuple(sorted(spans, key=lambda span: (span.start, -span.end))))


def _runs(tokens: Iterable[Token], marks: _Marks) -> Iterator[tuple[str, _Marks]]:
    """Each piece of text with the entities over it."""
    tokens = iter(tokens)
    stack = [marks]
    for token in tokens:
        marks = stack[-1]
        match token.type:
            case "strong_open" | "em_open" | "s_open":
                style = (_STYLES[token.type], "")
                stack.append(marks if style in marks else (*marks, style))
            case "strong_close" | "em_close" | "s_close":
                stack.pop()
            case "link_open":
                yield from _link(tokens, str(token.attrs["href"]), token.attrs.get("title"), marks)
            case "link_close":
                return
            case "image":
                yield from _link(
                    token.children or [], str(token.attrs["src"]), token.attrs.get("title"), marks
                )
            case "code_inline":  # Code can share its text with neither a style nor a link.
                yield token.content, marks if _is_linked(marks) else (("code", token.info),)
            case "softbreak" | "hardbreak":
                yield "\n", marks
            case _:  # With the combining low line, text could imitate the underlined title of a card.
                yield token.content.replace("\u0332", ""), marks


def _link(label: Iterable[Token], url: str, title: object, marks: _Marks) -> Iterator[tuple[str, _Marks]]:
    linkable = _is_web_address(url) and not _is_linked(marks)
    runs = list(_runs(label, (*marks, ("text_link", url)) if linkable else marks))
    text = clean("".join(text for text, _ in runs)).strip()
    yield from runs
    if not text:
        yield url, marks
    elif url and not linkable and url != text:
        yield f" ({url})", marks
    if title:
        yield f" ({title})", marks


def _is_linked(marks: _Marks) -> bool:
    return any(kind == "text_link" for kind, _ in marks)


def _is_web_address(url: str) -> bool:
    """Stricter than Telegram, which rejects a whole message for one link that it dislikes."""
    match = _WEB_ADDRESS.fullmatch(url)
    if not match or not url.isprintable():
        return False
    return len(url.encode()) <= MAX_URL_BYTES and 0 < int(match["port"] or 80) < 65536
