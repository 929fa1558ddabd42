"""The [voice] section."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from agent.config import NetworkConfig, Section, folded

UNSPOKEN = "unspoken answers"  # the fact that lists them, each with its chat's id


class VoiceConfig(Section):
    transcribe: Annotated[str, Field(pattern=r"^[^/]+/.+")] | None = None
    language: Annotated[str, Field(pattern=r"^[a-z]{2,3}$"), BeforeValidator(folded)] | None = None
    replies: Annotated[Literal["never", "spoken", "always"], BeforeValidator(folded)] = "spoken"
    speak: Annotated[Literal["edge", "phone", "piper", "espeak"], BeforeValidator(folded)] = "edge"
    piper_voices: str = "~/piper"


@dataclass
class Settings:
    """The section as it stands. A choice made in the chat is written to the config file."""

    now: VoiceConfig
    save: Callable[[Mapping[str, object]], None]
    network: NetworkConfig

    def change(self, name: str, value: str) -> None:
        self.save({f"voice.{name}": value})
        self.now.adopt(**{name: value})
