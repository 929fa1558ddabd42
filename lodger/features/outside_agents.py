"""Agents that speak the Agent Client Protocol. The client is loaded when one is first used."""

import functools

from agent.language import phrase
from agent.secrets import SECRET_NAME
from agent.store.chats import Chat
from agent.toolbox import Context, Plan, Tool
from lodger.app import App
from lodger.lazy import Later

HANDLERS = "bot.handlers.outside_agents"


def attach(app: App) -> None:
    agent, configs = app.agent, app.config.agents
    relay = functools.cache(Later("agent.acp.relay", "Relay", agent, configs))
    choose = Later(HANDLERS, "choose", configs)

    async def stop(chat: Chat) -> None:
        if chat.handed_to:
            await relay().stop(chat)

    async def outside_agent(context: Context, request: str) -> Plan:
        plan: Plan = await relay().plan(context)
        return plan

    for config in configs.values():
        agent.secrets.hide(*(value for name, value in config.env.items() if SECRET_NAME.search(name)))
    agent.hooks.outside_step = lambda chat, run: relay().step(chat, run)
    agent.hooks.stopping.append(stop)
    agent.toolbox.add(Tool(outside_agent, unlisted=True))
    agent.toolbox.add_for_errands(Tool(Later(HANDLERS, "hand_over", configs)))
    app.desk.add_command("agent", phrase("Hand the chat to Claude Code, Codex or another agent"), choose)
    app.desk.add_button("agent", choose)
