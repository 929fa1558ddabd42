"""Keeping a topic's name and its chat's title the same."""

from typing import Any

from agent.core import Agent
from agent.events import Stirred
from agent.letters import Address
from agent.store.chats import LONGEST_NAME, Chat
from agent.text import one_line
from bot.api import Api, Trouble
from bot.courier import CHANNEL

DUE = "topics to name"


def _note(agent: Agent, topic: int, due: bool) -> None:
    others = [each for each in agent.journal.recall(DUE) or [] if each != topic]
    agent.journal.note(DUE, others + [topic] * due)


def hear_of(agent: Agent, address: Address, topic: dict[str, Any]) -> None:
    """The owner made or changed a topic. An implicit name is the app's, which the bot should replace."""
    if address.topic and "name" in topic:
        _note(agent, address.topic, implicit := bool(topic.get("is_name_implicit")))
        if not implicit:
            agent.chats.change(agent.chats.current(address), name=one_line(topic["name"], LONGEST_NAME))


def rename(agent: Agent, chat: Chat, name: str) -> None:
    agent.chats.change(chat, name=one_line(agent.secrets.mask(name), LONGEST_NAME))
    if chat.channel == CHANNEL and chat.topic and chat.current:
        _note(agent, chat.topic, True)
        agent.emit(Stirred(chat.id))


async def name_those_due(agent: Agent, api: Api, owner: int) -> None:
    """What fails for now is tried again with the next message."""
    for topic in agent.journal.recall(DUE):
        if name := agent.chats.current(address := Address(CHANNEL, topic)).name:
            try:
                await api.call("editForumTopic", chat_id=owner, message_thread_id=topic, name=name)
            except Trouble as trouble:
                if not trouble.hopeless:
                    return
            if agent.chats.current(address).name == name:
                _note(agent, topic, False)
