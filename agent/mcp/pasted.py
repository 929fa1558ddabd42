"""Messages that may hold a server's secrets. They go to the encrypted store, and never to the journal."""

import re
import time

from agent import errands
from agent.core import Agent
from agent.errors import Problem
from agent.language import phrase, tr
from agent.letters import Address, Letter
from agent.mcp import definitions
from agent.mcp.config import ServerConfig
from agent.secret_entry import ENTRY_MINUTES, MCP_REST_DUE
from agent.store.chats import Chat

REDIRECT, BEGINNING = "mcp redirect", "mcp beginning"
UNFINISHED = phrase("That is not valid JSON yet. Send the rest within {minutes} min, or all of it again.")


def take(agent: Agent, address: Address, text: str, continues: bool = False) -> None:
    """Telegram splits a long paste, so a config with an open brace waits for what `continues` it."""
    chat = agent.chats.current(address)
    text = agent.secrets.get(BEGINNING) * continues + text
    if text.lower().startswith(("http", "127.")):
        agent.secrets.put(REDIRECT, text)
        errands.start(agent, chat, "MCP", ("manage_mcp", {"step": "redirected"}))
        return
    unfinished = '":' in text and text.count("{") > text.count("}")
    agent.secrets.put(BEGINNING, text * unfinished)
    agent.journal.note(MCP_REST_DUE, time.time() + ENTRY_MINUTES * 60 if unfinished else None)
    if unfinished:
        agent.outbox.post(
            address,
            Letter(text=tr(UNFINISHED, minutes=ENTRY_MINUTES), note=tr("I keep this part encrypted.")),
        )
        return
    try:
        for name, server in definitions.parse(re.sub(r"(?i)^/mcp\S*\s+add", "", text)).items():
            offer(agent, chat, name, server)
    except Problem as problem:
        agent.outbox.post(address, Letter(text=str(problem), note=tr("I kept none of it.")))


def offer(agent: Agent, chat: Chat, name: str, server: ServerConfig) -> None:
    agent.secrets.put(f"mcp offer {name}", server.model_dump_json())
    errands.start(agent, chat, "MCP", ("manage_mcp", {"step": "add", "name": name}))
