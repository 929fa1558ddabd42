"""Chats. Each address has one current chat; a scheduled run or an errand gets its own."""

import json
import re
from enum import StrEnum
from typing import Any

from pydantic import BaseModel, Json, model_validator

from agent.config import AgentConfig, Mode
from agent.language import tr
from agent.letters import Address
from agent.store.journal import Journal
from agent.text import one_line

LONGEST_NAME = 40
OWNERS = "parent_id IS NULL AND NOT scheduled"  # the chats that the owner writes in
_UNFINISHED = "id IN (SELECT chat_id FROM runs WHERE state != 'ended' UNION SELECT chat_id FROM queue)"
_OWN_LINE = re.compile(r"^(?![\[>]|```).*\w.*", re.M)


def name_from(text: str) -> str:
    """The first line that is neither quoted nor a note of ours."""
    return one_line(line[0], LONGEST_NAME) if (line := _OWN_LINE.search(text)) else ""


class Shelf(StrEnum):
    OPEN = "open"
    PINNED = "pinned"
    ARCHIVED = "archived"
    ERASING = "erasing"
    ERASED = "erased"  # Only a blank row is left, for the spending and checkpoints that point to it.


class Access(StrEnum):
    READ = "read-only"
    EDIT = "editable"


class Chat(BaseModel):
    id: int
    channel: str
    topic: int
    scheduled: bool
    schedule_id: int | None = None
    dollar_limit: float | None = None  # for each of its runs
    errand: bool  # its calls were given at the start, and it has no model
    stranger: bool  # other people's text started it, or the chat that it works for
    parent_id: int | None  # the chat that it works for
    title: str  # heads its letters; empty for the chat that the owner is in
    name: str = ""  # what /chats calls it
    current: bool = True
    shelf: Shelf = Shelf.OPEN
    aside: bool = False  # a side question
    model: str
    mode: Mode
    project_id: int  # its primary project
    also_sees: Json[dict[int, Access]]  # other projects, by id
    planning: bool  # it may only read, until the owner approves a plan
    serves_call: int | None = None  # it is a subagent, and its answer is this call's result
    read_only: bool = False  # a subagent that may change nothing
    talk_only: bool = False  # chat mode
    handed_to: str = ""  # the outside agent that answers in place of the model
    instructions: str = ""  # the owner's, for this chat alone
    tool_groups: Json[list[str]]
    context_start: int  # the first log row that the model still sees

    @model_validator(mode="before")
    @classmethod
    def _as_its_run_has_it(cls, columns: dict[str, Any]) -> dict[str, Any]:
        """A schedule that runs in the owner's chat brings its own settings, for that run only."""
        settings = json.loads(columns.get("run_settings") or "{}")
        if settings and Mode(settings["mode"]).above(Mode(columns["mode"])):
            del settings["mode"]  # What is typed meanwhile joins the run, and must not gain by that.
        return {**columns, **settings}

    @property
    def label(self) -> str:
        return self.name or tr("Untitled chat")

    @property
    def is_left(self) -> bool:
        """The owner wrote in it, and has since gone to another."""
        return not (self.current or self.parent_id or self.scheduled)

    @property
    def is_deleted(self) -> bool:
        return self.shelf in (Shelf.ERASING, Shelf.ERASED)

    @property
    def address(self) -> Address:
        return Address(self.channel, self.topic)

    @property
    def in_background(self) -> bool:
        """The owner is not watching it, so it shows no work in progress."""
        return self.scheduled or bool(self.serves_call) or self.is_left

    @property
    def scope(self) -> dict[str, object]:
        """The columns that a chat which works for this one inherits."""
        names = ("project_id", "also_sees", "planning", "stranger", "scheduled", "schedule_id")
        return {name: getattr(self, name) for name in names}


class Chats:
    def __init__(self, journal: Journal, defaults: AgentConfig) -> None:
        self._journal, self.defaults = journal, defaults

    def _where(self, condition: str, *values: object) -> list[Chat]:
        sql = (
            "SELECT id, channel, topic, scheduled, errand, stranger, parent_id, title, tool_groups,"
            " context_start, schedule_id, dollar_limit, name, current, shelf, aside,"
            " serves_call, read_only, talk_only, handed_to, instructions,"
            " (SELECT settings FROM runs WHERE chat_id = chats.id AND state != 'ended') AS run_settings,"
            " project_id, also_sees, planning, coalesce(CASE WHEN planning THEN ? END, model, ?) AS model,"
            f" coalesce(mode, ?) AS mode FROM chats WHERE {condition}"
        )
        defaults = self.defaults
        chats = self._journal.rows(Chat, sql, defaults.plan_model, defaults.model, defaults.mode, *values)
        for chat in chats:
            if chat.serves_call and chat.parent_id:  # A subagent has no mode of its own.
                chat.mode = self.get(chat.parent_id).mode
            if chat.is_left and not chat.title:
                chat.title = f"💬 {chat.label}"
        return chats

    def get(self, chat_id: int) -> Chat:
        return self._where("id = ?", chat_id)[0]

    def find(self, chat_id: int) -> Chat | None:
        """One of the owner's, unless it was deleted."""
        return next(
            (each for each in self._where(f"id = ? AND {OWNERS}", chat_id) if not each.is_deleted), None
        )

    def listed(self, channel: str, *shelves: Shelf) -> list[int]:
        """The pinned come first, and then the latest used. One that was left empty is not worth a line."""
        sql = (
            "SELECT id, (SELECT max(id) FROM log WHERE chat_id = chats.id) AS latest FROM chats"
            f" WHERE {OWNERS} AND channel = ? AND shelf IN ({', '.join('?' * len(shelves))})"
            " AND (latest OR name != '') ORDER BY shelf != 'pinned', latest DESC, id DESC"
        )
        return self._journal.column(sql, channel, *shelves)

    def family(self, chat_id: int) -> list[int]:
        """The chat, and all that worked for it or on it."""
        sql = (
            "WITH RECURSIVE family (id) AS (SELECT ? UNION SELECT chats.id FROM family"
            " JOIN chats ON parent_id = family.id OR about = family.id) SELECT id FROM family"
        )
        return self._journal.column(sql, chat_id)

    def current(self, address: Address) -> Chat:
        found = self._where("channel = ? AND topic = ? AND current", *address)
        return found[0] if found else self.get(self._journal.insert("chats", **address._asdict(), current=1))

    def all_current(self) -> list[Chat]:
        return self._where("current")

    def unfinished(self) -> list[Chat]:
        return self._where(_UNFINISHED)

    def in_use(self) -> set[int]:
        """The ids of those that are current or unfinished."""
        sql = f"SELECT id FROM chats WHERE current UNION SELECT id FROM chats WHERE {_UNFINISHED}"
        return {*self._journal.column(sql)}

    def unfinished_for(self, schedule_id: int) -> list[Chat]:
        """A run in the owner's chat has its schedule among its settings."""
        theirs = "coalesce(json_extract(run_settings, '$.schedule_id'), schedule_id) = ?"
        return self._where(f"{_UNFINISHED} AND {theirs}", schedule_id)

    def subagents_of(self, chat: Chat) -> list[Chat]:
        """Those that are still at work."""
        return [each for each in self.unfinished() if each.serves_call and each.parent_id == chat.id]

    def unfinished_at(self, address: Address) -> list[Chat]:
        """Scheduled runs report to an address too, so there can be several."""
        return [chat for chat in self.unfinished() if chat.address == address]

    def succeed(self, chat: Chat) -> None:
        """Make a new, empty chat the current one, with the same model, mode and projects."""
        self.change(chat, current=False)
        kept = "channel, topic, model, mode, project_id, also_sees, planning, talk_only, handed_to"
        self._journal.write(
            f"INSERT INTO chats (current, {kept}) SELECT 1, {kept} FROM chats WHERE id = ?", chat.id
        )

    def enter(self, chat: Chat, address: Address) -> None:
        """Make it the current one there."""
        self._journal.write(
            "UPDATE chats SET current = 0 WHERE channel = ? AND topic = ? AND current", *address
        )
        shelf = Shelf.OPEN if chat.shelf is Shelf.ARCHIVED else chat.shelf
        self.change(chat, current=True, shelf=shelf, **address._asdict())

    def follow_default(self, setting: str) -> None:
        """Also in the chats that the owner has left, and may come back to."""
        self._journal.write(f"UPDATE chats SET {setting} = NULL WHERE {OWNERS}")

    def add(self, address: Address, **columns: object) -> Chat:
        """A chat that reports to `address` without becoming its current one."""
        return self.get(self._journal.insert("chats", **address._asdict(), **columns))

    def change(self, chat: Chat, **columns: object) -> None:
        self._journal.update("chats", chat.id, **columns)
