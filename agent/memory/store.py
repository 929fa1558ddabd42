"""Memories, and how each chat may use them."""

import zlib
from typing import Literal, NamedTuple

from agent.core import Agent
from agent.errors import Problem
from agent.language import tr
from agent.memory import words
from agent.memory.purge import purge
from agent.store.chats import Chat

MOST = 2000
MAX_TEXT, MAX_CATEGORY = 500, 20
MAX_PINNED = 1500  # characters, of all that one chat gets

MemoryMode = Literal["on", "off", "review"]  # A review only proposes.


class Memory(NamedTuple):
    id: int
    text: str
    category: str
    project_id: int | None  # None: it holds everywhere
    pinned: bool

    @property
    def line(self) -> str:
        return f"#{self.id} {self.category}: {self.text}"

    @property
    def seal(self) -> str:
        """For a button. After an edit or a restore, the number alone could name other words."""
        return f"{self.id}:{zlib.crc32(self.text.encode()) % 10_000}"


class Memories:
    def __init__(self, agent: Agent) -> None:
        self._agent, self._journal = agent, agent.journal

    def _select(self, rest: str, *values: object) -> list[Memory]:
        rows = self._journal.db.conn.execute(f"SELECT memories.* FROM memories {rest}", values)
        return [Memory(*row) for row in rows]

    def get(self, number: int) -> Memory:
        if found := self._select("WHERE id = ?", number):
            return found[0]
        raise Problem(tr("There is no memory {number}.", number=number))

    def newest(self, chat: Chat | None = None, limit: int = MOST, pinned: bool = False) -> list[Memory]:
        """With a chat, only those that hold in its project."""
        rest = f"WHERE pinned >= ? AND {_holding_in(chat)} ORDER BY id DESC LIMIT ?"
        return self._select(rest, pinned, limit)

    def matching(self, text: str, chat: Chat | None = None, limit: int = MOST) -> list[Memory]:
        rest = (
            f"JOIN memory_index(?) ON memory_index.rowid = id WHERE {_holding_in(chat)} ORDER BY rank LIMIT ?"
        )
        return self._select(rest, words.any_of(text), limit)

    def checked(self, text: str, category: str) -> tuple[str, str]:
        text, category = self._agent.secrets.mask(text).strip(), " ".join(category.lower().split()) or "fact"
        if not 0 < len(text) <= MAX_TEXT:
            raise Problem(tr("A memory has 1 to {most} characters. Keep each to one fact.", most=MAX_TEXT))
        if len(category) > MAX_CATEGORY:
            raise Problem(tr("A category has at most {most} characters.", most=MAX_CATEGORY))
        return text, category

    def add(self, text: str, category: str, project_id: int | None) -> Memory:
        """Saying the same again, as after a crash, makes no twin."""
        text, category = self.checked(text, category)
        if known := self._select("WHERE text = ? AND project_id IS ?", text, project_id):
            return known[0]
        if self._journal.value("SELECT count(*) FROM memories") >= MOST:
            raise Problem(tr("There are already {most} memories. /memory deletes some.", most=MOST))
        with self._journal.transaction():
            memory = self.get(
                self._journal.insert("memories", text=text, category=category, project_id=project_id)
            )
            self._index(memory)
        return memory

    def change(self, old: Memory, new: Memory) -> None:
        text, category = self.checked(new.text, new.category)
        new = new._replace(text=text, category=category)
        grows = new.pinned and (
            not old.pinned or len(text) > len(old.text) or new.project_id != old.project_id
        )
        beside = self._select(
            "WHERE pinned AND id != ? AND coalesce(project_id = ?, 1)", old.id, new.project_id
        )
        if grows and sum(len(each.text) for each in [*beside, new]) > MAX_PINNED:
            raise Problem(
                tr("Pinned memories can have {most:,} characters in all. Unpin one first.", most=MAX_PINNED)
            )
        with self._journal.transaction():
            self._journal.update("memories", old.id, **new._asdict())
            self._reindex()
            if old.text not in text:
                purge(self._agent, old.text)
            self._journal.erase_freed()

    def forget(self, memory: Memory) -> None:
        with self._journal.transaction():
            self._journal.write("DELETE FROM memories WHERE id = ?", memory.id)
            self._reindex()
            purge(self._agent, memory.text)

    def _index(self, memory: Memory) -> None:
        text = words.indexed(f"{memory.category} {memory.text}")
        self._journal.insert("memory_index", rowid=memory.id, words=text)

    def _reindex(self) -> None:
        """FTS5 keeps a deleted row's words until its next merge."""
        self._journal.insert("memory_index", memory_index="delete-all")
        for memory in self._select("ORDER BY id"):
            self._index(memory)

    def mode(self, chat: Chat) -> MemoryMode:
        own: MemoryMode | None = self._journal.value(
            "SELECT mode FROM memory_modes WHERE chat_id = ?", chat.id
        )
        return own or (self.mode(self._agent.chats.get(chat.parent_id)) if chat.parent_id else "on")

    def set_mode(self, chat: Chat, mode: MemoryMode) -> None:
        self._journal.write("INSERT OR REPLACE INTO memory_modes VALUES (?, ?)", chat.id, mode)


def _holding_in(chat: Chat | None) -> str:
    return f"coalesce(project_id = {chat.project_id:d}, 1)" if chat else "1"
