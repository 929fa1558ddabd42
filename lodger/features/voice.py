"""/voice, the buttons that set speech up, and answering aloud."""

import asyncio
import functools
import time

from agent import controls
from agent.errors import Problem
from agent.language import phrase, tr
from agent.store.chats import Chat
from agent.store.queue import Prompt
from agent.toolbox import Context, Plan, Tool
from bot.courier import CHANNEL
from bot.handlers.visit import Routes, Visit
from lodger import config
from lodger.app import App
from voice.config import UNSPOKEN, Settings

LAST_SOURCE = (
    "SELECT source FROM log WHERE chat_id = ? AND source IN ('owner', 'voice') ORDER BY id DESC LIMIT 1"
)


@functools.cache
def settings_of(app: App) -> Settings:
    save = functools.partial(config.change, app.paths.config)
    return Settings(app.config.voice, save, app.config.network)


def attach(app: App) -> None:
    agent, journal, settings = app.agent, app.agent.journal, settings_of(app)
    routes, wake = Routes(), asyncio.Event()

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

    @routes.command("voice", phrase("When and how I answer aloud"))
    def show(visit: Visit, argument: str) -> None:
        from voice import choices

        if (name := argument.lower()) in choices.REPLIES:
            settings.change("replies", name)
        elif name:  # A voice is chosen only by button, under the notice about where the text goes.
            raise Problem(
                tr("Use /voice never, /voice spoken or /voice always, or /voice alone for the voices.")
            )
        visit.reply(choices.for_speaking(agent, settings))

    @routes.button("voice")
    def choose_speaking(visit: Visit, name: str) -> None:
        from voice import choices

        choices.choose_speaking(agent, settings, visit.chat, name)
        visit.redraw(choices.for_speaking(agent, settings))
        wake.set()

    @routes.button("hear")
    def choose_hearing(visit: Visit, label: str) -> str | None:
        from voice import choices

        if label == choices.AGAIN:
            return (
                tr("Trying again") if choices.hear_again(agent) else tr("No recording waits. Send it again.")
            )
        if label:
            choices.choose_hearing(agent, visit.chat, label)
        else:
            visit.reply(choices.for_hearing(tr("What shall transcribe your voice notes?")))
        return None

    @routes.button("minutes")
    def minutes(visit: Visit, name: str) -> None:
        text = (
            f"Read all of inbox/{name} and write its minutes: topics, decisions, and who does what by when."
        )
        visit.reply(controls.say(agent, visit.chat, Prompt(text=text, at=time.time(), held=True)))

    async def use_transcriber(context: Context, choice: str) -> Plan:
        from agent.local.hub import Hub
        from lodger.local.metered import NetworkGuard
        from voice import setup

        hub, guard = Hub(app.config.local.hub_url, app.config.network), NetworkGuard(app)
        return setup.use_transcriber(context, settings, choice, hub, lambda: guard.check(tr("its model")))

    agent.toolbox.add_for_errands(Tool(use_transcriber, housekeeping=True))
    agent.hooks.answered.append(answered)
    app.tasks.append(speak)
    app.desk.add(routes)
