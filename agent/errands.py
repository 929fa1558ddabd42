"""An errand is a run with no model: its tool calls are given at the start.

So a command such as /doctor gets what a model's calls get: a record before the effect, cards, the progress
card, /stop, and an account of itself after a crash. It ends at the first call that fails or is denied.
"""

import time
from typing import Any

from agent import decisions
from agent.actions import Action, Effect, Question
from agent.config import Mode
from agent.core import Agent
from agent.events import Stirred
from agent.language import tr
from agent.messages import ToolRequest
from agent.store.chats import Chat
from agent.store.queue import Prompt
from agent.toolbox import Context, Plan

TEXT_SECONDS = 600  # After this, a message is a message again, unless it replies to the card.


def start(
    agent: Agent, parent: Chat, title: str, *calls: tuple[str, dict[str, Any]], mode: Mode = Mode.FULL
) -> Chat:
    """Each call is a tool's name and arguments. What the owner asks for by name needs no card."""
    with agent.journal.transaction():
        chat = agent.chats.add(
            parent.address, errand=True, parent_id=parent.id, title=title, mode=mode, **parent.scope
        )
        run = agent.runs.start(chat.id)
        project = agent.projects.get(chat.project_id).location
        for number, (tool, arguments) in enumerate(calls):
            agent.calls.add(run.id, ToolRequest(id=f"step{number}", name=tool, arguments=arguments), project)
        agent.emit(Stirred(chat.id))
    return chat


async def ask_for_text(context: Context, request: str) -> Plan:
    """A step that waits for the owner's next message. The step after it reads that with `answer`."""
    question = Question(options=[], several=False, asked_at=time.time())
    return Plan(Action("", Effect.NONE, request, remark=tr("/stop cancels."), question=question))


def take_text(agent: Agent, chat: Chat, prompt: Prompt) -> bool:
    """Whether one of the chat's errands was waiting for this message, and now has it."""
    for waiting in reversed(decisions.on(agent, chat.channel) if prompt.source == "owner" else []):
        question = waiting.card.question
        wanted = waiting.call.request.name == ask_for_text.__name__ and waiting.chat.parent_id == chat.id
        if wanted and question and time.time() - question.asked_at < TEXT_SECONDS:
            waiting.answer(prompt.text)
            return True
    return False


def answer(context: Context) -> str:
    last = context.agent.log.last(context.chat)
    assert last
    return last.message.text.removeprefix(decisions.ANSWERED)
