"""/pin: instructions that ride in a chat's system prompt, where no compaction reaches them."""

import zlib

from agent.core import Agent
from agent.errors import Problem
from agent.language import tr, trn
from agent.letters import Button, Letter
from agent.store.chats import Chat
from agent.text import lines, one_line
from bot.handlers.visit import Visit

MOST_CHARACTERS = 4000
MOST_PINS = 20


def _pins(agent: Agent, chat: Chat) -> list[str]:
    return agent.journal.recall(f"pins {chat.id}") or []


def instructions(agent: Agent, chat: Chat) -> str:
    pins = _pins(agent, chat)
    return lines("The owner pinned these instructions:", *(f"- {pin}" for pin in pins)) if pins else ""


def _tag(pin: str) -> str:
    return f"{zlib.crc32(pin.encode()):08x}"


def _keep(visit: Visit, pins: list[str]) -> Letter:
    visit.agent.journal.note(f"pins {visit.chat.id}", pins)
    return Letter(
        title=tr("Pinned until /new") if pins else "",
        text=lines(*(f"• {pin}" for pin in pins)) or tr("Nothing is pinned. /pin TEXT pins an instruction."),
        buttons=[
            [Button(label=tr("Unpin: {text}", text=one_line(pin, 30)), data=f"unpin:{_tag(pin)}")]
            for pin in pins
        ],
    )


def pin(visit: Visit, text: str) -> None:
    pins = [*filter(None, dict.fromkeys([*_pins(visit.agent, visit.chat), visit.agent.secrets.mask(text)]))]
    if len(pins) > MOST_PINS or sum(map(len, pins)) > MOST_CHARACTERS:
        raise Problem(
            trn(
                "A chat holds {n} pin, of {characters:,} characters in all. See /pin.",
                "A chat holds {n} pins, of {characters:,} characters in all. See /pin.",
                MOST_PINS,
                characters=MOST_CHARACTERS,
            )
        )
    visit.reply(_keep(visit, pins))


def unpin(visit: Visit, tag: str) -> None:
    pins = _pins(visit.agent, visit.chat)
    if tag not in map(_tag, pins):
        raise Problem(tr("That is no longer pinned."))
    visit.redraw(_keep(visit, [each for each in pins if _tag(each) != tag]))
