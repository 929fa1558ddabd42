"""The memories that ride with a message: the pinned ones, the best matches, and the newest."""

from collections.abc import Iterator, Sequence

from agent.core import Agent
from agent.memory.store import MAX_PINNED, Memories, Memory
from agent.store.chats import Chat
from agent.text import lines

MATCHES, NEWEST = 8, 5
HEADING = "[Already saved in your memory; search_memories finds more:]"
ENDING = "[End of memories.]"


def briefing(agent: Agent, chat: Chat) -> str:
    memories = Memories(agent)
    if chat.stranger or memories.mode(chat) == "off":
        return ""
    asked = lines(*(prompt.text for prompt in agent.queue.waiting(chat.id)))
    chosen = [
        *_within(MAX_PINNED, memories.newest(chat, pinned=True)),
        *_within(1200, memories.matching(asked, chat, MATCHES)),
        *_within(600, memories.newest(chat, NEWEST)),
    ]
    sql = (
        "SELECT json_extract(message, '$.context') FROM log"
        " WHERE chat_id = ? AND id >= ? AND NOT superseded AND instr(message, ?)"
    )
    seen = lines(*agent.journal.column(sql, chat.id, chat.context_start, HEADING)) + "\n"
    if not (fresh := [each.line for each in dict.fromkeys(chosen) if f"\n{each.line}\n" not in seen]):
        return ""
    agent.log.note_local_data(chat)
    return lines(HEADING, *fresh, ENDING)


def _within(room: int, memories: Sequence[Memory]) -> Iterator[Memory]:
    for memory in memories:
        if (room := room - len(memory.text)) >= 0:
            yield memory
