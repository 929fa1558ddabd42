"""Tools are typed functions with docstrings, in groups that load on demand."""

import functools
import inspect
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol

from pydantic import BaseModel, ConfigDict, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import NullableSchema, WithDefaultSchema

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import tr
from agent.letters import Letter
from agent.messages import ToolRequest
from agent.providers.base import ToolSpec
from agent.store.calls import Call
from agent.store.chats import Chat
from agent.workspace import Workspace

if TYPE_CHECKING:
    from agent.core import Agent


@dataclass(frozen=True)
class Context:
    agent: "Agent"
    chat: Chat
    call: Call
    workspace: Workspace
    housekeeping: bool = False  # as its tool says

    def track(self, process: str, host: str | None = None) -> None:
        """Record a process, so that it can be ended after a crash. `host` is a spec, if not the project's."""
        with self.agent.journal.transaction(durable=False):
            self.agent.calls.change(
                self.call, process=process, process_host=host or self.workspace.project.host
            )

    def load(self, group: str) -> None:
        """Offer a tool group to this chat from now on."""
        if group not in (loaded := self.agent.chats.get(self.chat.id).tool_groups):
            self.agent.chats.change(self.chat, tool_groups=[*loaded, group])


@dataclass(frozen=True)
class Result:
    text: str  # for the model; an errand's last one is shown to the owner, unless it has letters
    letters: Sequence[Letter] = ()  # for the owner, posted in the transaction that records the result
    failed: bool = False
    untrusted: bool = False  # this one holds other people's text, though not all of the tool's results do
    images: Sequence[bytes] = ()  # PNG or JPEG, for a model that can see


@dataclass(frozen=True)
class Plan:
    """What a tool would do, and how to do it. Nothing happens until the gate lets `perform` be called."""

    action: Action
    perform: Callable[[], Awaitable[str | Result]] | None = (
        None  # None for a question, which the owner answers
    )


ToolFunction = Callable[..., Awaitable[Plan]]


class _LeanSchema(GenerateJsonSchema):
    """Every byte of a schema is paid for in every request."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: WithDefaultSchema) -> JsonSchemaValue:
        return (
            super().default_schema(schema) if schema.get("default") else self.generate_inner(schema["schema"])
        )


@dataclass(frozen=True)
class Tool:
    function: ToolFunction  # takes a Context, then the model's arguments
    untrusted: bool = False  # its output is other people's text
    editable: str | None = None  # the argument that the owner can correct
    errands_only: bool = False  # no model can see or call it
    unlisted: bool = False  # it is offered only where a feature adds it to the request
    housekeeping: bool = False  # it works on lodger itself, so no project's floor or turn applies
    ready_made: ToolSpec | None = None  # with it, `function` gets the arguments unchecked, as one dict

    @property
    def name(self) -> str:
        return self.ready_made.name if self.ready_made else self.function.__name__

    @functools.cached_property
    def arguments(self) -> type[BaseModel]:
        _context, *parameters = inspect.signature(self.function).parameters.values()
        fields: dict[str, Any] = {
            p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
        }
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)

    @functools.cached_property
    def spec(self) -> ToolSpec:
        if self.ready_made:
            return self.ready_made
        schema = self.arguments.model_json_schema(schema_generator=_LeanSchema)
        del schema["title"], schema["additionalProperties"]
        return ToolSpec(self.name, " ".join((self.function.__doc__ or "").split()), schema)

    async def plan(self, context: Context, arguments: dict[str, Any] | None) -> Plan:
        if arguments is None:
            raise Problem(
                "The call was cut short or is not valid JSON, so it did not run. Try a smaller one."
            )
        if self.ready_made:
            return await self.function(context, arguments)
        try:
            checked = self.arguments.model_validate({k: v for k, v in arguments.items() if v is not None})
        except ValidationError as error:
            faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            raise Problem(f"Wrong arguments, so it did not run. {faults}") from None
        return await self.function(context, **dict(checked))


class Group(Protocol):
    @property
    def summary(self) -> str: ...

    @property
    def tools(self) -> dict[str, Tool]: ...

    def find(self, name: str) -> Tool | None: ...

    def untrusted(self, context: Context) -> bool:
        """Whether its descriptions are other people's text. It then loads only along with a mark."""

    async def prepare(self, context: Context) -> None:
        """Fetch the tools, if they come from elsewhere. A `Problem` here may quote other people's text."""


@dataclass(frozen=True)
class _OwnGroup:
    summary: str
    load: Callable[[], Iterable[Tool]]

    @functools.cached_property
    def tools(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in self.load()}

    def find(self, name: str) -> Tool | None:
        return self.tools.get(name)

    def untrusted(self, context: Context) -> bool:
        return False

    async def prepare(self, context: Context) -> None:
        pass


class Toolbox:
    def __init__(self) -> None:
        self._core: dict[str, Tool] = {}
        self._groups: dict[str, Group] = {}

    def add(self, *tools: Tool) -> None:
        """Core tools, which are in every request. A later one replaces an earlier one of its name."""
        self._core |= {tool.name: tool for tool in tools}

    def add_for_errands(self, *tools: Tool) -> None:
        self.add(*(replace(tool, errands_only=True) for tool in tools))

    def add_group(self, name: str, summary: str, load: Callable[[], Iterable[Tool]]) -> None:
        """Tools that cost one line of the prompt, and no import, until they are wanted."""
        self.set_group(name, _OwnGroup(summary, load))

    def set_group(self, name: str, group: Group | None) -> None:
        """Add, replace or remove a group, at any time."""
        self.add(Tool(self.load_tools))
        if group:
            self._groups[name] = group
        else:
            self._groups.pop(name, None)

    def catalogue(self) -> str:
        lines = [f"- {name}: {group.summary}" for name, group in self._groups.items()]
        return "\n".join(["Tool groups for load_tools:", *lines]) if lines else ""

    def offered(self, loaded: Sequence[str]) -> list[ToolSpec]:
        shelves = [self._core, *(self._groups[name].tools for name in loaded if name in self._groups)]
        tools = (tool for shelf in shelves for tool in shelf.values())
        return [tool.spec for tool in tools if not (tool.errands_only or tool.unlisted)]

    def find(self, request: ToolRequest, context: Context) -> Tool:
        """Calling a tool of a group that is not loaded loads it."""

        def unlikelihood(group: str) -> tuple[bool, int]:
            """Looking into a group imports it for good, so those that the tool's name hints at come first."""
            about = f"{group} {self._groups[group].summary}"
            hints = sum(word in about for word in request.name.split("_")) + (
                group.rstrip("s") in request.name
            )
            return group not in context.chat.tool_groups, -hints

        if (tool := self._core.get(request.name)) and (context.chat.errand or not tool.errands_only):
            return tool
        for group in sorted(self._groups, key=unlikelihood):
            tool = self._groups[group].find(request.name)
            if tool and (context.chat.errand or not tool.errands_only):
                if not self._groups[group].untrusted(context):
                    context.load(group)
                return tool
        known = ", ".join(spec.name for spec in self.offered(context.chat.tool_groups))
        raise Problem(f"There is no tool named {request.name}. These exist: {known}.")

    async def load_tools(self, context: Context, group: str) -> Plan:
        """Load one of the listed tool groups."""
        if group not in self._groups:
            raise Problem(f"There is no group named {group}. These exist: {', '.join(self._groups)}.")
        wanted = self._groups[group]

        async def perform() -> Result:
            try:
                await wanted.prepare(context)
            except Problem as problem:
                return Result(f"Error: {problem}", failed=True, untrusted=True)
            context.load(group)
            names = ", ".join(tool.name for tool in wanted.tools.values() if not tool.errands_only)
            return Result(f"Loaded: {names}.", untrusted=wanted.untrusted(context))

        return Plan(Action(tr("Load tools"), Effect.NONE, subject=group), perform)
