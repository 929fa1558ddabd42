"""Telegram's rules for text, entities, keyboards and commands.

What Telegram rejects raises `Invalid`. What it silently repairs is passed to `complain`.
"""

import re
import struct
from itertools import accumulate, combinations
from urllib.parse import urlsplit

from .faults import Refuse

STYLES = {"bold", "italic", "underline", "strikethrough", "spoiler"}
CODE = {"code", "pre"}
QUOTES = {"blockquote", "expandable_blockquote"}
LINKS = {"text_link", "text_mention", "custom_emoji", "date_time"}
DETECTED = {"url", "mention", "hashtag", "cashtag", "bot_command", "email", "phone_number"}
REMOVED = re.compile("[\r\u2028-\u202e\u030a\u0333\u033f]")
BLANKED = re.compile("[\x00-\x09\x0b-\x1f]")


class Invalid(Refuse):
    """A 400 that only a faulty client can earn."""

    def __init__(self, reason):
        super().__init__(400, f"Bad Request: {reason}")


def units(text):
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def message_text(text, entities, complain, too_long="message is too long"):
    """Returns the text and entities as the chat will show them."""
    if not text:
        raise Invalid("message text is empty")
    if len(text.encode()) > 32768:
        raise Invalid("text is too long")
    text, entities = _formatted(text, entities, complain)
    if not text.strip():
        raise Invalid("text must be non-empty")
    # TDLib counts code points, but the backend's count is unknown, so take the stricter one.
    if units(text) > 4096:
        raise Invalid(too_long)
    return text, entities


def caption(text, entities, complain):
    text, entities = _formatted(text, entities, complain)
    if len(text) > 1024:
        raise Invalid("message caption is too long")
    return text, entities


def photo(content):
    """A client cannot be expected to decode pictures, so these refusals are not its fault."""
    if len(content) > 10 * 2**20:
        raise Invalid("file is too big for a photo")
    if content.startswith(b"\x89PNG\r\n\x1a\n") and len(content) >= 24:
        short, long = sorted(struct.unpack_from(">II", content, 16))
        if short + long > 10_000 or long > 20 * short:
            raise Refuse(400, "Bad Request: PHOTO_INVALID_DIMENSIONS")
    elif not content.startswith((b"\xff\xd8\xff", b"GIF8", b"RIFF")):
        raise Refuse(400, "Bad Request: IMAGE_PROCESS_FAILED")


def _formatted(text, entities, complain):
    starts = [0, *accumulate(map(units, text))]
    index = {offset: i for i, offset in enumerate(starts)}
    kept = []
    for entity in entities:
        if entity["type"] in DETECTED:
            complain(f"Telegram ignores entities of type {entity['type']}")
        elif entity["type"] not in STYLES | CODE | QUOTES | LINKS:
            raise Invalid("can't parse MessageEntity: Unsupported type specified")
        elif entity["length"] <= 0 or entity["offset"] < 0:
            complain(f"entity covers nothing: {entity}")
        else:
            _check_bounds(entity, text, index)
            if entity["type"] == "text_link":
                check_url(entity.get("url", ""), "entity URL")
            kept.append(entity)
    if len(kept) > 100:
        complain(f"{len(kept)} entities, of which Telegram keeps 100")
        del kept[100:]
    if sum(12 + len(entity.get("url", "").encode()) for entity in kept) > 9500:
        raise Invalid("ENTITIES_TOO_LONG")
    for first, second in combinations(kept, 2):
        disjoint = _end(first) <= second["offset"] or _end(second) <= first["offset"]
        if not (disjoint or _holds(first, second) or _holds(second, first)):
            complain(f"entities nest badly: {first} and {second}")
    return _rewrite(text, kept, index)


def _end(entity):
    return entity["offset"] + entity["length"]


def _check_bounds(entity, text, index):
    start, end, total = entity["offset"], _end(entity), units(text)
    subject = f"entity beginning at UTF-16 offset {start}"

    def middle(offset):
        return f"in a middle of a UTF-16 symbol at byte offset {len(text[: index[offset + 1]].encode())}"

    if start > total:
        raise Invalid(f"entity begins after the end of the text at UTF-16 offset {start}")
    if start not in index:
        raise Invalid(f"entity begins {middle(start)}")
    if end > total:
        raise Invalid(f"{subject} ends after the end of the text at UTF-16 offset {end}")
    if end not in index:
        raise Invalid(f"{subject} ends {middle(end)}")


def _holds(outer, inner):
    if outer["offset"] > inner["offset"] or _end(outer) < _end(inner) or outer["type"] in CODE:
        return False
    if inner["type"] in CODE:
        return outer["type"] in QUOTES
    return not any({outer["type"], inner["type"]} <= family for family in (QUOTES, LINKS))


def check_url(url, subject):
    named = re.match(r"([a-z][a-z0-9+-]*):(?!\d)", url, re.IGNORECASE)
    scheme = named[1].lower() if named else "http"
    if scheme in ("tg", "ton", "tonsite"):
        return
    if scheme not in ("http", "https"):
        raise Invalid(f"{subject} '{url}' is invalid: Unsupported URL protocol")
    try:
        parts = urlsplit(url if named else f"http://{url}")
        host = parts.hostname or ""
        valid = parts.port != 0 and re.search("[.:]", host) and not re.search(r'[\s<>"\\^`{|}]', host)
    except ValueError:
        valid = False
    if not valid:
        raise Invalid(f"{subject} '{url}' is invalid: Wrong HTTP URL")


def _rewrite(text, entities, index):
    pieces = ["" if REMOVED.match(char) else BLANKED.sub(" ", char) for char in text]
    whole = "".join(pieces)
    shown = whole.strip(" \n")
    lead, total = len(whole) - len(whole.lstrip(" \n")), units(shown)
    starts = [0, *accumulate(map(units, pieces))]
    moved = []
    for entity in entities:
        start, end = (min(max(starts[index[at]] - lead, 0), total) for at in (entity["offset"], _end(entity)))
        if end > start:
            moved.append(entity | {"offset": start, "length": end - start})
    return shown, sorted(moved, key=lambda entity: (entity["offset"], -entity["length"], entity["type"]))


def keyboard(markup, complain):
    """Returns the rows of inline buttons in a reply_markup."""
    rows = [row for row in markup.get("inline_keyboard", []) if row]
    if any(len(row) > 8 for row in rows) or sum(map(len, rows)) > 100:
        complain("more than 8 buttons in a row or 100 in all")
    if not 1 <= len(markup.get("input_field_placeholder", "-")) <= 64:
        complain("input_field_placeholder must have 1-64 characters")
    for row in rows:
        for button in row:
            _check_button(button, complain)
    return rows


def _check_button(button, complain):
    actions = [
        name
        for name, value in button.items()
        if name not in ("text", "style", "icon_custom_emoji_id") and value != ""
    ]
    if not actions:
        raise Invalid("can't parse inline keyboard button: Text buttons are unallowed in the inline keyboard")
    if len(actions) > 1:
        complain(f"button has several actions: {button}")
    if not button["text"].strip():
        complain(f"Telegram drops a button with no label: {button}")
    if button.get("style", "primary") not in ("danger", "success", "primary"):
        complain(f"unknown button style: {button}")
    if len(button.get("callback_data", "").encode()) > 64:
        raise Invalid("BUTTON_DATA_INVALID")
    if "copy_text" in button and not 1 <= len(button["copy_text"]["text"]) <= 256:
        raise Invalid("BUTTON_COPY_TEXT_INVALID")
    if "url" in button:
        check_url(button["url"], "inline keyboard button URL")


def commands(entries):
    if len(entries) > 100:
        raise Invalid("BOT_COMMANDS_TOO_MUCH")
    for entry in entries:
        if not re.fullmatch("[a-z0-9_]{1,32}", entry["command"]):
            raise Invalid("BOT_COMMAND_INVALID")
        if not 1 <= len(entry["description"].strip()) <= 256:
            raise Invalid("BOT_COMMAND_DESCRIPTION_INVALID")
    return entries
