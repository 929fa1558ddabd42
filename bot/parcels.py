"""Fetching the files of queued messages. Until one commit hands a message on, a restart does it all again."""

import asyncio
import contextlib
import json
import logging
import shutil
import sqlite3
from dataclasses import replace
from pathlib import Path, PurePosixPath

from agent import controls, decisions, extras, media, received, secret_entry
from agent.core import Agent
from agent.errors import Problem
from agent.events import Event, Posted, Stirred
from agent.language import phrase, tr, trn
from agent.letters import Button, Letter
from agent.store.chats import Chat
from agent.store.queue import Queued
from agent.text import cut_middle, duration, lines
from bot.api import MAX_DOWNLOAD, Api, Cause, Trouble
from bot.attachments import Parcel
from bot.budget import Backoff
from bot.updates import quoted_as
from voice import choices, hearing
from voice.config import Settings

logger = logging.getLogger(__name__)

MAX_FAILURES, MAX_STARTS = 5, 5
ALBUM_SECONDS = 0.8  # An album's items arrive one by one, and nothing marks the last.
LONGEST_TRANSCRIPT = 3500  # characters in the chat and the prompt; all of it is in the inbox
TOO_BIG = phrase("it is over 20 MB, the most that Telegram lets a bot download. Send it smaller, or in parts")
MCP_FILE = phrase(
    "I took that as an MCP config, and saved no file. If it holds secrets, delete your message."
)


class TooBig(Problem):
    """Trying again cannot help."""


class Parcels:
    """Works through one chat's parcels, in order."""

    def __init__(self, agent: Agent, api: Api, voice: Settings, chat_id: int) -> None:
        self._agent, self._api, self._voice, self._chat_id = agent, api, voice, chat_id
        self._scratch = agent.journal.path.parent / "incoming" / str(chat_id)

    @property
    def _chat(self) -> Chat:
        return self._agent.chats.get(self._chat_id)

    async def open_all(self) -> None:
        while prompt := self._agent.queue.first_parcels().get(self._chat_id):
            shutil.rmtree(self._scratch, ignore_errors=True)
            try:
                await self._open_unless_stopped(prompt)
            finally:
                shutil.rmtree(self._scratch, ignore_errors=True)

    async def _open_unless_stopped(self, prompt: Queued) -> None:
        def hear(event: Event) -> None:
            if (
                isinstance(event, Posted)
                and not self._is_queued(prompt)
                and work is not asyncio.current_task()
            ):
                work.cancel()

        async with asyncio.TaskGroup() as group:
            work = group.create_task(self._open(prompt))
            self._agent.listeners.append(hear)
            work.add_done_callback(lambda _: self._agent.listeners.remove(hear))

    def _is_queued(self, prompt: Queued) -> bool:
        return any(each.id == prompt.id and each.parcel for each in self._agent.queue.waiting(self._chat_id))

    async def _open(self, prompt: Queued) -> None:
        parcel = Parcel(**json.loads(prompt.parcel))
        self._agent.journal.update(
            "queue", prompt.id, parcel=replace(parcel, starts=parcel.starts + 1).packed()
        )
        if parcel.is_speech and (lack := hearing.lack(self._agent, self._voice)):
            return self._put_by(
                prompt,
                choices.for_hearing(tr("{lack} Choose, and I go on with this recording.", lack=lack)),
            )
        try:
            if parcel.starts >= MAX_STARTS:
                raise Problem(
                    trn(
                        "lodger was killed {n} time while it worked on it",
                        "lodger was killed {n} times while it worked on it",
                        MAX_STARTS,
                    )
                )
            file = await self._download(parcel)
            return await (self._listen if parcel.is_speech else self._keep)(prompt, parcel, file)
        except sqlite3.Error:
            raise
        except Exception as error:
            if not isinstance(error, Problem | OSError):
                logger.exception("A file could not be opened")
            reason, too_big = str(error).rstrip("."), isinstance(error, TooBig)
        if parcel.is_speech and not too_big:
            text = tr("⚠️ I could not transcribe this recording: {reason}.", reason=reason)
            return self._put_by(prompt, choices.for_hearing(text, again=True))
        warning = Letter(
            text=tr("⚠️ I could not take this file: {reason}.", reason=reason),
            notify=True,
        )
        return self._hand_on(prompt, f"[A {parcel.noun} was sent, but is missing: {reason}.]", warning)

    async def _download(self, parcel: Parcel) -> Path:
        if parcel.size > MAX_DOWNLOAD:
            raise TooBig(tr(TOO_BIG))
        self._scratch.mkdir(parents=True)
        file, backoff, failures = self._scratch / received.safe_name(parcel.name), Backoff(), 0
        while True:
            try:
                await self._api.download(parcel.file_id, file)
                return file
            except Trouble as trouble:
                if trouble.says("too big"):
                    raise TooBig(tr(TOO_BIG)) from None
                failures += trouble.cause not in (Cause.OFFLINE, Cause.FLOOD)
                if failures == MAX_FAILURES or (trouble.hopeless and not trouble.says("temporarily")):
                    raise
                await asyncio.sleep(max(backoff.next(), trouble.wait))

    async def _keep(self, prompt: Queued, parcel: Parcel, file: Path) -> None:
        agent, content, pictures = self._agent, await asyncio.to_thread(file.read_bytes), []
        text = content.decode("utf-8-sig", "replace") if file.suffix.lower() == ".json" else ""
        if secret_entry.is_for_mcp(text):
            from agent.mcp import pasted

            with agent.journal.transaction():
                self._drop(prompt, Letter(text=tr(MCP_FILE)))
                return pasted.take(agent, self._chat.address, text.strip())
        if file.suffix.lower() in received.PICTURES and extras.named("images").installed:
            with contextlib.suppress(Problem):  # It is then a file like any other.
                pictures = [await media.scaled(content)]
        elif parcel.kind == "photo":
            pictures = [content]
        try:
            where = f"saved as {await received.save(agent.workspace_for(self._chat), file.name, content)}"
        except (Problem, OSError) as problem:
            if not pictures:
                raise
            where = f"not saved: {problem}"
        note = f"[Attached {parcel.noun}, {len(content):,} bytes, {where}]"
        return self._hand_on(prompt, note, untrusted=True, images=media.keep(agent, pictures))

    async def _listen(self, prompt: Queued, parcel: Parcel, file: Path) -> None:
        agent, long = self._agent, parcel.seconds > hearing.PIECE_SECONDS
        if long:
            text = tr("Transcribing {duration}. /stop cancels.", duration=duration(parcel.seconds))
            agent.outbox.post(self._chat.address, Letter(text=text), f"transcribing:{prompt.id}:{prompt.at}")
        words = agent.secrets.mask(await hearing.transcribe(agent, self._voice, file, parcel.seconds))
        if not words:
            return self._drop(prompt, Letter(text=tr("I heard no words in this recording."), notify=True))
        shown, heading = Letter(quote=words), f"Transcript of the {parcel.noun}"
        if long:
            with contextlib.suppress(Problem, OSError):  # Unsaved, all of it goes to the chat and the model.
                name = f"transcript-{prompt.at:.0f}.txt"
                path = await received.save(agent.workspace_for(self._chat), name, f"{words}\n".encode())
                words, heading = (
                    cut_middle(words, LONGEST_TRANSCRIPT),
                    f"{heading}, all of which is in {path}",
                )
                minutes = Button(label=tr("Write minutes"), data=f"minutes:{PurePosixPath(path).name}")
                shown = Letter(quote=words, note=tr("Saved as {path}", path=path), buttons=[[minutes]])
        if long or parcel.foreign or parcel.kind == "audio":  # Other people speak in these.
            return self._hand_on(prompt, quoted_as(heading, words), shown, untrusted=True)
        asked = decisions.under(agent, parcel.reply_key) if parcel.reply_key else None
        if asked and asked.call.request.name == "ask_user":
            with agent.journal.transaction():
                self._drop(prompt, shown)
                return asked.answer(words)
        return self._hand_on(prompt, words, shown, source="voice")

    def _hand_on(
        self, prompt: Queued, addition: str, letter: Letter | None = None, **changes: object
    ) -> None:
        agent, chat = self._agent, self._chat
        text = lines(prompt.text.partition("\n")[2], addition)
        whole = prompt.model_copy(update={"text": text, "parcel": "", **changes})
        with agent.journal.transaction():
            self._drop(prompt, letter)
            if later := controls.say(agent, chat, whole, 0 if whole.source == "voice" else ALBUM_SECONDS):
                agent.outbox.post(chat.address, Letter(text=later))

    def _put_by(self, prompt: Queued, letter: Letter) -> None:
        """It waits for the owner outside the queue, so that it holds up no other message."""
        afresh = json.dumps(json.loads(prompt.parcel) | {"starts": 0})
        with self._agent.journal.transaction():
            choices.keep_unheard(self._agent, self._chat, prompt.model_copy(update={"parcel": afresh}))
            self._drop(prompt, letter)

    def _drop(self, prompt: Queued, letter: Letter | None) -> None:
        with self._agent.journal.transaction():
            self._agent.queue.remove(prompt)
            if letter:
                self._agent.outbox.post(self._chat.address, letter)
            self._agent.emit(Stirred(self._chat_id))
