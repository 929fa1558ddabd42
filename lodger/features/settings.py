"""/settings, and the style and persona that it sets."""

from functools import partial

from agent.language import phrase
from agent.prompt import manner
from agent.store.chats import Chat
from bot.handlers.visit import Command, Routes
from lodger.app import App
from lodger.lazy import later

MENUS = "lodger.settings.menus"


def attach(app: App) -> None:
    async def instructions(chat: Chat) -> str:
        return "" if chat.serves_call else manner(app.agent.config)  # A subagent reports to the model.

    app.agent.hooks.instructions.append(instructions)
    app.agent.hooks.talk_instructions.append(instructions)
    command = Command(phrase("Change how I work"), partial(later(MENUS, "command"), app))
    app.desk.add(Routes({"settings": command}, {"set": partial(later(MENUS, "tap"), app)}))
