"""A chat's todo list, which the progress card shows."""

from typing import Annotated

from pydantic import Field

from agent.actions import Action, Effect
from agent.core import Agent
from agent.errors import Problem
from agent.events import Working
from agent.language import tr
from agent.steps.progress import progress
from agent.store.runs import Run
from agent.text import one_line, printable
from agent.toolbox import Context, Plan

MAX_ITEMS = 20


def shown(agent: Agent, run: Run) -> str:
    """Only in a run that has used the list, so that an abandoned one does not haunt the chat."""
    return (
        agent.journal.value("SELECT list FROM todos WHERE chat_id = ? AND run_id = ?", run.chat_id, run.id)
        or ""
    )


async def todo(
    context: Context,
    items: Annotated[list[str], Field(max_length=MAX_ITEMS)] | None = None,
    done: Annotated[int, Field(ge=0)] = 0,
) -> Plan:
    """Keep a todo list that the owner sees live, for work of several steps. items: all the steps, in
    order. done: how many are finished; the next shows as under way. With no items, it reads the list."""
    agent, chat = context.agent, context.chat
    if done > len(items or ()):
        raise Problem("done is more than the number of items. Give the whole list each time.")
    if not all(item.strip() for item in items or ()):
        raise Problem("An item is empty.")

    def line(number: int, item: str) -> str:
        sign = "☑" if number < done else "▶" if number == done else "☐"
        return f"{sign} {printable(one_line(agent.secrets.mask(item)))}"

    async def perform() -> str:
        run = agent.runs.get(context.call.run_id)
        if items is None:
            text = agent.journal.value("SELECT list FROM todos WHERE chat_id = ?", chat.id) or ""
        else:
            text = "\n".join(line(*each) for each in enumerate(items))
        agent.journal.write("INSERT OR REPLACE INTO todos VALUES (?, ?, ?)", chat.id, run.id, text)
        if not chat.in_background:
            agent.emit(Working(chat, run.progress_key, progress(agent, run), text))
        return text or "The list is empty."

    subject = "" if items is None else tr("{done} of {total} done", done=done, total=len(items))
    return Plan(Action(tr("Todo list"), Effect.NONE, subject), perform)
