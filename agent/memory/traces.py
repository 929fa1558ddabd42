"""The files that a chat leaves outside the journal. Another chat, such as a fork, may share them."""

import asyncio
import contextlib
import json
import re
from pathlib import Path

from agent.core import Agent
from agent.store.chats import Chat
from agent.store.projects import LOCAL
from agent.workspace import INBOX

STEP_ROWS = 1000
_RECEIVED = re.compile(rf"^\[Attached [\w ]+, ([\d,]+) bytes, saved as {re.escape(INBOX)}/([\w.-]+)\]$", re.M)


async def delete_files(agent: Agent, chat: Chat, family: list[int]) -> None:
    journal, members = agent.journal, set(family)
    project = agent.projects.find(chat.project_id)
    inbox = Path(project.root, INBOX) if project and project.host == LOCAL else None
    own, shared = set[Path](), set[Path]()
    sql = (
        "SELECT chat_id, message FROM log WHERE id BETWEEN ? AND ?"
        " AND (instr(message, '\"images\":') OR instr(message, '[Attached ')) AND json_valid(message)"
    )
    for start in range(0, (journal.value("SELECT max(id) FROM log") or 0) + 1, STEP_ROWS):
        for chat_id, stored in journal.db.conn.execute(sql, (start, start + STEP_ROWS - 1)).fetchall():
            message, files = json.loads(stored), own if chat_id in members else shared
            files.update(agent.log.pictures / name for name in message.get("images", ()))
            if inbox and message["role"] == "user":
                found = _RECEIVED.findall(message.get("text", ""))
                files.update(inbox / name for size, name in found if _is_as_sent(inbox / name, size))
        await asyncio.sleep(0)
    waiting = journal.column("SELECT value FROM queue, json_each(images)")
    shared.update(agent.log.pictures / name for name in waiting)
    outputs = (journal.path.parent / "outputs").glob("*-*")
    own.update(file for file in outputs if file.name.partition("-")[0] in map(str, members))
    for file in own - shared:
        with contextlib.suppress(OSError):
            file.unlink()
        await asyncio.sleep(0)


def _is_as_sent(file: Path, size: str) -> bool:
    """One that has been worked on since is the project's."""
    return not file.parent.is_symlink() and file.is_file() and f"{file.stat().st_size:,}" == size
