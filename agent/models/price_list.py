"""A worker that reads models.dev, whose one file is too large for the resident process."""

import asyncio
from dataclasses import asdict, replace
from typing import Any

from agent import network
from agent.config import NetworkConfig
from agent.providers.base import ModelInfo

SECONDS = 30
ITS_NAMES = {"gemini": "google"}


async def complete(
    models: list[ModelInfo], name: str, base_url: str, url: str, net: NetworkConfig
) -> list[ModelInfo]:
    """Fill in what a provider's own list left out. It is found by its address, or else by its name."""
    async with asyncio.timeout(SECONDS), network.client(url, net) as client:
        providers = (await client.get(url, timeout=None, follow_redirects=True)).raise_for_status().json()
    at_address = (each for each in providers.values() if str(each.get("api")).rstrip("/") == base_url)
    entries = next(at_address, providers.get(ITS_NAMES.get(name, name), {})).get("models", {})
    return [
        replace(_read(entries.get(each.id, {})), **{k: v for k, v in asdict(each).items() if v is not None})
        for each in models
    ]


def _read(entry: dict[str, Any]) -> ModelInfo:
    def figure(group: str, key: str) -> Any:
        value = (entry.get(group) or {}).get(key)
        return value if isinstance(value, int | float) and value >= 0 else None

    return ModelInfo(
        id="",
        context=int(figure("limit", "input") or figure("limit", "context") or 0) or None,
        input_price=figure("cost", "input"),
        output_price=figure("cost", "output"),
        cached_price=figure("cost", "cache_read"),
        thinks=bool(entry["reasoning"]) if "reasoning" in entry else None,
    )
