"""/memory, and the buttons on a memory."""

import re

from agent.errors import Problem
from agent.language import phrase, tr
from agent.letters import Button, Letter
from agent.memory import tools
from agent.memory.store import Memories, Memory
from agent.text import lines, one_line
from bot.handlers.paging import PAGE_SIZE, page_of
from bot.handlers.visit import Visit, back, number
from scheduler import review

USAGE = phrase("""\
/memory WORDS searches
/memory add TEXT
/memory edit N TEXT
/memory category N NAME
/memory pin N, unpin N, forget N
/memory project N, global N
/memory off, on: for this chat
/memory review on, off""")


def command(visit: Visit, order: str) -> None:
    agent, chat, memories = visit.agent, visit.chat, Memories(visit.agent)
    verb, rest = (*order.split(None, 1), "", "")[:2]
    numbered = re.fullmatch(r"#?([0-9]{1,15})(?:\s+(.+))?", rest, re.S)
    match verb.lower(), rest.lower():
        case "", _:
            visit.reply(_listing(visit, 0))
        case "help", "":
            visit.reply(tr(USAGE))
        case "off", "":
            memories.set_mode(chat, "off")
            visit.reply(
                tr(
                    "Memory is off until /memory on or /new: this chat gets no more memories and saves none, "
                    "and other chats cannot search it."
                )
            )
        case "on", "":
            memories.set_mode(chat, "on")
            visit.reply(tr("Memory is on in this chat."))
        case "review", "on" | "off" as wanted:
            visit.reply(review.switch(visit.scheduler, chat, wanted == "on"))
        case "add", _:
            tools.announce(agent, chat, memories.add(rest, "", None))
        case "forget" | "delete", _ if numbered and not numbered[2]:
            tools.forget(agent, chat, memories.get(int(numbered[1])))
            visit.reply(tr("Forgotten."))
        case "edit" | "category" | "pin" | "unpin" | "project" | "global" as change, _ if numbered:
            visit.reply(_change(visit, change, memories.get(int(numbered[1])), numbered[2] or ""))
        case "edit" | "category" | "pin" | "unpin" | "forget" | "delete" | "review", _:
            raise Problem(
                tr('I did not follow "{words}". These work:\n{usage}', words=one_line(order), usage=tr(USAGE))
            )
        case _:
            found = memories.matching(rest if verb.lower() == "search" and rest else order, limit=PAGE_SIZE)
            visit.reply(
                _rows(visit, found, []) if found else tr("No memory matches. /memory help shows more.")
            )


def _change(visit: Visit, change: str, old: Memory, value: str) -> Letter:
    memories = Memories(visit.agent)
    if change == "edit":
        new = old._replace(text=value)
    elif change == "category":
        new = old._replace(category=value)
    elif change in ("pin", "unpin"):
        new = old._replace(pinned=change == "pin")
    else:
        new = old._replace(project_id=visit.chat.project_id if change == "project" else None)
    memories.change(old, new)
    letter = _card(visit, memories.get(old.id))
    visit.agent.outbox.revise(visit.address, letter, f"memory:{old.id}")
    return letter


def _card(visit: Visit, memory: Memory) -> Letter:
    pin = "unpin" if memory.pinned else "pin"
    buttons = [
        Button(label=tr("Unpin") if memory.pinned else tr("Pin"), data=f"memory:{pin}:{memory.id}"),
        Button(label=tr("Forget"), data=f"forget:{memory.seal}", style="danger"),
    ]
    note = lines(
        tools.about(visit.agent, memory), tr("To reword it: /memory edit {number} TEXT", number=memory.id)
    )
    return Letter(text=memory.text, note=note, buttons=[buttons, [back("memory:page:0")]])


def _listing(visit: Visit, page: int) -> Letter:
    everything = sorted(Memories(visit.agent).newest(), key=lambda memory: not memory.pinned)
    shown, _, turners = page_of(everything, page, "memory:page")
    return _rows(visit, list(shown), turners)


def _rows(visit: Visit, shown: list[Memory], turners: list[list[Button]]) -> Letter:
    off = Memories(visit.agent).mode(visit.chat) == "off"
    opens = [Button(label=f"#{each.id}", data=f"memory:show:{each.id}") for each in shown]
    return Letter(
        title=tr("Memories"),
        text="\n\n".join(f"{tools.about(visit.agent, each)}\n{each.text}" for each in shown)
        or tr("None yet."),
        note=lines(tr("Memory is off in this chat.") * off, tr("/memory help lists what you can do.")),
        buttons=[row for row in (opens[:4], opens[4:]) if row] + turners,
    )


def tap(visit: Visit, argument: str) -> None:
    verb, _, which = argument.partition(":")
    if verb == "page":
        visit.redraw(_listing(visit, number(which)))
        return
    memory = Memories(visit.agent).get(number(which))
    visit.redraw(_change(visit, verb, memory, "") if verb in ("pin", "unpin") else _card(visit, memory))


def forget(visit: Visit, seal: str) -> str:
    memory = Memories(visit.agent).get(number(seal.partition(":")[0]))
    if memory.seal != seal:
        raise Problem(tr("Memory {number} now says something else. /memory shows it.", number=memory.id))
    tools.forget(visit.agent, visit.chat, memory)
    if visit.key != f"memory:{memory.id}":
        visit.redraw(Letter(text=tr("Forgotten.")))
    return tr("Forgotten")
