"""Memories, chat search and the nightly review. Only their tables are loaded until they are used."""

from agent.language import phrase
from agent.memory.schema import schema
from agent.store.chats import Chat
from agent.toolbox import Context, Plan, Tool
from lodger.app import App
from lodger.lazy import Later

HANDLERS = "bot.handlers.memory"


async def remember(context: Context, text: str, category: str = "", project: bool = False) -> Plan:
    """Save a lasting fact for later chats. project: only in this project."""
    from agent.memory.tools import plan_remember

    return plan_remember(context, text, category, project)


def attach(app: App) -> None:
    agent, journal = app.agent, app.agent.journal

    def brief(chat: Chat) -> str:
        if not journal.value("SELECT 1 FROM memories LIMIT 1"):
            return ""
        from agent.memory.briefing import briefing

        return briefing(agent, chat)

    def confine_review(context: Context) -> None:
        sql = "SELECT 1 FROM memory_modes WHERE chat_id = ? AND mode = 'review'"
        if context.chat.scheduled and journal.value(sql, context.chat.id):
            from scheduler.review import guard

            guard(context)

    journal.migrate(schema)
    agent.toolbox.add(Tool(remember))
    agent.toolbox.add_group("memory", "search earlier chats, forget", Later("agent.memory.tools", "group"))
    agent.hooks.briefings.append(brief)
    agent.hooks.admissions.append(confine_review)
    app.scheduler.kinds["review"] = Later("scheduler.review", "start")
    app.on_wake.append(journal.finish_erasing)
    app.desk.add_command("memory", phrase("Search, edit and delete memories"), Later(HANDLERS, "command"))
    app.desk.add_button("memory", Later(HANDLERS, "tap"))
    app.desk.add_button("forget", Later(HANDLERS, "forget"))
