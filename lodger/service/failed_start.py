"""When the service cannot start: tell the owner once, and wait if only space is lacking."""

import asyncio
import contextlib
import sqlite3
import sys
import time

from agent.errors import Problem
from agent.language import tr
from agent.secrets import Secrets
from bot.api import Api
from lodger.app import bot_token
from lodger.paths import Paths
from lodger.service import full_disk, last_good
from lodger.service.alarm import Alarm, marker

RETRY_SECONDS = 5
KIND = "start"


def lacks_space(paths: Paths, error: Exception) -> bool:
    unwritable = isinstance(error, sqlite3.Error) and getattr(error, "sqlite_errorcode", 0) & 0xFF in (
        sqlite3.SQLITE_FULL,
        sqlite3.SQLITE_IOERR,
    )
    return unwritable or full_disk.is_full(paths.state)


def wait_for_space(paths: Paths) -> None:
    print("lodger: the storage is full. Waiting for space.", file=sys.stderr)
    while True:
        _sound(paths, full_disk.KIND, tr(full_disk.WARNING))
        time.sleep(RETRY_SECONDS)
        if not full_disk.is_full(paths.state):
            return


def report(paths: Paths, problem: Problem) -> None:
    _sound(paths, KIND, tr("I cannot start. {problem}", problem=problem))


def forget(paths: Paths) -> None:
    marker(paths.state, KIND).unlink(missing_ok=True)


def _sound(paths: Paths, kind: str, text: str) -> None:
    with contextlib.suppress(Problem):
        secrets = Secrets(paths.state)
        if (config := next(last_good.readable(paths), None)) and (token := bot_token(config, secrets)):
            api = Api(token, config.telegram.api_url, config.network)
            asyncio.run(Alarm(paths.state, api, config.telegram.owner_id).sound(kind, secrets.mask(text)))
