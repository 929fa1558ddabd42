"""Logging, with secrets masked in everything that is written, tracebacks included."""

import contextlib
import logging
import logging.handlers
import traceback
from collections import Counter
from pathlib import Path

from agent.secrets import Secrets

MAX_BYTES = 1_000_000
REMEMBERED = 100


class _Masking(logging.Formatter):
    def __init__(self, secrets: Secrets) -> None:
        super().__init__(
            "%(asctime)s %(levelname)s %(name)s: %(message)s%(repeats)s", defaults={"repeats": ""}
        )
        self._secrets = secrets

    def format(self, record: logging.LogRecord) -> str:
        return self._secrets.mask(super().format(record))


class _Summarising(logging.Filter):
    """A failure that repeats is written the 1st, 2nd, 4th, 8th... time, with its count."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: Counter[str] = Counter()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        if len(self._seen) > REMEMBERED:
            self._seen.clear()
        self._seen[key := f"{record.getMessage()} {record.exc_info and record.exc_info[1]!r}"] += 1
        times = self._seen[key]
        record.repeats = f" ({times} times so far)" if times > 1 else ""
        return times.bit_count() == 1


def start(path: Path, secrets: Secrets, to_stderr: bool, debug: bool) -> None:
    handlers: list[logging.Handler] = [
        logging.handlers.RotatingFileHandler(
            path, maxBytes=MAX_BYTES, backupCount=1, delay=True, errors="replace"
        ),
        *([logging.StreamHandler()] if to_stderr else []),
    ]
    for handler in handlers:
        handler.setFormatter(_Masking(secrets))
        handler.addFilter(_Summarising())
    logging.basicConfig(level=logging.DEBUG if debug else logging.INFO, handlers=handlers, force=True)
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # On a full disk, logging would print the record unmasked.
    # These log every address and body, and so the token and the chat.
    for talkative in ("httpx", "httpcore", "telegram", "apscheduler", "markdown_it"):
        logging.getLogger(talkative).setLevel(
            logging.CRITICAL if talkative == "telegram" else logging.WARNING
        )


def last_words(path: Path, error: Exception) -> None:
    """Before `start` nothing can be masked, so the error's own text is left out."""
    if any(isinstance(handler.formatter, _Masking) for handler in logging.root.handlers):
        logging.getLogger(__name__).error("lodger stopped on an error", exc_info=error)
        return
    with contextlib.suppress(OSError), path.open("a", errors="replace") as log:
        log.writelines(
            [f"{type(error).__name__} while starting:\n", *traceback.format_tb(error.__traceback__)]
        )
