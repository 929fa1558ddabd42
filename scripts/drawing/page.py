"""The stand-in's chat as HTML, in the manner of Telegram for Android. A bell marks a message that sounded."""

import base64
import re
from html import escape
from pathlib import Path

_STYLES = {"bold": "b", "italic": "i", "underline": "u", "strikethrough": "s", "code": "code", "pre": "pre"}
_STYLES |= {"blockquote": "blockquote", "text_link": "a", "url": "a", "bot_command": "a"}
_STYLES |= {"paragraph": "p", "footer": "footer"}
_COMMAND = re.compile(r"(?<![\w/])/[a-z]\w*(?![\w/])")  # Telegram links these by itself.


def page(telegram):
    bubbles = {each.id: _from_bot(each) for each in telegram.messages}
    bubbles |= {each["message_id"]: _from_owner(each) for each in telegram.said if "text" in each}
    style = _tag("style", Path(__file__).with_name("chat.css").read_text("utf-8"))
    chat = _tag("main", "".join(bubbles[number] for number in sorted(bubbles)))
    return f'<!doctype html><meta charset="utf-8">{style}<header>lodger<small>bot</small></header>{chat}'


def _tag(name, inner, **attributes):
    written = "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items())
    return f"<{name}{written}>{inner}</{name}>"


def _from_owner(message):
    text = _text(message["text"], message.get("entities", []))
    return _tag("article", _tag("div", text, class_="bubble"), class_="owner")


def _from_bot(message):
    if message.is_photo:
        media = f'<img src="data:image/png;base64,{base64.b64encode(message.document).decode()}">'
    else:
        label = (
            f"📄 {message.filename}" if message.filename else f"📍 {message.place}" if message.place else ""
        )
        media = _tag("div", escape(label), class_="file")
    if message.rich:
        text = _tag("div", _node(message.rich["blocks"]), dir="rtl" if message.rich.get("is_rtl") else "ltr")
    else:
        text = _text(message.text, message.entities)
    sound = "" if message.silent else _tag("span", "🔔", class_="sound")
    rows = "".join(_tag("nav", "".join(map(_button, row))) for row in message.rows)
    return _tag("article", _tag("div", media + text + sound, class_="bubble") + rows)


def _button(button):
    return _tag("span", escape(button["text"]), class_=button.get("style", ""), dir="auto")


def _styled(kind, inner):
    if kind == "expandable_blockquote":
        return _tag("blockquote", _tag("span", inner), class_="folded")
    return _tag(_STYLES[kind], inner) if kind in _STYLES else _tag("span", inner, class_=kind)


def _text(text, entities):
    """Entities count UTF-16 units, and either nest or are apart."""
    units = text.encode("utf-16-le")
    spans = [(each["offset"], each["offset"] + each["length"], each["type"]) for each in entities]
    spans.sort(key=lambda span: (span[0], -span[1], "blockquote" not in span[2]))

    def plain(start, end):
        return _COMMAND.sub(r"<a>\g<0></a>", escape(units[2 * start : 2 * end].decode("utf-16-le")))

    def between(at, end):
        html = ""
        while spans and spans[0][0] < end:
            first, last, kind = spans.pop(0)
            html, at = html + plain(at, first) + _styled(kind, between(first, last)), last
        return html + plain(at, end)

    html = between(0, len(units) // 2)
    for block in ("</pre>", "</blockquote>"):  # A block ends its line by itself.
        html = html.replace(f"{block}\n", block)
    return _tag("div", html, class_="text")


def _node(node):
    """A rich message's blocks, or the text inside one."""
    match node:
        case str():
            return escape(node)
        case list():
            return "".join(map(_node, node))
        case {"type": "divider"}:
            return "<hr>"
        case {"type": "heading"}:
            return _tag(f"h{node['size']}", _node(node["text"]))
        case {"type": "paragraph"}:
            return _tag("p", _node(node["text"]), class_="text")
        case {"expression": expression}:
            return _tag("span", escape(expression), class_="math")
        case {"type": "details"}:
            return _tag("details", _tag("summary", _node(node["summary"])) + _node(node["blocks"]))
        case {"type": "list"}:
            return _tag("ul", "".join(map(_item, node["items"])))
        case {"type": "table"}:
            return _tag("table", "".join(_tag("tr", "".join(map(_cell, row))) for row in node["cells"]))
    return _styled(node["type"], _node(node.get("blocks") or node["text"]))


def _item(item):
    box = "☑" if item.get("is_checked") else "☐" if item.get("has_checkbox") else ""
    mark = f"{item['value']}. {box}" if "value" in item else box or "•"
    return _tag("li", _tag("span", mark) + _tag("div", _node(item["blocks"])))


def _cell(cell):
    return _tag("th" if cell.get("is_header") else "td", _node(cell.get("text", "")), align=cell["align"])
