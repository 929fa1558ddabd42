"""Chats that start from another's messages: a fork, and a side question."""

import asyncio
import time

from agent.core import Agent
from agent.events import Stirred
from agent.language import tr
from agent.memory.store import Memories
from agent.messages import Message
from agent.steps.lifecycle import clock_line
from agent.store.chats import LONGEST_NAME, Chat
from agent.store.log import MOST_ENTRIES, SUMMARY
from agent.store.queue import Prompt
from agent.text import lines, one_line

STEP_ROWS = 200
MOST_BORROWED = MOST_ENTRIES - 10  # Any more, and a side question would begin with a summary.
ASIDE = (
    "[A side question. The task above, if unfinished, goes on elsewhere: do not continue it. "
    "Answer briefly from what you can see, and call no tool.]"
)


def _like(agent: Agent, source: Chat, parent: Chat, **columns: object) -> Chat:
    """An empty chat with the settings of `source`."""
    kept = "model, mode, project_id, also_sees, stranger, planning, talk_only, instructions, tool_groups"
    settings = next(agent.journal.db.query(f"SELECT {kept} FROM chats WHERE id = ?", [source.id]))
    chat = agent.chats.add(parent.address, parent_id=parent.id, **settings | columns)
    if pins := agent.journal.recall(f"pins {source.id}"):
        agent.journal.note(f"pins {chat.id}", pins)
    if Memories(agent).mode(source) == "off":
        Memories(agent).set_mode(chat, "off")
    return chat


async def fork(agent: Agent, source: Chat, answer: int, errand: Chat) -> Chat:
    """Copy `source` up to the row `answer`. After a kill this goes on with the same fork.

    The fork is the errand's child, and so out of sight, until it is whole.
    """
    journal, log = agent.journal, agent.log
    sql = "SELECT id FROM log WHERE chat_id = ? AND source = ? AND NOT superseded"
    summaries = journal.column(sql, source.id, SUMMARY)
    # A summary that was written later knows too much. Without one, the model gets the messages themselves.
    start = source.context_start if max([source.context_start, *summaries]) < answer else 0
    stale = {each for each in summaries if each < start or not start}
    rows = [*(row for row in log.ids(source) if row < answer and row not in stale), answer]

    with journal.transaction(durable=False):
        if not journal.recall(fact := f"fork by {errand.id}"):
            name = f"⑂ {one_line(source.label.removeprefix('⑂ '), LONGEST_NAME - 2)}"
            journal.note(fact, _like(agent, source, errand, name=name).id)
    chat = agent.chats.get(journal.recall(fact))
    for done in range(len(log.ids(chat)), len(rows), STEP_ROWS):
        with journal.transaction(durable=False):
            log.copy(rows[done : done + STEP_ROWS], chat)
        await asyncio.sleep(0)
    with journal.transaction(durable=False):
        log.start_at(chat, log.ids(chat)[sum(row < start for row in rows)])
        agent.chats.change(chat, parent_id=None)
    return agent.chats.get(chat.id)


def ask_aside(agent: Agent, source: Chat, question: Prompt) -> None:
    """It is a run like any other, in a chat that borrows the context. Call it inside a transaction."""
    log = agent.log
    chat = _like(agent, source, source, aside=True, planning=False, title=tr("Side question"))
    log.copy(log.ids(source, source.context_start)[-MOST_BORROWED:], chat)
    log.start_at(chat, 0)
    context = lines(clock_line(agent, time.time()), ASIDE)
    message = Message(role="user", text=question.text, context=context)
    marks = question.untrusted or log.is_marked(source), question.local or log.holds_local_data(source)
    log.append(chat.id, message, question.source, *marks)
    agent.runs.start(chat.id)
    agent.emit(Stirred(chat.id))


def drop_borrowed(agent: Agent, chat: Chat) -> None:
    """Once a side question is over, only it and its answer are worth the room."""
    if question := agent.log.latest_prompt(chat):
        agent.journal.write("DELETE FROM log WHERE chat_id = ? AND id < ?", chat.id, question.id)
