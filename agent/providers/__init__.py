"""Model providers: thin httpx adapters, one file for each wire format."""

import difflib
from collections.abc import Collection, Mapping

from agent.config import NetworkConfig, ProviderConfig
from agent.errors import Problem
from agent.language import tr
from agent.providers.presets import PRESETS
from agent.providers.provider import Provider
from agent.secrets import Secrets

__all__ = ["PRESETS", "Providers", "split_model"]


def split_model(model: str, providers: Collection[str]) -> tuple[str, str]:
    """Split "provider/id" at its first slash."""
    name, _, model_id = model.partition("/")
    name, model_id = name.strip().lower(), model_id.strip()
    if not model_id:
        raise Problem(
            tr(
                '"{model}" must be written provider/model. The providers are: {names}.',
                model=model,
                names=", ".join(providers),
            )
        )
    if name not in providers:
        nearest = difflib.get_close_matches(name, providers, 1, cutoff=0)
        raise Problem(
            tr(
                'There is no provider named "{name}". Did you mean "{nearest}"?',
                name=name,
                nearest=nearest[0],
            )
        )
    return name, model_id


class Providers:
    def __init__(self, configs: Mapping[str, ProviderConfig], net: NetworkConfig, secrets: Secrets) -> None:
        self.named = {name: Provider(name, config, net, secrets) for name, config in configs.items()}

    def add(self, provider: Provider) -> None:
        self.named[provider.name] = provider

    def resolve(self, model: str) -> tuple[Provider, str]:
        name, model_id = split_model(model, self.named)
        return self.named[name], model_id
