"""From a batch of updates to the desk: check the sender, store, then handle each one once."""

import json
import logging
import sqlite3
from collections.abc import Callable
from typing import Any

from pydantic import ValidationError

from agent import secret_entry
from agent.core import Agent
from agent.language import tr
from agent.letters import Address, Letter
from agent.store.inbox import Arrival
from agent.store.journal import is_damage
from agent.text import well_formed
from bot.courier import CHANNEL
from bot.desk import Desk
from bot.handlers.visit import Typed
from bot.pairing import Pairing
from bot.shown import Shown, Slot
from bot.updates import Message, Update, masked, sender_of

logger = logging.getLogger(__name__)

MAX_TRIES = 3
LONG_PASTE, PASTE_SECONDS = 3000, 1.0  # The apps cut a long paste into messages that carry no mark of it.
FORWARD_SECONDS = 0.3  # Forwards come in bunches.


class Reception:
    def __init__(
        self, agent: Agent, desk: Desk, bot_id: str, pairing: Pairing, toast: Callable[[str, str], None]
    ) -> None:
        self._agent = agent
        self._desk = desk
        self._bot_id = bot_id
        self._pairing = pairing
        self._toast = toast
        self._shown = Shown(agent.journal)
        self._blameless: int | None = None  # an update whose last try failed only on the journal

    def store(self, updates: list[dict[str, Any]]) -> None:
        """Nothing from anyone but the owner is kept."""
        with self._agent.journal.transaction():
            for update in updates:
                sender, owner = sender_of(update), self._pairing.owner()
                if sender and not owner and self._pairing.redeem(_offered_code(update), sender):
                    owner = sender
                if sender and sender == owner:
                    self._keep(f"{CHANNEL}:{self._bot_id}:{update['update_id']}", update)

    def _keep(self, source_id: str, update: dict[str, Any]) -> None:
        agent = self._agent
        if agent.inbox.has(source_id):  # Delivered again, a secret would answer the next card too.
            return
        payload = well_formed(json.dumps(update, ensure_ascii=False))
        agent.inbox.add(
            source_id, "{}" if self._took_secret(payload) else masked(payload, agent.secrets.mask)
        )

    def _took_secret(self, payload: str) -> bool:
        try:
            message = Update.model_validate_json(payload).message
        except ValidationError:
            return False
        if not message:
            return False
        veiled = [(entity.type, entity.offset) for entity in message.entities] == [("spoiler", 0)]
        text = message.text if veiled else message.literal
        if not secret_entry.take(
            self._agent, message.address, text, self._reply_key(message), self._desk.menu()
        ):
            return False
        key = f"secret:{message.message_id}"  # The outbox deletes it as it would a letter of ours.
        self._shown.put(Slot(key=key, part=0, digest="secret", message_id=message.message_id))
        self._agent.outbox.revise(message.address, Letter(), key)
        return True

    def _reply_key(self, message: Message) -> str | None:
        replied = message.reply_to_message
        return self._shown.key_of(replied.message_id) if replied else None

    def handle_stored(self) -> None:
        agent = self._agent
        while arrival := agent.inbox.oldest():
            if arrival.id != self._blameless:
                if arrival.tries >= MAX_TRIES:
                    self._set_aside(arrival)
                    continue
                agent.inbox.count_try(arrival)  # first, so that an update that kills the process counts too
            self._blameless = None
            try:
                with agent.journal.transaction(durable=False):
                    self._handle(Update.model_validate_json(arrival.payload))
                    agent.inbox.close(arrival, "done")
            except Exception as error:
                if isinstance(error, sqlite3.OperationalError) or is_damage(error):
                    self._blameless = arrival.id
                    raise
                logger.exception("An update could not be handled")

    def _set_aside(self, arrival: Arrival) -> None:
        text = tr("⚠️ I could not handle one of your messages, so I set it aside. Please send it another way.")
        with self._agent.journal.transaction():
            self._agent.inbox.close(arrival, "set aside")
            self._agent.outbox.post(Address(CHANNEL), Letter(text=text, notify=True))

    def _handle(self, update: Update) -> None:
        if tap := update.callback_query:
            toast = self._desk.tap(tap.message.address, tap.data, self._shown.key_of(tap.message.message_id))
            self._agent.journal.after_commit(lambda: self._toast(tap.id, toast))
        elif update.message:
            self._read(update.message)
        elif (edited := update.edited_message) and edited.text:
            text = tr("I act on a message as it was first sent. To correct it, send a new one.")
            self._agent.outbox.post(edited.address, Letter(text=text), f"edited:{edited.message_id}")

    def _read(self, message: Message) -> None:
        extra, marks = message.model_extra or {}, dict[str, bool]()
        if topic := extra.get("forum_topic_created") or extra.get("forum_topic_edited"):
            from bot.topics import hear_of

            return hear_of(self._agent, message.address, topic)
        if message.reply_to_message or message.external_reply:
            from bot.replies import bring_in

            message, marks = bring_in(self._agent, self._shown, message)
        if message.attachment:
            from bot.attachments import prompt_for

            prompt = prompt_for(message, self._reply_key(message))
        elif message.written.strip():
            prompt = message.prompt()
        else:
            return None
        long = len(message.text) >= LONG_PASTE
        typed = Typed(
            prompt=prompt.model_copy(update=marks),
            own_words=None if message.is_foreign or message.attachment else message.written,
            literal=message.literal,
            reply_key=self._reply_key(message),
            more_within=PASTE_SECONDS if long else FORWARD_SECONDS if message.is_foreign else 0,
        )
        return self._desk.read(message.address, typed)


def _offered_code(update: dict[str, Any]) -> str:
    command, _, code = str(update.get("message", {}).get("text", "")).partition(" ")
    return code.strip() if command == "/start" else ""
