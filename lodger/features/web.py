"""The web group, /research and /sources."""

from agent import errands
from agent.errors import Problem
from agent.language import phrase, tr
from agent.letters import Button, Letter
from agent.text import lines, printable
from agent.toolbox import Tool
from bot.handlers.visit import Routes, Visit
from lodger.app import App

LISTED = 20


def attach(app: App) -> None:
    agent, routes = app.agent, Routes()

    def tools() -> list[Tool]:
        from agent.web.access import Access
        from agent.web.tools import WebTools

        return WebTools(Access(app.config.web, app.config.network)).all()

    def depths(visit: Visit, wanted: str) -> Letter:
        from agent.web import depth

        if wanted:
            depth.choose(agent, visit.address, wanted)
        buttons = [
            Button(label=tr(depth.NAMES[name]).title(), data=f"depth:{name}") for name in depth.BUDGETS
        ]
        return Letter(
            text=depth.describe(depth.current(agent, app.config.web, visit.address)), buttons=[buttons]
        )

    @routes.command("research", phrase("Set how deep web research goes"))
    def research(visit: Visit, argument: str) -> None:
        verb, *rest = argument.lower().split() or [""]
        if verb in ("key", "forget"):
            _change_key(visit, " ".join(rest), wanted=verb == "key")
        else:
            visit.reply(depths(visit, verb))

    @routes.button("depth")
    def choose(visit: Visit, wanted: str) -> None:
        visit.redraw(depths(visit, wanted))

    routes.command("sources", phrase("List the pages that this chat has used"))(_list_sources)
    agent.toolbox.add_group("web", "search, read pages, call APIs", tools)
    app.desk.add(routes)


def _change_key(visit: Visit, engine: str, wanted: bool) -> None:
    from agent.web.searching import KEYED, secret_name

    if engine not in KEYED:
        raise Problem(
            tr(
                "Name one of these, and nothing else: {engines}. I then ask for the key.",
                engines=", ".join(KEYED),
            )
        )
    if wanted:
        request = {
            "name": secret_name(engine),
            "request": tr("Send your {engine} API key.", engine=engine.title()),
        }
        errands.start(visit.agent, visit.chat, tr("Search key"), ("ask_secret", request))
    else:
        visit.agent.secrets.put(secret_name(engine), "")
        visit.reply(tr("The {engine} key is forgotten.", engine=engine.title()))


def _list_sources(visit: Visit, _: str) -> None:
    from agent.web import sources

    parts = []
    for name, pages in zip(
        (tr("Read"), tr("Found, but not read")), sources.listed(visit.agent, visit.chat), strict=True
    ):
        entries = [lines(printable(title), url) for url, title in pages.items()]
        heading = (
            name
            if len(entries) <= LISTED
            else tr("{heading} (the last {shown} of {total})", heading=name, shown=LISTED, total=len(entries))
        )
        parts += [f"{heading}:", *entries[-LISTED:]] if entries else []
    visit.reply("\n\n".join(parts) or tr("This chat has used no web sources."))
