"""The owner's choices of how to be heard and answered, and what waits for them."""

import time
from typing import Any

from agent import controls, errands, extras
from agent.core import Agent
from agent.errors import Problem
from agent.language import phrase, tr
from agent.letters import Button, Letter
from agent.store.chats import Chat
from agent.store.queue import Prompt
from agent.text import lines
from device.termux import on_phone
from voice import whisper
from voice.config import UNSPOKEN, Settings

UNHEARD, OFFERED, MICROSOFT_ACCEPTED = "unheard notes", "voices offered", "speech may go to Microsoft"
UNHEARD_SECONDS = 24 * 3600

AGAIN = phrase("Try again")
TRANSCRIBERS = {
    "Groq": "groq/whisper-large-v3-turbo",
    "OpenAI": "openai/gpt-transcribe",
    phrase("Offline"): f"{whisper.NAME}/base-q8_0",
}
VOICES = {
    "edge": phrase("Microsoft"),
    "phone": phrase("Phone's speaker"),
    "piper": "Piper",
    "espeak": "espeak-ng",
}
REPLIES = {"never": phrase("Never"), "spoken": phrase("When spoken to"), "always": phrase("Always")}
NOTICE = phrase(
    "With Microsoft's voices, the text of each spoken answer goes to Microsoft. The others work offline."
)


def for_hearing(text: str, again: bool = False) -> Letter:
    names = [[AGAIN]] * again + [list(TRANSCRIBERS)]
    return Letter(
        text=text,
        note=tr("Groq and OpenAI get your recordings, and need a key. Offline downloads a model of 82 MB."),
        buttons=[[Button(label=tr(name), data=f"hear:{name}") for name in row] for row in names],
        notify=True,
    )


def for_speaking(agent: Agent, settings: Settings) -> Letter:
    config, accepted = settings.now, agent.journal.recall(MICROSOFT_ACCEPTED)
    chosen = {config.replies, config.speak if accepted or config.speak != "edge" else ""}
    voices = {name: label for name, label in VOICES.items() if name != "phone" or on_phone()}
    rows = [
        [
            Button(label="✓ " * (name in chosen) + tr(label), data=f"voice:{name}")
            for name, label in row.items()
        ]
        for row in (REPLIES, voices)
    ]
    return Letter(
        title=tr("When shall I answer aloud, and in which voice?"),
        text=lines(
            tr(NOTICE),
            tr("The phone's own voice plays on its speaker, and sends no voice note.") * on_phone(),
        ),
        buttons=[
            *rows,
            [
                Button(
                    label=tr("Transcription: {choice}", choice=config.transcribe or tr("not set up")),
                    data="hear:",
                )
            ],
        ],
    )


def choose_speaking(agent: Agent, settings: Settings, chat: Chat, name: str) -> None:
    journal = agent.journal
    if name in REPLIES:
        return settings.change("replies", name)
    if name not in VOICES:
        raise Problem(tr("This button no longer works."))
    settings.change("speak", name)
    if name == "edge":
        journal.note(MICROSOFT_ACCEPTED, True)
        if not (extra := extras.named("voice")).installed:
            extras.offer(agent, chat, extra)
    if isinstance(answer := journal.recall(OFFERED), list):  # the one that brought the offer
        journal.note(UNSPOKEN, [*(journal.recall(UNSPOKEN) or []), answer])
    return journal.note(OFFERED, True)


def choose_hearing(agent: Agent, chat: Chat, label: str) -> None:
    if not (choice := TRANSCRIBERS.get(label)):
        raise Problem(tr("This button no longer works."))
    steps = []
    if not whisper.model_file(agent, choice) and not (provider := agent.providers.resolve(choice)[0]).usable:
        steps = [
            (
                "ask_secret",
                {
                    "name": key_name(provider.name),
                    "request": tr("Send your API key for {provider}.", provider=label),
                },
            )
        ]
    errands.start(agent, chat, tr("Transcription"), *steps, ("use_transcriber", {"choice": choice}))


def key_name(provider: str) -> str:
    """Where a key waits to be tested."""
    return f"untested key for {provider}"


def keep_unheard(agent: Agent, chat: Chat, prompt: Prompt) -> None:
    note = [chat.id, prompt.model_dump(exclude={"id"})]
    agent.journal.note(UNHEARD, [*_unheard(agent), note])


def hear_again(agent: Agent) -> bool:
    """False if no note waited. Call it inside a transaction."""
    for chat_id, fields in (notes := _unheard(agent)):
        controls.say(agent, agent.chats.current(agent.chats.get(chat_id).address), Prompt(**fields))
    agent.journal.note(UNHEARD, [])
    return bool(notes)


def _unheard(agent: Agent) -> list[tuple[int, dict[str, Any]]]:
    """An older one would be obeyed when the owner has forgotten it."""
    notes = agent.journal.recall(UNHEARD) or []
    return [note for note in notes if time.time() - note[1]["at"] < UNHEARD_SECONDS]
