"""Research depth: how many searches and pages one run may use."""

from agent.core import Agent
from agent.errors import Problem
from agent.language import phrase, tr
from agent.letters import Address
from agent.toolbox import Context
from agent.web.config import WebConfig

BUDGETS = {
    "off": {"web_search": 0, "web_fetch": 0},
    "quick": {"web_search": 2, "web_fetch": 4},
    "deep": {"web_search": 10, "web_fetch": 20},
    "maximum": {"web_search": 30, "web_fetch": 60},
}


NAMES = {name: name for name in (phrase("off"), phrase("quick"), phrase("deep"), phrase("maximum"))}


def current(agent: Agent, config: WebConfig, address: Address) -> str:
    return agent.journal.recall(_fact(address)) or config.depth


def choose(agent: Agent, address: Address, depth: str) -> None:
    if depth not in BUDGETS:
        raise Problem(tr("The depths are {names}.", names=", ".join(BUDGETS)))
    agent.journal.note(_fact(address), depth)


def describe(depth: str) -> str:
    if depth == "off":
        return tr("Research depth: off (no web at all).")
    return tr(
        "Research depth: {depth} (up to {searches} searches and {pages} pages in a run).",
        depth=tr(NAMES[depth]),
        searches=BUDGETS[depth]["web_search"],
        pages=BUDGETS[depth]["web_fetch"],
    )


def check(context: Context, config: WebConfig) -> None:
    """Reading on in a page, or asking the same again, costs nothing more."""
    depth, request = current(context.agent, config, context.chat.address), context.call.request
    if depth == "off":
        raise Problem("The owner has switched the web off here. /research switches it on.")
    if limit := BUDGETS[depth].get(request.name):
        subject = "query" if request.name == "web_search" else "url"
        sql = (
            "SELECT json_extract(request, ?) FROM calls"
            " WHERE run_id = ? AND json_extract(request, '$.name') = ? AND label != ''"
        )
        used = context.agent.journal.column(sql, f"$.arguments.{subject}", context.call.run_id, request.name)
        if len({*used, (request.arguments or {})[subject]}) > limit:
            raise Problem(
                f"This run has used its {limit} {request.name} calls. Answer with what you have, "
                "and say that /research can raise the depth."
            )


def _fact(address: Address) -> str:
    return f"research depth {address.channel} {address.topic}"
