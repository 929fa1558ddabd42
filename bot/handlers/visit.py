"""What a handler is given, and how it declares itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from agent.core import Agent
from agent.errors import Problem
from agent.language import tr
from agent.letters import Address, Letter
from agent.store.chats import Chat
from agent.store.queue import Prompt
from scheduler.timer import Scheduler

T = TypeVar("T")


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
        self.agent.outbox.post(self.address, letter, self.key)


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

    @staticmethod
    def joined(*families: "Routes") -> "Routes":
        joined = Routes()
        for family in families:
            for name, command in family.commands.items():
                _register(joined.commands, name, command)
            for verb, handle in family.buttons.items():
                _register(joined.buttons, verb, handle)
        return joined


def _register(table: dict[str, T], name: str, route: T) -> T:
    if table.setdefault(name, route) is not route:
        raise ValueError(f"Two handlers are registered as {name}.")
    return route


def number(argument: str) -> int:
    """The id in a button's data, which a client is free to make up."""
    if not (argument.isascii() and argument.isdigit() and len(argument) < 18):
        raise Problem(tr("This button no longer works."))
    return int(argument)
