"""The config file: reading it, naming its faults, and changing it without losing its comments."""

import difflib
import re
import stat
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from agent.acp.config import AgentsConfig, OutsideAgentConfig
from agent.config import (
    AgentConfig,
    LimitsConfig,
    NetworkConfig,
    ProviderConfig,
    Section,
    folded,
    with_folded_keys,
)
from agent.errors import Problem
from agent.files import save
from agent.github.config import GitHubConfig
from agent.language import tr
from agent.local.config import LOCAL_PROVIDER, LocalConfig
from agent.mcp.config import McpConfig, ServerConfig
from agent.providers import PRESETS, split_model
from agent.subagents.config import SubagentsConfig
from agent.web.config import WebConfig
from bot.config import TelegramConfig
from device.config import PhoneConfig
from voice.config import VoiceConfig


def _over_presets(providers: Any) -> Any:
    """A section named after a preset adds to it. One with its own address is another server."""
    if not isinstance(providers, dict):
        return providers
    merged = {**PRESETS, **with_folded_keys(providers)}
    for name, preset in PRESETS.items():
        if isinstance(given := with_folded_keys(merged[name]), dict) and "base_url" not in given:
            merged[name] = preset | given
    return merged


def _as_hook(table: dict[str, Any]) -> dict[str, Any]:
    from agent.owner_hooks import parse

    parse(table)
    return table


class Config(Section):
    telegram: TelegramConfig = Field(default_factory=TelegramConfig)
    agent: AgentConfig = Field(default_factory=AgentConfig)
    limits: LimitsConfig = Field(default_factory=LimitsConfig)
    network: NetworkConfig = Field(default_factory=NetworkConfig)
    github: GitHubConfig = Field(default_factory=GitHubConfig)
    web: WebConfig = Field(default_factory=WebConfig)
    local: LocalConfig = Field(default_factory=LocalConfig)
    phone: PhoneConfig = Field(default_factory=PhoneConfig)
    voice: VoiceConfig = Field(default_factory=VoiceConfig)
    subagents: SubagentsConfig = Field(default_factory=SubagentsConfig)
    agents: AgentsConfig = Field(default={}, validate_default=True)
    mcp: McpConfig = Field(default_factory=dict)
    hooks: tuple[Annotated[dict[str, Any], AfterValidator(_as_hook)], ...] = ()
    providers: Annotated[dict[str, ProviderConfig], BeforeValidator(_over_presets)] = Field(
        default={}, validate_default=True
    )

    @model_validator(mode="after")
    def _model_has_a_provider(self) -> Self:
        for setting, model in (("model", self.agent.model), *(("fallback", m) for m in self.agent.fallback)):
            try:
                split_model(model, [*self.providers, LOCAL_PROVIDER])
            except Problem as problem:
                raise ValueError(f"agent.{setting}: {problem}") from None
        return self


MAX_BYTES = 1_000_000
SECTIONS: dict[str, type[Section]] = {
    "telegram": TelegramConfig,
    "agent": AgentConfig,
    "limits": LimitsConfig,
    "network": NetworkConfig,
    "github": GitHubConfig,
    "web": WebConfig,
    "local": LocalConfig,
    "phone": PhoneConfig,
    "voice": VoiceConfig,
    "subagents": SubagentsConfig,
    "agents.NAME": OutsideAgentConfig,
    "mcp.NAME": ServerConfig,
    "providers.NAME": ProviderConfig,
}


def load(path: Path) -> Config:
    return parse(read(path), path)


def parse(text: str, path: Path) -> Config:
    try:
        return Config.model_validate(tomllib.loads(text))
    except ValidationError as error:
        raise Problem("\n  ".join([f"{path} needs correcting:", *map(_explain, error.errors())])) from None
    except ValueError as error:
        raise Problem(f"{path} is not valid TOML: {error}.") from None
    except RecursionError:
        raise Problem(f"{path} is nested too deeply. Check its brackets.") from None


def changed(original: str, settings: Mapping[str, object], path: Path) -> str:
    """Set dotted names, or remove those given None. The text must be valid before and after."""
    import tomlkit

    parse(original, path)
    document = tomlkit.parse(original)
    for name, value in settings.items():
        *sections, last = name.split(".")
        table: Any = document
        for depth, section in enumerate(sections, 1):
            table = table.setdefault(_as_written(section, table), tomlkit.table(depth < len(sections)))
        if value is None:
            table.pop(_as_written(last, table), None)
        else:
            table[_as_written(last, table)] = value
    parse(text := tomlkit.dumps(document), path)
    return text


def change(path: Path, settings: Mapping[str, object]) -> None:
    text = changed(read(path), settings, path)
    try:
        # Replacing a file takes no right to write to it.
        if path.exists() and not path.stat().st_mode & stat.S_IWUSR:
            raise Problem(tr("{path} is read-only.", path=path))
        save(path, text.encode())
    except OSError as error:
        raise Problem(tr("{path} cannot be saved: {why}.", path=path, why=error.strerror)) from None


def _as_written(name: str, table: Mapping[str, object]) -> str:
    return next((key for key in table if folded(key) == name), name)


def read(path: Path) -> str:
    try:
        if path.exists() and path.stat().st_size > MAX_BYTES:
            raise Problem(f"{path} is over {MAX_BYTES:,} bytes, so it cannot be a config file.")
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    except UnicodeDecodeError:
        raise Problem(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        raise Problem(f"{path} cannot be read: {error.strerror}.") from None
    # Text copied from a page or a chat brings no-break spaces, which TOML allows only inside quotes.
    return re.sub(r"""(?m)^[^"'\n]+""", lambda start: start[0].replace("\xa0", " "), text)


def _explain(error: ErrorDetails) -> str:
    """Never quotes the value, which may be a secret."""
    place = [str(part) for part in error["loc"]]
    name = ".".join(place)
    if error["type"] == "extra_forbidden":
        return f"{name} is not a setting. Did you mean {_nearest(place)}?"
    if error["type"] == "missing":
        return f"{name} is missing."
    reason = error["msg"].removeprefix("Value error, ")
    return f"{name}: {reason}" if name else reason


def _nearest(place: list[str]) -> str:
    *section, wrong = place
    provider = section[1] if len(section) > 1 else "NAME"
    known = [
        f"{name}.{field}".replace("NAME", provider)
        for name, model in SECTIONS.items()
        for field in model.model_fields
    ]

    def likeness(candidate: str) -> float:
        *home, last = candidate.split(".")
        return difflib.SequenceMatcher(None, wrong, last).ratio() + 0.2 * (home == section)

    ranked = sorted([*known, *([] if section else Config.model_fields)], key=likeness, reverse=True)
    return " or ".join(f'"{name}"' for name in ranked[:2] if likeness(name) > likeness(ranked[0]) - 0.1)
