"""The model's tools for memories and earlier chats."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from pydantic import Field

from agent.actions import Action, Effect
from agent.core import Agent
from agent.errors import Problem
from agent.language import tr
from agent.letters import Button, Letter
from agent.memory import history
from agent.memory.history import Said
from agent.memory.store import Memories, Memory
from agent.steps import lifecycle
from agent.store.chats import Chat
from agent.text import cut_middle, lines
from agent.toolbox import Context, Plan, Result, Tool

HITS, EXCERPT, REACH = 10, 300, 4

Number = Annotated[int, Field(gt=0, lt=10**15)]


def _memories(context: Context) -> Memories:
    memories = Memories(context.agent)
    if memories.mode(context.chat) == "off":
        raise Problem("Memory is off in this chat. The owner can send /memory on.")
    return memories


def announce(agent: Agent, chat: Chat, memory: Memory) -> None:
    forget = Button(label=tr("Forget"), data=f"forget:{memory.seal}")
    letter = Letter(title=tr("Remembered"), text=memory.text, note=about(agent, memory), buttons=[[forget]])
    lifecycle.tell(agent, chat, letter, f"memory:{memory.id}")


def about(agent: Agent, memory: Memory) -> str:
    project = agent.projects.find(memory.project_id) if memory.project_id else None
    where = memory.project_id and (project.name if project else tr("a removed project"))
    return " · ".join(
        filter(None, [f"#{memory.id}", memory.category, where or "", tr("pinned") * memory.pinned])
    )


def forget(agent: Agent, chat: Chat, memory: Memory) -> None:
    with agent.journal.transaction():
        Memories(agent).forget(memory)
        agent.outbox.revise(chat.address, Letter(text=tr("Forgotten.")), f"memory:{memory.id}")


def plan_remember(context: Context, text: str, category: str, project: bool) -> Plan:
    agent, chat, memories = context.agent, context.chat, _memories(context)
    text, category = memories.checked(text, category)

    async def perform() -> str:
        with agent.journal.transaction():
            agent.calls.change(context.call, only_reads=True)  # It is as safe to redo as a reading.
            memory = memories.add(text, category, chat.project_id if project else None)
            announce(agent, chat, memory)
        return f"Remembered as #{memory.id}."

    # The text stays out of the subject, which the progress card would keep a piece of.
    subject = (
        tr("{category}, for this project", category=category)
        if project
        else tr("{category}, for every chat", category=category)
    )
    action = Action(
        tr("Remember"), Effect.STANDING, subject, text, always_asks=memories.mode(chat) == "review"
    )
    return Plan(action, perform)


async def search_memories(context: Context, query: str = "") -> Plan:
    """Find memories by keywords, or list the newest."""
    memories, chat = _memories(context), context.chat

    async def perform() -> str:
        found = memories.matching(query, chat, 30) if query.strip() else memories.newest(chat, 30)
        return lines(*(memory.line for memory in found)) or "No memory matches."

    return Plan(Action(tr("Search memories"), Effect.READ, tr("memories")), perform)


async def forget_memory(context: Context, number: Number) -> Plan:
    """Delete a memory that is wrong or out of date."""
    memory = _memories(context).get(number)

    async def perform() -> str:
        forget(context.agent, context.chat, memory)
        return "Forgotten."

    action = Action(
        tr("Forget"), Effect.STANDING, f"#{number}", memory.text, risk=tr("It deletes a memory for good.")
    )
    return Plan(action, perform)


def transcript(agent: Agent, said: Sequence[Said], limit: int) -> Result:
    def line(each: Said) -> str:
        when = f"{datetime.fromtimestamp(each.at, agent.zone):%Y-%m-%d %H:%M}"
        speaker = {"model": "you"}.get(each.source, each.source)
        theirs = ", with other people's text" * bool(each.untrusted)
        return f"[{each.id}, chat {each.chat_id}, {when}, {speaker}{theirs}] {cut_middle(each.text, limit)}"

    return Result(lines(*map(line, said)), untrusted=any(each.untrusted for each in said))


async def search_chats(context: Context, query: str, before: Number | None = None) -> Plan:
    """Find messages of earlier chats that hold every word of the query, newest first. Put spaces between
    Chinese words too. before: a message number, for older hits."""
    _memories(context)

    def excerpt(hit: Said) -> Said:
        places = [hit.text.lower().find(word) for word in query.lower().split()]
        start = max(min((place for place in places if place >= 0), default=0) - EXCERPT // 3, 0)
        end = start + EXCERPT
        return hit._replace(text="…" * bool(start) + hit.text[start:end] + "…" * (end < len(hit.text)))

    async def perform() -> Result | str:
        if hits := await history.search(context.agent.journal, context.chat, query, before, HITS):
            return transcript(context.agent, [*map(excerpt, hits)], 2 * EXCERPT)
        return "No message holds all of those words. Try fewer, or others."

    return Plan(Action(tr("Search chats"), Effect.READ, tr("earlier chats")), perform)


async def read_chat(context: Context, message: Number) -> Plan:
    """Read what was said around a message that search_chats found."""
    _memories(context)

    async def perform() -> Result:
        if not (said := history.around(context.agent.journal, message, REACH)):
            raise Problem(f"There is no message {message} to read.")
        return transcript(context.agent, said, 3000)

    return Plan(
        Action(tr("Read a chat"), Effect.READ, tr("around message {number}", number=message)), perform
    )


def group() -> list[Tool]:
    return [Tool(search_memories), Tool(forget_memory), Tool(search_chats), Tool(read_chat)]
