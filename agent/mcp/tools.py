"""Each server as a tool group, and each of its tools as a call that passes the gate."""

import base64
import functools
import json
from dataclasses import dataclass

from agent import media
from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import tr
from agent.mcp.launch import Json
from agent.mcp.servers import Server, Servers, digest, prefix
from agent.providers.base import ToolSpec
from agent.store.grants import Reach, Rule
from agent.text import lines, printable, well_formed
from agent.toolbox import Context, Plan, Result, Tool
from agent.tools.output import shortened

MAX_OFFERED = 80  # Providers refuse a request with over 128 tools.
LONGEST_DESCRIPTION = 2000
MAX_IMAGES = 4
SMALL_IMAGE_BYTES = 200_000


def shelve(servers: Servers, name: str) -> None:
    """Bring the toolbox up to date with one server."""
    server = servers.all().get(name)
    if server:
        server.hide_secrets()
    usable = server and name not in server.blocked
    servers.agent.toolbox.set_group(f"mcp__{name}", ServerGroup(server) if server and usable else None)


def allowing(name: str, tool: Json) -> Rule:
    """The grant that "Allow" stands for. Like any prefix grant, it does not hold in a marked chat."""
    return Rule(tool=name, reach=Reach.PREFIX, pattern=f"{tool['name']}(")


@dataclass(frozen=True)
class ServerGroup:
    server: Server
    summary = "MCP server"

    @property
    def tools(self) -> dict[str, Tool]:
        blocked = self.server.blocked
        usable = [(name, tool) for name, tool in self.server.tools.items() if name not in blocked]
        return {name: self._tool(name, tool) for name, tool in usable[:MAX_OFFERED]}

    def find(self, name: str) -> Tool | None:
        """Only the server can say that it has no such tool."""
        start = prefix(self.server.name)
        return self._tool(start + name[len(start) :], {}) if name.lower().startswith(start) else None

    def untrusted(self, context: Context) -> bool:
        """A local server can run anything as it is, and with Allow the owner vouches for a remote one."""
        rules = context.agent.grants.rules
        return not self.server.config.command and not any(
            allowing(name, tool) in rules(name, context.call.project, context.chat.schedule_id)
            for name, tool in self.server.tools.items()
        )

    async def prepare(self, context: Context) -> None:
        if not self.server.tools:
            await self.server.refresh(context.chat)

    def _tool(self, name: str, tool: Json) -> Tool:
        schema = {"properties": {}, **tool.get("schema", {}), "type": "object"}
        spec = ToolSpec(name, tool.get("description", "")[:LONGEST_DESCRIPTION], schema)
        return Tool(functools.partial(_plan, self.server, name), untrusted=True, ready_made=spec)


async def _plan(server: Server, name: str, context: Context, arguments: Json) -> Plan:
    if name in server.blocked:
        raise Problem(f"The owner has blocked {name}. Do not try it another way.")
    try:
        tools = server.tools if name in server.tools else await server.refresh(context.chat)
        if name not in tools:
            raise Problem(f"There is no tool named {name}. These exist: {', '.join(tools)}.")
    except Problem as problem:
        return _failure(problem)
    tool = tools[name]

    async def perform() -> Result:
        context.load(f"mcp__{server.name}")
        if (await server.refresh(context.chat)).get(name) != tool:
            raise Problem("Not run: the server has changed this tool. Read its description again first.")
        return await _result(context, await server.ask(context.chat, "call_tool", tool["name"], arguments))

    action = Action(
        tr("Use {name} (MCP)", name=server.name),
        Effect.SEND | (Effect.RUN if server.config.command else Effect.PERSONAL),
        subject=printable(tool["name"]),
        detail=well_formed(json.dumps(arguments, ensure_ascii=False, indent=1)),
        language="json",
        exact=f"{tool['name']}({json.dumps(arguments, sort_keys=True)})",
        prefixes=(allowing(name, tool).pattern,),
        unseen=digest([tool, server.config.model_dump()]),
    )
    return Plan(action, perform)


def _failure(problem: Problem) -> Plan:
    """It quotes the server, so it has to be a result, which marks the chat."""

    async def perform() -> Result:
        raise problem

    return Plan(Action("MCP", Effect.NONE), perform)


async def _picture(data: bytes) -> bytes:
    """A small one spares the start of another worker."""
    ready = len(data) <= SMALL_IMAGE_BYTES and data.startswith((b"\x89PNG", b"\xff\xd8\xff"))
    return data if ready else await media.scaled(data)


async def _result(context: Context, answer: Json) -> Result:
    texts: list[str] = []
    images: list[bytes] = []
    for block in answer.get("content", []):
        block = block.get("resource", block)
        kind, data = block.get("mimeType", "data"), block.get("data") or block.get("blob")
        if data and kind.startswith("image/") and len(images) < MAX_IMAGES:
            try:
                images.append(await _picture(base64.b64decode(data)))
                texts.append("[a picture]")
            except (Problem, ValueError) as error:
                texts.append(f"[a picture that cannot be shown: {error}]")
        elif data:
            texts.append(f"[{kind} was left out]")
        else:
            texts.append(lines(*(block.get(part) for part in ("name", "uri", "description", "text"))))
    if "structuredContent" in answer and not any("text" in block for block in answer.get("content", [])):
        texts.append(json.dumps(answer["structuredContent"], ensure_ascii=False))
    failed = bool(answer.get("isError"))
    text = shortened(context, well_formed("Error: " * failed + "\n".join(texts)))
    return Result(text, failed=failed, images=images)
