"""/chats, /title, /fork and /btw. Nothing but this is loaded until they are used."""

import asyncio
from collections.abc import Awaitable, Callable

from agent.errors import Problem
from agent.events import Stirred
from agent.language import phrase
from agent.store.chats import OWNERS, Chat
from agent.store.runs import Outcome, Run
from agent.toolbox import Context, Tool
from lodger.app import App
from lodger.lazy import Later

HANDLERS = "bot.handlers.chats"


def _no_tools_aside(context: Context) -> None:
    if context.chat.aside:
        raise Problem("A side question has no tools. Answer from what you can see.")


def attach(app: App) -> None:
    agent, journal = app.agent, app.agent.journal

    def whenever_stirred(work: Callable[[], Awaitable[None]]) -> None:
        async def keep_working() -> None:
            while True:
                wake.clear()
                await work()
                await wake.wait()

        wake = asyncio.Event()
        agent.listeners.append(lambda event: wake.set() if isinstance(event, Stirred) else None)
        app.tasks.append(keep_working)

    async def erase_deleted() -> None:
        for chat_id in journal.column(f"SELECT id FROM chats WHERE {OWNERS} AND shelf = 'erasing'"):
            from agent.memory.purge import purge_chat

            await purge_chat(agent, agent.chats.get(chat_id))

    async def name_topics() -> None:
        if journal.recall("topics to name") and app.telegram and (owner := app.telegram.pairing.owner()):
            from bot.topics import name_those_due

            await name_those_due(agent, app.telegram.api, owner)

    def end_aside(chat: Chat, run: Run, outcome: Outcome) -> None:
        if chat.aside:
            from agent.chats.copies import drop_borrowed

            drop_borrowed(agent, chat)

    whenever_stirred(erase_deleted)
    whenever_stirred(name_topics)
    agent.hooks.admissions.append(_no_tools_aside)
    agent.hooks.ended.append(end_aside)
    for step in ("find_chats", "fork_chat", "export_chat", "rename_chat"):
        agent.toolbox.add_for_errands(Tool(Later("bot.handlers.chat_errands", step), housekeeping=True))
    app.desk.add_command("chats", phrase("Switch, search and manage chats"), Later(HANDLERS, "command"))
    app.desk.add_command("title", phrase("Rename this chat"), Later(HANDLERS, "title"))
    app.desk.add_command("fork", phrase("Branch off from an answer"), Later(HANDLERS, "fork"))
    app.desk.add_command("btw", phrase("Ask a side question"), Later(HANDLERS, "btw"))
    app.desk.add_button("chats", Later(HANDLERS, "tap"))
