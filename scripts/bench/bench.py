"""The real process with a journal of a given scale, and a stopwatch on it."""

import contextlib
import os
import re
import resource
import shutil
import sqlite3
import statistics
import struct
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from scripts.bench.fixtures import SCALES, fill_journal
from tests.harness import Lodger, descendants
from tests.standins import Model, Reply, Telegram, wait_for
from tests.standins.phone import Phone

MAX_STALL, MAX_CPU = 50, 30  # ms; the second is for a command or a button
PATIENCE, QUIET = 600, 0.025  # seconds


@dataclass
class Row:
    name: str
    wall: float | None = None  # ms, as are the next two
    cpu: float | None = None
    stall: float | None = None
    note: str = ""
    missed: bool = False
    family: str = ""  # Those of one family that met their goals can be shown as one row.

    def __post_init__(self):
        self.missed |= (self.stall or 0) > MAX_STALL

    def judge(self, figure, limit, wording):
        self.note += "; " * bool(self.note) + f"{wording.format(figure)} (goal {limit:g})"
        self.missed |= figure > limit
        return self


class Bench(contextlib.ExitStack):
    def __init__(self, scale, journals):
        """`journals` is a folder in which the scale's journal is kept from one case to the next."""
        super().__init__()
        self.scale = scale
        self.tapped = set()  # kinds of button
        folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.telegram, self.model = self.enter_context(Telegram()), self.enter_context(Model())
        self.lodger = lodger = Lodger(folder, self.telegram, self.model)
        self.callback(lodger.kill)
        self._unwatched = lodger.program
        self._stall = self.enter_context((folder / "stall").open("w+b", buffering=0))
        self._take_stall()
        lodger.plant(Path(__file__).with_name("planted.py").read_text())

        if (kept := journals / "journal.db").exists():
            lodger.state.mkdir(mode=0o700)
            shutil.copy(kept, lodger.state)
        else:
            fill_journal(lodger, scale)
            shutil.copy(lodger.state / kept.name, kept)
        with (lodger.state / kept.name).open() as journal:
            os.fsync(journal)  # Or lodger's first flush would pay for the copy.

    def phone(self):
        phone = self.enter_context(Phone(self.lodger.folder / "phone", home=self.lodger.folder))
        self.callback(self.lodger.kill)
        self.lodger.env |= phone.env
        return phone

    def start(self, mode="full"):
        self.stop()
        self.lodger.start(mode=mode)
        self.rest()

    def stop(self):
        if self.running:
            self.lodger.stop()

    @property
    def running(self):
        return self.lodger.process and not self.lodger.exited

    def write(self, sql, *values):
        with contextlib.closing(sqlite3.connect(self.lodger.state / "journal.db")) as journal, journal:
            journal.execute(sql, values)

    def status(self, field, pid=None):
        text = Path(f"/proc/{pid or self.lodger.process.pid}/status").read_text()
        return int(re.search(rf"^{field}:\s*(\d+)", text, re.M)[1])

    def megabytes(self):
        tree = [self.lodger.process.pid, *descendants(self.lodger.process.pid)]
        return sum(self.status("VmRSS", pid) for pid in tree) / 1024

    def _service_cpu(self):
        return time.clock_gettime(~self.lodger.process.pid << 3 | 2) if self.running else 0  # its CPU clock

    def _take_stall(self):
        [seconds] = struct.unpack("d", os.pread(self._stall.fileno(), 8, 0) or bytes(8))
        os.pwrite(self._stall.fileno(), bytes(8), 0)
        return seconds

    def rest(self):
        """Wait until all is done, with what follows an answer."""

        def resting():
            before = self._service_cpu()
            time.sleep(QUIET)
            state = Path(f"/proc/{self.lodger.process.pid}/stat").read_text().rpartition(") ")[2][0]
            if self._service_cpu() > before or state != "S":
                return False
            return self.lodger.settled and not self.lodger.query(
                "SELECT 1 FROM checkpoints WHERE after IS NULL"
            )

        wait_for(lambda: not self.running or resting(), PATIENCE, "lodger to rest")

    def time(self, name, act, rounds=1):
        """Medians, and the longest stall. The wall time ends when `act` does, or with the last message."""
        figures = []
        for _ in range(rounds):
            self._take_stall()
            process, cpu, began = self.lodger.process, self._service_cpu(), time.monotonic()
            self._client_cpu = 0
            act()
            ended = time.monotonic()
            self.rest()
            sent = next((each.at for each in reversed(self.telegram.calls) if each.method != "getUpdates"), 0)
            cpu = self._service_cpu() - cpu * (process is self.lodger.process) + self._client_cpu
            figures.append([1000 * each for each in (max(ended, sent) - began, cpu, self._take_stall())])
        walls, cpus, stalls = zip(*figures, strict=True)
        return Row(name, statistics.median(walls), statistics.median(cpus), max(stalls) or None)

    def say(self, text, name="", rounds=1, **fields):
        return self.time(name or f"`{text}`", lambda: self.telegram.say(text, **fields), rounds)

    def use(self, name, *calls, expect="", rounds=1):
        """A run in which the model makes these calls, one after another."""
        self.model.on(cue := f"{name};", *(Reply(calls=[each]) for each in calls), "Finished.")
        row = self.say(cue, name, rounds)
        if expect not in (result := self.model.requests[-1].results[-1]) or result.startswith("Error"):
            self.refused(row, result)
        return row

    def run(self, *arguments, typed="", name="", rounds=1):
        """A `lodger` command. Its CPU time is added to the service's, and only the service is watched."""

        def children():
            return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

        def act():
            before = children()
            ends.append(self.lodger.command(*arguments, typed=typed, timeout=PATIENCE))
            self._client_cpu = children() - before

        ends, watched, self.lodger.program = [], self.lodger.program, self._unwatched
        row = self.time(name or f"`lodger {' '.join(arguments)}`", act, rounds)
        self.lodger.program = watched
        if ends[-1].returncode:
            self.refused(row, ends[-1].stderr or ends[-1].stdout)
        return row

    def refused(self, row, words):
        """Only the largest scale passes a stated limit. At the others, the row timed a failure."""
        row.note = f"Refused: {words.replace(f'{self.lodger.workspace}/', '')[:80]}"
        row.missed |= self.scale != SCALES["tenfold"]
