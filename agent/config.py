"""The settings that this package owns, and the base of every config section."""

from enum import StrEnum
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    model_validator,
)

from agent.errors import Problem
from agent.quiet import hours_in
from agent.zones import zone_named


def folded(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def with_folded_keys(table: Any) -> Any:
    if not isinstance(table, dict):
        return table
    result = {folded(key): value for key, value in table.items()}
    if len(result) < len(table):
        raise ValueError("one name is set twice, in different letter case")
    return result


def url_with(*schemes: str) -> AfterValidator:
    def check(url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in schemes or not parts.hostname or parts.port == 0:
            raise ValueError(f"it must be an address that starts with {'://, '.join(schemes)}://")
        return url.rstrip("/")

    return AfterValidator(check)


def _zone_name(name: str) -> str:
    try:
        return zone_named(name).key
    except Problem as problem:
        raise ValueError(str(problem)) from None


def _quiet_hours(text: str) -> str:
    hours = text and hours_in(text)
    if hours is None or (hours and hours[:5] == hours[6:]):
        raise ValueError('write two different times, such as "22:00-07:00"')
    return hours


def _header_safe(key: str) -> str:
    if not (key.isascii() and key.isprintable()):
        raise ValueError("it holds a character that no key has; copy it again")
    return key


WebUrl = Annotated[str, url_with("http", "https")]


class Section(BaseModel):
    """Forgives letter case and stray spaces, but not a name that it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True, defer_build=True)

    _fold_keys = model_validator(mode="before")(with_folded_keys)

    def adopt(self, **checked: object) -> None:
        """Change it in place, so that all who hold it see the new values."""
        self.__dict__.update(checked)


class Mode(StrEnum):
    ASK = "ask"
    EDITS = "edits"
    AUTO = "auto"
    FULL = "full"

    def above(self, other: Self) -> bool:
        return list(Mode).index(self) > list(Mode).index(other)


class AgentConfig(Section):
    model: str = "kilo/kilo-auto/free"
    plan_model: Annotated[str, Field(min_length=1)] | None = None
    fallback: list[str] = []
    compact_at_tokens: Annotated[int, Field(ge=1000)] = 120_000
    prices_url: WebUrl | Literal[""] = "https://models.dev/api.json"
    workspace: Annotated[str, Field(min_length=1)] = "~/lodger"
    mode: Annotated[Mode, BeforeValidator(folded)] = Mode.ASK
    timezone: Annotated[str, AfterValidator(_zone_name)] | None = None
    notify_after_seconds: float = 15
    language: Annotated[Literal["auto", "en", "zh", "ru", "ar", "id"], BeforeValidator(folded)] = "auto"
    progress: Annotated[Literal["none", "brief", "full"], BeforeValidator(folded)] = "brief"
    suggestions: bool = True
    style: Annotated[Literal["terse", "brief", "full"], BeforeValidator(folded)] = "brief"
    persona: Annotated[str, Field(max_length=2000)] = ""
    quiet_hours: Annotated[str, AfterValidator(_quiet_hours)] = ""


class LimitsConfig(Section):
    """0 is no limit."""

    run_tokens: NonNegativeInt = 0
    run_dollars: NonNegativeFloat = 0
    run_minutes: NonNegativeFloat = 0
    day_tokens: NonNegativeInt = 0
    day_dollars: NonNegativeFloat = 5
    day_minutes: NonNegativeFloat = 0


class ProviderConfig(Section):
    api: Annotated[
        Literal["openai-chat", "openai-responses", "anthropic", "gemini"], BeforeValidator(folded)
    ] = "openai-chat"
    base_url: WebUrl
    spare_url: WebUrl | None = None
    api_key: Annotated[str, AfterValidator(_header_safe)] = ""
    key_variables: list[str] = []
    needs_key: bool = False
    default_model: str = ""
    sign_in_url: WebUrl | None = None
    headers: dict[
        Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")], Annotated[str, AfterValidator(_header_safe)]
    ] = {}
    stream: bool = True
    may_log: bool | None = None
    first_output_seconds: PositiveFloat = 600
    between_outputs_seconds: PositiveFloat = 120

    @model_validator(mode="after")
    def _streams_if_it_must(self) -> Self:
        if not self.stream and self.api != "openai-chat":
            raise ValueError('stream = false works only with api = "openai-chat"')
        return self


class NetworkConfig(Section):
    proxy: Annotated[str, url_with("http", "https", "socks5", "socks5h")] | None = None
