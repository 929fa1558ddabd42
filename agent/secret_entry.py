"""Taking a secret from the owner in the chat, so that it reaches neither the journal nor a model."""

import re
import time
from collections.abc import Container

from agent import decisions
from agent.actions import Action, Effect, Question
from agent.core import Agent
from agent.language import phrase, tr
from agent.letters import Address, Letter
from agent.secrets import MASK
from agent.toolbox import Context, Plan

ENTRY_MINUTES = 10  # After this, only a reply to the card is taken for the secret.

BOT_TOKEN = re.compile(r"\d{6,12}:[\w-]{34,}", re.ASCII)
_KEY = re.compile(rf"(sk[-_]|gsk_|xai-|AIza)[\w-]{{32,}}|{BOT_TOKEN.pattern}", re.ASCII)
_KEY_AMONG_WORDS = re.compile(rf"(?<![\w-])(?=[\w-]*\d)(?:{_KEY.pattern})", re.ASCII)
_KEY_COMMAND = re.compile(r"/key(@\w+)?\s", re.I)
_MCP = re.compile(
    r"(/mcp(@\w+)?\s+add|`*\w*\s*claude\s+mcp\s+add(-json)?)\s+\S"
    r"|(```\w*|`)?\s*(\{[\s\S]*?)?[\"“]mcpServers[\"”]\s*:"
    r"|(http://)?127\.0\.0\.1:\d+/mcp-callback\?",
    re.I,
)
_JSON_PART = re.compile(r'}|["”]\s*:')
MCP_REST_DUE = "mcp rest due"  # until when the rest of a pasted config is awaited

LATE = phrase(
    "I had asked for a secret a while ago and cannot tell if that was it, so I neither read nor "
    "stored your message, and I no longer wait for one. An ordinary message can be sent again now. "
    "For a secret, first repeat the command that asks for it."
)
HIDDEN = phrase(
    "That message holds what looks like a key. I hid it from the model and did not store it, but "
    "it is still in this chat until you delete the message. /key takes a provider's key."
)


async def ask_secret(context: Context, name: str, request: str) -> Plan:
    """An errand's step: wait for the owner to send a secret, and store it under `name`."""
    question = Question(options=[], several=False, secret=name, asked_at=time.time())
    remark = tr(
        "I store it encrypted and delete your message. Send it within {minutes} min, "
        "or later as a reply to this message. /stop cancels.",
        minutes=ENTRY_MINUTES,
    )
    return Plan(Action(tr("Send a secret"), Effect.NONE, request, remark=remark, question=question))


def is_for_mcp(text: str) -> bool:
    return bool(_MCP.match(text.strip()))


def take(agent: Agent, address: Address, text: str, reply_key: str | None, commands: Container[str]) -> bool:
    """Whether `text` could be a secret, and so must go no further. Call it inside a transaction."""
    starts_config = is_for_mcp(text)
    if starts_config or (_JSON_PART.search(text) and time.time() < (agent.journal.recall(MCP_REST_DUE) or 0)):
        from agent.mcp import pasted

        pasted.take(agent, address, text.strip(), continues=not starts_config)
        return True
    if _take_awaited(agent, address, text, reply_key, commands) or _take_key(agent, address, text.strip()):
        return True
    if keys := [found[0] for found in _KEY_AMONG_WORDS.finditer(agent.secrets.mask(text))]:
        agent.secrets.hide(*keys)  # The words around them go on, masked.
        agent.outbox.post(address, Letter(text=tr(HIDDEN)))
    return False


def give(agent: Agent, name: str, secret: str) -> bool:
    """Answer the card that waits for `name` with a secret that came another way. False if none waits."""
    for chat in agent.chats.unfinished():
        for waiting in decisions.on(agent, chat.channel):
            if waiting.card.question and waiting.card.question.secret == name:
                agent.secrets.put(name, secret)
                waiting.answer(MASK)
                return True
    return False


def _take_key(agent: Agent, address: Address, text: str) -> bool:
    """A key that nobody asked for: on its own, or after /key, where a short word is a provider's name."""
    name, key = "", text.strip("`\"'")
    if (command := _KEY_COMMAND.match(text)) and (words := text[command.end() :].split()):
        name, key = words[0], max(words, key=len)
        if key.lower() in agent.providers.named or len(key) < (20 if key == name else 8):
            return False
    elif not _KEY.fullmatch(key):
        return False
    from agent import key_entry

    key_entry.offer(agent, address, key, name)
    return True


def _take_awaited(
    agent: Agent, address: Address, text: str, reply_key: str | None, commands: Container[str]
) -> bool:
    first = "".join(text.split()[:1]).lower().partition("@")[0]
    if not text.strip() or (first.startswith("/") and first[1:] in commands):
        return False
    late = []
    newest_first = reversed(decisions.on(agent, address.channel))
    for waiting in sorted(newest_first, key=lambda each: each.key != reply_key):
        question = waiting.card.question
        if not question or not question.secret or waiting.chat.address != address:
            continue
        if reply_key == waiting.key or time.time() - question.asked_at < ENTRY_MINUTES * 60:
            agent.secrets.put(question.secret, text.strip())
            waiting.answer(MASK)
            return True
        late.append(waiting)
    for waiting in late:
        waiting.refuse("No secret came in time.", tr("⌛ Expired"))
    if late:
        agent.outbox.post(address, Letter(text=tr(LATE), notify=True))
    return bool(late)
