"""/research and /sources"""

from agent.errors import Problem
from agent.language import tr
from agent.letters import Button, Letter
from agent.text import lines, printable
from agent.web import depth
from agent.web.config import WebConfig
from bot.handlers.visit import Visit

LISTED = 20


def _depths(config: WebConfig, visit: Visit, wanted: str) -> Letter:
    if wanted:
        depth.choose(visit.agent, visit.address, wanted)
    buttons = [Button(label=tr(depth.NAMES[name]).title(), data=f"depth:{name}") for name in depth.BUDGETS]
    return Letter(text=depth.describe(depth.current(visit.agent, config, visit.address)), buttons=[buttons])


def research(config: WebConfig, visit: Visit, argument: str) -> None:
    verb, *rest = argument.lower().split() or [""]
    if verb in ("key", "forget"):
        _change_key(visit, " ".join(rest), wanted=verb == "key")
    else:
        visit.reply(_depths(config, visit, verb))


def choose(config: WebConfig, visit: Visit, wanted: str) -> None:
    visit.redraw(_depths(config, visit, wanted))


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
        visit.errand(tr("Search key"), ("ask_secret", request))
    else:
        visit.agent.secrets.put(secret_name(engine), "")
        visit.reply(tr("The {engine} key is forgotten.", engine=engine.title()))


def list_sources(visit: Visit, _: str) -> None:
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
