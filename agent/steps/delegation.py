"""A call that a subagent works on is a `delegated` row, which the end of the subagent's run closes."""

from agent.core import Agent
from agent.events import Stirred
from agent.language import tr
from agent.steps.results import close_call, withdraw_calls
from agent.store.calls import Call, CallState
from agent.store.chats import Chat
from agent.store.runs import Outcome, Run, RunState


def delegated(agent: Agent, run: Run) -> list[Call]:
    return [call for call in agent.calls.open(run.id) if call.state is CallState.DELEGATED]


def report(agent: Agent, child: Chat, text: str, state: CallState) -> None:
    """The report is marked with whatever its author had read."""
    assert child.parent_id
    parent = agent.chats.get(child.parent_id)
    run = agent.runs.unfinished(parent.id)
    for call in delegated(agent, run) if run else []:
        if call.id == child.serves_call:
            close_call(agent, parent, call, text, state, *agent.log.marks(child))
            agent.emit(Stirred(parent.id))


def begin_stop(agent: Agent, chat: Chat, run: Run, outcome: Outcome) -> None:
    """Interrupt the run, and all that work for it."""
    agent.runs.change(run, state=RunState.STOPPING, outcome=outcome)
    agent.emit(Stirred(chat.id, interrupt=True))
    stop_subagents(agent, chat)


def stop_subagents(agent: Agent, chat: Chat) -> None:
    for child in agent.chats.subagents_of(chat):
        if run := agent.runs.unfinished(child.id):
            withdraw_calls(
                agent, child, run, "Not run: the task was stopped.", tr("Void: the run was stopped.")
            )
            begin_stop(agent, child, run, Outcome.STOPPED)
