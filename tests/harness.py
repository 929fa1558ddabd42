"""The real lodger process, in a home of its own, wired to the stand-ins."""

import contextlib
import os
import signal
import sqlite3
import subprocess
import sys
from pathlib import Path

import tomlkit

from tests.standins import KEY, OWNER, TOKEN, wait_for

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared/data"

FAKETIME = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def descendants(pid):
    found = [pid]
    for each in found:
        with contextlib.suppress(OSError):
            for children in Path(f"/proc/{each}/task").glob("*/children"):
                found += map(int, children.read_text().split())
    return found[1:]


class ShiftedClock:
    """Moves lodger's wall clock but not its timers, as a phone's sleep does. Make it before the start."""

    def __init__(self, lodger):
        self._file = lodger.folder / "faketime"
        self.set(0)
        lodger.env |= {"LD_PRELOAD": str(FAKETIME), "FAKETIME_TIMESTAMP_FILE": str(self._file)}
        lodger.env |= {"FAKETIME_NO_CACHE": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}

    def set(self, seconds_ahead):
        (new := self._file.with_suffix(".new")).write_text(f"{seconds_ahead:+}\n")
        new.replace(self._file)


class Lodger:
    def __init__(self, folder, telegram, model):
        self.telegram, self.model = telegram, model
        self.folder, self.home, self.workspace = folder, folder / "home", folder / "workspace"
        self.config, self.state = self.home / "config.toml", self.home / "state"
        self.home.mkdir(parents=True)
        self.workspace.mkdir()
        self.program = [sys.executable, "-P", "-m", "lodger"]
        self.process = None
        self.env = {
            "HOME": str(folder),
            "LODGER_HOME": str(self.home),
            "PATH": os.environ["PATH"],
            "PYTHONPATH": str(ROOT),
            "LANG": "C.UTF-8",
            # Set-up looks for local servers: point it at the stand-in, away from their usual ports.
            "OLLAMA_HOST": model.url,
            "LLAMA_ARG_PORT": model.url.rpartition(":")[2],
        }
        self.settings = {
            "telegram": {"token": TOKEN, "api_url": telegram.url, "owner_id": OWNER},
            "agent": {"model": "test/standin", "workspace": str(self.workspace), "timezone": "Europe/Berlin"},
            "providers": {"test": {"base_url": f"{model.url}/v1", "api_key": KEY}},
            "web": {"mermaid_url": ""},  # The default is the real registry.
        }
        self.pace(False)

    def configure(self, provider=None, **sections):
        """Merge settings into the config file; None removes one."""
        changes = [(self.settings.setdefault(name, {}), values) for name, values in sections.items()]
        for section, values in [*changes, (self.settings["providers"]["test"], provider or {})]:
            section.update(values)
            for name in [name for name, value in section.items() if value is None]:
                del section[name]
        self.config.write_text(tomlkit.dumps(self.settings))
        return self

    def pace(self, real):
        """Telegram's real rate limit is off by default, which keeps the suite quick."""
        self.telegram.rate_limit = real
        return self.configure(telegram={"messages_per_second": None if real else 1000})

    def plant(self, code):
        """Have the process run this first."""
        launch = "import runpy; runpy.run_module('lodger', run_name='__main__')"
        self.program = [sys.executable, "-P", "-c", f"{code}\n{launch}"]
        return self

    def start(self, *arguments, mode=None, wait=True):
        """Run the service, and return once it polls."""
        if mode:
            self.configure(agent={"mode": mode})
        self.telegram.refill()
        polls = len(self.telegram.called("getUpdates"))
        with (self.folder / "output").open("ab") as output:
            self.process = subprocess.Popen(
                [*self.program, "run", *arguments],
                env=self.env,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        if wait:
            wait_for(lambda: len(self.telegram.called("getUpdates")) > polls or self.exited, 30, "a poll")
            assert not self.exited, self.output
        return self

    def command(self, *arguments, typed="", timeout=60):
        """Run another lodger command to its end."""
        return subprocess.run(
            [*self.program, *arguments],
            env=self.env,
            cwd=self.folder,
            input=typed,
            capture_output=True,
            text=True,
            timeout=timeout,
            start_new_session=True,
        )

    @property
    def exited(self):
        return self.process.poll() is not None

    @property
    def output(self):
        return (self.folder / "output").read_text()

    def descriptors(self):
        """What the process has open."""
        found = []
        for link in Path(f"/proc/{self.process.pid}/fd").iterdir():
            with contextlib.suppress(OSError):
                found.append(str(link.readlink()))
        return found

    def kill(self, tree=True):
        """SIGKILL, as Android does: the parent first, then (if `tree`) all that it started."""
        if self.process and not self.exited:
            self._let_sends_be_recorded()
            self.kill_at_once(tree)

    def kill_at_once(self, tree):
        process = self.process
        for pid in [process.pid, *(descendants(process.pid) if tree else [])]:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        process.wait()

    def _let_sends_be_recorded(self):
        """A death just after a send repeats the message. Only the crash matrix should meet that."""
        with contextlib.suppress(AssertionError, sqlite3.Error):
            wait_for(lambda: not self.query("SELECT 1 FROM shown WHERE message_id IS NULL"), 1)

    def stop(self):
        self._let_sends_be_recorded()
        self.process.terminate()
        assert self.process.wait(10) == 0, self.output

    def restart(self, tree=True):
        self.kill(tree)
        return self.start()

    def query(self, sql, *values):
        journal = sqlite3.connect(f"file:{self.state / 'journal.db'}?mode=ro", uri=True)
        with contextlib.closing(journal):
            return journal.execute(sql, values).fetchall()

    def settle(self):
        wait_for(lambda: self.settled, 30, "lodger to settle")

    @property
    def settled(self):
        """Every update is handled, every run has ended or waits, and the outbox is empty.

        An errand makes its calls in turn, so its later ones stay new while one waits.
        """
        busy = """
            SELECT 1 FROM inbox WHERE state = 'new'
            UNION SELECT 1 FROM outbox WHERE channel = 'telegram' AND NOT set_aside
            UNION SELECT 1 FROM queue WHERE chat_id NOT IN (SELECT chat_id FROM runs WHERE state != 'ended')
            UNION SELECT 1 FROM queue WHERE parcel != ''
            UNION SELECT 1 FROM runs WHERE state NOT IN ('ended', 'parked') AND (
                id NOT IN (SELECT run_id FROM calls WHERE state IN ('waiting', 'delegated'))
                OR id IN (SELECT run_id FROM calls WHERE state IN ('approved', 'started'))
                OR id IN (SELECT run_id FROM calls WHERE state = 'new')
                    AND chat_id NOT IN (SELECT id FROM chats WHERE errand))
        """
        return not self.telegram.unconfirmed and not self.query(busy)

    def make_due(self, moment, holding=""):
        """Move the next time of each schedule `holding` a text, as time would. Returns how many there are."""
        with contextlib.closing(sqlite3.connect(self.state / "journal.db")) as journal, journal:
            sql = "UPDATE schedules SET next_due = ? WHERE instr(prompt, ?)"
            return journal.execute(sql, [moment, holding]).rowcount
