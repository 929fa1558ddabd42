"""A version's health check. It works in a scratch home, out of reach of the journal and of Telegram."""

import json
import shutil
import sqlite3
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from os import environ
from pathlib import Path

from agent.errors import Problem
from agent.language import tr
from lodger.installing.layout import Version
from lodger.installing.programs import last_words, run
from lodger.paths import Paths

DEADLINE_SECONDS = 90


def copy_journal(journal: Path, copy: Path) -> None:
    """A consistent copy, even while the journal is written to."""
    try:
        with closing(sqlite3.connect(journal)) as original, closing(sqlite3.connect(copy)) as target:
            original.backup(target)
    except sqlite3.Error as error:
        raise Problem(tr("The journal could not be copied: {error}.", error=error)) from None


def check_opens(version: Version, paths: Paths) -> None:
    """It must accept the owner's settings and secrets, and migrate a copy of the journal."""
    if not paths.journal.exists():
        return
    with _scratch(version) as scratch:
        for file in paths.state.iterdir():
            if file.is_file() and not file.name.startswith(("journal", ".", paths.log.name)):
                shutil.copy(file, scratch.state)
        if paths.config.exists():
            shutil.copy(paths.config, scratch.config)
        copy_journal(paths.journal, scratch.journal)
        purpose, home = tr("Opening your settings and a copy of the journal"), str(scratch.config.parent)
        run(purpose, *version.module("lodger", "self-check"), seconds=DEADLINE_SECONDS, LODGER_HOME=home)


def check_starts(version: Version) -> None:
    """`lodger run` must get as far as polling. It polls a dummy, and with no PATH it cannot use the phone."""
    with _scratch(version) as scratch, _dummy_telegram() as (url, polled):
        home = scratch.config.parent
        scratch.config.write_text(
            f'[telegram]\ntoken = "123456:{"x" * 35}"\napi_url = "{url}"\nowner_id = 1\n'
            '[agent]\ntimezone = "UTC"\n'
        )
        inherited = {name: value for name, value in environ.items() if not name.lower().endswith("_proxy")}
        environment = inherited | dict.fromkeys(("HOME", "LODGER_HOME", "PATH"), str(home))
        environment.pop("LODGER_LAUNCHER", None)
        with (home / "output").open("wb") as output:
            command = version.module("lodger", "run")
            process = subprocess.Popen(
                command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        try:
            deadline = time.monotonic() + DEADLINE_SECONDS
            while process.poll() is None and time.monotonic() < deadline:
                if polled.wait(0.05):
                    return
        finally:
            process.kill()
            process.wait()
        said = last_words((home / "output").read_text(errors="replace"))
        raise Problem(tr("It did not get as far as polling:\n{said}", said=said))


@contextmanager
def _scratch(version: Version) -> Iterator[Paths]:
    """Among the versions, where whatever a kill leaves is pruned."""
    with tempfile.TemporaryDirectory(dir=version.folder.parent, ignore_cleanup_errors=True) as home:
        paths = Paths.within(Path(home))
        paths.prepare()
        yield paths


@contextmanager
def _dummy_telegram() -> Iterator[tuple[str, threading.Event]]:
    """It is polled once it has answered one getUpdates and been asked again."""
    polls, polled = threading.Semaphore(1), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            polling = self.path.endswith("/getUpdates")
            if polling and not polls.acquire(blocking=False):
                polled.set()
                return
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"ok": True, "result": [] if polling else True}).encode())

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        def handle_error(self, request: object, client_address: object) -> None:
            pass  # The version under test is killed in mid-request.

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", polled
        finally:
            server.shutdown()
