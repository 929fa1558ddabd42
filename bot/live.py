"""What the chat shows while a run works: streamed text, the progress card and "typing". All droppable."""

import time
from dataclasses import dataclass, field

from agent.core import Agent
from agent.events import Event, Posted, Resting, Streamed, Thinking, Working
from agent.letters import Letter
from agent.store.chats import Chat

FIRST_WORDS_GRACE = 0.003  # An answer that is complete by then goes out whole, with its sound.
PROGRESS_GRACE = 0.4  # Quicker work needs no card.
EDIT_GAP, LONGEST_EDIT_GAP = 1.5, 10
TYPING_GRACE, TYPING_GAP, TYPING_REPEATS = 0.7, 4.5, 12


@dataclass
class Preview:
    chat: Chat
    key: str
    due: float
    card: Letter | None = None  # None: it is streamed text
    pieces: list[str] = field(default_factory=list)
    changed: bool = True
    updates: int = 0

    @property
    def tokens_needed(self) -> int:
        """Only the first words may take the budget's last token."""
        return 1 if self.card is None and not self.updates else 2


@dataclass
class Typing:
    chat: Chat
    due: float
    left: int = TYPING_REPEATS


class Live:
    def __init__(self, channel: str, agent: Agent) -> None:
        self._channel, self._agent = channel, agent
        self.previews: dict[str, Preview] = {}
        self.typing: dict[int, Typing] = {}

    def hear(self, event: Event) -> None:
        now = time.monotonic()
        match event:
            case Posted(key=key):
                self.previews.pop(key, None)
            case Resting(chat):
                self.previews = {key: each for key, each in self.previews.items() if each.chat.id != chat.id}
                self.typing.pop(chat.id, None)
            case Thinking(chat, key) if chat.channel == self._channel:
                self.typing.setdefault(chat.id, Typing(chat, now + TYPING_GRACE))
                if key in self.previews:
                    self.previews[key].pieces, self.previews[key].changed = [], False
            case Streamed(chat, key, text) if chat.channel == self._channel:
                self.typing.pop(chat.id, None)
                preview = self.previews.setdefault(key, Preview(chat, key, now + FIRST_WORDS_GRACE))
                preview.pieces.append(text)
                preview.changed = True
            case Working(chat, key, card) if chat.channel == self._channel:
                self.typing.pop(chat.id, None)
                preview = self.previews.setdefault(key, Preview(chat, key, now + PROGRESS_GRACE))
                preview.card, preview.changed = card, True

    def letter(self, preview: Preview) -> Letter:
        if preview.card and self._agent.config.progress == "none":
            return preview.card.model_copy(update={"code": ""})  # A tool may have added its latest line.
        return preview.card or Letter(markdown=self._agent.secrets.mask_unfinished("".join(preview.pieces)))

    def note_update(self, preview: Preview) -> None:
        """Telegram punishes quick edits with long waits, so they are spaced out, more so in a long run."""
        preview.updates += 1
        pause = time.monotonic() + min(EDIT_GAP + preview.updates // 10 * 0.5, LONGEST_EDIT_GAP)
        for each in self.previews.values():
            if each.updates:
                each.due = pause

    def note_typing(self, typing: Typing) -> None:
        typing.due, typing.left = time.monotonic() + TYPING_GAP, typing.left - 1
