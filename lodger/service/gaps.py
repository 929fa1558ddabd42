"""After a time out of reach: how long it was, why, and what became of the work."""

import sqlite3
import time
from contextlib import suppress
from datetime import datetime

from pydantic import BaseModel

from agent import decisions
from agent.core import Agent
from agent.language import phrase, tr, trn
from agent.letters import Address, Letter
from agent.store.calls import CallState
from agent.store.runs import RunState
from agent.text import duration, moment, one_line
from bot.courier import CHANNEL
from device.service import limits
from device.termux import on_phone
from scheduler.occurrences import LATE_SECONDS

WORTH_TELLING_SECONDS = 150  # Telegram drops a tap that was not fetched by then.
CLOCK_SLACK_SECONDS = 60
LISTED = 10

# The journal holds these in English.
KILLED = phrase("I was killed, or crashed")
REBOOTED = phrase("the device restarted")
STOPPED = phrase("I was stopped")
ASLEEP = phrase("the device slept, or froze me")


class Clues(BaseModel):
    """What has happened since the last poll. It is in the journal, as more restarts may come first."""

    ending: str | None = None
    down_seconds: float = 0
    resumed: int = 0
    trouble: str | None = None
    trouble_since: float = 0


class Gaps:
    def __init__(self, agent: Agent) -> None:
        self._agent, self._journal = agent, agent.journal

    @property
    def _clues(self) -> Clues:
        return Clues(**self._journal.recall("gap clues") or {})

    def _note(self, **clues: object) -> None:
        self._journal.note("gap clues", self._clues.model_dump() | clues)

    def note_start(self, after_crash: bool, silence: float) -> None:
        """Call it before the unfinished runs move on."""
        uptime = time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))
        booted = time.time() - uptime
        rebooted = booted > (self._journal.recall("booted") or booted) + CLOCK_SLACK_SECONDS
        ending = REBOOTED if rebooted else self._clues.ending or (KILLED if after_crash else STOPPED)
        with self._journal.transaction(durable=False):
            self._journal.note("booted", booted)
            self._note(ending=ending, down_seconds=silence, resumed=self._runs_under_way())

    def note_trouble(self, trouble: str | None) -> None:
        with suppress(sqlite3.OperationalError):
            if trouble and not self._clues.trouble:
                self._note(trouble=trouble, trouble_since=time.time())

    def close(self, since: float, sleep_is_expected: bool) -> None:
        """Polling works, for the first time after `since`."""
        clues, seconds = self._clues, time.time() - since
        with self._journal.transaction(durable=False):
            self._journal.note("gap clues", None)
            if seconds <= WORTH_TELLING_SECONDS:
                return
            causes = _causes(clues, seconds)
            self._journal.note("last gap", [time.time(), seconds, causes])
            if not (sleep_is_expected and causes in ([ASLEEP], [KILLED])):
                self._report(since, seconds, causes, clues.resumed)

    def status(self) -> str:
        if not (gap := self._journal.recall("last gap")):
            return tr("Last gap: none")
        end, seconds, causes = gap
        until = moment(datetime.fromtimestamp(end, self._agent.zone))
        return tr(
            "Last gap: {duration}, until {until}. {explanation}",
            duration=duration(seconds),
            until=until,
            explanation=_explained(causes),
        )

    def _report(self, since: float, seconds: float, causes: list[str], resumed: int) -> None:
        """One message, and one more in each other topic where a card waits."""
        opening, main = tr("I was out of reach for {duration}.", duration=duration(seconds)), Address(CHANNEL)
        waiting = self._waiting_cards()
        for address in dict.fromkeys([main, *waiting]):
            lines = [opening]
            if address == main:
                lines = [f"{opening} {_explained(causes)}"]
                lines += [
                    trn("I resumed {n} unfinished run.", "I resumed {n} unfinished runs.", resumed)
                ] * bool(resumed)
                lines += _listed(tr("Ran late:"), self._late(since))
            lines += _listed(tr("A tap from that time may be lost. Still waiting:"), waiting.get(address, []))
            # The key makes a report that a kill repeats replace the first.
            self._agent.outbox.post(
                address, Letter(text="\n".join(lines)), f"gap:{since:.0f}:{address.topic}"
            )

    def _runs_under_way(self) -> int:
        agent = self._agent
        runs = filter(None, (agent.runs.unfinished(chat.id) for chat in agent.chats.unfinished()))
        return sum(
            run.state is RunState.RUNNING
            and not any(call.state is CallState.WAITING for call in agent.calls.open(run.id))
            for run in runs
        )

    def _late(self, since: float) -> list[str]:
        sql = """
            SELECT title FROM chats JOIN (
                SELECT min(due) AS due, min(chat_id) AS id FROM occurrences
                WHERE due >= ? GROUP BY schedule_id
            ) USING (id)
            WHERE coalesce((SELECT min(started_at) FROM runs WHERE chat_id = chats.id), ?) - due > ?
        """
        return self._journal.column(sql, since, time.time(), LATE_SECONDS)

    def _waiting_cards(self) -> dict[Address, list[str]]:
        agent = self._agent
        cards: dict[Address, list[str]] = {}
        for waiting in decisions.on(agent, CHANNEL):
            cards.setdefault(waiting.chat.address, []).append(waiting.card.summary)
        for chat in agent.chats.unfinished():
            if chat.channel == CHANNEL and (run := agent.runs.unfinished(chat.id)) and run.parked_key:
                cards.setdefault(chat.address, []).append(tr("A run is paused. /resume goes on."))
        return cards


def _causes(clues: Clues, seconds: float) -> list[str]:
    """A brief trouble or restart at the end of a long gap is not its cause."""
    troubled = time.time() - clues.trouble_since if clues.trouble else 0
    rest = seconds - troubled
    causes = []
    if rest > min(WORTH_TELLING_SECONDS, seconds / 2):
        causes.append(clues.ending if clues.ending and clues.down_seconds > rest / 2 else ASLEEP)
    if clues.trouble and troubled >= min(WORTH_TELLING_SECONDS, seconds / 2):
        causes.append(clues.trouble)
    return causes


def _explained(causes: list[str]) -> str:
    text = tr("Likely cause: {causes}.", causes=tr("; then ").join(map(tr, causes)).rstrip("."))
    return f"{text} {tr(limits.ADVICE)}" if {KILLED, ASLEEP} & {*causes} and on_phone() else text


def _listed(heading: str, items: list[str]) -> list[str]:
    more = [tr("and {number} more", number=len(items) - LISTED)] * (len(items) > LISTED)
    return [heading, *(f"• {one_line(item, 200)}" for item in items[:LISTED]), *more] if items else []
