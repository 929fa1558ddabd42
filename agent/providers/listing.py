"""Reading a provider's list of models. No two name the same facts alike, so each fact has several paths."""

from typing import Any

from agent.providers.base import Json, ModelInfo

_CONTEXT = (
    "context_length",
    "context_window",
    "max_context_length",
    "max_input_tokens",
    "inputTokenLimit",
    "max_model_len",
    "meta.n_ctx",
)
_THINKS = ("thinking", "capabilities.thinking.supported", "capabilities.reasoning", "reasoning")


def models_in(page: Json) -> list[ModelInfo]:
    entries = (page["data"] if "data" in page else page["models"]) or []
    return [_described(entry) for entry in entries if _chats(entry)]


def _chats(entry: Json) -> bool:
    return (
        "generateContent" in entry.get("supportedGenerationMethods", ["generateContent"])
        and _first(entry, "capabilities.completion_chat") is not False
        and entry.get("visibility", "list") == "list"
    )


def _described(entry: Json) -> ModelInfo:
    context, thinks = _first(entry, *_CONTEXT), _first(entry, *_THINKS)
    if isinstance(parameters := entry.get("supported_parameters"), list):
        thinks = "reasoning" in parameters
    return ModelInfo(
        id=str(_first(entry, "id", "slug") or entry["name"].removeprefix("models/")),
        context=context if isinstance(context, int) and context > 0 else None,
        input_price=_per_million(_first(entry, "pricing.prompt")),
        output_price=_per_million(_first(entry, "pricing.completion")),
        cached_price=_per_million(_first(entry, "pricing.input_cache_read")),
        thinks=thinks if isinstance(thinks, bool) else None,
    )


def _first(entry: Json, *paths: str) -> Any:
    for path in paths:
        found: Any = entry
        for key in path.split("."):
            found = found.get(key) if isinstance(found, dict) else None
        if found is not None:
            return found
    return None


def _per_million(price: Any) -> float | None:
    try:
        return round(float(price) * 1e6, 6) if float(price) >= 0 else None  # A router's is -1: it varies.
    except (TypeError, ValueError):
        return None
