"""The side of Telegram that a test drives: what the owner does and what the chat shows."""

import time
from itertools import count

from .server import wait_for
from .telegram_api import TOKEN, TOPIC_COLOR, BotApi
from .telegram_message import Message, command_entities
from .telegram_rate import FloodControl

OWNER = 4242
# Everyone has the same name, so that only the id can tell a stranger from the owner.
NAME = "Robin"


def _private_chat(user_id):
    return {"id": user_id, "type": "private", "first_name": NAME}


class Telegram(BotApi):
    def __init__(self, token=TOKEN):
        self._query_ids = count(9_000_000_001)
        self.said = []  # What people sent. Its ids interleave with those of `messages`.
        self.language_code = None  # of the owner's app
        super().__init__(token, {OWNER: _private_chat(OWNER)})

    def _user(self, user):
        if isinstance(user, dict):
            return user
        language = {"language_code": self.language_code} if self.language_code and user == OWNER else {}
        return {"id": user, "is_bot": False, "first_name": NAME, **language}

    def say(self, text, user=OWNER, chat=None, reply_to=None, **message_fields):
        sender = self._user(user)
        message = {"date": int(time.time()), "from": sender, "chat": chat or _private_chat(sender["id"])}
        if text is not None:
            message["text"] = text
            if entities := command_entities(text):
                message["entities"] = entities
        if reply_to is not None:
            message["reply_to_message"] = reply_to.wire() if isinstance(reply_to, Message) else reply_to
        if message_fields.get("message_thread_id"):
            message["is_topic_message"] = True
        with self._lock:
            message = {"message_id": next(self._message_ids), **message, **message_fields}
            self.said.append(message)
            return self.push(message=message)

    def open_topic(self, name="New chat"):
        """The owner starts a topic and leaves its name to the bot. Returns its id."""
        with self._lock:
            thread = next(self._message_ids)
            self.topics[thread] = name
        created = {"name": name, "icon_color": TOPIC_COLOR, "is_name_implicit": True}
        self.say(None, message_id=thread, message_thread_id=thread, forum_topic_created=created)
        return thread

    def upload(self, content, **fields):
        """The object that a message carries for a file."""
        file_id = f"file{len(self.files)}"
        self.files[file_id] = content
        return {"file_id": file_id, "file_unique_id": file_id, "file_size": len(content), **fields}

    def tap(self, message, label, user=OWNER):
        with self._lock:
            matches = [button for button in message.last_buttons if label in button["text"]]
            assert matches, f"No button {label!r} on {message}"
            button = next((button for button in matches if button["text"] == label), matches[0])
            query = {
                "id": str(next(self._query_ids)),
                "from": self._user(user),
                "message": message.wire(),
                "chat_instance": str(message.chat_id),
                "data": button["callback_data"],
            }
            self.push(callback_query=query)
        return query["id"]

    def push(self, **update_fields):
        with self._lock:
            update = {"update_id": self.next_update_id, **update_fields}
            self.next_update_id += 1
            # Tests push malformed updates too, so nothing here may be taken for granted.
            match update:
                case {"message": {"message_id": int(message_id), "chat": {"id": int(chat_id)} as chat}}:
                    self._chats[chat_id] = chat
                    self._incoming.add((chat_id, message_id))
                case {"callback_query": {"id": str(query_id)}}:
                    self._queries.add(query_id)
            self._queue.add(update)
            self._lock.notify_all()
        return update

    def redeliver(self, update):
        with self._lock:
            self._queue.add(update, repeat=True)
            self._lock.notify_all()

    @property
    def unconfirmed(self):
        with self._lock:
            return len(self._queue.entries)

    def showing(self, text):
        with self._lock:
            return [message for message in self.messages if text in message.text]

    def wait(self, text, button=None, timeout=15):
        def matches():
            with self._lock:
                found = self.showing(text)
                return [m for m in found if button is None or any(button in label for label in m.labels)]

        try:
            return wait_for(matches, timeout)[-1]
        except AssertionError:
            wanted = repr(text) if button is None else f"{text!r} with a button {button!r}"
            raise AssertionError(f"Waited {timeout} s for {wanted} in:\n{self.transcript()}") from None

    def transcript(self):
        with self._lock:
            lines = [repr(message) for message in self.messages] or ["(no messages)"]
        return "\n".join(lines + [f"violation: {violation}" for violation in self.violations])

    def called(self, method):
        with self._lock:
            return [call for call in self.calls if call.method == method]

    def wait_polling(self, timeout=15):
        wait_for(self._polling, timeout, "a waiting getUpdates")

    def fail(self, method, fault, times=1, when=None):
        assert method in ("*", "download") or method in self._methods, f"Unknown method {method}"
        with self._lock:
            self._faults.add(method, fault() if isinstance(fault, type) else fault, times, when)

    def heal(self):
        with self._lock:
            self._faults.clear()

    def refill(self):
        """Forgets the rate used and any retry_after, as a restarted client has."""
        with self._lock:
            self._flood = FloodControl()
