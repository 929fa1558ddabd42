"""The steps of /chats that take time. Their results hold no chat's words, which would outlast that chat."""

from collections.abc import Awaitable, Callable

from agent import errands
from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import tr
from agent.letters import Letter
from agent.memory import history
from agent.store.chats import OWNERS, Chat
from agent.toolbox import Context, Plan, Result
from bot import topics
from bot.handlers import chats
from bot.handlers.visit import back

MOST_FOUND = 12


def _plan(title: str, work: Callable[[], Awaitable[Letter]]) -> Plan:
    async def perform() -> Result:
        return Result("Done.", [await work()])

    return Plan(Action(title, Effect.NONE), perform)


def _chat(context: Context, chat_id: int) -> Chat:
    if chat := context.agent.chats.find(chat_id):
        return chat
    raise Problem(tr("That chat was deleted."))


async def find_chats(context: Context, query: str) -> Plan:
    agent, here, wanted = context.agent, context.chat.address, query.casefold().split()

    async def work() -> Letter:
        by_words = await history.chats_holding(agent.journal, query, here.channel, MOST_FOUND + 1)
        sql = f"SELECT id, name FROM chats WHERE {OWNERS} AND shelf != 'erasing' AND channel = ?"
        names = agent.journal.db.conn.execute(f"{sql} ORDER BY id DESC", [here.channel])
        by_name = [chat_id for chat_id, name in names if all(word in name.casefold() for word in wanted)]
        found = [*dict.fromkeys(by_name + by_words)]
        unworded = context.call.request.model_copy(update={"arguments": {"query": ""}})
        agent.calls.change(context.call, request=unworded)
        return Letter(
            text=tr("These chats match.") if found else tr("No chat holds all of those words."),
            note=tr("There are more. Add a word to narrow it.") if found[MOST_FOUND:] else "",
            buttons=[*chats.rows_for(agent, found[:MOST_FOUND], here), [back("chats:list:0")]],
        )

    return _plan(tr("Search chats"), work)


async def fork_chat(context: Context, chat_id: int, answer: int) -> Plan:
    from agent.chats import copies

    agent, source = context.agent, _chat(context, chat_id)
    sql = "SELECT 1 FROM log WHERE id = ? AND chat_id = ? AND source = 'model'"
    if not agent.journal.value(f"{sql} AND json_extract(message, '$.requests') IS NULL", answer, chat_id):
        raise Problem(tr("This button no longer works."))

    async def work() -> Letter:
        chat = await copies.fork(agent, source, answer, context.chat)
        with agent.journal.transaction():
            return chats.enter(agent, chat, context.chat.address)

    return _plan(tr("Fork"), work)


async def export_chat(context: Context, chat_id: int, as_json: bool) -> Plan:
    from agent.chats.export import export

    async def work() -> Letter:
        return Letter(attachment=await export(context.agent, _chat(context, chat_id), as_json))

    return _plan(tr("Export"), work)


async def rename_chat(context: Context, chat_id: int) -> Plan:
    async def work() -> Letter:
        with context.agent.journal.transaction():
            topics.rename(context.agent, _chat(context, chat_id), errands.answer(context))
        return chats.card(context.agent, _chat(context, chat_id), context.chat.address)

    return _plan(tr("Rename"), work)
