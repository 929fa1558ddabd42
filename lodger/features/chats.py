"""/chats, /title, /fork and /btw. Nothing but this is loaded until they are used."""

import asyncio
from collections.abc import Awaitable, Callable

from agent.errors import Problem
from agent.events import Stirred
from agent.language import phrase
from agent.store.chats import OWNERS, Chat
from agent.store.runs import Outcome, Run
from agent.toolbox import Context, Plan, Tool
from bot.handlers.visit import Command, Routes
from lodger.app import App
from lodger.lazy import later

HANDLERS = "bot.handlers.chats"


def _step(name: str, *arguments: object) -> Plan:
    plan: Plan = later("bot.handlers.chat_errands", name)(*arguments)
    return plan


async def find_chats(context: Context, query: str) -> Plan:
    return _step("find", context, query)


async def fork_chat(context: Context, chat_id: int, answer: int) -> Plan:
    return _step("fork", context, chat_id, answer)


async def export_chat(context: Context, chat_id: int, as_json: bool) -> Plan:
    return _step("export", context, chat_id, as_json)


async def rename_chat(context: Context, chat_id: int) -> Plan:
    return _step("rename", context, chat_id)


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
            await later("agent.memory.purge", "purge_chat")(agent, agent.chats.get(chat_id))

    async def name_topics() -> None:
        if journal.recall("topics to name") and app.telegram and (owner := app.telegram.pairing.owner()):
            await later("bot.topics", "name_those_due")(agent, app.telegram.api, owner)

    def end_aside(chat: Chat, run: Run, outcome: Outcome) -> None:
        if chat.aside:
            later("agent.chats.copies", "drop_borrowed")(agent, chat)

    whenever_stirred(erase_deleted)
    whenever_stirred(name_topics)
    agent.hooks.admissions.append(_no_tools_aside)
    agent.hooks.ended.append(end_aside)
    steps = (find_chats, fork_chat, export_chat, rename_chat)
    agent.toolbox.add_for_errands(*(Tool(step, housekeeping=True) for step in steps))
    commands = {
        "chats": Command(phrase("Switch, search and manage chats"), later(HANDLERS, "command")),
        "title": Command(phrase("Rename this chat"), later(HANDLERS, "title")),
        "fork": Command(phrase("Branch off from an answer"), later(HANDLERS, "fork")),
        "btw": Command(phrase("Ask a side question"), later(HANDLERS, "btw")),
    }
    app.desk.add(Routes(commands, {"chats": later(HANDLERS, "tap")}))
