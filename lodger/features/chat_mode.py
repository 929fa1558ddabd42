"""/chat and /instructions."""

from agent import talk
from agent.language import phrase
from agent.store.chats import Chat
from bot.handlers import pins
from lodger.app import App
from lodger.lazy import Later

HANDLERS = "bot.handlers.chat_mode"


def attach(app: App) -> None:
    agent, hooks = app.agent, app.agent.hooks

    async def own(chat: Chat) -> str:
        return chat.instructions and f"The owner's instructions for this chat:\n{chat.instructions}"

    async def pinned(chat: Chat) -> str:
        return pins.instructions(agent, chat)

    hooks.instructions.append(own)
    hooks.talk_instructions += [pinned, own]
    hooks.admissions.append(talk.admit)
    hooks.guards.append(talk.guard)
    agent.toolbox.add(talk.CONTINUE_IN_CODE)
    app.desk.add_command("chat", phrase("Talk and research, with no files or shell"), Later(HANDLERS, "chat"))
    app.desk.add_command(
        "instructions", phrase("Set how this chat should answer"), Later(HANDLERS, "instructions")
    )
    app.desk.add_button("tocode", Later(HANDLERS, "continue_in_code"))
