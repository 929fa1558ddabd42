"""The /model picker: a home page, lists, and a card for each model."""

import asyncio
import contextlib
import time

from agent import defaults
from agent.actions import Action, Effect
from agent.config import NetworkConfig
from agent.core import Agent
from agent.errors import Problem
from agent.language import phrase, tr, trn
from agent.letters import Button, Letter, in_rows
from agent.models import catalogue, fallback, known
from agent.models.known import Model
from agent.models.meter import FREE, prices_of
from agent.providers import PRESETS
from agent.providers.base import EFFORTS
from agent.providers.provider import Provider
from agent.text import lines, one_line
from agent.toolbox import Context, Plan, Result
from bot.handlers.paging import page_of
from bot.handlers.usage import short
from bot.handlers.visit import Visit, number

LONGEST_QUERY = 44  # bytes: it rides in the buttons that turn the page
MOST_FAVOURITES = 12
MOST_RECENTS = 4
LEVELS = {"auto": phrase("auto"), "low": phrase("low"), "medium": phrase("medium"), "high": phrase("high")}


def command(visit: Visit, words: str) -> None:
    agent = visit.agent
    if words.lower() == "default":
        agent.chats.change(visit.chat, model=None)
        visit.reply(_home(visit))
    elif "/" in words.rstrip("/"):
        model = known.look_up(agent, words)
        _use(visit, model, everywhere=False)
        visit.reply(_card(visit, model))
    else:
        visit.reply(_search(visit, words.lower()) if words else _home(visit))


def tap(visit: Visit, data: str) -> str | None:
    action, _, argument = data.partition(":")
    if action == "home":
        visit.redraw(_home(visit))
    elif action == "this":
        visit.redraw(_card(visit, known.look_up(visit.agent, visit.chat.model)))
    elif action == "page":
        query, _, page = argument.rpartition(":")
        visit.redraw(_list(visit.agent, query, number(page)))
    elif action == "browse":
        if not (letter := _search(visit, argument)):
            return tr("Fetching the list")
        visit.redraw(letter)
    else:
        if not (name := visit.agent.journal.value("SELECT name FROM models WHERE id = ?", number(argument))):
            raise Problem(tr("This button no longer works."))
        model = known.look_up(visit.agent, name)
        _change(visit, model, action)
        visit.redraw(_card(visit, model))
    return None


def _change(visit: Visit, model: Model, action: str) -> None:
    agent, name = visit.agent, model.name
    if action in ("here", "all"):
        _use(visit, model, everywhere=action == "all")
    elif action in (*EFFORTS, "auto"):
        known.set_effort(agent, visit.address, name, None if action == "auto" else action)
    elif action in ("star", "unstar"):
        if action == "star" and len(_names(agent, "favourite")) >= MOST_FAVOURITES:
            raise Problem(
                trn("There is room for {n} favourite.", "There is room for {n} favourites.", MOST_FAVOURITES)
            )
        agent.journal.update("models", _number(agent, name), favourite=action == "star")
    elif action in ("chain", "unchain"):
        others = [each for each in agent.config.fallback if each != name]
        defaults.choose(agent, fallback=others + [name] * (action == "chain"))
    elif action in ("allow", "forbid"):
        agent.journal.note(model.provider.clearance, action == "allow")


def _use(visit: Visit, model: Model, everywhere: bool) -> None:
    agent = visit.agent
    if not model.provider.usable:
        raise Problem(tr("{provider} has no key yet. /key adds one.", provider=model.provider.name))
    if everywhere:
        defaults.choose(agent, model=model.name)
        known.set_effort(agent, None, model.name, known.effort(agent, visit.address, model.name))
    else:
        agent.chats.change(visit.chat, model=model.name)
    agent.journal.update("models", _number(agent, model.name), chosen_at=time.time())
    fallback.forgive(agent)


def _number(agent: Agent, name: str) -> int:
    """A model that no list has named gets its row here."""
    agent.journal.write(
        "INSERT OR IGNORE INTO models (id, name) VALUES (?, ?)", catalogue.number_of(name), name
    )
    return catalogue.number_of(name)


def _names(agent: Agent, condition: str, *values: object) -> list[str]:
    return agent.journal.column(f"SELECT name FROM models WHERE {condition}", *values)


def _figures(model: Model) -> str:
    prices = prices_of(model)
    if prices is model.info or prices is FREE:
        paid = prices.input_price or prices.output_price
        price = f"${prices.input_price:g}/${prices.output_price:g}" if paid else tr("free")
    else:
        price = ""
    return " · ".join(filter(None, [price, short(model.info.context) if model.info.context else ""]))


def _rows(agent: Agent, names: list[str], without: str = "") -> list[list[Button]]:
    rows, favourites = [], _names(agent, "favourite")
    for name in dict.fromkeys(names):
        with contextlib.suppress(Problem):  # Its provider may have left the config.
            shown = "★ " * (name in favourites) + one_line(name.removeprefix(without), 40)
            label = " · ".join(filter(None, [shown, _figures(known.look_up(agent, name))]))
            rows.append([Button(label=label, data=f"model:show:{_number(agent, name)}")])
    return rows


def _home(visit: Visit) -> Letter:
    agent, name = visit.agent, visit.chat.model
    recents = _names(agent, f"chosen_at ORDER BY chosen_at DESC LIMIT {MOST_RECENTS}")
    names = [name, *_names(agent, "favourite ORDER BY name"), *recents, agent.config.model]
    providers = [
        Button(label=f"{each.name} ›", data=f"model:browse:{each.name}/")
        for each in agent.providers.named.values()
        if each.usable and len(each.name.encode()) < LONGEST_QUERY
    ]
    note = lines(
        tr("All chats: {model}", model=agent.config.model) if name != agent.config.model else "",
        tr("Fallback: {models}", models=" → ".join(agent.config.fallback)) if agent.config.fallback else "",
        tr("/model WORDS searches, /model provider/id sets, and /model default goes back."),
    )
    rows = _rows(agent, [*names, *agent.config.fallback])
    rows += in_rows(providers, 3)
    return Letter(title=tr("Model"), code=name, note=note, buttons=rows)


def _card(visit: Visit, model: Model) -> Letter:
    agent, name, provider = visit.agent, model.name, model.provider
    row, level = _number(agent, name), known.effort(agent, visit.address, name) or "auto"

    def button(label: str, action: str, chosen: bool = False) -> Button:
        return Button(label="● " * chosen + label, data=f"model:{action}:{row}")

    chained, starred = name in agent.config.fallback, name in _names(agent, "favourite")
    needs_leave = provider.may_log or (chained and not known.is_nearby(provider))
    cleared = fallback.may_take_data(agent, provider)
    thinks = model.info.thinks is None or bool(model.info.thinks)
    rows = [
        [
            button(tr("This chat"), "here", visit.chat.model == name),
            button(tr("All chats"), "all", agent.config.model == name),
        ],
        [button(tr(LEVELS[each]), each, each == level) for each in ("auto", *EFFORTS)] * thinks,
        [
            button(tr("Favourite"), "unstar" if starred else "star", starred),
            button(tr("Fallback"), "unchain" if chained else "chain", chained),
        ],
        [
            button(
                tr("Allow local data to {provider}", provider=provider.name),
                "forbid" if cleared else "allow",
                cleared,
            )
        ]
        * needs_leave,
        [Button(label=f"‹ {tr('Models')}", data="model:home")],
    ]
    note = lines(
        _figures(model),
        tr("Thinking: {level}", level=tr(LEVELS[level])) * thinks,
        tr("{provider} may log prompts.", provider=provider.name) * provider.may_log,
        tr("It does not stand in for a chat that holds files, command output or phone data.")
        * (chained and needs_leave and not cleared),
    )
    return Letter(title=tr("Model"), code=name, note=note, buttons=[*filter(None, rows)])


def _search(visit: Visit, query: str) -> Letter | None:
    """None if lists have to be fetched first; the errand then answers."""
    agent = visit.agent
    if len(query.encode()) > LONGEST_QUERY:
        raise Problem(tr("That search is too long. A word or two of the model's name will do."))
    if named := agent.providers.named.get(query.removesuffix("/")):
        providers, query = [named], f"{named.name}/"
    else:
        providers = [each for each in agent.providers.named.values() if _is_in_use(visit, each)]
    if stale := [each.name for each in providers if not catalogue.is_fresh(agent, each)]:
        visit.errand(tr("Models"), ("list_models", {"query": query, "providers": stale}))
        return None
    return _list(agent, query, 0)


def _is_in_use(visit: Visit, provider: Provider) -> bool:
    """A search does not call on a built-in provider that the owner has shown no interest in."""
    models = [visit.chat.model, visit.agent.config.model, *visit.agent.config.fallback]
    return provider.usable and (
        provider.config.needs_key
        or provider.config.base_url != PRESETS.get(provider.name, {}).get("base_url")
        or any(model.startswith(f"{provider.name}/") for model in models)
    )


async def list_models(network: NetworkConfig, context: Context, query: str, providers: list[str]) -> Plan:
    agent = context.agent

    async def fetch(name: str) -> str:
        try:
            await catalogue.refresh(agent, agent.providers.named[name], network)
        except Problem as problem:
            return tr("The list from {provider} may be out of date. {why}", provider=name, why=problem)
        return ""

    async def perform() -> Result:
        faults = await asyncio.gather(*map(fetch, providers))
        with agent.journal.transaction(durable=False):
            return Result("Listed.", [_list(agent, query, 0, lines(*faults))])

    return Plan(Action(tr("List models"), Effect.NONE, ", ".join(providers)), perform)


def _list(agent: Agent, query: str, page: int, faults: str = "") -> Letter:
    words, browsing = query.split(), query.endswith("/")
    matches = "".join(f" AND instr(lower(name), ?) {'= 1' if browsing else ''}" for _ in words)
    names = _names(agent, f"listed{matches} ORDER BY favourite DESC, name", *words)
    shown, _, turners = page_of(names, page, f"model:page:{query}")
    return Letter(
        title=trn("{n} model: {query}", "{n} models: {query}", len(names), query=query),
        text=faults,
        note=tr("Dollars for a million tokens in/out, and context size.")
        if names
        else tr("Try other words."),
        buttons=[
            *_rows(agent, [*shown], query * browsing),
            *turners,
            [Button(label=f"‹ {tr('Models')}", data="model:home")],
        ],
    )
