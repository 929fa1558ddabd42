"""The browser group and /preview."""

from agent.language import phrase
from agent.toolbox import Tool
from lodger.app import App
from lodger.lazy import Later

HANDLERS = "bot.handlers.preview"


def attach(app: App) -> None:
    def tools() -> list[Tool]:
        from agent.web.access import Access
        from device.browser.tools import BrowserTools

        return BrowserTools(Access(app.config.web, app.config.network)).all()

    app.agent.toolbox.add_group("browser", "click and type on sites", tools)
    app.agent.toolbox.add_for_errands(
        Tool(Later(HANDLERS, "send_preview", app.config.web, app.config.network))
    )
    app.desk.add_command(
        "preview", phrase("Send a picture of a workspace page or a local port"), Later(HANDLERS, "command")
    )
