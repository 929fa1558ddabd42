"""What a tool call would do, worked out before it does anything. The gate and the card both read this."""

import hashlib
from dataclasses import dataclass, field
from enum import Flag, auto

from pydantic import BaseModel


class Effect(Flag):
    NONE = 0
    READ = auto()
    EDIT = auto()
    RUN = auto()
    SCHEDULE = auto()
    DEVICE = auto()  # control the phone
    PERSONAL = auto()  # touch messages, contacts, whereabouts and the like
    SEND = auto()  # carry something off this device
    STANDING = auto()  # change what later chats are told


class Question(BaseModel, frozen=True):
    options: list[str]
    several: bool
    picked: list[int] = []
    secret: str | None = None  # the answer is stored under this name, and goes nowhere else
    asked_at: float = 0


@dataclass(frozen=True)
class Action:
    title: str
    effects: Effect
    subject: str = ""
    detail: str = ""  # the command, or the diff
    language: str = ""
    remark: str = ""  # shown, but free to change before the tap
    paths: tuple[str, ...] = ()  # the files and folders that a file tool works on, absolute
    outside: bool = False  # it touches files outside the workspace
    risk: str | None = None  # whole sentences, translated; such an action asks below `full`
    always_asks: bool = False  # even in `full`
    exact: str | None = None  # what an exact grant must name; None if no grant can cover it
    prefixes: tuple[str, ...] = ()  # prefix grants that cover it, if all are held
    unseen: str = ""  # what else the effect hangs on, such as the text of a script
    question: Question | None = None
    app: str = ""  # the phone app that it works in; one card covers a run's ordinary actions there
    outgoing: bool = False  # it hands the model's words to an app, which could carry them out
    made_up: bool = False  # it visits an address that the model wrote itself, which could carry data out
    picture: bytes = field(default=b"", repr=False)  # a PNG for the card

    @property
    def seal(self) -> str:
        """Changes if the action is no longer the one that a card showed."""
        risk = self.risk and self.risk.removeprefix("It ").removesuffix(".")  # as cards of 0.1 sealed it
        shown = (self.title, self.subject, self.detail, self.outside, risk, self.unseen)
        return hashlib.sha256(repr(shown).encode()).hexdigest()
