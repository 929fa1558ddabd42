"""Making the chat show a letter, one call at a time. Doing it again repeats nothing that was confirmed."""

import asyncio
import contextlib
import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from telegram import InputFile, InputMediaPhoto

from agent.language import tr
from agent.letters import Attachment, Letter
from agent.store.spool import Spool
from bot.api import UPLOAD_SECONDS, Api, Cause, Trouble
from bot.config import TelegramConfig
from bot.parts import Forms, Part, Parts, parts_of
from bot.rich import Rich
from bot.shown import Shown, Slot
from bot.undelivered import NOTICE

logger = logging.getLogger(__name__)

MAX_LOSSES = 2  # Telegram has no idempotency key, so a send of unknown outcome is repeated only once.
MAX_TOPIC_MISSES = 2  # Telegram has been known to miss a topic that is there.
SLOWEST_UPLOAD = 30_000  # bytes a second
LONGEST_QUICK_RENDER = 2000  # characters


async def draw(letter: Letter, forms: Forms) -> Parts:
    try:
        if len(letter.text) + len(letter.code) + len(letter.markdown) <= LONGEST_QUICK_RENDER:
            return parts_of(letter, forms)
        return await asyncio.to_thread(parts_of, letter, forms)
    except Exception:
        logger.exception("A message could not be drawn")
        raise Trouble(Cause.REJECTED, tr("lodger could not draw it; the details are in its log")) from None


@dataclass(frozen=True)
class Change:
    topic: int
    key: str
    index: int
    part: Part | None  # None: the message is surplus
    slot: Slot | None
    revision: bool

    @property
    def uploads(self) -> bool:
        return bool(self.part and self.part.file and not (self.slot and self.slot.message_id))


class Display:
    def __init__(
        self, api: Api, shown: Shown, spool: Spool, config: TelegramConfig, may_sound: Callable[[], bool]
    ) -> None:
        self._may_sound = may_sound
        self._api, self._shown, self._spool, self._config = api, shown, spool, config
        self._knows_blocks = True
        self._simplified: set[str] = set()  # keys of the letters whose blocks or album Telegram rejected
        self._as_documents: set[str] = set()  # files that Telegram refused in their own form
        self._unformatted: set[str] = set()  # digests of the parts whose entities Telegram rejected
        self._topic_misses: Counter[int] = Counter()

    def forms(self, key: str) -> Forms:
        trusted = key not in self._simplified
        blocks = trusted and self._knows_blocks and self._config.rich_messages
        return Forms(blocks=blocks, album=trusted)

    def has_text(self, key: str) -> bool:
        return 0 in self._shown.slots(key)

    def next_change(self, topic: int, key: str, parts: Parts, revision: bool = False) -> Change | None:
        """A file or a pin stays when its letter is rewritten without it, and goes only with all the rest."""
        slots = self._shown.slots(key)
        if revision and not slots:
            return None
        for index in sorted({*parts, *(index for index in slots if index >= 0 or not parts)}):
            part, slot = parts.get(index), slots.get(index)
            if not (slot and part and slot.message_id and slot.digest == part.digest):
                return Change(topic, key, index, part, slot, revision)
        return None

    async def apply(self, chat_id: int, change: Change) -> None:
        """Returns also when it has only learnt how to do better next time."""
        part, slot = change.part, change.slot
        try:
            if part is None:
                assert slot
                await self._delete(chat_id, slot)
            elif slot and slot.message_id and not slot.digest.startswith(part.cargo):
                await self._delete(chat_id, slot)  # It holds another file or pin, which no edit can swap.
                self._shown.put(Slot(key=slot.key, part=slot.part, digest=""))
            elif slot and slot.message_id:
                await self._edit(chat_id, slot, part, change.revision)
            else:
                await self._send(chat_id, change, part)
        except Trouble as trouble:
            if trouble.cause is Cause.UNSUPPORTED:
                self._knows_blocks = False
            elif trouble.cause is not Cause.REJECTED or not trouble.hopeless:
                raise
            elif trouble.says("thread not found") and self._thread(change.topic):
                self._topic_misses[change.topic] += 1
            elif part and (part.blocks or part.album):
                self._simplified.add(change.key)
            elif part and self._form(part) != "document" and not trouble.says("entit"):
                self._as_documents.add(part.cargo)
            elif part and part.rich.spans and part.digest not in self._unformatted:
                self._unformatted.add(part.digest)
            else:
                raise

    async def typing(self, chat_id: int, topic: int) -> None:
        await self._api.call("sendChatAction", 3, chat_id=chat_id, action="typing", **self._thread(topic))

    async def _send(self, chat_id: int, change: Change, part: Part) -> None:
        doubted = change.slot if change.slot and change.slot.digest else None
        losses = doubted.losses if doubted and doubted.digest == part.digest else 0
        slot = Slot(key=change.key, part=change.index, digest=part.digest, losses=losses)
        # Only the notice of a letter that was given up goes on trying, or the owner would never know.
        if losses >= MAX_LOSSES and not change.key.startswith(NOTICE):
            self._shown.forget_losses(change.key)
            raise Trouble(Cause.UNCONFIRMED, tr("Telegram never confirmed it"))
        self._shown.put(slot)
        silent = not (part.notify and self._may_sound())
        where = {"chat_id": chat_id, "disable_notification": silent, **self._thread(change.topic)}
        try:
            if part.file:
                sent = await self._upload(part, where, self._content(part, bool(doubted)))
            elif part.place:
                latitude, longitude = part.place
                sent = await self._api.call("sendLocation", **where, latitude=latitude, longitude=longitude)
            else:
                method = "sendRichMessage" if part.blocks else "sendMessage"
                sent = await self._api.call(method, **where, **self._content(part, bool(doubted)))
        except Trouble as trouble:
            if trouble.cause in (Cause.LOST, Cause.SERVER):
                self._shown.put(slot.model_copy(update={"losses": losses + 1}))
            elif not doubted:
                self._shown.drop(slot)
            raise
        self._shown.put(slot.model_copy(update={"message_id": sent["message_id"]}))
        if self._thread(change.topic):
            del self._topic_misses[change.topic]

    async def _upload(self, part: Part, where: dict[str, Any], caption: dict[str, Any]) -> Any:
        """Returns the message, or the first of an album."""
        files = [part.file or b"", *part.album]
        size = sum(len(file) if isinstance(file, bytes) else file.size for file in files)
        patience = UPLOAD_SECONDS + size / SLOWEST_UPLOAD
        with contextlib.ExitStack() as opened:
            first, *rest = (self._open(file, part, opened) for file in files)
            if not rest:
                form = self._form(part)
                return await self._api.call(
                    f"send{form.title()}", patience, **where, **caption, **{form: first}
                )
            media = [InputMediaPhoto(first, **caption), *map(InputMediaPhoto, rest)]
            return (await self._api.call("sendMediaGroup", patience, **where, media=media))[0]

    def _open(self, file: Attachment | bytes, part: Part, opened: contextlib.ExitStack) -> InputFile:
        if isinstance(file, bytes):
            return InputFile(file, part.name)
        try:
            source = opened.enter_context(self._spool.path(file).open("rb"))
        except OSError:
            raise Trouble(Cause.REJECTED, tr("lodger's copy of the file is gone")) from None
        return InputFile(source, file.name, attach=bool(part.album), read_file_handle=False)  # streamed

    def _form(self, part: Part) -> str:
        if not isinstance(part.file, Attachment) or part.cargo in self._as_documents:
            return "document"
        return "photo" if part.file.photo else part.file.plays_as or "document"

    async def _edit(self, chat_id: int, slot: Slot, part: Part, revision: bool) -> None:
        method = "editMessageCaption" if part.file else "editMessageText"
        try:
            await self._api.call(method, chat_id=chat_id, message_id=slot.message_id, **self._content(part))
        except Trouble as trouble:
            gone = trouble.says("to edit not found", "can't be edited")
            if gone and not revision:
                return self._shown.drop(slot)
            if not gone and not trouble.says("not modified"):
                raise
        return self._shown.put(slot.model_copy(update={"digest": part.digest}))

    async def _delete(self, chat_id: int, slot: Slot) -> None:
        try:
            if slot.message_id:
                await self._api.call("deleteMessage", chat_id=chat_id, message_id=slot.message_id)
        except Trouble as trouble:
            if trouble.cause is not Cause.REJECTED:
                raise
        self._shown.drop(slot)

    def _content(self, part: Part, doubted: bool = False) -> dict[str, Any]:
        mark = tr("(possible repeat)") if doubted else ""
        if part.blocks:
            blocks = [{"type": "paragraph", "text": mark}] * doubted + part.blocks["blocks"]
            return {"rich_message": part.blocks | {"blocks": blocks}, "reply_markup": part.keyboard()}
        rich = (part.unformatted() if part.digest in self._unformatted else part).rich
        if doubted:
            rich = Rich.join("\n", [Rich(mark), rich])
        if part.file:
            return {"caption": rich.text or None, "caption_entities": rich.entities() or None}
        return {
            "text": rich.text,
            "entities": rich.entities() or None,
            "reply_markup": part.keyboard(),
            # A preview would make Telegram fetch an address that the model wrote.
            "link_preview_options": {"is_disabled": True},
        }

    def _thread(self, topic: int) -> dict[str, int]:
        return {"message_thread_id": topic} if topic and self._topic_misses[topic] < MAX_TOPIC_MISSES else {}
