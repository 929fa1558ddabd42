"""/mcp, and a tool group for each MCP server. Without a server, none of the logic is imported."""

import functools
from typing import TYPE_CHECKING

from agent.language import phrase
from agent.toolbox import Tool
from lodger.app import App
from lodger.lazy import Later

if TYPE_CHECKING:
    from agent.mcp.servers import Servers

HANDLERS = "bot.handlers.mcp"


def attach(app: App) -> None:
    agent = app.agent

    @functools.cache
    def servers() -> "Servers":
        from agent.mcp.servers import Servers

        return Servers(agent, app.config.mcp, app.config.network)

    agent.toolbox.add_for_errands(Tool(Later(HANDLERS, "manage_mcp", servers), housekeeping=True))
    app.desk.add_command("mcp", phrase("Add and manage MCP servers"), Later(HANDLERS, "command", servers))
    app.desk.add_button("mcp", Later(HANDLERS, "tap", servers))
    if app.config.mcp or agent.journal.recall("mcp servers"):
        from agent.mcp.tools import shelve

        for name in servers().all():
            shelve(servers(), name)
        app.tasks.append(servers().end_leftovers)
