"""Recording what each model call used, and the limits on that."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from agent.config import LimitsConfig
from agent.core import Agent
from agent.language import phrase, tr, trn
from agent.models.known import Model, is_nearby
from agent.providers.base import ModelInfo, Reply, Request
from agent.shrinking import tokens_in, tokens_of
from agent.store.chats import Chat
from agent.store.runs import Run
from agent.text import duration, sentences

# For a hosted model whose price nobody lists. It is a dear one's, so that the cap errs on the safe side.
ASSUMED = ModelInfo("", input_price=5, output_price=25, cached_price=0.5)
FREE = ModelInfo("", input_price=0, output_price=0)
CACHE_WRITE_FACTOR = 1.25
LARGE_CALL = 50_000  # tokens: more than a model on a phone or a home server is usually given

REACHED = {
    "run": phrase("This run has used {used}, and {setting} is {limit}."),
    "day": phrase("Today has used {used}, and {setting} is {limit}."),
    "schedule": phrase("This run has used {used}, and the schedule's limit is {limit}."),
}
_FREE_ENDINGS = (":free", "/free")
_SUMS = {"tokens": "input_tokens + output_tokens", "dollars": "dollars", "minutes": "seconds / 60"}


def prices_of(model: Model) -> ModelInfo:
    if model.provider.config.sign_in_url:  # A plan is paid for by the month.
        return FREE
    if model.info.input_price is not None and model.info.output_price is not None:
        return model.info
    return FREE if is_nearby(model.provider) or model.name.endswith(_FREE_ENDINGS) else ASSUMED


def _may_pass_on_a_bill(model: Model) -> bool:
    """A nearby server that takes a key and names no price could be a gateway to a hosted model."""
    surely_free = model.provider.config.sign_in_url or model.name.endswith(_FREE_ENDINGS)
    return prices_of(model) is FREE and model.provider.has_key and not surely_free


def _dollars(prices: ModelInfo, reply: Reply) -> float:
    if reply.cost is not None:
        return max(reply.cost, 0)
    price = prices.input_price or 0
    fresh = max(reply.input_tokens - reply.cached_tokens - reply.cache_write_tokens, 0)
    return (
        (fresh + reply.cache_write_tokens * CACHE_WRITE_FACTOR) * price
        + reply.cached_tokens * (price if prices.cached_price is None else prices.cached_price)
        + reply.output_tokens * (prices.output_price or 0)
    ) / 1e6


def amount(value: float, unit: str) -> str:
    if unit == "dollars":
        return f"${value:.4f}" if 0 < value < 0.01 else f"${value:,.2f}"
    if unit == "tokens":
        return trn("{n:,} token", "{n:,} tokens", round(value))
    return tr("{time} of work", time=duration(value * 60))


class Excess(NamedTuple):
    fact: str  # holds how much had been used when the owner last said to go on
    used: float
    reached: str

    @property
    def text(self) -> str:
        return sentences(self.reached, tr("Continue allows that much again."))


class Meter:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self.limits: LimitsConfig | None = None
        self.unrecorded: defaultdict[int, float] = defaultdict(float)  # by run: its tools' seconds

    @property
    def today(self) -> str:
        return datetime.now(self._agent.zone).date().isoformat()

    def record(
        self, chat: Chat, run: Run, model: Model, request: Request, reply: Reply, seconds: float
    ) -> Run:
        """Call it in the reply's transaction."""
        if not reply.input_tokens:  # A server that does not count must not escape the limits.
            reply = replace(reply, input_tokens=tokens_of(request), output_tokens=tokens_in([reply.message]))
        prices, family = prices_of(model), self._family(chat)
        if reply.input_tokens + reply.output_tokens >= LARGE_CALL and _may_pass_on_a_bill(model):
            prices = ASSUMED
        dollars, assumed = _dollars(prices, reply), prices is ASSUMED and reply.cost is None
        self._agent.journal.insert(
            "usage",
            day=self.today,
            chat_id=chat.id,
            run_id=self._head(family, run).id,
            model=model.name,
            schedule=next((each.title for each in reversed(family) if each.scheduled), None),
            input_tokens=reply.input_tokens,
            cached_tokens=reply.cached_tokens,
            output_tokens=reply.output_tokens,
            dollars=dollars,
            assumed=assumed,
            summary=run.compacting,
            seconds=seconds + self.unrecorded.pop(run.id, 0),
        )
        return self._agent.runs.change(
            run,
            input_tokens=run.input_tokens + reply.input_tokens,
            output_tokens=run.output_tokens + reply.output_tokens,
            cost=run.cost if assumed or not (dollars or reply.cost == 0) else (run.cost or 0) + dollars,
        )

    def last_size(self, chat: Chat) -> int:
        """The chat's tokens as its provider last counted them; 0 after a summary."""
        sql = "SELECT (input_tokens + output_tokens) * (NOT summary) FROM usage WHERE chat_id = ?"
        return self._agent.journal.value(f"{sql} ORDER BY id DESC LIMIT 1", chat.id) or 0

    def excesses(self, chat: Chat, run: Run, model: Model) -> Iterator[Excess]:
        """The limits that stand in the way of a call to `model`."""
        journal, family = self._agent.journal, self._family(chat)
        limits = dict(self.limits or {})
        own = [each.dollar_limit for each in family if each.dollar_limit is not None]
        spans = {"run": ("run_id", self._head(family, run).id), "day": ("day", self.today)}
        for name, limit in (limits | {"run_dollars": min(own)} if own else limits).items():
            span, _, unit = name.partition("_")
            is_own = bool(own) and name == "run_dollars"
            if not (limit or is_own) or (unit == "dollars" and self._is_free(model)):
                continue
            column, which = spans[span]
            used = journal.value(f"SELECT total({_SUMS[unit]}) FROM usage WHERE {column} = ?", which)
            used += self.unrecorded.get(run.id, 0) / 60 * (unit == "minutes")
            fact = f"went on {name} {which}"
            if (since := used - (journal.recall(fact) or 0)) >= limit and since:
                wording = REACHED["schedule" if is_own else span]
                text = tr(
                    wording, used=amount(used, unit), limit=amount(limit, unit), setting=f"limits.{name}"
                )
                yield Excess(fact, used, text)

    def extend(self, chat: Chat, run: Run, model: Model) -> None:
        for excess in self.excesses(chat, run, model):
            self._agent.journal.note(excess.fact, excess.used)

    def _is_free(self, model: Model) -> bool:
        """Whatever its prices say, it is not if its last call cost something."""
        prices = prices_of(model)
        sql = "SELECT dollars * (? OR NOT assumed) FROM usage WHERE model = ? ORDER BY id DESC LIMIT 1"
        billed = self._agent.journal.value(sql, _may_pass_on_a_bill(model), model.name)
        return not (prices.input_price or prices.output_price or billed)

    def _family(self, chat: Chat) -> list[Chat]:
        """The chat, the one that it works for, and so on up."""
        return [chat, *(self._family(self._agent.chats.get(chat.parent_id)) if chat.parent_id else ())]

    def _head(self, family: list[Chat], run: Run) -> Run:
        """The run that pays for this one."""
        above = (self._agent.runs.unfinished(chat.id) for chat in reversed(family[1:]))
        return next(filter(None, above), run)
