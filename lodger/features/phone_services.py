"""The phone's own services: their tool groups, the briefing, and /undo for settings."""

import functools

from agent.toolbox import Tool
from device.phone import changes
from device.phone.briefing import briefing
from device.phone.groups import add_groups
from lodger.app import App
from lodger.lazy import Later


def attach(app: App) -> None:
    agent = app.agent
    add_groups(agent.toolbox)
    agent.toolbox.add_for_errands(Tool(Later("device.phone.setting_tools", "restore_setting")))
    agent.hooks.briefings.append(lambda chat: briefing(agent))
    agent.hooks.undoers.append(functools.partial(changes.latest, agent))
