"""What the wire formats share. Each is a subclass of `Exchange`."""

import base64
import hashlib
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from secrets import token_hex
from typing import Any

from agent.config import ProviderConfig
from agent.language import tr
from agent.messages import Message, ToolRequest
from agent.providers.base import Json, Reply, Request
from agent.providers.errors import Fault, ProviderError, refusal
from agent.text import well_formed

# A stored id or name is sent with every later request, maybe to a stricter server.
_PORTABLE_ID = re.compile(r"[\w-]{1,40}", re.ASCII)
_NOT_IN_NAMES = re.compile(r"[^\w-]", re.ASCII)

MAX_NESTING = 100  # pydantic cannot load JSON of 200 levels, so a deeper message would spoil its chat.
MAX_CALLS = 500  # in one answer
MAX_COUNT = 10**10  # of tokens or dollars; the journal's sums must stay within 64 bits

TOOL_PICTURES = "[The pictures from the tool results above. Not from the owner.]"


@dataclass
class PartialCall:
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)  # pieces of JSON
    replay: Json = field(default_factory=dict)
    index: int | None = None


_dumps = json.JSONEncoder(ensure_ascii=False).encode  # json.dumps would build one for every call.


class Exchange(ABC):
    """One request in one wire format, and its answer as it streams in."""

    models_path = "/models"
    binds_reasoning = False  # reasoning is valid only after exactly what came before it

    def __init__(self, request: Request, config: ProviderConfig) -> None:
        self.request, self.config = request, config
        self.finished = False  # the end marker has come
        self.size = 0  # of the output so far, reasoning and arguments included
        self._text: list[str] = []
        self._calls: list[PartialCall] = []
        self._usage: Json = {}
        self._cut = False
        self._declined = ""  # why the provider's filter stopped the answer
        self._history, self._prefix = _with_valid_reasoning(
            request, self.binds_reasoning or "claude" in request.model
        )

    @staticmethod
    def headers(key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    @property
    @abstractmethod
    def path(self) -> str: ...

    @abstractmethod
    def body(self) -> Json: ...

    @abstractmethod
    def _take(self, event: Json) -> str:
        """Note one event, and return the text that it adds to the answer."""

    @abstractmethod
    def _replay(self) -> Json:
        """What has to go back with this answer in later requests."""

    @abstractmethod
    def _counted(self, reply: Reply) -> Reply:
        """The reply with its usage filled in."""

    def feed(self, data: str) -> str:
        """Take one event's data, and return the text that it adds to the answer."""
        if data.strip() == "[DONE]":
            self.finished = True
            return ""
        event = json.loads(data)
        if event.get("error") or event.get("type") == "error":
            raise self._failure(event)
        if text := self._take(event):
            self._text.append(text)
        if len(self._calls) > MAX_CALLS:
            raise ValueError("too many calls")
        return text

    def reply(self) -> Reply:
        text = well_formed("".join(self._text))
        if self._declined and not text.strip():
            why = tr(
                "The provider declined to answer ({reason}). Reword it, or switch with /model.",
                reason=self._declined,
            )
            raise ProviderError(Fault.LASTING, why)
        replay = _storable(self._replay())
        message = Message(
            role="assistant",
            text=text,
            requests=[*self._requests()],
            model=self.request.author,
            replay=replay,
            prefix=self._prefix if replay else "",
        )
        reply = self._counted(Reply(message, self._cut or bool(self._declined)))
        counts = (reply.input_tokens, reply.output_tokens, reply.cached_tokens, reply.cache_write_tokens)
        if not all(0 <= count < MAX_COUNT for count in counts):
            raise ValueError("impossible usage")
        return reply if 0 <= (reply.cost or 0) < MAX_COUNT else replace(reply, cost=None)

    def _requests(self) -> Iterator[ToolRequest]:
        taken = {call.id for message in self._history for call in message.requests}
        for call in self._calls:
            # Some servers give no id, or the same one in every turn.
            usable = _PORTABLE_ID.fullmatch(call.id) and call.id not in taken
            taken.add(call_id := call.id if usable else token_hex(5)[:9])
            yield ToolRequest(
                id=call_id,
                name=_NOT_IN_NAMES.sub("_", call.name)[:64] or "unnamed",
                arguments=self._arguments("".join(call.arguments)),
                replay=_storable(call.replay),
            )

    def _arguments(self, text: str) -> Json | None:
        if text.strip() in ("", "null"):
            return None if self._cut or self._declined else {}
        try:
            arguments = _storable(json.loads(text))
        except (ValueError, RecursionError):
            return None
        return arguments if isinstance(arguments, dict) else None

    def _failure(self, error: Json) -> ProviderError:
        return refusal(200, json.dumps(error, ensure_ascii=False), pictures=self.request.has_pictures)

    def _tools(self, schema_key: str) -> list[Json]:
        """Providers refuse a union at a schema's root. The tool still checks its own arguments."""
        unions = ("oneOf", "anyOf", "allOf")
        return [
            {
                "name": tool.name,
                "description": tool.description,
                schema_key: {key: value for key, value in tool.parameters.items() if key not in unions},
            }
            for tool in self.request.tools
        ]

    def _turns(self) -> Iterator[list[Message]]:
        """Each is one user's message, or a run of answers or of results.

        Results are only text in most formats, and nothing may come between them, so pictures follow them.
        """
        for role, run in groupby(self._history, lambda message: message.role):
            messages = list(run)
            yield from ([each] for each in messages) if role == "user" else [messages]
            if role == "tool" and (images := [image for each in messages for image in each.images]):
                yield [Message(role="user", text=TOOL_PICTURES, images=images)]


def words_of(message: Message) -> str:
    """A user's message as the model reads it. Providers refuse an empty one."""
    return (
        f"{message.context}\n{message.text}".lstrip("\n") if message.text.strip() else message.context or "."
    )


def pictures_of(message: Message) -> Iterator[tuple[str, str]]:
    """The media type and the base64 of each."""
    for file in map(Path, message.images):
        yield f"image/{file.suffix[1:]}", base64.b64encode(file.read_bytes()).decode()


def arguments_of(call: ToolRequest) -> str:
    return _dumps(call.arguments or {})


def parts_of(message: Message, key: str, text: Json, draw: Callable[[ToolRequest], Json]) -> list[Json]:
    """An answer's parts in their first order. In the replayed list, None holds the place of a call."""
    calls = map(draw, message.requests)
    kept = message.replay.get(key) or ([text] if message.text.strip() else [])
    return [*filter(None, [part or next(calls, None) for part in kept]), *calls]


def _with_valid_reasoning(request: Request, binds: bool) -> tuple[list[Message], str]:
    """The history less the reasoning that this model must not get, and a fingerprint of it all if `binds`."""
    own = [message.model == request.author for message in request.history]
    start = max((at for at, each in enumerate(request.history) if own[at] and each.starts_afresh), default=0)
    history, sent = [], hashlib.sha256(repr((request.system, list(request.tools))).encode() if binds else b"")
    for at, message in enumerate(request.history):
        if not own[at] or at < start or (binds and message.prefix != sent.hexdigest()[:16]):
            message = message.without_reasoning()
        history.append(message)
        if binds:
            sent.update(message.model_dump_json(exclude_defaults=True, exclude={"starts_afresh"}).encode())
    return history, sent.hexdigest()[:16] if binds else ""


def _storable(value: Any) -> Any:
    """JSON can hold half a surrogate pair, which the journal cannot."""
    level = [value]
    for _ in range(MAX_NESTING):
        level = [
            inner
            for each in level
            if isinstance(each, dict | list)
            for inner in (each.values() if isinstance(each, dict) else each)
        ]
        if not level:
            break
    else:
        raise ValueError("nested too deeply")
    return json.loads(well_formed(json.dumps(value, ensure_ascii=False)))
