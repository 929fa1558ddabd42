"""Telegram's updates, as far as lodger reads them, and the forms in which a person's text arrives."""

import json
from collections.abc import Callable
from os.path import commonprefix
from typing import Any

from pydantic import BaseModel, ConfigDict

from agent.letters import Address
from agent.store.queue import Prompt
from agent.text import cut_middle
from bot.courier import CHANNEL
from bot.rich import utf16_length

ALLOWED_UPDATES = ["message", "edited_message", "callback_query", "my_chat_member"]
QUOTE_LIMIT = 16_000

# The apps turn these markers into formatting as one types, so `__init__.py` arrives as an italic "init".
_MARKERS = {"code": "`", "bold": "**", "italic": "__", "strikethrough": "~~", "spoiler": "||"}
_ATTACHMENTS = (  # An animation is also a document, and a venue a location.
    *("photo", "voice", "audio", "video", "video_note", "animation", "document", "sticker", "venue"),
    *("location", "contact", "poll", "dice", "story", "checklist", "rich_message", "paid_media", "game"),
)


def sender_of(update: dict[str, Any]) -> int | None:
    """The user behind an update from their private chat with the bot; None for any other update."""
    match next((update[kind] for kind in ALLOWED_UPDATES if kind in update), None):
        case {"from": {"id": int(user)}, "chat": {"type": "private", "id": chat}} | {
            "from": {"id": int(user)},
            "message": {"chat": {"type": "private", "id": chat}},
        } if chat == user:
            return user
    return None


def masked(payload: str, mask: Callable[[str], str]) -> str:
    """An update's JSON without its secrets. Each entity stays on the words that it marked."""

    def moved(text: str, offset: int) -> int:
        before = text.encode("utf-16-le")[: offset * 2].decode("utf-16-le", "ignore")
        return utf16_length(commonprefix([mask(before), mask(text)]))  # noqa: RUF071 (not paths)

    def realign(node: dict[str, Any]) -> dict[str, Any]:
        match node:
            case {"text": str(text), "entities": list(entities)} | {
                "caption": str(text),
                "caption_entities": list(entities),
            }:
                for entity in entities:
                    match entity:
                        case {"offset": int(offset), "length": int(length)}:
                            start = moved(text, offset)
                            entity.update(offset=start, length=moved(text, offset + length) - start)
        return node

    if mask(payload) == payload:
        return payload
    return mask(json.dumps(json.loads(payload, object_hook=realign), ensure_ascii=False))


class Entity(BaseModel):
    type: str
    offset: int
    length: int
    url: str = ""
    language: str = ""

    @property
    def markers(self) -> tuple[str, str]:
        if self.type == "text_link":
            return "[", f"]({self.url})"
        if self.type == "pre":
            return f"```{self.language}\n", "\n```"
        return (_MARKERS.get(self.type, ""),) * 2


class Quote(BaseModel):
    text: str


class Message(BaseModel):
    model_config = ConfigDict(extra="allow")

    message_id: int
    date: int
    message_thread_id: int = 0
    is_topic_message: bool = False
    media_group_id: str = ""
    text: str = ""
    caption: str = ""
    entities: list[Entity] = []
    caption_entities: list[Entity] = []
    forward_origin: dict[str, Any] | None = None
    via_bot: dict[str, Any] | None = None
    reply_to_message: "Message | None" = None
    external_reply: dict[str, Any] | None = None
    quote: Quote | None = None

    @property
    def address(self) -> Address:
        return Address(CHANNEL, self.message_thread_id if self.is_topic_message else 0)

    @property
    def attachment(self) -> str | None:
        return next((kind for kind in _ATTACHMENTS if kind in (self.model_extra or {})), None)

    @property
    def is_foreign(self) -> bool:
        """Its words are not the owner's."""
        return bool(self.forward_origin or self.via_bot)

    @property
    def written(self) -> str:
        """The text, with links and markers put back. Offsets count UTF-16 units."""
        units = (self.text or self.caption).encode("utf-16-le")
        marks = []
        for order, entity in enumerate(self.entities or self.caption_entities, 1):
            opening, closing = entity.markers
            marks += [(entity.offset, order, opening), (entity.offset + entity.length, -order, closing)]
        pieces, done = [], 0
        for offset, _, marker in sorted(marks):
            pieces += [units[done : offset * 2], marker.encode("utf-16-le")]
            done = offset * 2
        return b"".join([*pieces, units[done:]]).decode("utf-16-le", "replace")

    @property
    def words(self) -> str:
        """As `written`, but also of a rich message, which has no text."""
        from bot.blocks import plain_text

        return self.written or plain_text((self.model_extra or {}).get("rich_message")).strip()

    @property
    def literal(self) -> str:
        """As `written`, but a message that is all one code span is just that code."""
        length = utf16_length(self.text)
        all_code = any(e.type in ("code", "pre") and e.length == length for e in self.entities)
        return self.text if all_code else self.written

    def prompt(self) -> Prompt:
        replied = self.reply_to_message
        quoted = self.quote.text if self.quote else replied.words if replied else ""
        lines = [quoted_as("In reply to", cut_middle(quoted, QUOTE_LIMIT))] if quoted else []
        lines.append(
            quoted_as(f"Forwarded from {self._author}", self.written) if self.is_foreign else self.written
        )
        untrusted = self.is_foreign or bool(self.external_reply or (replied and replied.is_foreign))
        return Prompt(text="\n".join(lines), at=self.date, untrusted=untrusted)

    @property
    def _author(self) -> str:
        match self.forward_origin:
            case (
                {"sender_user": {"first_name": name}}
                | {"sender_user_name": name}
                | {"sender_chat": {"title": name}}
                | {"chat": {"title": name}}
            ):
                return repr(name)
        return "someone else"


def quoted_as(heading: str, text: str) -> str:
    return "\n> ".join([f"[{heading}:]", *text.splitlines()])


class Tap(BaseModel):
    id: str
    data: str = ""
    message: Message


class Update(BaseModel):
    message: Message | None = None
    edited_message: Message | None = None
    callback_query: Tap | None = None
