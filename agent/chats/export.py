"""A chat as a file."""

import asyncio
import io
import json
from datetime import datetime
from typing import Any

from agent.core import Agent
from agent.language import tr
from agent.letters import Attachment
from agent.messages import Message
from agent.received import safe_name
from agent.store.chats import Chat
from agent.store.log import SUMMARY

STEP_ROWS = 100
_SHOWN: dict[str, Any] = {
    **dict.fromkeys(("role", "text", "images", "answers", "model"), True),
    "requests": {"__all__": {"id", "name", "arguments"}},
}


async def export(agent: Agent, chat: Chat, as_json: bool) -> Attachment:
    """All of it, also what the model now sees only a summary of."""
    file, rows, gap = io.BytesIO(), agent.log.ids(chat), b""
    name = json.dumps(chat.label, ensure_ascii=False)
    file.write((f'{{"title": {name}, "messages": [\n' if as_json else f"# {chat.label}\n\n").encode())
    sql = "SELECT message, source, at, untrusted FROM log WHERE id IN (SELECT value FROM json_each(?))"
    for start in range(0, len(rows), STEP_ROWS):
        batch = json.dumps(rows[start : start + STEP_ROWS])
        for stored, source, at, untrusted in agent.journal.db.conn.execute(f"{sql} ORDER BY id", [batch]):
            message, when = Message.model_validate_json(stored), datetime.fromtimestamp(at, agent.zone)
            if not (message.text or message.requests or message.images):
                continue
            if (
                piece := _json(message, source, when, untrusted)
                if as_json
                else _markdown(message, source, when)
            ):
                file.write(gap + piece.encode())
                gap = b",\n" if as_json else b"\n\n"
        await asyncio.sleep(0)
    file.write(b"\n]}\n" if as_json else b"\n")
    filename = f"{safe_name(chat.label).strip('_') or 'chat'}.{'json' if as_json else 'md'}"
    return await asyncio.to_thread(agent.outbox.attach, filename, file.getvalue())


def _json(message: Message, source: str, when: datetime, untrusted: int) -> str:
    about = {"at": when.isoformat(timespec="seconds"), "source": source, "untrusted": bool(untrusted)}
    return json.dumps(about | message.model_dump(include=_SHOWN, exclude_defaults=True), ensure_ascii=False)


def _markdown(message: Message, source: str, when: datetime) -> str:
    """The conversation, with tools only named."""
    if message.role == "tool" or source in ("lodger", SUMMARY):
        return ""
    speaker = "lodger" if message.role == "assistant" else tr("You")
    calls = "\n".join(f"- 🔧 `{request.name}`" for request in message.requests)
    return "\n\n".join(filter(None, [f"## {speaker}, {when:%Y-%m-%d %H:%M}", message.text, calls]))
