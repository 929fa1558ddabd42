"""How a run starts, hears the owner, is parked and ends."""

import time
from collections.abc import Sequence
from datetime import datetime

from agent.core import Agent
from agent.language import tr
from agent.letters import Button, Letter
from agent.messages import Message
from agent.providers.provider import Provider
from agent.steps import delegation
from agent.steps.progress import close_progress, is_busy
from agent.steps.results import close_call, withdraw_calls
from agent.store.calls import CallState
from agent.store.chats import Chat
from agent.store.outbox import new_key
from agent.store.queue import Queued
from agent.store.runs import Compaction, Outcome, Run, RunState
from agent.text import duration, lines

LATE_SECONDS = 90


def listen(agent: Agent, chat: Chat, prompts: Sequence[Queued]) -> None:
    with agent.journal.transaction(durable=False):
        if not agent.runs.unfinished(chat.id):
            agent.runs.start(chat.id)
        for prompt in prompts:
            briefings = [brief(chat) for brief in agent.hooks.briefings] if prompt is prompts[-1] else []
            context = lines(clock_line(agent, prompt.at), *briefings)
            message = Message(role="user", text=prompt.text, context=context, images=prompt.images)
            local = prompt.local or bool(prompt.images)
            agent.log.append(chat.id, message, prompt.source, prompt.untrusted, local)
            agent.queue.remove(prompt)


def clock_line(agent: Agent, sent_at: float) -> str:
    """The clock rides in the message, not the system prompt, so that the prompt's prefix stays cached."""

    def local(moment: float) -> str:
        return f"{datetime.fromtimestamp(moment, agent.zone):%a %Y-%m-%d %H:%M}"

    now = time.time()
    late = f"sent {local(sent_at)}, read " if now - sent_at > LATE_SECONDS else ""
    return f"[{late}{local(now)} {agent.zone.key}]"


def tell(agent: Agent, chat: Chat, letter: Letter, key: str = "", outcome: Outcome | None = None) -> bool:
    """Post a run's letter, unless a feature holds it back. Returns whether it makes a sound."""
    key = key or new_key()
    for review in agent.hooks.letters:
        if not (reviewed := review(chat, letter, key, outcome)):
            return False
        letter = reviewed
    agent.outbox.post(chat.address, letter, key)
    return letter.notify


def park(
    agent: Agent, chat: Chat, run: Run, reason: str, clearing: Provider | None = None, at_limit: bool = False
) -> None:
    """With `clearing`, going on also lets local data go to that provider from now on."""
    key = f"{clearing.tag if clearing else ''}{new_key()}"
    go_on, verb = (
        (tr("Approve"), "clear")
        if clearing
        else (tr("Continue"), "continue")
        if at_limit
        else (tr("Resume"), "resume")
    )
    buttons = [
        Button(label=go_on, data=f"{verb}:{key}"),
        Button(label=tr("Deny") if clearing else tr("Stop"), data=f"stop:{run.id}"),
    ]
    letter = Letter(
        title=chat.title, text=reason, buttons=[buttons], notify=run.state is not RunState.PAUSING
    )
    with agent.journal.transaction():
        agent.runs.change(run, state=RunState.PARKED, parked_key=key)
        tell(agent, chat, letter, key)


def finish(agent: Agent, chat: Chat, run: Run, answer: Letter) -> None:
    """Telegram is silent about an edit, so a long run ends with a message of its own that notifies."""
    summary, aloud = tr("Done after {figures}", figures=_figures(run)), True
    answer = answer.model_copy(update={"note": lines(answer.note, _closing(agent, run))})
    if heading := agent.chats.get(chat.id).title:  # The owner may have switched chats during this step.
        answer = answer.model_copy(update={"title": lines(heading, answer.title)})
    if chat.serves_call:
        delegation.report(agent, chat, lines(answer.markdown, answer.note), CallState.DONE)
        aloud = False
    elif chat.scheduled:
        whole = answer.model_copy(
            update={"title": chat.title, "note": lines(answer.note, summary), "notify": True}
        )
        aloud = tell(agent, chat, whole, outcome=Outcome.DONE)
    elif run.age > agent.config.notify_after_seconds or is_busy(agent, run):
        agent.outbox.post(chat.address, answer, run.answer_key)
        agent.outbox.post(chat.address, Letter(text=f"✅ {summary}", notify=True))
    else:
        agent.outbox.post(chat.address, answer.model_copy(update={"notify": True}), run.answer_key)
    for hear in agent.hooks.answered if aloud else []:
        hear(chat, answer.markdown)
    _end(agent, chat, run, Outcome.DONE)


def fail(agent: Agent, chat: Chat, run: Run, reason: str) -> None:
    letter = Letter(
        title=chat.title,
        text=f"⚠️ {reason}",
        note=lines(_closing(agent, run), tr("Failed after {figures}", figures=_figures(run))),
        buttons=[[Button(label=tr("Retry"), data=f"retry:{run.id}")]]
        * (not chat.errand and run.compaction is not Compaction.ASKED),
        notify=True,
    )
    with agent.journal.transaction():
        withdraw_calls(agent, chat, run, "Not run: the run failed first.", tr("Void: the run failed."))
        agent.outbox.revise(chat.address, Letter(), run.answer_key)
        delegation.stop_subagents(agent, chat)
        for call in delegation.delegated(agent, run):
            close_call(agent, chat, call, "The run failed, so this subagent was stopped.", CallState.FAILED)
        if chat.serves_call:
            delegation.report(agent, chat, f"Error: the subagent failed. {reason}", CallState.FAILED)
        else:
            tell(agent, chat, letter, f"failure:{run.id}", Outcome.FAILED)
        _end(agent, chat, run, Outcome.FAILED)


def stop(agent: Agent, chat: Chat, run: Run) -> None:
    """The step that was under way has ended by now, so "Stopped" is true."""
    with agent.journal.transaction():
        if run.outcome is Outcome.BLOCKED:
            text = tr("Blocked: nobody answered before this schedule was next due.")
        else:
            text = "⏹ " + tr("Stopped after {figures}", figures=_figures(run))
            note = Message(role="user", text="[The owner stopped this task. Do not go on with it unasked.]")
            if run.compaction is not Compaction.ASKED:
                agent.log.append(chat.id, note, "lodger")
        long = run.age > agent.config.notify_after_seconds
        if chat.serves_call:
            text = "The owner stopped this subagent; part of its work may have happened."
            delegation.report(agent, chat, text, CallState.FAILED)
        else:
            tell(agent, chat, Letter(title=chat.title, text=text, note=_closing(agent, run), notify=long))
        _end(agent, chat, run, run.outcome or Outcome.STOPPED)


def end_errand(agent: Agent, chat: Chat, run: Run, went_wrong: bool) -> None:
    """Its last call has already told the owner how it went."""
    with agent.journal.transaction():
        withdraw_calls(agent, chat, run, "Not run: an earlier step went wrong.", tr("Void."))
        _end(agent, chat, run, Outcome.FAILED if went_wrong else Outcome.DONE)


def end_compaction(agent: Agent, chat: Chat, run: Run, text: str, failed: bool = False) -> None:
    with agent.journal.transaction():
        agent.outbox.post(chat.address, Letter(text=text, notify=failed))
        _end(agent, chat, run, Outcome.FAILED if failed else Outcome.DONE)


def _end(agent: Agent, chat: Chat, run: Run, outcome: Outcome) -> None:
    if run.parked_key:
        agent.outbox.revise(chat.address, Letter(), run.parked_key)
    close_progress(agent, chat, run)
    agent.grants.end_with_run(run.id)
    agent.runs.change(run, state=RunState.ENDED, outcome=outcome, ended_at=time.time())
    for hear in agent.hooks.ended:
        hear(chat, run, outcome)


def _closing(agent: Agent, run: Run) -> str:
    return lines(*(report(run) for report in agent.hooks.closing))


def _figures(run: Run) -> str:
    return duration(run.age) + ("" if run.cost is None else f" · ${run.cost:.4f}")
