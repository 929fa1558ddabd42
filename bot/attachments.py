"""A message that is more than text: put into words at once, or a parcel whose file has to be fetched."""

import json
import mimetypes
from dataclasses import asdict, dataclass
from typing import Any

from agent import extras, media
from agent.store.queue import Prompt
from agent.text import lines, one_line
from bot.updates import Message, quoted_as

_USUAL_SUFFIXES = {
    "photo": ".jpg",
    "voice": ".ogg",
    "video_note": ".mp4",
    "video": ".mp4",
    "animation": ".mp4",
}
_SPEECH = {"voice": "voice note", "video_note": "round video", "audio": "audio file"}


@dataclass(frozen=True)
class Parcel:
    kind: str
    file_id: str
    name: str
    size: int
    seconds: int
    foreign: bool
    reply_key: str | None
    starts: int = 0  # how often work on it has begun

    @property
    def noun(self) -> str:
        return _SPEECH.get(self.kind, self.kind)

    @property
    def is_speech(self) -> bool:
        return self.kind in _SPEECH

    def packed(self) -> str:
        return json.dumps(asdict(self))


def prompt_for(message: Message, reply_key: str | None) -> Prompt:
    prompt, kind = message.prompt(), message.attachment or ""
    item = getattr(message, kind)
    if kind == "photo":
        item = _best_size(item)
    if kind == "sticker" or "file_id" not in item:
        own = kind in ("location", "sticker", "dice")  # These hold no words of anyone else's.
        text = lines(prompt.text, _in_words(kind, item))
        untrusted = prompt.untrusted or not own
        return prompt.model_copy(update={"text": text, "untrusted": untrusted, "source": "attachment"})
    suffix = _USUAL_SUFFIXES.get(kind) or mimetypes.guess_extension(item.get("mime_type", "")) or ""
    name = item.get("file_name") or f"{kind}-{message.message_id}{suffix}"
    size, seconds = int(item.get("file_size", 0)), int(item.get("duration", 0))
    parcel = Parcel(kind, item["file_id"], name, size, seconds, message.is_foreign, reply_key)
    # The first line stands for the file while it waits, as in /queue.
    return prompt.model_copy(update={"text": f"[{parcel.noun}]\n{prompt.text}", "parcel": parcel.packed()})


def _best_size(sizes: list[dict[str, Any]]) -> dict[str, Any]:
    """Without Pillow nothing can be scaled, so take the largest that needs no scaling."""
    sizes = sorted(sizes, key=lambda size: size["width"] * size["height"])
    if not extras.named("images").installed:
        small = [size for size in sizes if max(size["width"], size["height"]) <= media.LONGEST_SIDE]
        sizes = small or sizes[:1]
    return sizes[-1] if sizes else {}


def _in_words(kind: str, item: dict[str, Any]) -> str:
    def values(*names: str) -> str:
        return "\n".join(str(item[name]) for name in names if item.get(name))

    match kind:
        case "location":
            live = " It is live, but only this first position is read." * ("live_period" in item)
            return f"[Location: latitude {item['latitude']}, longitude {item['longitude']}.{live}]"
        case "venue":
            return lines(
                quoted_as("Place", values("title", "address")), _in_words("location", item["location"])
            )
        case "contact":
            return quoted_as("Contact", values("first_name", "last_name", "phone_number", "vcard"))
        case "sticker":
            return f"[Sticker: {one_line(values('emoji'), 10) or 'no emoji'}]"
        case "dice":
            return f"[Threw {item['emoji']} and got {item['value']}]"
        case "poll":
            return quoted_as(
                "Poll", lines(item["question"], *(f"- {each['text']}" for each in item["options"]))
            )
    return f"[Attached: {kind.replace('_', ' ')}, which lodger cannot open. Tell the owner so.]"
