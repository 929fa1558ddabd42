"""/mcp, and a tool group for each MCP server. Without a server, none of the logic is imported."""

import functools
from typing import TYPE_CHECKING

from agent.language import phrase
from agent.toolbox import Context, Plan, Tool
from bot.handlers.visit import Routes, Visit
from lodger.app import App

if TYPE_CHECKING:
    from agent.mcp.servers import Servers


def attach(app: App) -> None:
    agent, routes = app.agent, Routes()

    @functools.cache
    def servers() -> "Servers":
        from agent.mcp.servers import Servers

        return Servers(agent, app.config.mcp, app.config.network)

    async def manage_mcp(context: Context, step: str, name: str = "", blank: str = "") -> Plan:
        from agent.mcp import steps

        return steps.plan(servers(), context, step, name, blank)

    @routes.command("mcp", phrase("Add and manage MCP servers"))
    def command(visit: Visit, argument: str) -> None:
        from bot.handlers import mcp

        mcp.command(servers(), visit, argument)

    @routes.button("mcp")
    def tap(visit: Visit, argument: str) -> None:
        from bot.handlers import mcp

        mcp.tap(servers(), visit, argument)

    agent.toolbox.add_for_errands(Tool(manage_mcp, housekeeping=True))
    app.desk.add(routes)
    if app.config.mcp or agent.journal.recall("mcp servers"):
        from agent.mcp.tools import shelve

        for name in servers().all():
            shelve(servers(), name)
        app.tasks.append(servers().end_leftovers)
