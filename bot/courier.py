"""The only writer to the owner's chat: the outbox first, in order, then whatever is live.

Uploads run beside the rest, so that a slow one holds up only its own letter and the files behind it.
"""

import asyncio
import contextlib
import logging
import math
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass

from agent.core import Agent
from agent.events import Event, Posted
from agent.language import tr
from agent.store.outbox import Envelope
from bot.api import Api, Cause, Trouble
from bot.budget import Backoff, Budget
from bot.config import TelegramConfig
from bot.display import Change, Display, draw
from bot.live import Live
from bot.parts import ATTACHMENT, Forms, Parts
from bot.previewer import Previewer
from bot.shown import Shown
from bot.undelivered import NOTICE, give_up

logger = logging.getLogger(__name__)

CHANNEL = "telegram"
MAX_SERVER_ERRORS = 10  # for one letter's edits, while Telegram otherwise works
UPLOAD_GRACE = 0.5  # An upload that is done by then keeps its place in the chat.
CARD_PICTURE_SECONDS = 10  # After this, a card goes without its picture.


@dataclass
class Delivery:
    envelope: Envelope
    forms: Forms
    parts: Parts
    server_errors: int = 0

    @property
    def is_card(self) -> bool:
        return bool(self.envelope.letter.buttons)


class Courier:
    def __init__(
        self, agent: Agent, api: Api, config: TelegramConfig, owner: Callable[[], int | None]
    ) -> None:
        budget = Budget(config.messages_per_second)
        self._agent, self._api, self._budget, self._owner = agent, api, budget, owner
        self._display = Display(api, Shown(agent.journal), agent.outbox.spool, config, agent.may_sound)
        self._live = Live(CHANNEL, agent)
        self._previewer = Previewer(self._live, self._display, budget, self._note_success)
        self._wake = asyncio.Event()
        self._backoff = Backoff()
        self._retry_at = 0.0
        self._wakes_at = math.inf  # by itself
        self._delivery: Delivery | None = None
        self._tasks = asyncio.TaskGroup()
        self._uploading: dict[bool, str] = {}  # keys, by `is_card`: a card never waits behind a large file
        self._behind_upload: set[str] = set()
        self.trouble: Trouble | None = None
        agent.listeners.append(self._hear)

    def retry_now(self) -> None:
        """For when there is reason to think that Telegram can be reached again."""
        self._retry_at = 0
        self._wake.set()

    def _hear(self, event: Event) -> None:
        self._live.hear(event)
        is_news = event.address.channel == CHANNEL if isinstance(event, Posted) else self._is_due_sooner()
        if is_news:
            self._wake.set()

    def _is_due_sooner(self) -> bool:
        wait, _ = self._previewer.next_item()
        return wait is not None and time.monotonic() + wait < self._wakes_at

    async def run(self) -> None:
        self._agent.outbox.sweep()
        async with asyncio.TaskGroup() as self._tasks:  # A new one, as it may be run again after a fault.
            await self._keep_working()

    async def _keep_working(self) -> None:
        while True:
            self._wake.clear()
            self._wakes_at = math.inf
            try:
                idle = await self._work()
            except (Trouble, sqlite3.Error) as error:
                self._note(error)
                idle = 0
            if idle != 0:
                self._wakes_at = math.inf if idle is None else time.monotonic() + idle
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(idle):
                        await self._wake.wait()

    async def _work(self) -> float | None:
        """Make at most one change. Returns the seconds until the next; None if there is none."""
        if (held := self._retry_at - time.monotonic()) > 0:
            return held
        if not (owner := self._owner()):
            return None
        if envelope := self._agent.outbox.oldest(CHANNEL, {*self._uploading.values(), *self._behind_upload}):
            return await self._deliver(owner, envelope)
        return await self._previewer.work(owner)

    async def _deliver(self, owner: int, envelope: Envelope) -> float:
        forms = self._display.forms(envelope.key)
        if not self._delivery or (self._delivery.envelope, self._delivery.forms) != (envelope, forms):
            try:
                may_caption = not self._display.has_text(envelope.key)
                parts = await draw(envelope.letter, forms._replace(caption=may_caption))
            except Trouble as trouble:
                give_up(self._agent, envelope, trouble)
                return 0
            self._delivery = Delivery(envelope, forms, parts)
        delivery = self._delivery
        if not (change := self._next_change(delivery)):
            self._delivery = None
            with self._agent.journal.transaction(durable=False):
                self._agent.outbox.remove(envelope)
        elif change.uploads and delivery.is_card in self._uploading:
            self._behind_upload.add(envelope.key)
        elif wait := self._budget.wait_for(1):
            return wait
        elif change.uploads:
            self._uploading[delivery.is_card] = envelope.key
            upload = self._tasks.create_task(self._upload(owner, delivery))
            await asyncio.wait([upload], timeout=UPLOAD_GRACE)
        else:
            failing = self.trouble and self.trouble.cause in (Cause.LOST, Cause.SERVER)
            in_doubt = bool(failing or (change.slot and change.slot.losses and not change.slot.message_id))
            await self._apply(owner, delivery, change, in_doubt)
        return 0

    def _next_change(self, delivery: Delivery) -> Change | None:
        envelope = delivery.envelope
        return self._display.next_change(envelope.topic, envelope.key, delivery.parts, envelope.revision)

    async def _apply(self, owner: int, delivery: Delivery, change: Change, in_doubt: bool) -> None:
        if in_doubt:
            await self._api.call("getMe")  # Do not spend the one repeat while Telegram is still down.
        envelope = delivery.envelope
        illustrates = (
            change.index == ATTACHMENT and change.uploads and (delivery.is_card or envelope.revision)
        )
        picture = illustrates and envelope.letter.attachment and envelope.letter.attachment.photo
        try:
            self._budget.spend()
            async with asyncio.timeout(CARD_PICTURE_SECONDS if picture else None):
                await self._display.apply(owner, change)
        except TimeoutError:
            self._agent.outbox.drop_attachment(envelope, tr("The picture took too long to send."))
        except Trouble as trouble:
            delivery.server_errors += trouble.cause is Cause.SERVER and not envelope.key.startswith(NOTICE)
            if not trouble.hopeless and delivery.server_errors < MAX_SERVER_ERRORS:
                raise
            if illustrates:
                self._agent.outbox.drop_attachment(
                    envelope, tr("Its file could not be sent ({reason}).", reason=trouble)
                )
            else:
                give_up(self._agent, envelope, trouble)
        self._note_success()

    async def _upload(self, owner: int, delivery: Delivery) -> None:
        """Retry what may be this upload's own fault. Any other trouble stops all sending for a while."""
        backoff = Backoff()
        try:
            while change := self._next_change(delivery):
                try:
                    return await self._apply(owner, delivery, change, in_doubt=change.slot is not None)
                except Trouble as trouble:
                    if trouble.cause not in (Cause.LOST, Cause.SERVER):
                        raise
                await asyncio.sleep(backoff.next())
                while wait := self._budget.wait_for(1):
                    await asyncio.sleep(wait)
        except (Trouble, sqlite3.Error) as error:
            self._note(error)
        finally:
            del self._uploading[delivery.is_card]
            self._behind_upload.clear()
            self._wake.set()

    def _note_success(self) -> None:
        self.trouble, self._backoff.failures = None, 0

    def _note(self, error: Trouble | sqlite3.Error) -> None:
        if isinstance(error, Trouble) and error.cause is Cause.FLOOD:
            return self._budget.freeze(error.wait)
        if not self._backoff.failures:
            logger.warning("Sending failed, and will be retried: %s", error)
        self.trouble = error if isinstance(error, Trouble) else None
        self._retry_at = time.monotonic() + self._backoff.next()
        return None
