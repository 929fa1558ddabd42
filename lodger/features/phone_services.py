"""The phone's own services: their tool groups, the briefing, and /undo for settings."""

import functools

from device.phone import changes
from device.phone.briefing import briefing
from device.phone.groups import add_groups
from lodger.app import App


def attach(app: App) -> None:
    agent = app.agent
    add_groups(agent.toolbox)
    agent.toolbox.defer_for_errands("device.phone.setting_tools", "restore_setting")
    agent.hooks.briefings.append(lambda chat: briefing(agent))
    agent.hooks.undoers.append(functools.partial(changes.latest, agent))
