"""Where a chat's addresses came from. The log is the only record, so deleting a chat deletes these too."""

import re

from agent.core import Agent
from agent.store.chats import Chat
from agent.text import one_line

_PEOPLE = "'owner', 'voice', 'share', 'schedule'"
_TEXT = "json_extract(message, '$.text')"
_REPLIED_TO = re.compile(r"\A\[In reply to:\](?:\n> .*)*")
_HEADING = re.compile(r"(?m)^Source: <(\S+)> ?(.*)")


def heading(url: object, title: str) -> str:
    return f"Source: <{url}> {one_line(title, 150)}".rstrip()


def was_given(agent: Agent, chat: Chat, url: str) -> bool:
    """Whether the whole address is in a person's message or came from the web, and so carries no news.

    Only a call that ran is `untrusted`, so a refusal that quotes the model does not count. Nor does what
    the owner replied to, which the model may have written.
    """
    bare = re.sub(r"^https?://", "", url.strip()).removesuffix("/")
    sql = (
        f"SELECT {_TEXT} FROM log WHERE chat_id = ? AND instr({_TEXT}, ?) AND (source IN ({_PEOPLE})"
        " OR untrusted AND (source IN ('web_search', 'web_fetch', 'http_request')"
        " OR source GLOB 'browser_*'))"
    )
    whole = re.compile(rf"(?<![\w.@-]){re.escape(bare)}/?(?:[.,;:!?'*]*(?:\s|$)|[)\]>\"，。])", re.ASCII)
    return any(whole.search(_REPLIED_TO.sub("", text)) for text in agent.journal.column(sql, chat.id, bare))


def has_read_local_data(agent: Agent, chat: Chat) -> bool:
    """Not counting the memories and instructions that join every chat, which leave an empty row."""
    standing = f"source = 'lodger' AND coalesce({_TEXT}, '') = ''"
    sql = f"SELECT 1 FROM log WHERE chat_id = ? AND local AND NOT ({standing}) LIMIT 1"
    return bool(agent.journal.value(sql, chat.id))


def listed(agent: Agent, chat: Chat) -> tuple[dict[str, str], dict[str, str]]:
    """Titles by address, oldest first: of the pages that were read, and of those only found."""

    def results(*tools: str) -> list[str]:
        sql = f"SELECT {_TEXT} FROM log WHERE chat_id = ? AND source IN ({', '.join('?' * len(tools))})"
        return agent.journal.column(f"{sql} ORDER BY id", chat.id, *tools)

    pages = map(_HEADING.match, results("web_fetch", "browser_open", "browser_click", "browser_type"))
    read = {page[1]: page[2] for page in pages if page}
    found = _HEADING.findall("\n".join(results("web_search")))
    return read, {url: title for url, title in found if url not in read}
