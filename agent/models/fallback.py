"""The fallback chain. A model that is out of action is benched for a while, and the next one stands in."""

import contextlib
import time
from typing import TypedDict

from agent.core import Agent
from agent.errors import Problem
from agent.language import tr
from agent.letters import Letter
from agent.models.known import Model, is_nearby, look_up
from agent.providers.errors import Fault, ProviderError
from agent.providers.provider import Provider
from agent.store.chats import Chat
from agent.text import lines, sentences

SHORTEST_BENCH = 60
LONGEST_BENCH = 600  # An account can be topped up at any time.


class Setback(TypedDict):
    since: float
    seconds: float
    why: str
    offline: bool


def may_take_data(agent: Agent, provider: Provider) -> bool:
    """A stand-in needs more than a key: the owner chose the chat's own model for this data, but not it."""
    return (is_nearby(provider) and not provider.may_log) or bool(agent.journal.recall(provider.clearance))


def forgive(agent: Agent) -> None:
    """Give every model a fresh try."""
    agent.journal.write("DELETE FROM facts WHERE name = 'benched'")


class Chain:
    """The models that may answer a chat now, its own first. Change it inside a transaction."""

    def __init__(self, agent: Agent, chat: Chat) -> None:
        self._agent, self._chat = agent, chat
        self.own = look_up(agent, chat.model)
        self._models, self._barred = {self.own.name: self.own}, []
        self._benched: dict[str, Setback] = agent.journal.recall("benched") or {}
        for name in agent.config.fallback:
            with contextlib.suppress(Problem):  # Its provider may have left the config.
                spare = look_up(agent, name)
                trusted = spare.provider is self.own.provider or may_take_data(agent, spare.provider)
                if not trusted and agent.log.holds_local_data(chat):
                    self._barred.append(spare.name)
                elif spare.provider.usable:
                    self._models.setdefault(spare.name, spare)
        self.model = self._first_ready() or self.own

    def _first_ready(self) -> Model | None:
        def is_ready(name: str) -> bool:
            setback = self._benched.get(name)
            return not (setback and 0 <= time.time() - setback["since"] < setback["seconds"])

        return next((model for name, model in self._models.items() if is_ready(name)), None)

    @property
    def on_probation(self) -> bool:
        """The model failed last time, so it gets a single try."""
        return len(self._models) > 1 and self.model.name in self._benched

    def step_aside(self, error: ProviderError) -> bool:
        """Bench the model. False if there is none to take its place."""
        if len(self._models) == 1:
            return False
        self._benched[self.model.name] = Setback(
            since=time.time(),
            seconds=min(max(error.wait, SHORTEST_BENCH), LONGEST_BENCH),
            why=str(error),
            offline=error.fault is Fault.UNREACHABLE,
        )
        self._save()
        return self._first_ready() is not None

    def await_network(self) -> bool:
        """Let those that could not be reached be tried again. False if there are none."""
        waiting = [each for name, each in self._benched.items() if name in self._models and each["offline"]]
        for setback in waiting:
            setback["seconds"] = 0
        if waiting:
            self._save()
        return bool(waiting)

    def account_of(self, error: ProviderError) -> str:
        """Why no model answers."""
        failed = [f"{name}: {self._benched[name]['why']}" for name in self._models if name in self._benched]
        barred = (
            tr("{name} was passed over: this chat holds local data. /model can allow that.", name=name)
            for name in self._barred
        )
        return lines(*(failed if len(self._models) > 1 else [str(error)]), *barred)

    def answered(self) -> None:
        """Tell the owner if another model has answered than last time."""
        journal, chat, name = self._agent.journal, self._chat, self.model.name
        fact = f"stand-in {chat.channel} {chat.topic} {self.own.name}"
        if (journal.recall(fact) or self.own.name) != name:
            journal.note(fact, name)
            if name == self.own.name:
                text = tr("{model} is back.", model=name)
            else:
                change = tr("{model} stands in until {usual} is back.", model=name, usual=self.own.name)
                text = sentences(change, self._benched[self.own.name]["why"])
            self._agent.outbox.post(chat.address, Letter(text=text))
        if self._benched.pop(name, None):
            self._save()

    def _save(self) -> None:
        self._agent.journal.note("benched", self._benched)
