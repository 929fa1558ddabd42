"""The terminal as a channel: the same desk and outbox as Telegram's, drawn as plain text."""

import itertools
import time

from agent import decisions, secret_entry
from agent.core import Agent
from agent.driver import Driver
from agent.errors import Problem
from agent.events import Event, Posted, Resting, Streamed, Thinking, Working
from agent.letters import Address, Attachment, Button, Letter
from agent.store.outbox import Envelope
from agent.store.queue import Prompt
from agent.text import well_formed
from bot.desk import Desk
from bot.handlers.visit import Typed
from bot.rich import visible
from lodger.wire import Line

ADDRESS = Address("terminal")

# Text from a model must not be able to move the cursor, and so redraw a card.
_NO_CONTROLS = dict.fromkeys({*range(32), *range(127, 160)} - {ord("\n"), ord("\t")})


class Terminal:
    def __init__(self, agent: Agent, desk: Desk, driver: Driver) -> None:
        self._agent, self._desk, self._driver = agent, desk, driver
        self._attended = False

    async def attend(self, line: Line) -> None:
        if self._attended:
            raise Problem("`lodger chat` is already open in another terminal.")
        session = _Session(self._agent, self._desk, self._driver, line)
        self._attended = True
        self._agent.listeners.append(session.hear)
        try:
            session.open()
            while request := await line.receive():
                session.read(well_formed(request["line"]))
        finally:
            self._attended = False
            self._agent.listeners.remove(session.hear)


class _Session:
    def __init__(self, agent: Agent, desk: Desk, driver: Driver, line: Line) -> None:
        self._agent, self._desk, self._driver, self._line = agent, desk, driver, line
        self._choices: dict[
            int, tuple[str, Button]
        ] = {}  # by the number that picks each, with its letter's key
        self._streamed, self._printed = "", ""
        self._lines_read = 0
        self._last_key: str | None = None  # What is typed under a letter is a reply to it.

    def open(self) -> None:
        self._deliver()
        for waiting in decisions.on(self._agent, ADDRESS.channel):
            if all(key != waiting.key for key, _ in self._choices.values()):
                waiting.show()
        self._report()

    def read(self, text: str) -> None:
        self._lines_read += 1
        choice = self._choice(text.strip())
        self._choices = {n: pair for n, pair in self._choices.items() if self._still_waits(pair[0])}
        newest = max(self._choices.items(), default=None)
        key = newest[1][0] if newest else None
        with self._agent.journal.transaction():
            if secret_entry.take(self._agent, ADDRESS, text, self._last_key, self._desk.menu()):
                self._print("Clear this terminal if others can see it.\n")
            elif choice and (toast := self._desk.tap(ADDRESS, choice[1].data, choice[0])):
                self._print(f"{toast}\n")
            elif not choice and text.strip():
                self._desk.read(ADDRESS, Typed(Prompt(text=text, at=time.time()), text, text, reply_key=key))
        self._report()

    def _choice(self, text: str) -> tuple[str, Button] | None:
        named = [pair for pair in self._choices.values() if pair[1].label.lower() == text.lower()]
        numbered = [pair for number, pair in self._choices.items() if str(number) == text]
        return next(iter(named or numbered), None)

    def _still_waits(self, key: str) -> bool:
        """A menu's numbers hold for one line only; a card's until it is decided."""
        return bool(decisions.under(self._agent, key) or self._agent.runs.parked_under(key))

    def hear(self, event: Event) -> None:
        match event:
            case Posted(address) if address == ADDRESS:
                self._deliver()
            case Thinking(chat) if chat.address == ADDRESS:
                self._end_stream()
            case Streamed(chat, _, text) if chat.address == ADDRESS:
                self._streamed += text
                safe = self._agent.secrets.mask_unfinished(self._streamed)
                if safe.startswith(self._printed):
                    self._print(safe[len(self._printed) :])
                    self._printed = safe
            case Working(chat, label=label) if chat.address == ADDRESS:
                self._print(f"· {label}\n")
            case Resting(chat) if chat.address == ADDRESS:
                self._report()

    def _deliver(self) -> None:
        while envelope := self._agent.outbox.oldest(ADDRESS.channel):
            self._draw(envelope)
            self._agent.outbox.remove(envelope)

    def _draw(self, envelope: Envelope) -> None:
        letter, key = envelope.letter, envelope.key
        numbers = [number for number, pair in self._choices.items() if pair[0] == key]
        for number in numbers:
            del self._choices[number]
        if envelope.revision and not letter.buttons:
            return
        self._last_key = key
        if self._printed and letter.markdown.startswith(self._printed):
            self._print(letter.markdown[len(self._printed) :])
            letter = Letter(note=letter.note)
        self._end_stream()
        code = "\n".join(f"    {line}" for line in visible(letter.code).split("\n")) if letter.code else ""
        free = itertools.count(max(self._choices, default=0) + 1)
        offered = {next(free): (key, button) for row in letter.buttons for button in row}
        self._choices |= offered
        buttons = "  ".join(f"[{number}] {button.label}" for number, (_, button) in offered.items())
        file = "\n".join(map(self._save, letter.files))
        place = "Place: {}, {}".format(*letter.place) if letter.place else ""
        blocks = (file, place, letter.title, letter.text, code, letter.markdown, letter.note, buttons)
        self._print("".join(f"{block}\n" for block in blocks if block))

    def _save(self, attachment: Attachment) -> str:
        try:
            return f"Saved as {self._agent.outbox.spool.keep(attachment)}"
        except OSError as error:
            return f"{attachment.name} could not be saved: {error.strerror}."

    def _end_stream(self) -> None:
        if self._printed:
            self._print("\n")
        self._streamed, self._printed = "", ""

    def _report(self) -> None:
        if not any(map(self._driver.is_busy, self._agent.chats.unfinished_at(ADDRESS))):
            self._line.send(ready=self._lines_read)

    def _print(self, text: str) -> None:
        if text:
            self._line.send(print=well_formed(text).translate(_NO_CONTROLS))
