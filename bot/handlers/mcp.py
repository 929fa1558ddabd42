"""/mcp and its buttons."""

from collections.abc import Callable

from agent.errors import Problem
from agent.language import phrase, tr, trn
from agent.letters import Button, Letter
from agent.mcp import definitions, registry, steps
from agent.mcp.servers import Server, Servers, digest
from agent.mcp.tools import allowing, shelve
from agent.text import lines, one_line, printable
from agent.toolbox import Context, Plan
from bot.handlers import removal
from bot.handlers.paging import page_of
from bot.handlers.visit import Visit, number

GetServers = Callable[[], Servers]

# Buttons carry the English word, whatever their label says.
LEVELS = (phrase("Ask"), phrase("Allow"), phrase("Block"))

ALLOW = phrase(
    "Allow is for this workspace, and does not hold once a chat has read other people's text or a result."
)


def _adding() -> str:
    return lines(tr(definitions.USAGE), tr("/mcp search WORD looks in the official registry."))


def command(get_servers: GetServers, visit: Visit, argument: str) -> None:
    servers = get_servers()
    match argument.lower().split():
        case [] | ["list"]:
            visit.reply(_listing(servers, 0))
        case ["search", _, *_]:
            visit.errand("MCP", steps.step("search", argument.split(None, 1)[1]))
        case ["registry", address] if address == "default" or address.startswith(("http://", "https://")):
            url = registry.OFFICIAL if address == "default" else argument.split()[1].rstrip("/")
            visit.agent.journal.note(steps.REGISTRY, url)
            visit.reply(tr("/mcp search now looks in {url}.", url=url))
        case ["remove", name]:
            visit.reply(_confirmation(servers.get(name)))
        case [name] if name not in ("add", "search", "registry", "remove") or name in servers.all():
            visit.reply(_server_card(visit, servers.get(name), 0))
        case _:
            visit.reply(
                lines(
                    _adding(), tr("/mcp registry URL picks another registry. /mcp remove NAME removes one.")
                )
            )


def tap(get_servers: GetServers, visit: Visit, argument: str) -> None:
    servers = get_servers()
    verb, name, detail = [*argument.split(":"), "", ""][:3]
    if verb == "list":
        return visit.redraw(_listing(servers, number(name)))
    if verb == "pick":
        return steps.pick(servers, visit.chat, name)
    server = servers.get(name)
    if verb == "connect":
        steps.connect(server, visit.chat)
    elif verb == "remove":
        visit.redraw(_confirmation(server))
    elif verb == "forget":
        visit.errand("MCP", steps.step("remove", name))
        visit.redraw(Letter(text=tr("Removing {name}.", name=name)))
    elif verb == "show":
        visit.redraw(_server_card(visit, server, number(detail or "0")))
    else:
        tool = _tool_keyed(server, detail) if detail else None
        if verb in LEVELS:
            _set_level(visit, server, tool, verb)
            shelve(servers, name)
        visit.redraw(_tool_card(visit, server, tool) if tool else _server_card(visit, server, 0))
    return None


async def manage_mcp(
    get_servers: GetServers, context: Context, step: str, name: str = "", blank: str = ""
) -> Plan:
    return steps.plan(get_servers(), context, step, name, blank)


def _key(server: Server, tool: str) -> str:
    """It covers the description, so that an old button cannot allow a changed tool."""
    return digest(server.tools[tool])[:12]


def _tool_keyed(server: Server, key: str) -> str:
    for name, tool in server.tools.items():
        if digest(tool).startswith(key):
            return name
    raise Problem(tr("The server has changed this tool. Send /mcp to look again."))


def _set_level(visit: Visit, server: Server, tool: str | None, level: str) -> None:
    tools, blocked, target = server.tools, set(server.blocked), tool or server.name
    if level == "Allow" and not tools:
        raise Problem(tr("Connect lists its tools, which can then be allowed."))
    server.block(blocked | {target} if level == "Block" else blocked - {target})
    if level != "Allow":
        server.revoke(keeping=set(tools) - {tool} if tool else set())
        return
    for name in [tool] if tool else tools.keys() - blocked:
        visit.agent.grants.add(allowing(name, tools[name]), _project(visit))


def _project(visit: Visit) -> str:
    return visit.agent.projects.get(visit.chat.project_id).location


def _levels(visit: Visit, server: Server) -> dict[str, str]:
    """Of each tool, and of the server itself."""
    blocked, project = server.blocked, _project(visit)
    levels = {
        name: "Allow" if allowing(name, tool) in visit.agent.grants.rules(name, project) else "Ask"
        for name, tool in server.tools.items()
        if name not in blocked
    }
    levels[server.name] = "Allow" if set(levels.values()) == {"Allow"} else "Ask"
    return levels | dict.fromkeys(blocked, "Block")


def _choices(current: str, target: str) -> list[Button]:
    return [Button(label="● " * (each == current) + tr(each), data=f"mcp:{each}:{target}") for each in LEVELS]


def _listing(servers: Servers, page: int) -> Letter:
    shown, _, turners = page_of(list(servers.all().values()), page, "mcp:list")

    def state(server: Server) -> str:
        known = trn("{n} tool", "{n} tools", len(server.tools)) if server.tools else tr("not connected yet")
        return tr("blocked") if server.name in server.blocked else known

    return Letter(
        title=tr("MCP servers"),
        text=lines(*(f"{each.name}: {state(each)}" for each in shown)) or tr("There are none yet."),
        note=_adding(),
        buttons=[[Button(label=each.name, data=f"mcp:show:{each.name}")] for each in shown] + turners,
    )


def _server_card(visit: Visit, server: Server, page: int) -> Letter:
    name, levels = server.name, _levels(visit, server)
    tools, _, turners = page_of(list(server.tools.items()), page, f"mcp:show:{name}")
    rows = [
        [
            Button(
                label=f"{one_line(tool['name'], 50)}: {tr(levels[key])}",
                data=f"mcp:tool:{name}:{_key(server, key)}",
            )
        ]
        for key, tool in tools
    ]
    actions = [
        Button(label=tr("Connect"), data=f"mcp:connect:{name}"),
        Button(label=tr("Remove"), data=f"mcp:remove:{name}"),
        Button(label=tr("‹ Servers"), data="mcp:list:0"),
    ]
    return Letter(
        title=tr("MCP server {name}", name=name),
        code=definitions.describe(server.config),
        note=tr(ALLOW) if tools else tr("Connect lists its tools, which can then be allowed."),
        buttons=[_choices(levels[name], name), *rows, *turners, actions],
    )


def _tool_card(visit: Visit, server: Server, name: str) -> Letter:
    tool = server.tools[name]
    return Letter(
        title=f"{server.name}: {printable(tool['name'])}",
        code=tool["description"][:2000],
        note=tr(ALLOW),
        buttons=[
            _choices(_levels(visit, server)[name], f"{server.name}:{_key(server, name)}"),
            [Button(label=f"‹ {server.name}", data=f"mcp:show:{server.name}")],
        ],
    )


def _confirmation(server: Server) -> Letter:
    if server.name in server.servers.configured:
        raise Problem(
            tr("{name} is set in the config file. Delete [mcp.{name}] there, or block it.", name=server.name)
        )
    text = tr("Its secrets and grants go too.")
    return removal.card(server.name, text, yes=f"mcp:forget:{server.name}", no=f"mcp:show:{server.name}")
