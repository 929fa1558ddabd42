"""What lodger says to its owner, in a form that every channel can draw."""

from typing import Literal, NamedTuple

from pydantic import BaseModel


class Address(NamedTuple):
    channel: str
    topic: int = 0


class Button(BaseModel, frozen=True):
    label: str
    data: str  # "verb:argument"; it comes back when the button is pressed
    style: Literal["success", "danger"] | None = None


def in_rows(buttons: list[Button], width: int) -> list[list[Button]]:
    return [buttons[start : start + width] for start in range(0, len(buttons), width)]


class Attachment(BaseModel, frozen=True):
    """A file in the outbox's spool. `Outbox.attach` makes one."""

    id: str
    name: str
    size: int
    photo: bool = False
    plays_as: Literal["voice", "audio", "video"] | None = None


class Letter(BaseModel, frozen=True):
    """The fields are drawn in this order. Only `markdown` is parsed: all the others stay text."""

    attachment: Attachment | None = None
    album: list[Attachment] = []  # up to nine more pictures, after the attachment
    place: tuple[float, float] | None = None  # a map pin: latitude, longitude
    title: str = ""
    text: str = ""
    quote: str = ""
    code: str = ""  # shown exactly, hidden characters included
    language: str = ""
    markdown: str = ""
    folded: str = ""  # This and the next stay out of sight until the owner opens them.
    folded_code: str = ""
    note: str = ""
    buttons: list[list[Button]] = []
    notify: bool = False

    @property
    def files(self) -> list[Attachment]:
        return [self.attachment, *self.album] if self.attachment else []
