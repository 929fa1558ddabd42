"""Checkpoints, with /diff, /undo and /versions."""

import functools
from typing import TYPE_CHECKING

from agent.actions import Action, Effect
from agent.checkpoints import news, store
from agent.events import Event, Resting
from agent.hooks import Undoable
from agent.language import phrase, tr
from agent.letters import Letter
from agent.store.chats import Chat
from agent.toolbox import Context, Tool
from lodger.app import App
from lodger.lazy import Later

if TYPE_CHECKING:
    from agent.checkpoints.keeper import Keeper

HANDLERS = "bot.handlers.undo"

CUT_SHORT = phrase(
    "⚠️ An undo was cut short, so files may be missing. If /diff still shows that run, undo it again."
)


def attach(app: App) -> None:
    agent, hooks = app.agent, app.agent.hooks
    agent.journal.migrate(store.schema)
    checkpoints = store.Checkpoints(agent.journal)

    @functools.cache
    def keeper() -> "Keeper":
        from agent.checkpoints.keeper import Keeper

        made = Keeper(agent, app.paths.state / "checkpoints")
        hooks.after_call.append(lambda context, *_: made.after_call(context))
        hooks.closing.append(made.gaps)
        return made

    def tools() -> list[Tool]:
        from agent.checkpoints.tools import CheckpointTools

        return CheckpointTools(keeper()).all()

    async def before_call(context: Context, action: Action) -> None:
        if action.effects & (Effect.EDIT | Effect.RUN):
            await keeper().before_call(context, action)

    def hear(event: Event) -> None:
        if isinstance(event, Resting) and (keeper.cache_info().currsize or checkpoints.unclosed()):
            keeper().rest(event.chat)

    async def close_what_a_crash_left() -> None:
        if chat_id := agent.journal.recall(store.UNDO_UNDER_WAY):
            with agent.journal.transaction():
                agent.journal.note(store.UNDO_UNDER_WAY, None)
                agent.outbox.post(agent.chats.get(chat_id).address, Letter(text=tr(CUT_SHORT), notify=True))
        for each in checkpoints.unclosed():
            if not agent.runs.unfinished(each.chat_id):  # The others close when their chats rest.
                await keeper().settle_quietly(each)

    def latest(chat: Chat) -> Undoable | None:
        standing = checkpoints.standing(chat.address)
        return Undoable(standing[0].at, "undo_changes", {}) if standing else None

    hooks.before_call.append(before_call)
    hooks.briefings.append(functools.partial(news.take, agent))
    hooks.undoers.append(latest)
    agent.listeners.append(hear)
    agent.toolbox.add_group("versions", "a file's past versions", tools)
    app.tasks.append(close_what_a_crash_left)
    app.desk.add_command("diff", phrase("Show what the last run changed"), Later(HANDLERS, "diff"))
    app.desk.add_command("undo", phrase("Take back the last change, or one file's"), Later(HANDLERS, "undo"))
    app.desk.add_command(
        "versions", phrase("List and restore a file's earlier versions"), Later(HANDLERS, "versions")
    )
    app.desk.add_button("undo", Later(HANDLERS, "undo_run"))
    app.desk.add_button("undorest", Later(HANDLERS, "undo_the_rest"))
    app.desk.add_button("version", Later(HANDLERS, "restore"))
