"""Asking for the owner's fingerprint."""

from agent.errors import Problem
from agent.language import phrase, tr
from device import termux

DEADLINE_SECONDS = 20  # The app itself gives up after 10.

ADVICE = {
    "ERROR_NO_HARDWARE": phrase("This phone has no fingerprint sensor."),
    "ERROR_NO_ENROLLED_FINGERPRINTS": phrase("No fingerprint is enrolled. Add one in Android's settings."),
    "ERROR_LOCKOUT": phrase("Android has locked the sensor after too many tries. Try again in a minute."),
    "ERROR_TIMEOUT": (
        phrase(
            "The sensor was not touched in time. If no prompt opened, let Termux:API display over other apps."
        )
    ),
}


async def confirm(purpose: str) -> None:
    """Returns only on a match."""
    reading = await termux.read("fingerprint", "-t", "lodger", "-d", purpose, seconds=DEADLINE_SECONDS)
    errors = reading.get("errors", [])
    if errors or reading.get("auth_result") != "AUTH_RESULT_SUCCESS":
        known = (tr(advice) for error, advice in ADVICE.items() if error in errors)
        raise Problem(next(known, tr("The fingerprint was not confirmed.")))
