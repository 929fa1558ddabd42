"""A message from the bot, as the chat shows it."""

import re
import time

from .telegram_blocks import nodes, words
from .telegram_rules import units


class Message:
    def __init__(self, message_id, chat, sender, params, upload=None):
        markup = params.get("reply_markup", {})
        self.id = message_id
        self.chat_id = chat["id"]
        self.thread = params.get("message_thread_id")
        self.reply_to = params.get("reply_parameters", {}).get("message_id")
        self.silent = params.get("disable_notification", False)
        self.force_reply = markup.get("force_reply", False)
        self.editable = not markup or "inline_keyboard" in markup
        self.document = upload.content if upload else None
        self.filename = upload.name if upload else None
        self.form = next(
            (name for name in ("photo", "voice", "audio", "video", "document") if name in params), None
        )
        self.is_photo = "photo" in params
        self.place = (params["latitude"], params["longitude"]) if "latitude" in params else None
        self.at = time.monotonic()
        self.text, self.entities, self.rows = "", [], []
        self.rich = None  # The `rich_message`, if it is one. `text` then holds its words.
        self.album = params.get("media_group_id")
        self.history = []
        self.last_buttons = []
        self._fixed = {"message_id": message_id, "date": int(time.time()), "chat": chat, "from": sender}

    def __repr__(self):
        document = f" <{self.filename}>" if self.filename else ""
        return f"#{self.id} {self.text!r}{document}" + "".join(f" [{label}]" for label in self.labels)

    @property
    def buttons(self):
        return [button for row in self.rows for button in row]

    @property
    def labels(self):
        return [button["text"] for button in self.buttons]

    def nodes(self, kind):
        return [node for node in nodes(self.rich) if node.get("type") == kind]

    def styled(self, kind):
        if self.rich:
            return [words(node) for node in self.nodes(kind)]
        data = self.text.encode("utf-16-le")
        spans = [(e["offset"], e["offset"] + e["length"]) for e in self.entities if e["type"] == kind]
        return [data[2 * start : 2 * end].decode("utf-16-le") for start, end in spans]

    def show(self, text, entities, rows, rich=None):
        if self.history[-1:] != [text]:
            self.history.append(text)
        # One step, because tests read these from another thread without the lock.
        last_buttons = [button for row in rows for button in row] or self.last_buttons
        vars(self).update(text=text, entities=entities, rows=rows, rich=rich, last_buttons=last_buttons)

    def wire(self):
        """The Bot API's Message object."""
        fields = {
            "message_thread_id": self.thread,
            "media_group_id": self.album,
            "is_topic_message": bool(self.thread),
            "reply_markup": self.rows and {"inline_keyboard": self.rows},
        }
        if self.place:
            fields["location"] = {"latitude": self.place[0], "longitude": self.place[1]}
        elif self.rich:
            fields["rich_message"] = self.rich
        elif self.document is None:
            fields |= {"text": self.text, "entities": self.entities}
        else:
            ids = {"file_id": f"file-{self.id}", "file_unique_id": f"unique-{self.id}"}
            document = ids | {"file_name": self.filename, "file_size": len(self.document)}
            fields |= (
                {"photo": [ids | {"width": 1, "height": 1}]} if self.is_photo else {"document": document}
            )
            fields |= {"caption": self.text, "caption_entities": self.entities}
        return self._fixed | {name: value for name, value in fields.items() if value}


def command_entities(text):
    """The entity that Telegram adds to a message that opens with a command."""
    command = re.match(r"/[A-Za-z0-9_]{1,64}(@\w+)?(?![\w/])", text)
    return [{"type": "bot_command", "offset": 0, "length": units(command[0])}] if command else []
