"""The screen's tools and /screen."""

from collections.abc import Iterable

from agent.language import phrase
from agent.toolbox import Tool
from lodger.app import App
from lodger.lazy import Later

HANDLERS = "bot.handlers.screen"


def attach(app: App) -> None:
    toolbox = app.agent.toolbox
    toolbox.add_group("screen", "read the phone's screen, open apps, tap and type", _tools)
    toolbox.add_for_errands(Tool(Later(HANDLERS, "send_screenshot")), Tool(Later(HANDLERS, "block_app")))
    app.desk.add_command("screen", phrase("Send a screenshot, or block an app"), Later(HANDLERS, "screen"))


def _tools() -> Iterable[Tool]:
    from device.screen.tools import TOOLS

    return TOOLS
