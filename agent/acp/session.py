"""One running agent with one session, and the turn that it is taking. Nothing here survives a restart."""

import asyncio
import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field

from agent.acp.config import OutsideAgentConfig
from agent.acp.connection import Connection, Json, Refusal
from agent.errors import Problem
from agent.hosts.dialogue import Conversing
from agent.language import tr

VERSION = 1
START_SECONDS = 120
CANCEL_SECONDS = 3


@dataclass
class Permission:
    request_id: object
    tool_call: Json
    options: dict[str, str]  # ids, by kind
    call_id: int = 0  # of the row that takes it through the gate


@dataclass
class Turn:
    run_id: int
    ended: asyncio.Future[Json]
    text: str = ""  # not yet in the journal
    activity: list[str] = field(default_factory=list)
    tool_calls: dict[str, Json] = field(default_factory=dict)
    permissions: list[Permission] = field(default_factory=list)
    cancelled: bool = False


class Session:
    def __init__(
        self, place: str, config: OutsideAgentConfig, host: Conversing, folder: str, env: Mapping[str, str]
    ) -> None:
        self.place, self.config, self._folder = place, config, folder
        self.id = ""
        self.turn: Turn | None = None
        self.news = asyncio.Event()
        self.connection = Connection(host, [config.command, *config.args], folder, env, self._hear)

    @property
    def ready(self) -> bool:
        return bool(self.id) and not (self.turn or self.connection.process.done())

    def turn_of(self, run_id: int) -> Turn | None:
        return self.turn if self.turn and self.turn.run_id == run_id else None

    async def open(self, earlier: str | None) -> bool:
        """Whether the agent could go on with the `earlier` session. If not, it has begun a new one."""
        request, place = self.connection.request, {"cwd": self._folder, "mcpServers": []}
        try:
            async with asyncio.timeout(START_SECONDS):
                hello = await request("initialize", protocolVersion=VERSION, clientCapabilities={})
                if hello.get("protocolVersion") != VERSION:
                    raise Problem(
                        tr(
                            "It does not speak version {version} of the Agent Client Protocol.",
                            version=VERSION,
                        )
                    )
                if earlier and (hello.get("agentCapabilities") or {}).get("loadSession"):
                    with contextlib.suppress(Refusal):
                        await request("session/load", sessionId=earlier, **place)
                        self.id = earlier
                        return True
                self.id = (await request("session/new", **place)).get("sessionId", "")
                return False
        except TimeoutError:
            raise Problem(tr("It did not answer in {seconds} s.", seconds=START_SECONDS)) from None

    def prompt(self, run_id: int, text: str) -> Turn:
        blocks = [{"type": "text", "text": text}]
        self.turn = Turn(run_id, self.connection.request("session/prompt", sessionId=self.id, prompt=blocks))
        self.turn.ended.add_done_callback(lambda _: self.news.set())
        return self.turn

    def decide(self, permission: Permission, allowed: bool) -> None:
        """Only ever for this once: a standing permission inside the agent would pass by the gate."""
        self._answer(
            permission.request_id, permission.options.get("allow_once" if allowed else "reject_once")
        )

    async def cancel(self) -> None:
        """Returns when the turn is over. An agent that goes on regardless is ended."""
        if not (turn := self.turn):
            return
        turn.cancelled = True
        self.connection.send(method="session/cancel", params={"sessionId": self.id})
        while turn.permissions:
            self._answer(turn.permissions.pop().request_id, None)
        await asyncio.wait([turn.ended], timeout=CANCEL_SECONDS)
        if not turn.ended.done():
            await self.connection.close()
        self.turn = None

    def _answer(self, request_id: object, option: str | None) -> None:
        outcome = {"outcome": "selected", "optionId": option} if option else {"outcome": "cancelled"}
        self.connection.send(id=request_id, result={"outcome": outcome})

    def _hear(self, message: Json) -> None:
        turn = self.turn
        match message["method"], message.get("params"):
            case "session/update", {"update": dict(update)}:
                if turn:  # Otherwise it is the history that a loaded session replays.
                    _note(turn, update)
            case "session/request_permission", {"toolCall": dict(asked), "options": list(offered)}:
                if not turn or turn.cancelled:
                    return self._answer(message.get("id"), None)
                options = {str(o.get("kind")): o.get("optionId", "") for o in offered if isinstance(o, dict)}
                turn.permissions.append(Permission(message.get("id"), _merged(turn, asked), options))
            case _ if "id" in message:
                self.connection.send(id=message["id"], error={"code": -32601, "message": "Method not found"})
        return self.news.set()


def _note(turn: Turn, update: Json) -> None:
    match update:
        case {"sessionUpdate": "agent_message_chunk", "content": {"text": str(text)}}:
            turn.text += text
        case {"sessionUpdate": "tool_call"}:
            turn.activity.append(str(_merged(turn, update).get("title", "a tool")))
            turn.text += "\n\n" if turn.text and not turn.text.endswith("\n") else ""
        case {"sessionUpdate": "tool_call_update", "status": "completed" | "failed"}:
            turn.tool_calls.pop(str(update.get("toolCallId")), None)
        case {"sessionUpdate": "tool_call_update"}:
            _merged(turn, update)


def _merged(turn: Turn, update: Json) -> Json:
    """A message about a tool call need only carry what has changed."""
    known = turn.tool_calls.setdefault(str(update.get("toolCallId")), {})
    known.update({name: value for name, value in update.items() if value is not None})
    return dict(known)
