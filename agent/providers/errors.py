"""Sorting a provider's failures by what can be done about them."""

import contextlib
import email.utils
import json
import re
import time
from collections.abc import Mapping
from enum import Enum, auto

from agent.errors import Problem
from agent.language import tr
from agent.text import one_line, well_formed

LONGEST_RATE_WAIT = 120  # A limit that lasts longer is a quota.
QUOTA_WAIT = 3600  # for a quota that does not say when it ends


class Fault(Enum):
    PASSING = auto()  # worth a few more tries
    UNREACHABLE = auto()  # worth trying until the network is back
    OVERFLOW = auto()  # worth trying with less context
    NO_VISION = auto()  # worth trying without the pictures
    QUOTA = auto()  # no credit, or a limit that a short wait will not cure: worth trying another provider
    LASTING = auto()  # only the owner can fix it


class Rejected(Enum):
    """What an error blames."""

    KEY = auto()
    CREDIT = auto()
    RATE = auto()
    EFFORT = auto()
    REASONING = auto()


class ProviderError(Problem):
    def __init__(self, fault: Fault, text: str, wait: float = 0, rejected: Rejected | None = None) -> None:
        super().__init__(text)
        self.fault, self.wait, self.rejected = fault, wait, rejected


_OVERFLOW = re.compile(
    r"context_length_exceeded|exceeds the (context window|available context size)|prompt is too long"
    r"|maximum (context|prompt) length is|exceeded max context length|input token count.{0,40}exceeds the max"
    r"|reduce the length of the messages|too large for model with|greater than the context length"
    r"|exceed context limit",
    re.I,
)
_NO_CREDIT = re.compile(
    r"insufficient_quota|insufficient (credits?|balance)|out of credit|credit balance", re.I
)
_USED_UP = re.compile(r"usage_limit_exceeded|(usage|spend) limits?\b|PerDay|-per-day", re.I)
_BAD_KEY = re.compile(r"API_KEY_INVALID|(incorrect|invalid) api key", re.I)
_EFFORT = re.compile(
    r"effort|thinking.?(level|budget|config)|adaptive"
    r"|(not support|unsupported\W+\w+:)\W+(thinking|reasoning)",
    re.I,
)
_REASONING = re.compile(r"signature|thinking|reasoning|encrypted.content|bound to a different", re.I)
_PICTURES = re.compile(r"image|\bvision|multi-?modal", re.I)
_INNER_STATUS = re.compile(r'"code":\s*(401|402|429)\b')


def refusal(status: int, body: str, headers: Mapping[str, str] = {}, pictures: bool = False) -> ProviderError:
    """For an HTTP error, or (with status 200) for an error in the middle of a stream."""
    if status == 200 and (inner := _INNER_STATUS.search(body)):
        status = int(inner[1])
    error = _sorted(status, body, headers, pictures)
    if error.fault is Fault.PASSING and headers.get("x-should-retry") == "false":
        error.fault = Fault.QUOTA if status == 429 else Fault.LASTING
    if status in (200, 400, 404, 422) and not error.rejected and error.fault is not Fault.OVERFLOW:
        blamed = ((_EFFORT, Rejected.EFFORT), (_REASONING, Rejected.REASONING))
        error.rejected = next((part for words, part in blamed if words.search(_message(body))), None)
    return error


def _sorted(status: int, body: str, headers: Mapping[str, str], pictures: bool) -> ProviderError:
    said = tr("It said: {message}", message=one_line(well_formed(_message(body)), 300))
    if pictures and _is_about_pictures(status, body):
        return ProviderError(Fault.NO_VISION, tr("The model does not accept the picture. {said}", said=said))
    if _OVERFLOW.search(body) or status == 413:
        return ProviderError(
            Fault.OVERFLOW, tr("This chat is too long for the model. Start afresh with /new.")
        )
    if status == 402 or _NO_CREDIT.search(body):
        text = tr("The provider account is out of credit. Top it up, then /retry. {said}", said=said)
        return ProviderError(Fault.QUOTA, text, QUOTA_WAIT, Rejected.CREDIT)
    if status == 401 or _BAD_KEY.search(body):
        text = tr("The provider rejected the API key. /key takes a new one. {said}", said=said)
        return ProviderError(Fault.LASTING, text, rejected=Rejected.KEY)
    if status == 429 or _USED_UP.search(body):
        text = tr(
            "The provider's rate limit is used up. /retry later, or switch with /model. {said}", said=said
        )
        wait = _wait(headers, body)
        if _USED_UP.search(body) and wait <= LONGEST_RATE_WAIT:
            wait = QUOTA_WAIT
        fault = Fault.QUOTA if wait > LONGEST_RATE_WAIT else Fault.PASSING
        return ProviderError(fault, text, wait, Rejected.RATE)
    if status in (200, 408, 409) or status >= 500 or "tool_use_failed" in body:
        return ProviderError(
            Fault.PASSING, tr("The provider failed. /retry later. {said}", said=said), _wait(headers, body)
        )
    text = tr(
        "The provider refused the request (HTTP {status}). Check the model with /model. {said}",
        status=status,
        said=said,
    )
    return ProviderError(Fault.LASTING, text)


def _is_about_pictures(status: int, body: str) -> bool:
    """Servers word this in many ways. If the guess is wrong, the next try brings out the real error."""
    if status in (401, 402, 429) or any(
        other.search(body) for other in (_OVERFLOW, _NO_CREDIT, _USED_UP, _BAD_KEY)
    ):
        return False
    return status in (400, 413, 415, 422) or bool(_PICTURES.search(body))


def _message(body: str) -> str:
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        return body or tr("nothing")
    for key in ("error", "message", "detail"):
        match found:
            case {"metadata": {"raw": str(upstream)}}:  # OpenRouter's own message says only that it failed.
                return upstream
            case dict():
                found = found.get(key, found)
    return str(found)


def _wait(headers: Mapping[str, str], body: str) -> float:
    with contextlib.suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after-ms"]) / 1000)
    with contextlib.suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    with contextlib.suppress(KeyError, ValueError):
        return max(0, email.utils.parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    delay = re.search(r'"retryDelay":\s*"(\d+(\.\d+)?)s"', body)
    return float(delay[1]) if delay else 0
