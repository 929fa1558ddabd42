"""What /queue lists, and its buttons."""

from agent import controls
from agent.core import Agent
from agent.errors import Problem
from agent.events import Stirred
from agent.language import tr
from agent.letters import Button, Letter
from agent.store.chats import Chat
from agent.store.queue import Queued
from agent.text import one_line
from bot.handlers.paging import PAGE_SIZE, page_of
from bot.handlers.visit import Visit, number


def _in_turn(agent: Agent, chat: Chat) -> list[Queued]:
    return sorted(agent.queue.waiting(chat.id), key=lambda prompt: prompt.held)


def _ahead(waiting: list[Queued], index: int) -> Queued | None:
    """The message that this one can change places with."""
    return waiting[index - 1] if index and waiting[index - 1].held == waiting[index].held else None


def listing(agent: Agent, chat: Chat, page: int = 0) -> Letter:
    if not (waiting := _in_turn(agent, chat)):
        return Letter(text=tr("Nothing is queued. /queue TEXT holds a message until the run ends."))
    shown, page, turners = page_of(waiting, page, f"queue:page:{chat.id}")
    entries, rows = [], []
    for index, prompt in enumerate(shown, page * PAGE_SIZE):
        entries.append(f"{index + 1}. {one_line(prompt.text)}")
        offers = [
            ("up", "↑", _ahead(waiting, index)),
            ("now", tr("Send now"), prompt.held and not prompt.parcel),
            ("remove", tr("Remove"), True),
        ]
        rows.append(
            [
                Button(label=f"{index + 1} · {label}", data=f"queue:{verb}:{chat.id}:{prompt.id}")
                for verb, label, offered in offers
                if offered
            ]
        )
    return Letter(title=tr("Queue"), text="\n".join(entries), note=chat.title, buttons=rows + turners)


def tap(visit: Visit, argument: str) -> str | None:
    agent, (verb, chat_id, which) = visit.agent, [*argument.split(":"), "", ""][:3]
    if not (chat := agent.chats.find(number(chat_id))):
        raise Problem(tr("This button no longer works."))
    waiting, page, toast = _in_turn(agent, chat), 0, None
    index = next((index for index, each in enumerate(waiting) if each.id == number(which)), None)
    if verb == "page":
        page = number(which)
    elif index is None:
        toast = tr("That message no longer waits.")
    else:
        prompt, page = waiting[index], index // PAGE_SIZE
        if verb == "up" and (ahead := _ahead(waiting, index)):
            agent.queue.swap(prompt, ahead)
        elif verb == "now" and not prompt.parcel:
            agent.queue.remove(prompt)
            toast = controls.enqueue(agent, chat, prompt.model_copy(update={"held": False}))
        elif verb == "remove":
            agent.queue.remove(prompt)
            agent.emit(Stirred(chat.id))
    visit.redraw(listing(agent, chat, page))
    return toast
