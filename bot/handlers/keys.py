"""/key, and the buttons on a key that was pasted or tested."""

from agent import key_entry
from agent.errors import Problem
from agent.language import tr
from agent.letters import Letter
from bot.handlers.visit import Visit


def key(visit: Visit, argument: str) -> None:
    visit.reply(key_entry.command(visit.agent, visit.chat, argument))


def accept_key(visit: Visit, choice: str) -> None:
    key_entry.accept(visit.agent, visit.chat, choice)
    visit.redraw(Letter(text=tr("Testing the key.") if " " in choice else tr("Discarded.")))


def use_model(visit: Visit, name: str) -> None:
    if not (model := visit.agent.journal.recall(f"first model {name}")):
        raise Problem(tr("This button no longer works."))
    visit.agent.chats.change(visit.chat, model=f"{name}/{model}")
    visit.redraw(
        Letter(text=tr("This chat now uses {name}/{model}. /model picks another.", name=name, model=model))
    )
