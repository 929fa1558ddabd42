"""Suggestions under an answer. They are the model's words, so a tap gives them none of the owner's powers."""

import time
from collections.abc import Sequence

from agent.core import Agent
from agent.errors import Problem
from agent.language import tr
from agent.letters import Button
from agent.store.chats import Chat
from agent.store.outbox import new_key
from agent.store.queue import Prompt
from agent.visuals.marker import MARKER

INSTRUCTION = (
    f"After a complete final answer, you may add a last line {MARKER} … | …]] with up to three things "
    "that the owner may ask next, in their voice, each under 40 characters."
)
ARROW = "↪ "  # No command and no button of a card starts so.
MOST, LONGEST, MOST_KEPT = 3, 48, 600
_JOINERS = dict.fromkeys((0x200C, 0x200D))  # Persian and emoji need these hidden characters.


def are_wanted(agent: Agent, chat: Chat) -> bool:
    return agent.config.suggestions and chat.channel == "telegram" and not chat.in_background


def offer(agent: Agent, chat: Chat, suggested: Sequence[str]) -> list[list[Button]]:
    """None where other people's text may have dictated them, and none that a button would not show whole."""
    # A side question is asked for them too, to share its parent's cached prompt, but nobody talks on there.
    wanted = suggested and are_wanted(agent, chat) and not chat.parent_id
    if not wanted or chat.stranger or agent.log.is_marked(chat):
        return []
    texts = dict.fromkeys(agent.secrets.mask(" ".join(each.split())) for each in suggested)
    legible = [each for each in texts if 0 < len(each) <= LONGEST and each.translate(_JOINERS).isprintable()]
    labels = {new_key(): ARROW + each for each in legible[:MOST]}
    for key, label in labels.items():
        row = agent.journal.insert("follow_ups", key=key, chat_id=chat.id, label=label)
        agent.journal.write("DELETE FROM follow_ups WHERE rowid <= ?", row - MOST_KEPT)
    return [[Button(label=label, data=f"next:{key}")] for key, label in labels.items()]


def take(agent: Agent, chat: Chat, key: str) -> Prompt:
    """Each works once. A held prompt never answers or withdraws a card."""
    label = agent.journal.value("SELECT label FROM follow_ups WHERE key = ? AND chat_id = ?", key, chat.id)
    if not label:
        raise Problem(tr("This was sent already, or belongs to another chat."))
    agent.journal.write("DELETE FROM follow_ups WHERE key = ?", key)
    return Prompt(text=label, at=time.time(), source="suggestion", held=True)
