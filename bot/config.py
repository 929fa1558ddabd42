"""The [telegram] section of the config."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt

from agent.config import Section, WebUrl

TOKEN_SECRET = "telegram.token"
TOKEN_FORM = re.compile(r"\d+:[\w-]+", re.ASCII)


def _token(text: str) -> str:
    if text and not TOKEN_FORM.fullmatch(text):
        raise ValueError("a bot token looks like 123456:ABC-def; copy it from @BotFather again")
    return text


class TelegramConfig(Section):
    token: Annotated[str, AfterValidator(_token)] = ""
    api_url: WebUrl = "https://api.telegram.org"
    owner_id: PositiveInt | None = None
    poll_seconds: Annotated[int, Field(ge=1, le=50)] = 50
    messages_per_second: PositiveFloat = 1
    rich_messages: bool = True
