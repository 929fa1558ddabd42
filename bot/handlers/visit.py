"""What a handler is given, and how it declares itself."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from agent import controls, errands
from agent.config import Mode
from agent.core import Agent
from agent.errors import Problem
from agent.language import tr
from agent.letters import Address, Button, Letter
from agent.store.chats import Chat
from agent.store.queue import Prompt
from scheduler.timer import Scheduler

T = TypeVar("T")

SETTINGS_KEY = "settings:"  # starts the key of a letter that /settings opened
WARNING = "⚠️"  # starts a reporter's line that /status shows at first glance


@dataclass(frozen=True)
class Typed:
    prompt: Prompt  # all of it, as the model should read it
    own_words: str | None  # what the owner wrote; None for a forward or a caption, which is never a command
    literal: str  # the same, as a command to run
    reply_key: str | None = None  # of the letter that it replies to
    more_within: float = 0  # seconds in which a continuation may follow


@dataclass(frozen=True)
class Visit:
    """One message or tap from the owner. A handler raises `Problem` before it changes anything."""

    agent: Agent
    scheduler: Scheduler
    address: Address
    menu: Callable[[], dict[str, str]]
    reporters: Sequence[Callable[[], str]]
    typed: Typed | None
    key: str | None

    @property
    def chat(self) -> Chat:
        return self.agent.chats.current(self.address)

    def reply(self, letter: Letter | str | None) -> None:
        if letter:
            self.agent.outbox.post(self.address, Letter(text=letter) if isinstance(letter, str) else letter)

    def redraw(self, letter: Letter) -> None:
        """Replace the letter whose button was tapped."""
        borrowed = not any(each.data.startswith("set:") for row in letter.buttons for each in row)
        if borrowed and (self.key or "").startswith(SETTINGS_KEY):
            way_back = [Button(label=f"‹ {tr('Settings')}", data="set:")]
            letter = letter.model_copy(update={"buttons": [*letter.buttons, way_back]})
        self.agent.outbox.post(self.address, letter, self.key)

    def say(self, prompt: Prompt) -> None:
        """Give it to the chat's model, as the owner's message."""
        self.reply(controls.say(self.agent, self.chat, prompt))

    def errand(self, title: str, *calls: tuple[str, dict[str, Any]], mode: Mode = Mode.FULL) -> Chat:
        return errands.start(self.agent, self.chat, title, *calls, mode=mode)

    def await_text(self, data: str) -> None:
        """If the owner's next act here is to write something, it taps `data`, and is the visit's `typed`."""
        self.agent.journal.note(self._awaiting, [data, self.key, time.time()])

    def end_awaiting(self) -> tuple[str, str | None] | None:
        """The data and the letter's key, if text was awaited and it is not too late."""
        if not (awaited := self.agent.journal.recall(self._awaiting)):
            return None
        self.agent.journal.note(self._awaiting, None)
        data, key, since = awaited
        return (data, key) if time.time() - since < errands.TEXT_SECONDS else None

    @property
    def _awaiting(self) -> str:
        return f"text awaited at {self.address.channel} {self.address.topic}"


OnCommand = Callable[[Visit, str], None]
OnButton = Callable[[Visit, str], str | None]  # returns the toast


@dataclass(frozen=True)
class Command:
    summary: str  # a `phrase`; empty: left out of /help
    handle: OnCommand


@dataclass
class Routes:
    commands: dict[str, Command] = field(default_factory=dict)
    buttons: dict[str, OnButton] = field(default_factory=dict)

    def command(self, name: str, summary: str = "") -> Callable[[OnCommand], OnCommand]:
        return lambda handle: _register(self.commands, name, Command(summary, handle)).handle

    def button(self, verb: str) -> Callable[[OnButton], OnButton]:
        return lambda handle: _register(self.buttons, verb, handle)

    def include(self, family: "Routes") -> None:
        for name, command in family.commands.items():
            _register(self.commands, name, command)
        for verb, handle in family.buttons.items():
            _register(self.buttons, verb, handle)

    @staticmethod
    def joined(*families: "Routes") -> "Routes":
        joined = Routes()
        for family in families:
            joined.include(family)
        return joined


def _register(table: dict[str, T], name: str, route: T) -> T:
    if table.setdefault(name, route) is not route:
        raise ValueError(f"Two handlers are registered as {name}.")
    return route


def back(data: str) -> Button:
    return Button(label=f"‹ {tr('Back')}", data=data)


def number(argument: str) -> int:
    """The id in a button's data, which a client is free to make up."""
    if not (argument.isascii() and argument.isdigit() and len(argument) < 18):
        raise Problem(tr("This button no longer works."))
    return int(argument)
