"""What every wire format takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from agent.messages import Message

Json = dict[str, Any]

EFFORTS = ("low", "medium", "high")  # the thinking levels that every format knows
UNSIGNED = "skip_thought_signature_validator"  # Gemini takes this on a call that it did not make.


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class Request:
    model: str  # the provider's own id
    author: str  # provider/id, as messages record it
    system: str
    history: Sequence[Message]
    tools: Sequence[ToolSpec]
    effort: str | None = None  # the thinking level; None leaves it to the model
    cache_key: str = ""  # the same for all of one conversation
    thoughts: bool = False  # ask for the thinking as text, where it does not come unasked

    @property
    def has_pictures(self) -> bool:
        return any(message.images for message in self.history)


@dataclass(frozen=True)
class Reply:
    message: Message
    cut: bool = False  # it hit the output limit
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    cached_tokens: int = 0  # this and the next are parts of `input_tokens`
    cache_write_tokens: int = 0


@dataclass(frozen=True)
class ModelInfo:
    """None stands for whatever the provider's list does not say. Prices are dollars per million tokens."""

    id: str
    context: int | None = None
    input_price: float | None = None
    output_price: float | None = None
    cached_price: float | None = None
    thinks: bool | None = None
