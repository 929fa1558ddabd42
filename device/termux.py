"""Calling Termux's programs. Termux:API hangs when its app is missing, and exits 0 when it fails."""

import contextlib
import json
import re
import shutil
import sys
from typing import Any

from agent.errors import Problem
from agent.hosts.programs import Failed, Missing, TimedOut, run_program
from agent.language import phrase, tr
from agent.text import one_line

DEADLINE_SECONDS = 10

CHECK_THE_APP = phrase(
    "Install the Termux:API app from the same source as Termux, open it once, and exempt it "
    "from battery saving."
)
OUTCOME_UNKNOWN = phrase("Outcome unknown: it may have happened, or may still happen. Do not try it again.")

# Without these, a program waits for ever, just as when the app is missing.
_ALSO_CHECK = {
    "notification-list": phrase("It also needs Notification access, in Android's settings."),
    "brightness": phrase("It also needs Modify system settings, in Android's settings."),
    "location": phrase("Location must be on, and allowed all the time for Termux:API."),
    "tts-speak": phrase("It also needs a text-to-speech engine."),
}

# How each program failed, if its last call did.
troubles: dict[str, str] = {}


def on_phone() -> bool:
    telltales = ("termux-wake-lock", "termux-battery-status", "termux-notification", "rish")
    return sys.platform == "android" or any(map(shutil.which, telltales))


async def call(name: str, *arguments: str, stdin: str = "", seconds: float = DEADLINE_SECONDS) -> str:
    """Run termux-`name`. After a timeout the action can still happen, so never retry one blindly."""
    program = f"termux-{name}"
    try:
        output = await run_program(program, *arguments, stdin=stdin.encode(), seconds=seconds)
    except Missing as missing:
        advice = tr("Run `pkg install termux-api`.")
        raise Missing(f"{missing} {advice}") from None
    except TimedOut as late:
        troubles[name] = "gave no answer"
        raise TimedOut(f"{late} {tr(CHECK_THE_APP)} {tr(_ALSO_CHECK.get(name, ''))}".strip()) from None
    troubles.pop(name, None)
    if output.status:
        raise Failed(program, one_line(output.complaint, 200))
    if refusal := re.fullmatch(r'\s*\{\s*"(?:error|API_ERROR)"\s*:\s*"(.*)"\s*\}\s*', output.text):
        needed = ", ".join(re.findall(r"android\.permission\.(\w+)", refusal[1]))
        if needed:
            troubles[name] = f"lacked {needed}"
        advice = tr(
            "Grant Termux:API this permission in Android's settings: {permissions}.", permissions=needed
        )
        raise Problem(
            tr("{program} failed. {advice}", program=program, advice=advice if needed else refusal[1])
        )
    return output.text


async def act(name: str, *arguments: str, stdin: str = "", seconds: float = DEADLINE_SECONDS) -> None:
    """Run a termux-* program that prints nothing unless it fails."""
    try:
        complaint = await call(name, *arguments, stdin=stdin, seconds=seconds)
    except TimedOut as late:
        raise TimedOut(f"{tr(OUTCOME_UNKNOWN)} {late}") from None
    if complaint.strip():
        raise Failed(f"termux-{name}", one_line(complaint, 200))


async def read(name: str, *arguments: str, seconds: float = DEADLINE_SECONDS) -> Any:
    """Run a termux-* program that answers in JSON."""
    text = await call(name, *arguments, seconds=seconds)
    with contextlib.suppress(ValueError):
        if isinstance(reading := json.loads(text), dict | list) and reading != {}:
            return reading
    raise Problem(
        tr("termux-{name} gave no reading. Check the Termux:API app and its permissions.", name=name)
    )
