"""One setting, changed in the config file and in the running program."""

from pydantic import ValidationError

from agent import defaults
from agent.config import Section
from agent.errors import Problem
from agent.language import tr
from agent.zones import device_zone, zone_named
from lodger import config
from lodger.app import App
from lodger.service import last_good


def current(app: App, name: str) -> object:
    section, key = _place(app, name)
    return getattr(section, key)


def change(app: App, name: str, value: object) -> None:
    """None goes back to the default. Other edits to the file are kept there, and wait for a restart.

    The file comes first: after a kill, the tap is handled again and writes the same.
    """
    agent, (section, key) = app.agent, _place(app, name)
    try:
        checked = getattr(section.model_validate({} if value is None else {key: value}), key)
    except ValidationError:
        raise Problem(tr("That does not fit this setting.")) from None
    zone = (zone_named(checked) if checked else device_zone()) if name == "agent.timezone" else agent.zone
    try:
        config.change(app.paths.config, {name: value})
    except Problem as problem:
        raise Problem(tr("Nothing was changed. {why}", why=problem)) from None
    last_good.amend(app.paths, {name: value})
    section.adopt(**{key: checked})
    agent.zone = zone
    if name == "agent.mode":
        defaults.adopt_mode(agent)
    elif name == "agent.timezone":
        app.scheduler.check_soon()
    for hook in app.on_settings:
        hook()


def _place(app: App, name: str) -> tuple[Section, str]:
    section, _, key = name.partition(".")
    return getattr(app.config, section), key
