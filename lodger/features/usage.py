"""/usage, the limits and their Continue button, /compact and /pin."""

from agent import controls
from agent.errors import Problem
from agent.language import phrase, tr
from agent.models.fallback import Chain
from agent.store.chats import Chat
from bot.handlers import pins
from bot.handlers.runs import parked
from bot.handlers.visit import Routes, Visit
from lodger.app import App
from lodger.lazy import Later

HANDLERS = "bot.handlers.usage"


def attach(app: App) -> None:
    agent, meter, routes = app.agent, app.driver.meter, Routes()
    meter.limits = app.config.limits

    @routes.button("continue")
    def go_past_limit(visit: Visit, key: str) -> None:
        run = parked(visit, key)
        chat = agent.chats.get(run.chat_id)
        meter.extend(chat, run, Chain(agent, chat).model)
        controls.resume(agent, run)

    @routes.command("compact", phrase("Summarise the older messages"))
    def compact(visit: Visit, words: str) -> None:
        if words:
            raise Problem(tr("/compact takes no words. /pin TEXT keeps something through it."))
        controls.compact(agent, visit.chat)
        visit.reply(tr("Compacting. /stop cancels."))

    async def pinned(chat: Chat) -> str:
        return pins.instructions(agent, chat)

    agent.hooks.instructions.append(pinned)
    app.desk.add_command("usage", phrase("Tokens and cost"), Later(HANDLERS, "command", meter))
    app.desk.add_button("usagechart", Later(HANDLERS, "send_chart", meter))
    app.desk.add(routes)
    app.desk.add(pins.routes)
