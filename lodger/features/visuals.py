"""Charts, diagrams, pages and follow-ups."""

from agent import controls
from agent.actions import Action, Effect
from agent.language import phrase, tr
from agent.letters import Letter
from agent.store.chats import Chat
from agent.toolbox import Context, Plan, Tool
from agent.visuals import follow_ups
from agent.visuals.schema import schema
from bot.handlers.visit import Visit
from lodger.app import App
from lodger.lazy import Later

HANDLERS = "bot.handlers.pages"


def _tools() -> list[Tool]:
    from agent.visuals.charts import chart
    from agent.visuals.pages import edit_page, read_page, write_page

    return [Tool(function) for function in (chart, write_page, edit_page, read_page)]


def attach(app: App) -> None:
    agent = app.agent

    async def ask_for_follow_ups(chat: Chat) -> str:
        return follow_ups.INSTRUCTION if follow_ups.are_wanted(agent, chat) else ""

    def answered(chat: Chat, markdown: str) -> None:
        if chat.channel == "telegram" and app.config.web.mermaid_url and "mermaid" in markdown.lower():
            from device.browser import diagrams

            diagrams.start(agent, chat, app.config.web)

    async def draw_diagrams(context: Context, key: str, answer: str) -> Plan:
        from device.browser.diagrams import draw

        letter, config = Letter.model_validate_json(answer), app.config
        action = Action(tr("Diagram"), Effect.NONE)
        return Plan(action, lambda: draw(context, config.web, config.network, key, letter))

    agent.journal.migrate(schema)
    agent.toolbox.add_group("visuals", "chart, write_page (HTML)", _tools)
    agent.toolbox.add_for_errands(Tool(draw_diagrams, housekeeping=True))
    agent.hooks.instructions.append(ask_for_follow_ups)
    agent.hooks.talk_instructions.append(ask_for_follow_ups)
    agent.hooks.answered.append(answered)
    app.desk.add_button("next", _follow_up)
    app.desk.add_command(
        "pages", phrase("Pages that the agent wrote, and their versions"), Later(HANDLERS, "command")
    )
    app.desk.add_button("pages", Later(HANDLERS, "tap"))


def _follow_up(visit: Visit, key: str) -> None:
    prompt = follow_ups.take(visit.agent, visit.chat, key)
    visit.reply(Letter(quote=prompt.text, note=controls.say(visit.agent, visit.chat, prompt) or ""))
