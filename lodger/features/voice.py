"""/voice, the buttons that set speech up, and answering aloud."""

import asyncio
import functools

from agent.language import phrase, tr
from agent.store.chats import Chat
from agent.toolbox import Context, Plan, Tool
from bot.courier import CHANNEL
from lodger import config
from lodger.app import App
from lodger.lazy import Later
from voice.config import UNSPOKEN, Settings

HANDLERS = "bot.handlers.voice"

LAST_SOURCE = (
    "SELECT source FROM log WHERE chat_id = ? AND source IN ('owner', 'voice') ORDER BY id DESC LIMIT 1"
)


@functools.cache
def settings_of(app: App) -> Settings:
    save = functools.partial(config.change, app.paths.config)
    return Settings(app.config.voice, save, app.config.network)


def attach(app: App) -> None:
    agent, journal, settings = app.agent, app.agent.journal, settings_of(app)
    wake = asyncio.Event()

    def answered(chat: Chat, markdown: str) -> None:
        replies = settings.now.replies if chat.channel == CHANNEL and markdown else "never"
        if settings.now.speak == "phone" and not agent.may_sound():  # It would play on the speaker.
            return
        if replies == "always" or (replies == "spoken" and journal.value(LAST_SOURCE, chat.id) == "voice"):
            journal.note(UNSPOKEN, [*(journal.recall(UNSPOKEN) or []), [chat.id, markdown]])
            wake.set()

    async def speak() -> None:
        while True:
            wake.clear()
            if journal.recall(UNSPOKEN):
                from voice.speaking import speak_all

                await speak_all(agent, settings)
            await wake.wait()

    async def use_transcriber(context: Context, choice: str) -> Plan:
        from agent.local.hub import Hub
        from lodger.local.metered import NetworkGuard
        from voice import setup

        hub, guard = Hub(app.config.local.hub_url, app.config.network), NetworkGuard(app)
        return setup.use_transcriber(context, settings, choice, hub, lambda: guard.check(tr("its model")))

    agent.toolbox.add_for_errands(Tool(use_transcriber, housekeeping=True))
    agent.hooks.answered.append(answered)
    app.tasks.append(speak)
    app.desk.add_command("voice", phrase("When and how I answer aloud"), Later(HANDLERS, "show", settings))
    app.desk.add_button("voice", Later(HANDLERS, "choose_speaking", settings, wake.set))
    app.desk.add_button("hear", Later(HANDLERS, "choose_hearing"))
    app.desk.add_button("minutes", Later(HANDLERS, "minutes"))
