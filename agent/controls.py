"""What the owner can do to a chat, from any channel. Call these inside a transaction."""

from agent import decisions, errands
from agent.core import Agent
from agent.errors import Problem
from agent.events import Stirred
from agent.language import tr
from agent.letters import Letter
from agent.messages import Message
from agent.models.fallback import forgive
from agent.steps import delegation
from agent.steps.approval import OVERTAKEN
from agent.steps.results import withdraw_calls
from agent.store.calls import CallState
from agent.store.chats import Chat, name_from
from agent.store.queue import Prompt
from agent.store.runs import Compaction, Outcome, Run, RunState
from agent.text import one_line

TOGETHER_SECONDS = 2  # The apps send a comment and its forwards, or the pieces of a paste, one by one.


def say(agent: Agent, chat: Chat, prompt: Prompt, more_within: float = 0) -> str | None:
    """Hand the model a message. Returns what to tell the owner, if the answer will not come straight away."""
    if prompt.parcel:  # It is said again, once its file is there.
        agent.queue.add(chat.id, prompt)
        agent.emit(Stirred(chat.id))
        return None
    run = agent.runs.unfinished(chat.id)
    if not (prompt.held or prompt.untrusted) and (
        errands.take_text(agent, chat, prompt) or (run and decisions.answer_open_question(agent, run, prompt))
    ):
        return None
    if not chat.name and not chat.parent_id and (name := name_from(agent.secrets.mask(prompt.text))):
        agent.chats.change(chat, name=name)
    return enqueue(agent, chat, prompt, more_within)


def enqueue(agent: Agent, chat: Chat, prompt: Prompt, more_within: float = 0) -> str | None:
    """As `say`, for a message that is not the answer to any question."""
    run = agent.runs.unfinished(chat.id)
    follows = any(prompt.at - each.at < TOGETHER_SECONDS for each in agent.queue.interjections(chat.id))
    start_over = bool(more_within and run and _has_just_begun(agent, run))
    agent.queue.add(chat.id, prompt.model_copy(update={"text": agent.secrets.mask(prompt.text)}))
    agent.emit(Stirred(chat.id, interrupt=start_over, delay=more_within))
    if run is None or start_over or run.state is RunState.STOPPING:
        return None
    if prompt.held:
        return tr("Queued. It starts when this run ends.")
    waiting = any(call.state is CallState.WAITING for call in agent.calls.open(run.id))
    paused = run.state is not RunState.RUNNING
    if waiting or paused:
        withdraw_calls(agent, chat, run, OVERTAKEN, tr("Withdrawn: you sent a message instead."))
    if paused:
        resume(agent, run)
    if waiting:
        return tr("That request is withdrawn and did not run. Your message goes to the model instead.")
    if paused:
        return tr("Going on, with your message.")
    if delegation.delegated(agent, run):
        return tr("Got it. The model reads this once its subagents have reported. /stop ends them.")
    return None if more_within and follows else tr("Got it. The model reads this at its next step.")


def _has_just_begun(agent: Agent, run: Run) -> bool:
    """Then all that an interruption can abandon is the start of its first model call."""
    young = run.state is RunState.RUNNING and run.age < TOGETHER_SECONDS
    return young and not run.steps and not agent.calls.open(run.id)


def note(agent: Agent, chat: Chat, text: str) -> None:
    """Tell the model what happened, without starting a run."""
    agent.log.append(chat.id, Message(role="user", text=f"[{text}]"), "lodger")


def stop(agent: Agent, chat: Chat, outcome: Outcome = Outcome.STOPPED) -> None:
    """The run says "Stopped" itself, once it has."""
    if dropped := agent.queue.waiting(chat.id):
        for prompt in dropped:
            agent.queue.remove(prompt)
        listing = "\n".join(f"• {one_line(prompt.text, 200)}" for prompt in dropped)
        text = tr("Stopped before the model read:\n{listing}", listing=listing)
        agent.outbox.post(chat.address, Letter(text=text))
    if run := agent.runs.unfinished(chat.id):
        if outcome is Outcome.BLOCKED:
            result, shown = "Not run: nobody answered in time.", tr("Expired: nobody answered.")
        else:
            result, shown = "Not run: the owner stopped the task.", tr("Void: you stopped the run.")
        withdraw_calls(agent, chat, run, result, shown)
        delegation.begin_stop(agent, chat, run, outcome)


def pause(agent: Agent, run: Run) -> None:
    if run.state is RunState.RUNNING:
        agent.runs.change(run, state=RunState.PAUSING)
        agent.emit(Stirred(run.chat_id))


def resume(agent: Agent, run: Run) -> None:
    if run.state not in (RunState.PAUSING, RunState.PARKED):
        return
    if run.parked_key:
        agent.outbox.revise(agent.chats.get(run.chat_id).address, Letter(text=tr("Resumed.")), run.parked_key)
    agent.runs.change(run, state=RunState.RUNNING, parked_key=None, steps=0, crashes=0)
    agent.emit(Stirred(run.chat_id))


def retry(agent: Agent, chat: Chat) -> None:
    """Ask the model again. What its tools did stays in its context, so that it is not done twice."""
    require_idle(agent, chat)
    while (last := agent.log.last(chat)) and (
        last.source == "lodger" or (last.message.role == "assistant" and not last.message.requests)
    ):
        agent.log.supersede(last)
    if last is None:
        raise Problem(tr("There is nothing to retry yet."))
    forgive(agent)
    agent.runs.start(chat.id)
    agent.emit(Stirred(chat.id))


def compact(agent: Agent, chat: Chat) -> None:
    require_idle(agent, chat)
    agent.runs.change(agent.runs.start(chat.id), compaction=Compaction.ASKED)
    agent.emit(Stirred(chat.id))


def require_idle(agent: Agent, chat: Chat) -> None:
    if agent.runs.unfinished(chat.id) or agent.queue.waiting(chat.id):
        raise Problem(tr("A run is under way. /stop it first."))
