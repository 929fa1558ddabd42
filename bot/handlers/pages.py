"""/pages: the pages that the agent wrote, and their versions."""

from datetime import datetime

from agent.errors import Problem
from agent.language import tr
from agent.letters import Button, Letter
from agent.visuals import pages
from bot.handlers.paging import page_of
from bot.handlers.visit import Visit, back, number


def command(visit: Visit, _: str) -> None:
    visit.reply(_listing(visit))


def _listing(visit: Visit, screen: int = 0) -> Letter:
    journal = visit.agent.journal
    newest = journal.column("SELECT max(id) FROM pages GROUP BY name ORDER BY 1 DESC")
    if not newest:
        return Letter(text=tr("There are no pages yet. Ask for one, such as a tip calculator."))
    shown, _, turners = page_of(newest, screen, "pages:list:0")
    names = {each: journal.value("SELECT name FROM pages WHERE id = ?", each) for each in shown}
    rows = [[Button(label=name, data=f"pages:open:{each}:0")] for each, name in names.items()]
    return Letter(title=tr("Pages"), buttons=rows + turners)


def tap(visit: Visit, data: str) -> None:
    """`data` is a verb, the id of a version, and a screen of the list."""
    verb, _, numbers = data.partition(":")
    row, screen = map(number, numbers.partition(":")[::2])
    if verb == "list":
        return visit.redraw(_listing(visit, screen))
    if not (page := pages.find(visit.agent.journal, "id = ?", row)):
        raise Problem(tr("This page has been deleted."))
    if verb == "send":
        return visit.reply(pages.letter(visit.agent, page))
    if verb == "erase":
        visit.agent.journal.write("DELETE FROM pages WHERE name = ?", page.name)
        visit.agent.journal.erase_freed()
        return visit.redraw(_listing(visit))
    return visit.redraw(_confirmation(page) if verb == "delete" else _versions(visit, page, screen))


def _versions(visit: Visit, page: pages.Version, screen: int) -> Letter:
    journal = visit.agent.journal

    def button(row: int) -> Button:
        version, at = (
            journal.value(f"SELECT {each} FROM pages WHERE id = ?", row) for each in ("version", "at")
        )
        when = f"{datetime.fromtimestamp(at, visit.agent.zone):%Y-%m-%d %H:%M}"
        label = tr("Version {number} · {when}", number=version, when=when)
        return Button(label=label, data=f"pages:send:{row}:0")

    rows = journal.column("SELECT id FROM pages WHERE name = ? ORDER BY id DESC", page.name)
    shown, _, turners = page_of(rows, screen, f"pages:open:{page.id}")
    last = [
        back("pages:list:0:0"),
        Button(label=tr("Delete"), data=f"pages:delete:{page.id}:0"),
    ]
    return Letter(title=page.name, buttons=[*([button(row)] for row in shown), *turners, last])


def _confirmation(page: pages.Version) -> Letter:
    buttons = [
        back(f"pages:open:{page.id}:0"),
        Button(label=tr("Delete"), data=f"pages:erase:{page.id}:0", style="danger"),
    ]
    return Letter(title=page.name, text=tr("Delete every version of this page?"), buttons=[buttons])
