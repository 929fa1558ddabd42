"""The file tools beyond reading, writing and editing."""

from agent.store import seen
from agent.toolbox import Tool
from lodger.app import App


def _tools() -> list[Tool]:
    from agent.tools.entries import delete_file, move_file
    from agent.tools.output import read_output
    from agent.tools.patch import apply_patch
    from agent.tools.search import glob, grep, list_files
    from agent.tools.showing import send_album, send_file, send_place, view_image

    tools = (list_files, glob, grep, apply_patch, move_file, delete_file, view_image, read_output)
    return [Tool(function) for function in (*tools, send_file, send_album, send_place)]


def attach(app: App) -> None:
    app.agent.journal.migrate(seen.schema)
    app.agent.toolbox.add_group(
        "files", "grep, glob, patch, move, delete, view images, send_file, albums, map pins", _tools
    )
