"""Checkpoints, with /diff, /undo and /versions."""

import functools
import json
from typing import TYPE_CHECKING

from agent import errands
from agent.actions import Action, Effect
from agent.checkpoints import news, store
from agent.errors import Problem
from agent.events import Event, Resting
from agent.hooks import Undoable
from agent.language import phrase, tr
from agent.letters import Letter
from agent.store.chats import Chat
from agent.toolbox import Context, Tool
from bot.handlers.visit import Routes, Visit, number
from lodger.app import App

if TYPE_CHECKING:
    from agent.checkpoints.keeper import Keeper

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
    app.desk.add(routes)


routes = Routes()


def _path(typed: str) -> str:
    return typed.strip().strip("\"'“”`")


@routes.command("diff", phrase("Show what the last run changed"))
def diff(visit: Visit, path: str) -> None:
    errands.start(visit.agent, visit.chat, tr("Diff"), ("show_changes", {"path": _path(path)}))


@routes.command("undo", phrase("Take back the last change, or one file's"))
def undo(visit: Visit, path: str) -> None:
    if path:
        errands.start(visit.agent, visit.chat, tr("Undo"), ("undo_changes", {"path": _path(path)}))
        return
    changes = [change for undoer in visit.agent.hooks.undoers if (change := undoer(visit.chat))]
    if not changes:
        raise Problem(tr("There is nothing to undo."))
    last = max(changes, key=lambda change: change.at)
    errands.start(visit.agent, visit.chat, tr("Undo"), (last.tool, last.arguments))


@routes.button("undo")
def undo_run(visit: Visit, run: str) -> None:
    errands.start(visit.agent, visit.chat, tr("Undo"), ("undo_changes", {"run": number(run)}))


@routes.button("undorest")
def undo_the_rest(visit: Visit, run: str) -> None:
    errands.start(
        visit.agent, visit.chat, tr("Undo"), ("undo_changes", {"run": number(run), "keep_edited": True})
    )


@routes.command("versions", phrase("List and restore a file's earlier versions"))
def versions(visit: Visit, path: str) -> None:
    if not _path(path):
        raise Problem(tr("Name a file, as in /versions notes.md"))
    errands.start(visit.agent, visit.chat, tr("Versions"), ("file_versions", {"path": _path(path)}))


@routes.button("version")
def restore(visit: Visit, data: str) -> None:
    """A path does not fit in a button, so the button names the call that listed the versions."""
    call, _, version = data.partition(":")
    project = visit.agent.projects.get(visit.chat.project_id).location
    sql = "SELECT request FROM calls WHERE id = ? AND project = ?"
    if not (request := visit.agent.journal.value(sql, number(call), project)):
        raise Problem(tr("This list is for another project. Send /versions again."))
    arguments = {"path": json.loads(request)["arguments"].get("path"), "version": version}
    errands.start(visit.agent, visit.chat, tr("Versions"), ("restore_version", arguments))
