"""A prompt from a script, and the answer that it got."""

import time

from agent import controls
from agent.core import Agent
from agent.errors import Problem
from agent.language import tr
from agent.letters import Address, Letter
from agent.store.queue import Prompt
from agent.store.runs import Outcome, Run, RunState
from agent.text import cut_middle
from agent.watching import until

LONGEST_SHOWN = 3000


def ask(agent: Agent, address: Address, text: str, ticket: str) -> None:
    """It gets a run of its own, so it neither steers one under way nor answers or withdraws a card."""
    prompt = Prompt(text=text, at=time.time(), source=_source(ticket), held=True)
    later = controls.say(agent, agent.chats.current(address), prompt)
    shown = cut_middle(agent.secrets.mask(text), LONGEST_SHOWN)
    agent.outbox.post(address, Letter(title=tr("Asked from a script"), text=shown, note=later or ""))


async def answer(agent: Agent, ticket: str) -> str:
    """Wait for the end of the run that `ticket` started."""
    await until(agent, lambda: _answer_so_far(agent, _source(ticket)) is not None)
    return _answer_so_far(agent, _source(ticket)) or ""


def _source(ticket: str) -> str:
    return f"script:{ticket}"


def _answer_so_far(agent: Agent, source: str) -> str | None:
    journal = agent.journal
    if journal.value("SELECT 1 FROM queue WHERE source = ?", source):
        return None
    sql = """
        WITH asked AS (SELECT chat_id, at FROM log WHERE source = ? ORDER BY id DESC LIMIT 1)
        SELECT runs.* FROM asked JOIN runs USING (chat_id) WHERE started_at <= at ORDER BY id DESC LIMIT 1
    """
    if not (run := journal.row(Run, sql, source)):
        raise Problem("The prompt was dropped in the chat before it ran.")
    if run.state is not RunState.ENDED:
        return None
    if run.outcome is not Outcome.DONE:
        how = "failed" if run.outcome is Outcome.FAILED else "was stopped"
        raise Problem(f"The run {how} before it answered. See the chat.")
    entry = agent.log.answer(run)
    return entry.message.text if entry else ""
