"""The side of Telegram that the bot talks to."""

import json
import re
import threading
import time
from dataclasses import dataclass
from itertools import count
from urllib.parse import unquote, urlsplit

from . import telegram_rules as rules
from .faults import BadGateway, Drop, Faults, Hang, LoseResponse, Refuse
from .server import TICK, Disconnect, Server
from .telegram_blocks import rich_message
from .telegram_message import Message
from .telegram_params import Upload, decode, schema_problems
from .telegram_queue import UpdateQueue
from .telegram_rate import METERED, FloodControl
from .telegram_rules import Invalid

TOKEN = "7000000001:AAstandin-0123456789_abcdefghijklmno"
TOPIC_COLOR = 0x6FB9F0
ACTIONS = re.compile(
    "typing|choose_sticker|find_location|upload_(photo|document)|(record|upload)_(video|voice|video_note)"
)
NOT_MODIFIED = (
    "Bad Request: message is not modified: specified new message content and reply markup are exactly "
    "the same as a current content and reply markup of the message"
)
RIVAL = "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running"
WEBHOOK = (
    "Conflict: can't use getUpdates method while webhook is active; "
    "use deleteWebhook to delete the webhook first"
)
STALE_QUERY = "Bad Request: query is too old and response timeout expired or query ID is invalid"


@dataclass
class Call:
    method: str
    params: dict
    at: float
    status: int | None = None  # None until it is answered, and for ever if it never is.


class BotApi(Server):
    def __init__(self, token, chats):
        self.token = token
        self.webhook = None
        self.blocked = False
        self.rate_limit = True
        self.has_topics_enabled = False
        self.topics = {}  # Names, by thread id.
        self.deleted_topics = set()
        self.next_update_id = 500_000_001
        self.overlapping_polls = 0
        self.calls = []
        self.messages = []
        self.deleted = []  # Message ids, the user's included.
        self.toasts = {}
        self.commands = []
        self.files = {}  # What the owner uploaded, by file id.
        self.stalled = {}  # By file id: its download stops half-way until this event is set.
        self.downloads = []
        self._lock = threading.Condition()
        self._chats = chats
        self._incoming = set()
        self._queries = set()
        self._message_ids = count(1)
        self._queue = UpdateQueue()
        self._flood = FloodControl()
        self._faults = Faults()
        self._poller = None
        self._methods = {
            "getMe": lambda *_: self.me | {"has_topics_enabled": self.has_topics_enabled},
            "getUpdates": self._get_updates,
            "sendMessage": self._send_message,
            "sendRichMessage": self._send_rich,
            "sendMediaGroup": self._send_album,
            "createForumTopic": self._create_topic,
            "editForumTopic": self._edit_topic,
            "deleteForumTopic": self._delete_topic,
            "sendDocument": self._send_document,
            "sendPhoto": lambda params, complain: self._send_document(params, complain, "photo"),
            "sendVoice": lambda params, complain: self._send_document(params, complain, "voice"),
            "sendAudio": lambda params, complain: self._send_document(params, complain, "audio"),
            "sendVideo": lambda params, complain: self._send_document(params, complain, "video"),
            "getFile": self._get_file,
            "sendLocation": self._send_location,
            "editMessageCaption": self._edit_caption,
            "editMessageText": self._edit_text,
            "editMessageReplyMarkup": self._edit_markup,
            "deleteMessage": self._delete_message,
            "answerCallbackQuery": self._answer_query,
            "sendChatAction": self._send_action,
            "setMyCommands": self._set_commands,
            "deleteMyCommands": self._set_commands,
            "getWebhookInfo": self._webhook_info,
            "deleteWebhook": self._delete_webhook,
        }
        super().__init__()

    @property
    def me(self):
        bot_id = self.token.partition(":")[0]
        number = int(bot_id) if bot_id.isdigit() else 1
        return {"id": number, "is_bot": True, "first_name": "Stand-in", "username": "standin_bot"}

    def handle(self, connection, request):
        path = unquote(urlsplit(request.target).path)
        if path.startswith("/file/"):
            return self._serve_file(connection, path)
        token, _, name = path.removeprefix("/bot").rpartition("/")
        method = next((known for known in self._methods if known.lower() == name.lower()), name)
        call, fault, headers = Call(method, {}, time.monotonic()), None, {}

        def complain(problem):
            self.violations.append(f"{method}: {problem}")

        try:
            with self._lock:
                self._admit(call, request, token, complain)
                fault = self._faults.take(method, call.params)
                if isinstance(fault, Refuse):
                    if fault.retry_after and "chat_id" in call.params:
                        self._flood.pause(call.params["chat_id"], fault.retry_after)
                    raise Refuse(fault.code, fault.description, fault.retry_after)
                acts = not isinstance(fault, BadGateway | Drop | Hang)
                result = self._act(call, complain, connection) if acts else None
            status, body = 200, {"ok": True, "result": result}
        except Refuse as refusal:
            if isinstance(refusal, Invalid):
                complain(refusal.description)
            status = refusal.code
            body = {"ok": False, "error_code": status, "description": refusal.description}
            if refusal.retry_after is not None:
                body["parameters"] = {"retry_after": refusal.retry_after}
                headers["Retry-After"] = refusal.retry_after
        if isinstance(fault, Hang):
            connection.pause()
        if isinstance(fault, Drop | LoseResponse):
            raise Disconnect
        if isinstance(fault, BadGateway):
            call.status = 502
            connection.send(502, b"<html><body><h1>502 Bad Gateway</h1></body></html>", "text/html")
        else:
            call.status = status
            connection.send_json(status, body, headers)
        return None

    def _get_file(self, params, _):
        file_id = params["file_id"]
        if file_id not in self.files:
            raise Invalid("invalid file_id")
        if len(self.files[file_id]) > 20 * 2**20:
            raise Refuse(400, "Bad Request: file is too big")
        return {"file_id": file_id, "file_unique_id": file_id, "file_path": f"files/{file_id}"}

    def _serve_file(self, connection, path):
        file_id = path.removeprefix(f"/file/bot{self.token}/files/")
        if file_id not in self.files:
            self.violations.append(f"no such file: {path}")
            return connection.send_json(404, {"ok": False, "error_code": 404, "description": "Not Found"})
        content = self.files[file_id]
        with self._lock:
            fault = self._faults.take("download", {"file_id": file_id})
        connection.send_head(200, {"Content-Length": len(content)}, content[: len(content) // 2])
        self.downloads.append(file_id)
        if fault:
            raise Disconnect
        if file_id in self.stalled:
            connection.pause(until=self.stalled[file_id])
        return connection.sock.sendall(content[len(content) // 2 :])

    def _admit(self, call, request, token, complain):
        """Checks that come before injected faults, so that a fault cannot hide a malformed call."""
        try:
            call.params = decode(request)
            json.dumps(call.params, ensure_ascii=False, default=repr).encode()
        except UnicodeError:
            raise Invalid("strings must be encoded in UTF-8") from None
        finally:
            self.calls.append(call)
        if token != self.token:
            raise Refuse(401, "Unauthorized")
        if call.method not in self._methods:
            complain("unknown method")
            raise Refuse(404, "Not Found: method not found")
        if problems := schema_problems(call.method, call.params):
            raise Invalid("; ".join(problems))
        if "parse_mode" in call.params:
            complain("parse_mode is not simulated; send entities")
        previews_off = call.params.get("link_preview_options", {}).get("is_disabled") is True
        if call.method in ("sendMessage", "editMessageText") and "text" in call.params and not previews_off:
            complain("link previews are not disabled")
        self._flood.check_pause(call.params.get("chat_id"), complain)

    def _act(self, call, complain, connection):
        if call.method in METERED or call.method == "sendChatAction":
            chat_id = call.params.get("chat_id")
            if not chat_id:
                raise Invalid("chat_id is empty")
            if chat_id not in self._chats:
                raise Refuse(400, "Bad Request: chat not found")
            if self.blocked and call.method.startswith("send"):
                raise Refuse(403, "Forbidden: bot was blocked by the user")
            if call.params.get("message_thread_id") in self.deleted_topics:
                raise Refuse(400, "Bad Request: message thread not found")
            if self.rate_limit and call.method in METERED:
                self._flood.spend(chat_id, complain)
        if call.method == "getUpdates":
            return self._get_updates(call.params, complain, connection)
        return self._methods[call.method](call.params, complain)

    def _get_updates(self, params, complain, connection):
        limit, timeout, token = params.get("limit", 100), params.get("timeout", 0), self.token
        if not 1 <= limit <= 100 or timeout < 0:
            complain(f"limit {limit} or timeout {timeout} is out of range")
        if self.webhook:
            raise Refuse(409, WEBHOOK)
        self._queue.allowed = params.get("allowed_updates", self._queue.allowed)
        self._queue.confirm(params.get("offset", 0), self.next_update_id)
        if timeout > 0 and not self._queue.entries:
            self._await_update(connection, time.monotonic() + min(timeout, 50), token)
        return self._queue.serve(min(max(limit, 1), 100))

    def _polling(self):
        with self._lock:
            return self._poller is not None and not self._poller.gone()

    def _await_update(self, connection, deadline, token):
        if self._polling():
            self.overlapping_polls += 1
        self._poller = connection
        try:
            while not self._queue.entries and time.monotonic() < deadline:
                self._lock.wait(2 * TICK)
                if connection.gone():
                    raise Disconnect
                if self._poller is not connection:
                    raise Refuse(409, RIVAL)
                if self.webhook:
                    raise Refuse(409, "Conflict: terminated by setWebhook request")
                if self.token != token:
                    raise Refuse(401, "Unauthorized")
        finally:
            if self._poller is connection:
                self._poller = None

    def _send_message(self, params, complain):
        content = rules.message_text(params.get("text"), params.get("entities", []), complain)
        return self._post(params, content, complain)

    def _send_rich(self, params, complain):
        return self._post(params, (rich_message(params["rich_message"], complain), []), complain)

    def _send_album(self, params, complain):
        if not 2 <= len(params["media"]) <= 10:
            raise Invalid("an album takes 2 to 10 items")
        items = []
        for item in params["media"]:
            upload = params.get(item["media"].removeprefix("attach://"))
            if item["type"] != "photo" or not isinstance(upload, Upload):
                raise Invalid("only albums of uploaded photos are simulated")
            rules.photo(upload.content)
            caption = rules.caption(item.get("caption", ""), item.get("caption_entities", []), complain)
            items.append((caption, upload))
        shared = params | {"photo": True, "media_group_id": f"album-{len(self.calls)}"}
        return [self._post(shared, caption, complain, upload) for caption, upload in items]

    def _check_topic(self, params):
        if params["chat_id"] not in self._chats:
            raise Refuse(400, "Bad Request: chat not found")
        if not self.has_topics_enabled:
            raise Refuse(400, "Bad Request: the chat is not a forum")
        if not 1 <= len(params.get("name", "-").strip()) <= 128:
            raise Invalid("a topic's name takes 1 to 128 characters")
        if params.get("message_thread_id") in self.deleted_topics:
            raise Refuse(400, "Bad Request: TOPIC_ID_INVALID")

    def _create_topic(self, params, _):
        self._check_topic(params)
        thread = next(self._message_ids)
        self.topics[thread] = params["name"]
        return {"message_thread_id": thread, "name": params["name"], "icon_color": TOPIC_COLOR}

    def _edit_topic(self, params, _):
        self._check_topic(params)
        if self.topics.get(params["message_thread_id"]) == params.get("name"):
            raise Refuse(400, "Bad Request: TOPIC_NOT_MODIFIED")
        self.topics[params["message_thread_id"]] = params.get("name")
        return True

    def _delete_topic(self, params, _):
        self._check_topic(params)
        thread = params["message_thread_id"]
        self.topics.pop(thread, None)
        self.deleted_topics.add(thread)
        self.messages[:] = [message for message in self.messages if message.thread != thread]
        return True

    def _send_location(self, params, complain):
        if not (abs(params["latitude"]) <= 90 and abs(params["longitude"]) <= 180):
            raise Invalid("wrong location specified")
        return self._post(params, ("", []), complain)

    def _send_document(self, params, complain, kind="document"):
        upload = params.get(kind)
        if not isinstance(upload, Upload):
            raise Invalid(f"there is no {kind} in the request")
        if not upload.content:
            raise Invalid("file must be non-empty")
        if len(upload.content) > 50 * 2**20:
            complain("upload over 50 MB")
            raise Refuse(413, "Request Entity Too Large")
        if kind == "photo":
            rules.photo(upload.content)
        if kind == "voice" and not re.match(
            rb"OggS.{24}OpusHead|ID3|\xff[\xe0-\xff]|....ftyp", upload.content, re.S
        ):
            complain("a voice note must be Ogg Opus, MP3 or M4A")
        content = rules.caption(params.get("caption", ""), params.get("caption_entities", []), complain)
        return self._post(params, content, complain, upload)

    def _post(self, params, content, complain, upload=None):
        rows = rules.keyboard(params.get("reply_markup", {}), complain)
        reply = params.get("reply_parameters")
        if reply and not reply.get("allow_sending_without_reply"):
            key = params["chat_id"], reply["message_id"]
            if key not in self._incoming and not self._find(key):
                raise Refuse(400, "Bad Request: message to be replied not found")
        message = Message(next(self._message_ids), self._chats[params["chat_id"]], self.me, params, upload)
        message.show(*content, rows, params.get("rich_message"))
        self.messages.append(message)
        return message.wire()

    def _find(self, key):
        return next((message for message in self.messages if (message.chat_id, message.id) == key), None)

    def _editable(self, params):
        key = params["chat_id"], params.get("message_id")
        message = self._find(key)
        if not key[1]:
            raise Invalid("message identifier is not specified")
        if key in self._incoming or (message and not message.editable):
            raise Invalid("message can't be edited")
        if not message:
            raise Refuse(400, "Bad Request: message to edit not found")
        if params.get("reply_markup") and "inline_keyboard" not in params["reply_markup"]:
            raise Invalid("inline keyboard expected")
        return message

    def _edit_text(self, params, complain):
        message = self._editable(params)
        if message.document is not None or message.place:
            raise Invalid("there is no text in the message to edit")
        if rich := params.get("rich_message"):
            if "text" in params:
                complain("both text and rich_message")
            return self._change(message, (rich_message(rich, complain), []), params, complain, rich)
        entities = params.get("entities", [])
        content = rules.message_text(params.get("text"), entities, complain, "MESSAGE_TOO_LONG")
        return self._change(message, content, params, complain)

    def _edit_caption(self, params, complain):
        message = self._editable(params)
        if message.document is None:
            raise Invalid("there is no caption in the message to edit")
        content = rules.caption(params.get("caption", ""), params.get("caption_entities", []), complain)
        return self._change(message, content, params, complain)

    def _edit_markup(self, params, complain):
        message = self._editable(params)
        return self._change(message, (message.text, message.entities), params, complain, message.rich)

    def _change(self, message, content, params, complain, rich=None):
        rows = rules.keyboard(params.get("reply_markup", {}), complain)
        if (*content, rows, rich) == (message.text, message.entities, message.rows, message.rich):
            raise Refuse(400, NOT_MODIFIED)
        message.show(*content, rows, rich)
        return message.wire() | {"edit_date": int(time.time())}

    def _delete_message(self, params, _):
        key = params["chat_id"], params["message_id"]
        if message := self._find(key):
            self.messages.remove(message)
        elif key in self._incoming:
            self._incoming.remove(key)
        else:
            raise Refuse(400, "Bad Request: message to delete not found")
        self.deleted.append(params["message_id"])
        return True

    def _answer_query(self, params, _):
        query_id, text = params["callback_query_id"], params.get("text", "")
        if len(text) > 200:
            raise Invalid("MESSAGE_TOO_LONG")
        if query_id not in self._queries or query_id in self.toasts:
            raise Refuse(400, STALE_QUERY)
        self.toasts[query_id] = text
        return True

    def _send_action(self, params, _):
        if not ACTIONS.fullmatch(params["action"]):
            raise Invalid("wrong parameter action in request")
        return True

    def _set_commands(self, params, _):
        self.commands = rules.commands(params.get("commands", []))
        return True

    def _webhook_info(self, *_):
        pending = len(self._queue.entries)
        return {"url": self.webhook or "", "has_custom_certificate": False, "pending_update_count": pending}

    def _delete_webhook(self, params, _):
        self.webhook = None
        if params.get("drop_pending_updates"):
            self._queue.entries.clear()
        return True
