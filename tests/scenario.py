"""An owner who asks for each kind of work once, whatever befalls lodger, and counts what went wrong."""

import contextlib
import itertools
import re
import signal
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from tests.harness import Lodger
from tests.repositories import commit, git, publish
from tests.standins import Error, Model, Reply, Telegram, call, wait_for
from tests.tasks import shell

FAULTS = LOST, REPEATED, STUCK = "messages lost", "effects repeated", "runs stuck"
MARKED, UNKNOWN = 'second copies marked "(possible repeat)"', "steps reported as of unknown outcome"
PATIENCE = 90
SUMMARISE = "Summarise it."
STRANGER = 7
UNFINISHED = """
    SELECT 'update' FROM inbox WHERE state = 'new' UNION SELECT 'prompt' FROM queue
    UNION SELECT 'run' FROM runs WHERE state != 'ended' UNION SELECT 'letter' FROM outbox
    UNION SELECT 'schedule' FROM schedules WHERE next_due < ?
"""

_numbers = itertools.count(1)


class Stuck(Exception):
    pass


class Tally(Counter):
    def fault(self, kind, story):
        self[kind] += 1
        print(f"{kind}: {story}", flush=True)

    @property
    def faults(self):
        return {kind: self[kind] for kind in FAULTS if self[kind]}

    def __str__(self):
        kinds = dict.fromkeys([*(kind for kind in self if kind not in (*FAULTS, MARKED, UNKNOWN)), *FAULTS])
        allowed = [f"  allowed: {kind}: {self[kind]:,}" for kind in (MARKED, UNKNOWN)]
        return "\n".join([*(f"  {kind}: {self[kind]:,}" for kind in kinds), *allowed])


@dataclass
class Turn:
    name: str
    effects: list = field(default_factory=list)  # functions that say how often each has happened
    shows: list = field(default_factory=list)
    then: object = None  # the second half, for when lodger has come to rest

    @property
    def ask(self):
        return f"ask-{self.name}"

    @property
    def answer(self):
        return f"answer-{self.name}"


def chat(owner, turn):
    return [Reply(chunks=["Here it is: ", turn.answer])]


def approval(owner, turn):
    return [Reply(f"Working on {turn.name}", calls=[shell(owner.effect(turn))]), turn.answer]


def question(owner, turn):
    turn.shows.append(f"Blue {turn.answer}")
    asking = call("ask_user", question=f"Which colour for {turn.name}?", options=["Red", "Blue"])
    return [Reply(calls=[asking]), lambda request: f"{request.results[-1]} {turn.answer}"]


def subagent(owner, turn):
    task, report = f"task-{turn.name}", f"report-{turn.name}"
    owner.model.on(task, Reply(calls=[shell(owner.effect(turn))]), report)
    turn.effects.append(lambda: owner.count("log WHERE message ->> 'role' = 'user'", "message", task))
    turn.shows.append(report)
    delegating = call("subagent", name="helper", task=task, may_change=True)
    return [Reply(calls=[delegating]), lambda request: f"{request.results[-1]} {turn.answer}"]


def schedule(owner, turn):
    prompt, result = f"timely-{turn.name}", f"result-{turn.name}"
    owner.model.on(prompt, result)
    turn.effects.append(lambda: owner.count("schedules WHERE true", "prompt", prompt))

    def come_due():
        if owner.lodger.make_due(time.time() - 1, holding=prompt):
            turn.shows.append(result)
            owner.telegram.say("knock", user=STRANGER)  # The clock is checked whenever a poll returns.

    turn.then = come_due
    return [Reply(calls=[call("schedule", prompt=prompt, every="1d")]), turn.answer]


def push(owner, turn):
    here, remote = owner.lodger.workspace, owner.lodger.folder / "remote"
    if not remote.exists():
        publish(here, remote)
    # A second push would change nothing there, so connections are counted.
    git(here, "config", "remote.origin.receivepack", f"{owner.effect(turn)}; git-receive-pack")
    head = commit(here, "news", turn.name)
    turn.effects.append(lambda: int(git(remote, "rev-parse", "main") == head))
    return [Reply(calls=[call("git_push")]), turn.answer]


def compaction(owner, turn):
    summary, overflow = f"summary-{turn.name}", Error(400, "Too long.", "context_length_exceeded")
    owner.play(chat)
    owner.model.on(SUMMARISE, summary)
    turn.effects.append(lambda: owner.count("log WHERE true", "message", summary))
    turn.shows.append("Compacted")
    return [lambda request: turn.answer if summary in request.text else overflow]


ACTS = chat, approval, question, subagent, schedule, push, compaction


class Owner:
    """Taps each card once. Whenever lodger has been killed, it is started again with nothing more typed."""

    def __init__(self, lodger, tally):
        self.lodger, self.telegram, self.model, self.tally = lodger, lodger.telegram, lodger.model, tally
        self.on_start = lambda: None
        self._effects = lodger.folder / "effects"
        self._effects.touch()
        self._tapped, self._copies, self._polls = set(), Counter(), None
        self._last_entry = self._last_run = 0

    @classmethod
    @contextlib.contextmanager
    def at_a_new_home(cls, tally):
        """Work that never ends is counted, and ends the stay."""
        with tempfile.TemporaryDirectory() as folder, Telegram() as telegram, Model() as model:
            owner = cls(Lodger(Path(folder), telegram, model), tally)
            try:
                yield owner
            except Stuck as stuck:
                tally.fault(STUCK, f"{stuck}\n{telegram.transcript()}\n{owner.lodger.output[-3000:]}")
            finally:
                owner.lodger.kill()
            assert telegram.violations == model.violations == [], telegram.violations + model.violations

    def effect(self, turn):
        """A command that must run once."""
        turn.effects.append(lambda: self._effects.read_text().count(turn.name))
        return f"echo {turn.name} >> {self._effects}"

    def count(self, rows, column, text):
        return self.lodger.query(f"SELECT count(*) FROM {rows} AND instr({column}, ?)", text)[0][0]

    def play(self, act):
        turn = self.prepare(act)
        self.see_through(turn)
        self.account(turn)

    def prepare(self, act):
        turn = Turn(f"{act.__name__}-{next(_numbers):06}")
        self.model.on(turn.ask, *act(self, turn))
        return turn

    def see_through(self, turn):
        self.telegram.say(turn.ask)
        self.wait_for_rest()
        if turn.then:
            turn.then()
            self.wait_for_rest()

    def wait_for_rest(self):
        try:
            wait_for(self._attend, PATIENCE)
        except AssertionError:
            raise Stuck(f"Still unfinished: {self.lodger.query(UNFINISHED, time.time())}") from None

    def _attend(self):
        lodger, telegram = self.lodger, self.telegram
        if not lodger.process or lodger.exited:
            if lodger.process and lodger.process.returncode != -signal.SIGKILL:
                raise Stuck("lodger ended by itself")
            self._polls = len(telegram.called("getUpdates"))
            lodger.start(wait=False)
            self.on_start()
        if self._polls is not None and len(telegram.called("getUpdates")) <= self._polls:
            return False
        self._polls = None
        for card in telegram.showing(""):
            for button in card.buttons:
                wanted = re.search("Approve|Blue", button["text"])
                if wanted and button["callback_data"] not in self._tapped:
                    self._tapped.add(button["callback_data"])
                    telegram.tap(card, wanted[0])
        return not (telegram.unconfirmed or lodger.query(UNFINISHED, time.time()) or lodger.exited)

    def account(self, *turns):
        """Judge all that happened since the last time, and clear it away so that long runs stay quick."""
        shown, story = self.telegram.showing(""), f"in\n{self.telegram.transcript()}"
        unknown = len(self.telegram.showing("outcome is unknown"))
        self.tally[UNKNOWN] += bool(unknown)
        entries = self.lodger.query("SELECT id, source, message FROM log WHERE id > ?", self._last_entry)
        for turn in turns:
            heard = sum(source == "owner" and turn.ask in message for _, source, message in entries)
            for times, excused in [(heard, False), *((effect(), unknown) for effect in turn.effects)]:
                if times != 1 and (times or not excused):
                    self.tally.fault(REPEATED if times else LOST, f"{turn.name}, {times} times {story}")
            for text in [turn.answer, *turn.shows]:
                if not any(text in message.text for message in shown):
                    self.tally.fault(LOST, f"{text} {story}")
        for message in shown:
            self._look_for_a_copy(message, story)
        runs = self.lodger.query("SELECT id, outcome FROM runs WHERE id > ?", self._last_run)
        for _, outcome in runs:
            if outcome != "done":
                self.tally.fault(STUCK, f"a run ended as {outcome} {story}")
        self._last_entry = max([self._last_entry, *(entry[0] for entry in entries)])
        self._last_run = max([self._last_run, *(run[0] for run in runs)])
        self.telegram.messages[: len(shown)] = []
        self.telegram.calls.clear()
        self.model.requests.clear()

    def _look_for_a_copy(self, message, story):
        if "(possible repeat)" in message.history[0]:
            self.tally[MARKED] += 1
            return
        for name in set(re.findall(r"(?:answer-|result-|Working on |colour for )\w+-\d+", message.text)):
            self._copies[name] += 1
            if self._copies[name] > 1:
                self.tally.fault(REPEATED, f"{name} {story}")
