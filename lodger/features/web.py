"""The web group, /research and /sources."""

from agent.language import phrase
from agent.toolbox import Tool
from lodger.app import App
from lodger.lazy import Later

HANDLERS = "bot.handlers.web"


def attach(app: App) -> None:
    def tools() -> list[Tool]:
        from agent.web.access import Access
        from agent.web.tools import WebTools

        return WebTools(Access(app.config.web, app.config.network)).all()

    app.agent.toolbox.add_group("web", "search, read pages, call APIs", tools)
    app.desk.add_command(
        "research", phrase("Set how deep web research goes"), Later(HANDLERS, "research", app.config.web)
    )
    app.desk.add_command(
        "sources", phrase("List the pages that this chat has used"), Later(HANDLERS, "list_sources")
    )
    app.desk.add_button("depth", Later(HANDLERS, "choose", app.config.web))
