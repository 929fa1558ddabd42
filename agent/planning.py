"""A chat that plans may only read. Its answer is a card, and approving that carries the plan out."""

import hashlib

from agent.core import Agent
from agent.language import tr
from agent.letters import Button, Letter
from agent.store.chats import Chat
from agent.store.runs import Run
from agent.text import lines

INSTRUCTIONS = (
    "You are planning. Read what you need, and change nothing: edits, and commands that do more than read, "
    "are refused. Use ask_user for questions. Your final answer is the plan itself: short numbered steps "
    "that name the files, and how the result will be checked. The owner then approves it or asks for changes."
)
GO_AHEAD = "I approve your plan. Planning is over: carry it out now."


async def instructions(chat: Chat) -> str:
    return INSTRUCTIONS if chat.planning else ""


def ticket(agent: Agent, chat: Chat, run: Run) -> str:
    """An approval is for the chat's latest plan, in the folder that it was made for."""
    location = agent.projects.get(chat.project_id).location
    return hashlib.sha256(f"{run.id} {run.started_at} {location}".encode()).hexdigest()[:16]


def card(agent: Agent, chat: Chat, run: Run, answer: Letter) -> Letter:
    buttons = [
        Button(label=tr("Approve"), data=f"planyes:{ticket(agent, chat, run)}", style="success"),
        Button(label=tr("Deny"), data=f"planno:{ticket(agent, chat, run)}", style="danger"),
    ]
    note = lines(
        answer.note, tr("Approve carries it out in {mode} mode. Or write what to change.", mode=chat.mode)
    )
    return Letter(title=tr("Plan"), markdown=answer.markdown, note=note, buttons=[buttons])
