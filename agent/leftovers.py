"""Ending a command that outlived lodger, on the host that ran it, now or when that host is next used."""

import asyncio

from agent.actions import Action, Effect
from agent.core import Agent
from agent.errors import Problem
from agent.language import tr
from agent.toolbox import Context

END_SECONDS = 20


async def end(agent: Agent, host: str, process: str) -> str | None:
    """Returns why it could not be ended, if so."""
    try:
        await asyncio.wait_for(agent.hosts.get(host).end(process), END_SECONDS)
    except (Problem, OSError) as error:
        agent.journal.write("INSERT OR IGNORE INTO leftovers VALUES (?, ?)", host, process)
        return str(error) or tr("It did not answer.")
    agent.journal.write("DELETE FROM leftovers WHERE host = ? AND process = ?", host, process)
    return None


async def try_again(context: Context, action: Action) -> None:
    agent, host = context.agent, context.workspace.project.host
    if action.effects & (Effect.READ | Effect.EDIT | Effect.RUN):
        for process in agent.journal.column("SELECT process FROM leftovers WHERE host = ?", host):
            if await end(agent, host, process):
                return
