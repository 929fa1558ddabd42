"""Text to speech. An answer is spoken after its text is posted, beside whatever the chat does next."""

import asyncio
import tempfile
from pathlib import Path

from agent import extras
from agent.core import Agent
from agent.errors import Problem
from agent.hosts.programs import Failed, run_program
from agent.language import tr
from agent.letters import Attachment, Letter
from agent.store.chats import Chat
from agent.text import one_line
from agent.workers import Worker
from device import termux
from voice import choices, ffmpeg
from voice.config import UNSPOKEN, Settings
from voice.languages import EDGE_VOICES, language_of
from voice.prose import speakable

SECONDS = 400
LAST_FAULT = "last speaking fault"

_edge = Worker("voice.edge", idle_seconds=30)


async def speak_all(agent: Agent, settings: Settings) -> None:
    journal = agent.journal
    while unspoken := journal.recall(UNSPOKEN):
        chat_id, markdown = unspoken[0]
        chat = agent.chats.get(chat_id)
        letter = await _letter_for(agent, settings, chat, markdown)
        with journal.transaction():
            journal.note(UNSPOKEN, journal.recall(UNSPOKEN)[1:])
            if letter:
                agent.outbox.post(chat.address, letter)


async def _letter_for(agent: Agent, settings: Settings, chat: Chat, markdown: str) -> Letter | None:
    journal = agent.journal
    text = await asyncio.to_thread(speakable, agent.secrets.mask(markdown))
    if not text or settings.now.replies == "never":
        return None
    try:
        if settings.now.speak == "edge" and not journal.recall(choices.MICROSOFT_ACCEPTED):
            if journal.recall(choices.OFFERED):
                return None
            journal.note(choices.OFFERED, [chat.id, markdown])
            return choices.for_speaking(agent, settings)
        async with asyncio.timeout(SECONDS):
            note = await _say(agent, settings, text)
    except (Problem, OSError) as error:
        fault = one_line(str(error), 300) or tr("It took too long.")
        if fault == journal.recall(LAST_FAULT):  # Once is enough, and the text has arrived.
            return None
        journal.note(LAST_FAULT, fault)
        return Letter(
            text=tr("⚠️ I could not say this aloud. {fault}", fault=fault),
            note=tr("/voice picks another voice, or none."),
        )
    journal.note(LAST_FAULT, None)
    return Letter(attachment=note.model_copy(update={"plays_as": "voice"})) if note else None


async def _say(agent: Agent, settings: Settings, text: str) -> Attachment | None:
    config = settings.now
    language = language_of(text, config.language)
    if config.speak == "phone":  # Termux:API can only play speech, so there is no file to send.
        await termux.act("tts-speak", "-l", language, stdin=text, seconds=SECONDS)
        return None
    if config.speak == "edge":  # Telegram takes MP3 as a voice note.
        if not (extra := extras.named("voice")).installed:
            raise Problem(
                tr("Microsoft's voices need an extra: /extras {name} installs it.", name=extra.name)
            )
        voice = EDGE_VOICES.get(language, EDGE_VOICES["en"])
        sound = await _edge.call("mp3", text, voice, settings.network.proxy)
        return await asyncio.to_thread(agent.outbox.attach, "answer.mp3", sound)
    with tempfile.TemporaryDirectory() as folder:
        wave, note = Path(folder, "answer.wav"), Path(folder, "answer.ogg")
        if config.speak == "piper":
            command = ("piper", "-m", str(_piper_voice(config.piper_voices, language)), "-f", str(wave))
        else:
            command = ("espeak-ng", "-v", "cmn" if language == "zh" else language, "-w", str(wave))
        output = await run_program(*command, stdin=text.encode(), seconds=SECONDS)
        if output.status:
            raise Failed(command[0], output.complaint[-200:])
        await ffmpeg.convert(wave, note, "-ar", "48000", *ffmpeg.OPUS)
        return await asyncio.to_thread(agent.outbox.attach, note.name, note)


def _piper_voice(folder: str, language: str) -> Path:
    if found := sorted((Path.home() / Path(folder).expanduser()).glob(f"{language}_*.onnx")):
        return found[0]
    raise Problem(
        tr(
            "{folder} has no Piper voice for this language ({language}_*.onnx).",
            folder=folder,
            language=language,
        )
    )
