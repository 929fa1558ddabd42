"""What of the owner's messages may reach a model, and which model."""

import re

from agent.core import Agent
from agent.errors import Problem
from agent.language import tr
from agent.providers.provider import Provider
from agent.steps.consulting import needs_clearance

HIDDEN, WITHHELD = "[hidden]", "[hidden: it may hold a one-time code]"

_SHAPES = re.compile(
    r"(?:https?://|www\.)\S+|(?<![\w.-])[\w.-]+\.[a-z]{2,}/\S+"  # A link can sign its holder in.
    r"|(?-i:(?<![A-Z\d])[A-Z\d]{3,}(?:-[A-Z\d]{3,})+)"
    r"|\d(?:[\s.\u200b-\u200f\u2010-\u2015-]?\d){3,}"
    r"|(?<![a-z\d])(?=[a-z]*\d)(?!\d\d?(?:am|pm|st|nd|rd|th)\b)[a-z\d]{4,}",
    re.I,
)
_ANNOUNCED = re.compile(
    r"code(?![a-z])|\b(otp|pin|tan|2fa|passwor[dt]|one.time|c[oó]digo|codice|kod|mot de passe)\b"
    r"|код|пароль|رمز|كود|验证码|驗證碼|コード|인증",
    re.I,
)


def without_codes(text: str) -> str:
    """A code's shape is the same in any language. One of letters alone has none, so words count too."""
    return WITHHELD if _ANNOUNCED.search(text) else _SHAPES.sub(HIDDEN, text)


def uncleared(agent: Agent, model: str | None) -> Provider | None:
    provider, _ = agent.providers.resolve(model or agent.config.model)
    return provider if needs_clearance(agent, provider) else None


def require_clearance(agent: Agent, model: str | None) -> None:
    if provider := uncleared(agent, model):
        raise Problem(
            tr(
                "This would send personal data to {provider}, which may log it and train on it. Allow "
                "that in /automations, or use another model.",
                provider=provider.name,
            )
        )
