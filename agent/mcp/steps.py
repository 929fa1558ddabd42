"""The errands behind /mcp."""

import json

from agent import errands
from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import phrase, tr, trn
from agent.letters import Button, Letter
from agent.mcp import definitions, pasted, registry
from agent.mcp.config import ServerConfig
from agent.mcp.launch import Json
from agent.mcp.servers import PLAIN, Server, Servers, digest
from agent.mcp.tools import shelve
from agent.store.chats import Chat
from agent.text import one_line
from agent.toolbox import Context, Plan, Result

REGISTRY, FOUND = "mcp registry", "mcp found"

LOCAL_RISK = phrase("It runs third-party code that nobody has checked, and that can do whatever lodger can.")
REMOTE_RISK = phrase(
    "It is a third-party service that nobody has checked, and it sees whatever its tools are given."
)


def step(kind: str, name: str, blank: str = "") -> tuple[str, Json]:
    return "manage_mcp", {"step": kind, "name": name, "blank": blank}


def connect(server: Server, chat: Chat) -> None:
    """Ask for what the definition leaves blank, then list the server's tools."""
    calls: list[tuple[str, Json]] = []
    for blank in server.filled()[1]:
        request = tr("{name} needs {setting}.", name=server.name, setting=blank.removeprefix(PLAIN))
        if blank.startswith(PLAIN):
            calls += [("ask_for_text", {"request": request}), step("fill", server.name, blank)]
        else:
            calls.append(("ask_secret", {"name": server.blank_key(blank), "request": request}))
    errands.start(server.agent, chat, "MCP", *calls, step("connect", server.name))


def plan(servers: Servers, context: Context, kind: str, name: str, blank: str) -> Plan:
    if kind == "add":
        return _add(servers, context, name)
    agent = context.agent

    async def perform() -> str | Result:
        match kind:
            case "fill":
                agent.journal.note(servers.get(name).blank_key(blank), errands.answer(context).strip())
                return tr("Noted.")
            case "redirected":
                await servers.worker.call("redirected", agent.secrets.get(pasted.REDIRECT))
                return tr("I have passed the sign-in on.")
            case "search":
                return await _search(servers, name)
            case "remove":
                servers.put(name, None)
                shelve(servers, name)
                await servers.worker.call("stop", name)
                return tr("{name} is removed, with its secrets and grants.", name=name)
        tools = await servers.get(name).refresh(context.chat)
        text = trn(
            "{name} is connected, with {n} tool.",
            "{name} is connected, with {n} tools.",
            len(tools),
            name=name,
        )
        buttons = [[Button(label=tr("Permissions"), data=f"mcp:show:{name}")]]
        return Result(text, [Letter(text=text, buttons=buttons)])

    return Plan(Action("MCP", Effect.NONE, name), perform)


def _add(servers: Servers, context: Context, name: str) -> Plan:
    agent, key = context.agent, f"mcp offer {name}"
    if name in servers.configured:
        raise Problem(
            tr("{name} is set in the config file. Change it there, or use another name.", name=name)
        )
    if not (offer := agent.secrets.get(key)):
        raise Problem(tr("{name} has been added already.", name=name))
    config = ServerConfig.model_validate_json(offer)

    async def perform() -> str:
        with agent.journal.transaction():
            servers.put(name, config)
            agent.secrets.put(key, "")
            shelve(servers, name)
            connect(servers.get(name), agent.chats.current(context.chat.address))
        return tr("{name} is added.", name=name)

    action = Action(
        tr("Replace the server {name}", name=name)
        if name in servers.all()
        else tr("Add the server {name}", name=name),
        Effect.SEND,
        detail=definitions.describe(config),
        risk=tr(LOCAL_RISK) if config.command else tr(REMOTE_RISK),
        always_asks=True,
        unseen=digest(offer),
    )
    return Plan(action, perform)


async def _search(servers: Servers, words: str) -> str | Result:
    journal = servers.agent.journal
    found = await registry.search(journal.recall(REGISTRY) or registry.OFFICIAL, words, servers.network)
    if not found:
        return tr("The registry has no server with “{words}” in its name that can run here.", words=words)
    journal.note(FOUND, {digest(each)[:12]: each for each in found})
    letter = Letter(
        title=tr("From the MCP registry"),
        text="\n\n".join(f"{one_line(each['name'])}\n{one_line(each['description'], 200)}" for each in found),
        note=tr("Anyone can publish there, and nobody checks the code."),
        buttons=[
            [Button(label=one_line(each["name"], 60), data=f"mcp:pick:{digest(each)[:12]}")] for each in found
        ],
    )
    return Result("Listed.", [letter])


def pick(servers: Servers, chat: Chat, key: str) -> None:
    if not (entry := (servers.agent.journal.recall(FOUND) or {}).get(key)):
        raise Problem(tr("This list is out of date. Search again."))
    for name, server in definitions.parse(
        json.dumps({entry["name"].split("/")[-1]: entry["config"]})
    ).items():
        pasted.offer(servers.agent, chat, name, server)
