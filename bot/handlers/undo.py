"""/diff, /undo and /versions"""

import json

from agent.errors import Problem
from agent.language import tr
from bot.handlers.visit import Visit, number


def _path(typed: str) -> str:
    return typed.strip().strip("\"'“”`")


def diff(visit: Visit, path: str) -> None:
    visit.errand(tr("Diff"), ("show_changes", {"path": _path(path)}))


def undo(visit: Visit, path: str) -> None:
    if path:
        visit.errand(tr("Undo"), ("undo_changes", {"path": _path(path)}))
        return
    changes = [change for undoer in visit.agent.hooks.undoers if (change := undoer(visit.chat))]
    if not changes:
        raise Problem(tr("There is nothing to undo."))
    last = max(changes, key=lambda change: change.at)
    visit.errand(tr("Undo"), (last.tool, last.arguments))


def undo_run(visit: Visit, run: str) -> None:
    visit.errand(tr("Undo"), ("undo_changes", {"run": number(run)}))


def undo_the_rest(visit: Visit, run: str) -> None:
    visit.errand(tr("Undo"), ("undo_changes", {"run": number(run), "keep_edited": True}))


def versions(visit: Visit, path: str) -> None:
    if not _path(path):
        raise Problem(tr("Name a file, as in /versions notes.md"))
    visit.errand(tr("Versions"), ("file_versions", {"path": _path(path)}))


def restore(visit: Visit, data: str) -> None:
    """A path does not fit in a button, so the button names the call that listed the versions."""
    call, _, version = data.partition(":")
    project = visit.agent.projects.get(visit.chat.project_id).location
    sql = "SELECT request FROM calls WHERE id = ? AND project = ?"
    if not (request := visit.agent.journal.value(sql, number(call), project)):
        raise Problem(tr("This list is for another project. Send /versions again."))
    arguments = {"path": json.loads(request)["arguments"].get("path"), "version": version}
    visit.errand(tr("Versions"), ("restore_version", arguments))
