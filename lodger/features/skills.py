"""Skills, and the owner's hooks."""

import functools
from typing import TYPE_CHECKING

from agent.language import phrase
from agent.toolbox import Tool
from bot.handlers.visit import Visit
from lodger.app import App
from lodger.lazy import Later

if TYPE_CHECKING:
    from agent.skills.shelf import Shelf


def attach(app: App) -> None:
    agent = app.agent

    @functools.cache
    def shelf() -> "Shelf":
        from agent.skills.shelf import Shelf

        return Shelf(agent)

    def tools() -> list[Tool]:
        from agent.skills.tools import SkillTools

        return SkillTools(shelf()).all()

    def take(visit: Visit) -> bool:
        if not (visit.typed and (visit.typed.own_words or "").lstrip().startswith("/")):
            return False
        from bot.handlers import skills

        return skills.take(visit, shelf())

    agent.toolbox.add_group("skills", "how-tos: phone, git, planning, debugging, test-first; add one", tools)
    agent.hooks.instructions.append(lambda chat: shelf().instructions(chat))
    app.desk.takers.append(take)
    app.desk.add_command("skills", phrase("List and install skills"), Later("bot.handlers.skills", "command"))
    if app.config.hooks:
        from agent.owner_hooks import OwnerHooks

        OwnerHooks(agent, app.config.hooks).attach()
