"""Pages: HTML files that work offline. Every version stays in the journal, and so in backups."""

import html as markup
import re
import time

from pydantic import BaseModel, PositiveInt

from agent.actions import Action, Effect
from agent.core import Agent
from agent.errors import Problem
from agent.language import tr
from agent.letters import Letter
from agent.store.journal import Journal
from agent.text import well_formed
from agent.toolbox import Context, Plan, Result

LONGEST, LONGEST_NAME, READ_AT_ONCE = 500_000, 60, 30_000  # characters

POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; "
    "img-src data: blob:; media-src data: blob:; font-src data:; form-action 'none'"
)
# No policy stops a page from going to another address, but its parent's stops a frame. Hence the frame.
_FILE = """<!doctype html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta http-equiv="X-DNS-Prefetch-Control" content="off">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<iframe style="position: fixed; inset: 0; width: 100%; height: 100%; border: 0"
sandbox="allow-scripts allow-forms allow-modals" srcdoc="<base href='about:srcdoc'>
{page}"></iframe>
"""


class Version(BaseModel):
    id: int
    name: str
    version: int
    untrusted: bool  # other people's text was in the chat that wrote it, or an earlier version
    html: str


def find(journal: Journal, condition: str, *values: object) -> Version | None:
    return journal.row(Version, f"SELECT * FROM pages WHERE {condition} ORDER BY id DESC LIMIT 1", *values)


def letter(agent: Agent, page: Version) -> Letter:
    source = markup.escape(agent.secrets.mask(page.html))
    file = _FILE.format(policy=POLICY, title=markup.escape(page.name), page=source)
    return Letter(
        attachment=agent.outbox.attach(f"{page.name}-v{page.version}.html", file.encode()),
        text=tr("{name}, version {number}. /pages has all versions.", name=page.name, number=page.version),
    )


async def write_page(context: Context, name: str, html: str) -> Plan:
    """Send the owner a page for a phone's screen, or a new version of one. It has no network, links to other
    sites or localStorage, so inline all styles, scripts and pictures."""
    return _saving(context, _tidy(name), html)


async def edit_page(context: Context, name: str, old: str, new: str) -> Plan:
    """Send a new version of a page, with one exact piece of it replaced."""
    page = _wanted(context, name)
    if not _saved_by(context) and (found := page.html.count(old)) != 1:
        raise Problem(f"old must occur once in the page, and it occurs {found} times. read_page shows it.")
    return _saving(context, page.name, page.html.replace(old, new, 1), page.untrusted)


async def read_page(
    context: Context, name: str = "", version: PositiveInt | None = None, offset: int = 0
) -> Plan:
    """A page's HTML, by default its newest version. With no name, the names of all."""
    page, end = _wanted(context, name, version) if name else None, offset + READ_AT_ONCE

    async def perform() -> Result:
        if not page:
            return _names(context.agent.journal)
        more = f"\n[offset={end} reads on.]" * (end < len(page.html))
        return Result(f"Version {page.version}:\n{page.html[offset:end]}{more}", untrusted=page.untrusted)

    return Plan(Action(tr("Read a saved page"), Effect.READ, page.name if page else ""), perform)


def _names(journal: Journal) -> Result:
    """Other people's text may have dictated a name too."""
    sql = "SELECT name, max(untrusted) FROM pages GROUP BY name ORDER BY max(id) DESC LIMIT 50"
    found = dict(journal.db.conn.execute(sql).fetchall())
    return Result(f"These exist: {', '.join(found) or 'none'}.", untrusted=any(found.values()))


def _tidy(name: str) -> str:
    words = re.findall(r"[^\s!-/:-@\[-`{-~]+", name.strip().casefold().removesuffix(".html"))
    if not (0 < len(tidy := "-".join(words)) <= LONGEST_NAME and tidy.isprintable()):
        raise Problem(f"A page's name is 1 to {LONGEST_NAME} letters, digits and hyphens.")
    return tidy


def _wanted(context: Context, name: str, version: int | None = None) -> Version:
    journal = context.agent.journal
    if not (newest := find(journal, "name = ?", _tidy(name))):
        raise Problem(f"There is no page named {name}. read_page with no name lists them.")
    if not (page := find(journal, "name = ? AND version = ?", newest.name, version or newest.version)):
        raise Problem(f"{newest.name} has no version {version}. Its newest is {newest.version}.")
    return page


def _call_key(context: Context) -> str:
    return f"{context.call.run_id}:{context.call.id}"


def _saved_by(context: Context) -> Version | None:
    """After a kill a call runs again, and must not add a second version."""
    return find(context.agent.journal, "call = ?", _call_key(context))


def _saving(context: Context, name: str, html: str, untrusted: bool = False) -> Plan:
    agent, chat = context.agent, context.chat
    if not html.strip() or len(html) > LONGEST:
        raise Problem(f"A page has 1 to {LONGEST:,} characters, and this has {len(html.strip()):,}.")

    async def perform() -> Result:
        if not _saved_by(context):
            agent.journal.insert(
                "pages",
                name=name,
                version=1 + (agent.journal.value("SELECT max(version) FROM pages WHERE name = ?", name) or 0),
                at=time.time(),
                untrusted=untrusted or chat.stranger or agent.log.is_marked(chat),
                call=_call_key(context),
                html=agent.secrets.mask(well_formed(html)),
            )
        page = _saved_by(context)
        assert page
        return Result(f"Version {page.version} of {name} is on its way to the owner.", [letter(agent, page)])

    return Plan(Action(tr("Send you a page"), Effect.NONE, name, outgoing=chat.stranger), perform)
