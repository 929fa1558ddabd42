"""Building the app from the config, or from the last one that worked if this one does not."""

import contextlib
import hashlib
import json
import logging
import re
from collections.abc import Iterator, Mapping

from agent.config import Mode
from agent.errors import Problem
from agent.files import save
from agent.language import tr
from agent.secrets import Secrets
from lodger import config, features
from lodger.app import App
from lodger.paths import Paths

logger = logging.getLogger(__name__)

_AMENDMENTS = "last-good/amendments"

# What a file says of these can be made out even when it does not parse.
_OWNER, _TOKEN, _MODE = r"owner\w*\W+(\d+)", r"\d+:[\w-]{30,}", r"\bmode\b\W+(\w+)"


def assemble(paths: Paths) -> tuple[App, str | None]:
    """Also returns the config's fault, if it was passed over. The file itself is never touched."""
    text = None
    try:
        app = features.assemble(paths, config.parse(text := config.read(paths.config), paths.config))
    except Problem as fault:
        if (good := _last_good(paths)) is not None and good != text:
            if text is not None and any(_said(what, text) != _said(what, good) for what in (_OWNER, _TOKEN)):
                raise Problem(
                    tr(
                        "{fault}\n"
                        "The last settings that worked are not used: their owner or bot token differs.",
                        fault=fault,
                    )
                ) from None
            with contextlib.suppress(Problem):
                return _fall_back(paths, good, text, str(fault))
        raise
    with contextlib.suppress(OSError, Problem):  # A start does not depend on the copy.
        _keep(paths, text)
    return app, None


def amend(paths: Paths, settings: Mapping[str, object]) -> None:
    """The copy gets the same change as the file, but none of the file's edits that no start has tried.

    It is noted beside the copy, since no such setting is secret, and encrypting takes child processes.
    """
    with contextlib.suppress(OSError):
        save(paths.state / _AMENDMENTS, json.dumps({**_amendments(paths), **settings}).encode())


def _amendments(paths: Paths) -> dict[str, object]:
    with contextlib.suppress(OSError, ValueError):
        return dict(json.loads((paths.state / _AMENDMENTS).read_bytes()))
    return {}


def _keep(paths: Paths, text: str) -> None:
    """The digest spares an ordinary start the decryption."""
    file, digest = paths.state / "last-good/digest", hashlib.sha256(text.encode()).digest()
    if not file.exists() or file.read_bytes() != digest:
        file.unlink(missing_ok=True)
        _store(paths).put("config", f"\n{text}")
        save(file, digest)
    (paths.state / _AMENDMENTS).unlink(missing_ok=True)


def _fall_back(paths: Paths, good: str, broken: str | None, fault: str) -> tuple[App, str]:
    """The edit that broke the file may have been meant to lower the mode."""
    settings = config.parse(good, paths.config)
    if broken is None:
        fault += "\n" + tr("The owner and the bot token are as they were before.")
    if broken is None or _said(_MODE, broken) != _said(_MODE, good):
        settings = settings.model_copy(update={"agent": settings.agent.model_copy(update={"mode": Mode.ASK})})
        fault += "\n" + tr("Until it is corrected, the default mode is ask.")
    return features.assemble(paths, settings), fault


def _said(pattern: str, text: str) -> list[str]:
    return re.findall(pattern, re.sub("#.*", "", text), re.I)


def announce(app: App, fault: str | None) -> None:
    """The chat hears of each fault once; the log and /status tell of it for as long as it lasts."""
    if fault:
        logger.warning("Using the last good settings. %s", fault)
        app.desk.reporters.append(
            lambda: "⚠️ " + tr("Config: using the last good one, not {path}", path=app.paths.config)
        )
    if fault != app.agent.journal.recall("config fault"):
        app.agent.journal.note("config fault", fault)
        if fault and app.telegram:
            app.telegram.warn(
                tr(
                    "I am using the last settings that worked, not those in {path}.\n"
                    "{fault}\n"
                    "Correct the file, then run `lodger service restart`.",
                    path=app.paths.config,
                    fault=fault,
                )
            )


def readable(paths: Paths) -> Iterator[config.Config]:
    """The configs that parse, newest first."""
    with contextlib.suppress(Problem):
        yield config.load(paths.config)
    if (good := _last_good(paths)) is not None:
        with contextlib.suppress(Problem):
            yield config.parse(good, paths.config)


def _last_good(paths: Paths) -> str | None:
    """A line break leads the copy, which tells an empty config from none."""
    with contextlib.suppress(Problem):
        if kept := _store(paths).get("config"):
            amendments = _amendments(paths)
            return config.changed(kept[1:], amendments, paths.config) if amendments else kept[1:]
    return None


def _store(paths: Paths) -> Secrets:
    """Encrypted, since a config may hold a token or a key."""
    return Secrets(paths.state / "last-good")
