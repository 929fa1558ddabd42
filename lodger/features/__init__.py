"""Each feature attaches its commands, tools, operations and tasks to the app.

All are imported at start-up, so each imports what is heavy only when it is used.
"""

import importlib

from device.termux import on_phone
from lodger.app import App
from lodger.config import Config
from lodger.paths import Paths

# The language comes first, for what the others say as they start.
EVERYWHERE = """
    language pairing staying_alive notification outside doctor update backup storage
    projects files jobs undo working git ssh privileged
    schedules presets triggers
    providers models usage local_models voice attachments
    settings chats visuals
    web chat_mode memory skills subagents mcp outside_agents browser
"""
ON_A_PHONE = "screen phone_services vault routines"


def assemble(paths: Paths, config: Config) -> App:
    app = App(paths, config)
    for name in (EVERYWHERE + (ON_A_PHONE if on_phone() else "")).split():
        importlib.import_module(f"{__name__}.{name}").attach(app)
    return app
