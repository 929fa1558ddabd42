"""/settings, and the style and persona that it sets."""

from agent.language import phrase
from agent.prompt import manner
from agent.store.chats import Chat
from lodger.app import App
from lodger.lazy import Later

MENUS = "lodger.settings.menus"


def attach(app: App) -> None:
    async def instructions(chat: Chat) -> str:
        return "" if chat.serves_call else manner(app.agent.config)  # A subagent reports to the model.

    app.agent.hooks.instructions.append(instructions)
    app.agent.hooks.talk_instructions.append(instructions)
    app.desk.add_command("settings", phrase("Change how I work"), Later(MENUS, "command", app))
    app.desk.add_button("set", Later(MENUS, "tap", app))
