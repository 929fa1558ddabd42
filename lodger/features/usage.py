"""/usage, the limits and their Continue button, /compact and /pin."""

from agent import controls
from agent.errors import Problem
from agent.language import phrase, tr
from agent.models.fallback import Chain
from agent.store.chats import Chat
from bot.handlers import pins
from bot.handlers.runs import parked
from bot.handlers.visit import Visit
from lodger.app import App
from lodger.lazy import Later

HANDLERS = "bot.handlers.usage"


def attach(app: App) -> None:
    agent, meter = app.agent, app.driver.meter
    meter.limits = app.config.limits

    def go_past_limit(visit: Visit, key: str) -> None:
        run = parked(visit, key)
        chat = agent.chats.get(run.chat_id)
        meter.extend(chat, run, Chain(agent, chat).model)
        controls.resume(agent, run)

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
    app.desk.add_button("continue", go_past_limit)
    app.desk.add_command("compact", phrase("Summarise the older messages"), compact)
    app.desk.add_command("pin", phrase("Keep an instruction in view of the model"), pins.pin)
    app.desk.add_button("unpin", pins.unpin)
