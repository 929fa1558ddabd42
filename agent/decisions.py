"""What the owner can do with a card, from any channel. Call these inside a transaction."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.cards import Card
from agent.core import Agent
from agent.errors import Problem
from agent.events import Stirred
from agent.language import phrase, tr
from agent.letters import Address, Letter
from agent.secrets import MASK
from agent.steps.results import close_call, show_outcome
from agent.store.calls import Call, CallState
from agent.store.chats import Chat
from agent.store.grants import Rule
from agent.store.queue import Prompt
from agent.store.runs import Run, RunState
from agent.text import lines, one_line

ANSWERED = "The owner answered: "  # starts the result of a question
EDIT_SECONDS = 600  # After this, typed text is a message again, not a correction.


@dataclass(frozen=True)
class Waiting:
    """A card that still waits for the owner."""

    agent: Agent
    call: Call
    card: Card
    key: str

    @property
    def chat(self) -> Chat:
        return self.agent.chats.get(self.agent.runs.get(self.call.run_id).chat_id)

    def show(self) -> None:
        self.agent.outbox.post(self.chat.address, self.card.waiting(self.key), self.key)

    def approve(self, granting: Sequence[Rule] = (), schedule_id: int = 0) -> None:
        if self.card.question:
            raise Problem(tr("This is a question, not a request for approval."))
        granting = [*granting, *filter(None, [self.card.covers])]
        for rule in granting:
            self.agent.grants.add(rule, self.call.project, schedule_id)
        self.agent.calls.change(self.call, state=CallState.APPROVED)
        allowed = phrase("Allowed for this schedule, {rule}") if schedule_id else phrase("Allowed, {rule}")
        self._settle(lines(tr("✅ Approved"), *(tr(allowed, rule=rule) for rule in granting)))

    def deny(self) -> None:
        self.refuse("Denied by the owner. It did not run; do not try it another way.", tr("🚫 Denied"))

    def refuse(self, result: str, outcome: str) -> None:
        close_call(self.agent, self.chat, self.call, result, CallState.DENIED)
        self._settle(outcome)

    def begin_edit(self) -> None:
        if not self.card.editable:
            raise Problem(tr("This cannot be edited."))
        self.agent.calls.change(self.call, editing_since=time.time())
        text = (
            tr("Send the corrected command. You will see it once more before it runs.")
            if self.card.editable == "command"
            else tr("Send the corrected text. You will see it once more before it is used.")
        )
        self.agent.outbox.post(self.chat.address, Letter(text=text, code=self.card.detail))

    def correct(self, text: str) -> None:
        assert self.card.editable
        arguments = {**(self.call.request.arguments or {}), self.card.editable: self.agent.secrets.mask(text)}
        request = self.call.request.model_copy(update={"arguments": arguments})
        self._settle(tr("✏️ Replaced by your correction"))
        changes = {"request": request, "edited": True, "card_key": None}
        self.agent.calls.change(self.call, state=CallState.NEW, **changes)

    def pick(self, index: int) -> None:
        question = self.card.question
        if not question or not 0 <= index < len(question.options):
            raise Problem(tr("That is not one of the choices."))
        if not question.several:
            return self.answer(question.options[index])
        question = question.model_copy(update={"picked": sorted({*question.picked} ^ {index})})
        card = self.card.model_copy(update={"question": question})
        self.agent.calls.change(self.call, card=card)
        return self.agent.outbox.revise(self.chat.address, card.waiting(self.key), self.key)

    def choose(self, indexes: list[int]) -> None:
        """Answer with exactly these choices, whatever is ticked."""
        assert self.card.question
        question = self.card.question.model_copy(update={"picked": indexes})
        replace(self, card=self.card.model_copy(update={"question": question})).answer()

    def answer(self, typed: str = "") -> None:
        """Answer a question with the ticked choices and `typed`."""
        if not (question := self.card.question):
            raise Problem(tr("This is a request for approval, not a question."))
        if question.secret and typed != MASK:
            raise Problem(tr("This asks for a secret. Send it in the chat, as a text message of its own."))
        parts = [*(question.options[index] for index in question.picked), typed]
        text = "; ".join(filter(None, parts)) or tr("none of these")
        close_call(self.agent, self.chat, self.call, ANSWERED + text)
        self._settle(tr("You answered: {answer}", answer=one_line(self.agent.secrets.mask(text), 200)))

    def _settle(self, outcome: str) -> None:
        chat = self.chat
        if self.agent.runs.get(self.call.run_id).state is not RunState.RUNNING:
            outcome = lines(outcome, tr("The run is paused: /resume goes on."))
        show_outcome(self.agent, chat, self.call, outcome)
        self.agent.emit(Stirred(chat.id))


def _waiting(agent: Agent, calls: Sequence[Call]) -> list[Waiting]:
    return [
        Waiting(agent, call, call.card, call.card_key)
        for call in calls
        if call.state is CallState.WAITING and call.card and call.card_key
    ]


def under(agent: Agent, key: str) -> Waiting | None:
    call = agent.calls.with_card(key)
    return next(iter(_waiting(agent, [call] if call else [])), None)


def on(agent: Agent, channel: str) -> list[Waiting]:
    return _waiting(agent, agent.calls.waiting_on(channel))


def in_run(agent: Agent, run: Run) -> list[Waiting]:
    return _waiting(agent, agent.calls.open(run.id))


def being_edited(agent: Agent, address: Address) -> Waiting | None:
    here = [waiting for waiting in on(agent, address.channel) if waiting.chat.address == address]
    latest = max(here, key=lambda waiting: waiting.call.editing_since or 0, default=None)
    return latest if latest and time.time() - (latest.call.editing_since or 0) < EDIT_SECONDS else None


def answer_open_question(agent: Agent, run: Run, prompt: Prompt) -> bool:
    """Typed text answers the run's first question, unless an approval waits too: that it withdraws."""
    cards = in_run(agent, run)
    if not cards or not all(waiting.card.question for waiting in cards):
        return False
    cards[0].answer(prompt.text)
    return True
