"""Two runs that change one project take turns.

A run has the turn from its first change until it ends or rests, so one that waits for the owner holds up
nobody. A run that waits for a turn gives up those that it has, so no two can wait for each other.
"""

from agent.actions import Action
from agent.core import Agent
from agent.driver import next_step_of
from agent.hooks import LookAgain
from agent.language import tr
from agent.letters import Button, Letter
from agent.loop import Wait
from agent.projects.floor import changed_by
from agent.steps.calls import overruled
from agent.store.chats import Chat
from agent.store.projects import Project
from agent.toolbox import Context
from agent.watching import until


async def take(context: Context, action: Action) -> None:
    agent, run_id = context.agent, context.call.run_id
    changed = changed_by(context, action)
    held = agent.journal.column("SELECT project_id FROM turns WHERE run_id = ?", run_id) if changed else []
    if not (projects := [view.project for view in changed if view.project.id not in held]):
        return
    for project in projects:
        if rival := _rival(context, project):
            agent.journal.write("DELETE FROM turns WHERE run_id = ?", run_id)
            await _wait(context, project, rival)
            raise LookAgain
    with agent.journal.transaction(durable=False):
        for project in projects:
            if not _holder(agent, project):  # An errand borrows its chat's turn, and leaves it there.
                agent.journal.write("INSERT OR REPLACE INTO turns VALUES (?, ?)", project.id, run_id)


def _holder(agent: Agent, project: Project) -> Chat | None:
    sql = "SELECT chat_id FROM turns JOIN runs ON runs.id = run_id WHERE project_id = ? AND state != 'ended'"
    if not (chat_id := agent.journal.value(sql, project.id)):
        return None
    chat = agent.chats.get(chat_id)
    return None if isinstance(next_step_of(agent, chat), Wait) else chat


def _rival(context: Context, project: Project) -> Chat | None:
    holder = _holder(context.agent, project)
    return holder if holder and holder.id not in (context.chat.id, context.chat.parent_id) else None


async def _wait(context: Context, project: Project, rival: Chat) -> None:
    agent, chat, run_id = context.agent, context.chat, context.call.run_id
    key = f"turn:{run_id}"
    text = (
        tr("Waiting for its turn: {chat} is changing {project}.", chat=rival.title, project=project.name)
        if rival.title
        else tr("Waiting for its turn: another chat is changing {project}.", project=project.name)
    )
    stop = Button(label=tr("Stop"), data=f"stop:{run_id}")
    agent.outbox.post(chat.address, Letter(title=chat.title, text=text, buttons=[[stop]]), key)
    try:
        await until(agent, lambda: not _rival(context, project) or overruled(agent, context.call))
    finally:
        agent.outbox.revise(chat.address, Letter(), key)
