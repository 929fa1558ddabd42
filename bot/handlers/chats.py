"""/chats, /title, /fork and /btw."""

import zlib
from collections.abc import Sequence
from datetime import datetime

from agent import controls
from agent.config import Mode
from agent.core import Agent
from agent.errors import Problem
from agent.events import Stirred
from agent.language import tr
from agent.letters import Address, Button, Letter
from agent.memory.purge import pages_of
from agent.store.chats import Chat, Shelf
from agent.text import lines, one_line
from bot import topics
from bot.handlers.paging import page_of
from bot.handlers.runs import held_argument
from bot.handlers.visit import Visit, back, number
from device.termux import on_phone

MOST_ANSWERS = 200  # in the menu; /fork as a reply reaches any


def command(visit: Visit, words: str) -> None:
    if words:
        _errand(visit, None, "find_chats", query=words)
    else:
        visit.reply(_listing(visit, "list", 0))


def title(visit: Visit, name: str) -> None:
    if name:
        topics.rename(visit.agent, visit.chat, name)
    visit.reply(card(visit.agent, visit.chat, visit.address))


def fork(visit: Visit, _: str) -> None:
    agent = visit.agent
    if not (key := visit.typed and visit.typed.reply_key):
        return visit.reply(_answers(agent, visit.chat, 0))
    run = agent.runs.answering_under(key)
    if not (run and (chat := agent.chats.find(run.chat_id)) and (answer := agent.log.answer(run))):
        raise Problem(tr("Send /fork as a reply to a finished answer, or alone to pick one."))
    return _errand(visit, chat, "fork_chat", answer=answer.id)


def btw(visit: Visit, question: str) -> None:
    from agent.chats.copies import ask_aside

    if not question:
        raise Problem(tr("/btw QUESTION asks on the side. The run goes on, and the chat does not keep it."))
    ask_aside(visit.agent, visit.chat, held_argument(visit, question))


def _errand(visit: Visit, about: Chat | None, tool: str, ask: str = "", **arguments: object) -> None:
    calls = [("ask_for_text", {"request": ask})] if ask else []
    subject = {"chat_id": about.id} if about else {}
    errand = visit.errand("", *calls, (tool, {**arguments, **subject}))
    visit.agent.chats.change(errand, about=about and about.id)


def _button(label: str, verb: str, *arguments: object) -> Button:
    return Button(label=label, data=":".join(map(str, ["chats", verb, *arguments])))


def _back_to(chat: Chat) -> list[Button]:
    return [back(f"chats:show:{chat.id}")]


def rows_for(agent: Agent, chat_ids: Sequence[int], here: Address) -> list[list[Button]]:
    def label(chat: Chat) -> str:
        marks = {
            "●": chat.current and chat.address == here,
            "📌": chat.shelf is Shelf.PINNED,
            "⏳": agent.runs.unfinished(chat.id),
        }
        return " ".join([*(mark for mark, holds in marks.items() if holds), chat.label])

    return [[_button(label(agent.chats.get(each)), "show", each)] for each in chat_ids]


def _listing(visit: Visit, view: str, page: int) -> Letter:
    archive = view == "archived"
    shelves = [Shelf.ARCHIVED] if archive else [Shelf.PINNED, Shelf.OPEN]
    shown, _, turners = page_of(
        visit.agent.chats.listed(visit.address.channel, *shelves), page, f"chats:{view}"
    )
    foot = [_button(tr("New chat"), "new", 0), _button(tr("Archived"), "archived", 0)]
    return Letter(
        title=tr("Archived") if archive else tr("Chats"),
        text=tr("/chats WORDS searches them all.") if shown else tr("None yet."),
        buttons=[
            *rows_for(visit.agent, shown, visit.address),
            *turners,
            [back("chats:list:0")] if archive else foot,
        ],
    )


def _settings(agent: Agent, chat: Chat) -> str:
    project = agent.projects.find(chat.project_id) or agent.projects.default
    return f"{project.name} · {chat.model} · {chat.mode}"


def _last_words(agent: Agent, chat: Chat) -> str:
    last = agent.log.last(chat)
    return one_line(last.message.text, 200) if last and last.source == "model" else ""


def card(agent: Agent, chat: Chat, here: Address) -> Letter:
    def offer(label: str, verb: str) -> Button:
        return _button(label, verb, chat.id)

    archived, is_here = chat.shelf is Shelf.ARCHIVED, chat.current and chat.address == here
    at = agent.journal.value("SELECT at FROM log WHERE chat_id = ? ORDER BY id DESC LIMIT 1", chat.id)
    rows = [
        [] if is_here else [offer(tr("Continue here"), "enter")],
        [
            offer(tr("Unpin"), "shelve") if chat.shelf is Shelf.PINNED else offer(tr("Pin"), "pin"),
            offer(tr("Unarchive"), "shelve") if archived else offer(tr("Archive"), "archive"),
        ],
        [offer(tr("Rename"), "rename"), _button(tr("Fork"), "answers", chat.id, 0)],
        [offer(tr("Export"), "export"), offer(tr("Delete"), "delete")],
        [back("chats:archived:0" if archived else "chats:list:0")],
    ]
    note = lines(
        _settings(agent, chat),
        at and f"{datetime.fromtimestamp(at, agent.zone):%Y-%m-%d %H:%M}",
        tr("You are in this chat.") if is_here else "",
        tr("It belongs to another topic.") if chat.address != here else "",
        tr("A run is under way.") if agent.runs.unfinished(chat.id) else "",
    )
    return Letter(title=chat.label, quote=_last_words(agent, chat), note=note, buttons=[*filter(None, rows)])


def _answers(agent: Agent, chat: Chat, page: int) -> Letter:
    sql = (
        "SELECT id, substr(json_extract(message, '$.text'), 1, 200) AS opening FROM log"
        " WHERE chat_id = ? AND source = 'model' AND NOT superseded AND opening != ''"
        " AND json_extract(message, '$.requests') IS NULL ORDER BY id DESC LIMIT ?"
    )
    if not (answers := agent.journal.db.conn.execute(sql, (chat.id, MOST_ANSWERS)).fetchall()):
        raise Problem(tr("This chat has no answer to fork from yet."))
    shown, _, turners = page_of(answers, page, f"chats:answers:{chat.id}")
    rows = [[_button(one_line(text, 50) or "…", "fork", chat.id, row)] for row, text in shown]
    return Letter(
        title=chat.label,
        text=tr("After which answer should the fork begin? The newest is first."),
        buttons=[*rows, *turners, _back_to(chat)],
    )


def enter(agent: Agent, chat: Chat, here: Address) -> Letter:
    """A run in the chat that is left goes on, and its letters are headed with that chat's title."""
    if chat.address != here:
        controls.require_idle(agent, chat)
    left = agent.chats.current(here)
    if not agent.projects.find(chat.project_id):
        agent.chats.change(chat, project_id=agent.projects.default.id, also_sees={})
    in_reach = chat.current or Mode.FULL in (left.mode, agent.config.mode)
    if chat.mode is Mode.FULL and not in_reach and on_phone():  # There, a rise to full takes a fingerprint.
        agent.chats.change(chat, mode=left.mode)
    agent.chats.enter(chat, here)
    chat = agent.chats.get(chat.id)
    return Letter(
        title=tr("Now in: {name}", name=chat.label),
        quote=_last_words(agent, chat),
        note=lines(_settings(agent, chat), _goes_on(agent, left) if left.id != chat.id else ""),
        buttons=[[_button(tr("Chats"), "list", 0)]],
    )


def _goes_on(agent: Agent, left: Chat) -> str:
    text = tr("“{name}” goes on working, and its answer will carry that title.", name=left.label)
    return text if agent.runs.unfinished(left.id) else ""


def _seal(chat: Chat) -> str:
    """In another journal, the number alone could name another chat."""
    return str(zlib.crc32(chat.name.encode()))


def _confirmation(agent: Agent, chat: Chat) -> Letter:
    delete = Button(label=tr("Delete for good"), data=f"chats:erase:{chat.id}:{_seal(chat)}", style="danger")
    pages = one_line(", ".join(pages_of(agent, chat)), 500)
    return Letter(
        title=tr("Delete “{name}”?", name=chat.label),
        text=lines(
            tr("Its messages and the files that you sent in it are erased. This cannot be undone."),
            pages and tr("So are the pages written in it: {names}", names=pages),
        ),
        note=tr("Memories, schedules, forks, backups and what Telegram shows are kept."),
        buttons=[[delete], _back_to(chat)],
    )


def _erase(agent: Agent, chat: Chat) -> None:
    family = agent.chats.family(chat.id)
    if any(each.id in family for each in agent.chats.unfinished()):
        raise Problem(tr("A run is under way. /stop it first."))
    if {*agent.journal.column("SELECT chat_id FROM jobs WHERE state = 'running'")} & {*family}:
        raise Problem(tr("A job of this chat is still running. Stop it in /jobs first."))
    _put_away(agent, chat, Shelf.ERASING)
    agent.emit(Stirred(chat.id))


def _put_away(agent: Agent, chat: Chat, shelf: Shelf) -> None:
    if chat.current:
        agent.chats.succeed(chat)
    agent.chats.change(chat, shelf=shelf)


def tap(visit: Visit, argument: str) -> str | None:
    agent, (verb, which, detail) = visit.agent, [*argument.split(":"), "", ""][:3]
    if verb in ("list", "archived"):
        visit.redraw(_listing(visit, verb, number(which)))
    elif verb == "new":
        note = _goes_on(agent, visit.chat)
        agent.chats.succeed(visit.chat)
        visit.redraw(Letter(text=tr("New chat. The model starts with a clean slate."), note=note))
    elif (chat := agent.chats.find(number(which))) and chat.channel == visit.address.channel:
        return _act_on(visit, chat, verb, detail)
    else:
        raise Problem(tr("That chat was deleted."))
    return None


def _act_on(visit: Visit, chat: Chat, verb: str, detail: str) -> str | None:
    agent = visit.agent
    match verb:
        case "enter":
            visit.redraw(enter(agent, chat, visit.address))
        case "answers":
            visit.redraw(_answers(agent, chat, number(detail)))
        case "fork":
            _errand(visit, chat, "fork_chat", answer=number(detail))
        case "rename":
            _errand(visit, chat, "rename_chat", tr("Send a new title for “{name}”.", name=chat.label))
        case "export" if detail:
            _errand(visit, chat, "export_chat", as_json=detail == "json")
        case "export":
            forms = [_button(form, "export", chat.id, form.lower()) for form in ("Markdown", "JSON")]
            text = tr("Markdown has the conversation. JSON also has every tool call and result.")
            visit.redraw(Letter(title=chat.label, text=text, buttons=[forms, _back_to(chat)]))
        case "erase" if detail == _seal(chat):
            _erase(agent, chat)
            visit.redraw(_listing(visit, "list", 0))
            return tr("Deleted")
        case "delete" | "erase":
            visit.redraw(_confirmation(agent, chat))
        case _:
            if verb == "archive":
                _put_away(agent, chat, Shelf.ARCHIVED)
            elif verb in ("pin", "shelve"):
                agent.chats.change(chat, shelf=Shelf.PINNED if verb == "pin" else Shelf.OPEN)
            visit.redraw(card(agent, agent.chats.get(chat.id), visit.address))
            if verb == "archive" and chat.current:
                return tr("New chat. The model starts with a clean slate.")
    return None
