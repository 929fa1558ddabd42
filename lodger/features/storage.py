"""/storage"""

from agent.language import phrase
from agent.toolbox import Tool
from lodger.app import App
from lodger.lazy import Later

HANDLERS = "lodger.storage_cards"


def attach(app: App) -> None:
    state = app.paths.state
    app.agent.toolbox.add_for_errands(
        Tool(Later(HANDLERS, "measure_storage", state)),
        Tool(Later(HANDLERS, "clean_storage", state), housekeeping=True),
    )
    app.desk.add_command("storage", phrase("Show what takes up room, and clean up"), Later(HANDLERS, "show"))
    app.desk.add_button("cleanup", Later(HANDLERS, "preview"))
