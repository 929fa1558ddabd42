"""The owner's servers: their definitions, their cached tools, and the way to the worker."""

import hashlib
import json
import re
from dataclasses import dataclass
from secrets import token_hex
from typing import Any

from agent import extras, network
from agent.config import NetworkConfig
from agent.core import Agent
from agent.errors import Problem
from agent.hosts import processes
from agent.language import phrase, tr
from agent.letters import Letter
from agent.mcp import definitions
from agent.mcp.config import ServerConfig
from agent.mcp.launch import Json, Launch
from agent.store.chats import Chat
from agent.workers import Worker, WorkerDied

ADDED, STARTED = "mcp servers", "mcp markers"
PLAIN = "text:"  # starts the name of a blank that is no secret
LONGEST_NAME = 64  # Providers refuse a longer one.

SIGN_IN = phrase(
    "Open this within 10 minutes. If the browser ends on a page that does not load, send me that page's "
    "address. /stop cancels."
)


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def prefix(server: str) -> str:
    return f"mcp__{server}__"


def full_name(server: str, tool: str) -> str:
    name = prefix(server) + tool
    fitted = re.sub(r"[^\w-]", "_", name, flags=re.ASCII)[:LONGEST_NAME]
    return name if fitted == name else f"{fitted[: LONGEST_NAME - 7]}_{digest(tool)[:6]}"


@dataclass(frozen=True)
class Server:
    """A secret can hide anywhere in a definition, so one from the chat is stored encrypted, whole."""

    servers: "Servers"
    agent: Agent
    name: str
    config: ServerConfig

    def _key(self, what: str) -> str:
        """What was given to one definition never reaches another of the same name."""
        return (
            f"mcp {self.name} {digest([self.config.url, self.config.command, self.config.args])[:12]} {what}"
        )

    def blank_key(self, blank: str) -> str:
        return self._key(f"blank {blank}")

    def filled(self) -> tuple[ServerConfig, list[str]]:
        agent, environment = self.agent, self.agent.secrets.child_environment()

        def value_of(blank: str) -> str:
            key = self.blank_key(blank)
            return agent.secrets.get(key) or agent.journal.recall(key) or environment.get(blank, "")

        return definitions.fill(self.config, value_of)

    @property
    def tools(self) -> dict[str, Json]:
        """As last listed, by the names that the model uses."""
        cached = self.agent.journal.recall(f"mcp tools {self.name}") or {}
        return dict(cached["tools"]) if cached.get("of") == self._key("tools") else {}

    @property
    def blocked(self) -> list[str]:
        """Tools' full names, and the server's own if all of it is blocked."""
        return list(self.agent.journal.recall(f"mcp blocked {self.name}") or [])

    def block(self, names: set[str]) -> None:
        self.agent.journal.note(f"mcp blocked {self.name}", sorted(names))

    def revoke(self, keeping: set[str]) -> None:
        for grant in self.agent.grants.all():
            if grant.tool.startswith(prefix(self.name)) and grant.tool not in keeping:
                self.agent.grants.revoke(grant.id)

    async def refresh(self, chat: Chat) -> dict[str, Json]:
        """A grant was for a tool as it described itself, so it ends when that changes."""
        tools = {full_name(self.name, tool["name"]): tool for tool in await self.ask(chat, "list_tools")}
        if tools != (before := self.tools):
            with self.agent.journal.transaction():
                self.revoke(keeping={name for name in tools if tools[name] == before.get(name)})
                self.agent.journal.note(f"mcp tools {self.name}", {"of": self._key("tools"), "tools": tools})
        return tools

    async def ask(self, chat: Chat, function: str, *arguments: Any) -> Any:
        agent = self.agent
        extras.require(agent, chat, "mcp")
        config, missing = self.filled()
        if missing:
            raise Problem(
                tr(
                    "{name} needs {missing}. Send /mcp {name} and tap Connect.",
                    name=self.name,
                    missing=", ".join(missing),
                )
            )

        def hear(news: str | Json) -> None:
            if isinstance(news, str):
                letter = Letter(
                    title=tr("Sign in to {name}", name=self.name), text=news, note=tr(SIGN_IN), notify=True
                )
                agent.outbox.post(chat.address, letter)
            elif news != self._credentials():
                agent.secrets.put(self._key("credentials"), json.dumps(news))
                self.hide_secrets()

        launch = Launch(
            self.name,
            config,
            self.servers.marker(self.name),
            agent.workspace.project.root,
            agent.secrets.child_environment(),
            self._credentials(),
            self.servers.network.proxy,
            network.is_nearby(config.url),
        )
        try:
            return await self.servers.worker.call(function, launch, *arguments, on_item=hear)
        except WorkerDied:
            await self.servers.end_leftovers(worker_died=True)
            raise

    def _credentials(self) -> Json:
        return dict(json.loads(self.agent.secrets.get(self._key("credentials")) or "{}"))

    def hide_secrets(self) -> None:
        kept = self._credentials()
        fields = kept.get("tokens", {}) | kept.get("client", {})
        tokens = [fields.get(name) or "" for name in ("access_token", "refresh_token", "client_secret")]
        self.agent.secrets.hide(*definitions.secrets_in(self.config), *tokens)

    def forget(self) -> None:
        blanks = [self.blank_key(blank) for blank in definitions.fill(self.config, lambda _: "")[1]]
        for key in (self._key("credentials"), *blanks):
            self.agent.secrets.put(key, "")
        for key in (f"mcp tools {self.name}", f"mcp blocked {self.name}", *blanks):
            self.agent.journal.note(key, None)
        self.revoke(keeping=set())


class Servers:
    def __init__(self, agent: Agent, configured: dict[str, ServerConfig], net: NetworkConfig) -> None:
        self.agent, self.configured, self.network = agent, configured, net
        self.worker = Worker("agent.mcp.client")
        self._life = token_hex(8)

    def all(self) -> dict[str, Server]:
        stored = {name: self.agent.secrets.get(f"mcp server {name}") for name in self._added()}
        added = {name: ServerConfig.model_validate_json(text) for name, text in stored.items() if text}
        return {
            name: Server(self, self.agent, name, each) for name, each in (added | self.configured).items()
        }

    def get(self, name: str) -> Server:
        if not (server := self.all().get(name)):
            raise Problem(tr("There is no MCP server named {name}. /mcp lists them.", name=name))
        return server

    def _added(self) -> list[str]:
        return list(self.agent.journal.recall(ADDED) or [])

    def put(self, name: str, config: ServerConfig | None) -> None:
        """Add, replace or remove a server."""
        with self.agent.journal.transaction():
            if old := self.all().get(name):
                old.forget()
            self.agent.secrets.put(f"mcp server {name}", config.model_dump_json() if config else "")
            self.agent.journal.note(ADDED, sorted({*self._added()} - {name} | ({name} if config else set())))

    def _markers(self) -> list[str]:
        return list(self.agent.journal.recall(STARTED) or [])

    def marker(self, name: str) -> str:
        """It is on record before the server starts, in case Android kills lodger and the worker at once."""
        if (marker := f"mcp-{self._life}-{name}") not in self._markers():
            self.agent.journal.note(STARTED, [*self._markers(), marker])
        return marker

    async def end_leftovers(self, worker_died: bool = False) -> None:
        """End the servers of earlier workers."""
        if worker_died:
            self._life = token_hex(8)
        for marker in [each for each in self._markers() if self._life not in each]:
            await processes.end_session(None, marker)
            self.agent.journal.note(STARTED, [each for each in self._markers() if each != marker])
