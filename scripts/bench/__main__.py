"""Times every feature through the real process: python -m scripts.bench [--scale SCALE] [NAME...]"""

import compileall
import os
import sys
import tempfile
import time
from pathlib import Path

import click

from scripts.bench import chat, files, phone, render, schedules, service, terminal
from scripts.bench.bench import Bench, Row
from scripts.bench.fixtures import SCALES
from tests.harness import ROOT

SCALED = (
    *(service.start, chat.commands, chat.turns, chat.search, chat.answers),
    *(files.repository, files.attachments, schedules.schedules, terminal.terminal),
)
UNSCALED = (render.render, phone.phone, service.recovery)
WAITING = (schedules.sleep, service.idle)  # These wait for minutes, so they run only when named.
CASES = {case.__name__: case for case in (*SCALED, *UNSCALED, *WAITING)}


def folded(rows):
    """Each family's rows that met their goals become one, with the worst of each figure."""
    families = {}
    for row in rows:
        if row.family and not row.missed:
            families.setdefault(row.family, []).append(row)
        else:
            yield row
    for family, members in families.items():
        worst = (max(getattr(row, name) or 0 for row in members) or None for name in ("wall", "cpu", "stall"))
        yield Row(f"{family}: the worst of {len(members)} that met the goals", *worst)


def line(row):
    figures = ("" if ms is None else f"{ms:,.{int(ms < 10)}f}" for ms in (row.wall, row.cpu, row.stall))
    note = " ".join(("**Miss** " * row.missed + row.note).replace("|", "/").split())
    return f"| {' | '.join((row.name, *figures, note))} |"


@click.command(epilog=f"The names: {', '.join(CASES)}.")
@click.option("--scale", "scales", type=click.Choice(list(SCALES)), multiple=True, help="The default is all.")
@click.option("--every-row", is_flag=True, help="Show each command and button, even if it met its goals.")
@click.argument("names", type=click.Choice(list(CASES)), nargs=-1, metavar="[NAME]...")
def main(scales, every_row, names):
    """Print a table for each scale. The exit status is 1 if a goal was missed."""
    for package in ("lodger", "bot", "scheduler", "device", "voice", "agent"):
        compileall.compile_dir(ROOT / package, quiet=1)  # as an install does
    cases, missed = [CASES[name] for name in names] or [*SCALED, *UNSCALED], False
    for position, name in enumerate(scales or SCALES):
        if not (due := [case for case in cases if case in SCALED or not position]):
            break
        scale, began = SCALES[name], time.monotonic()
        print(f"## {name}: {', '.join(f'{what} {size:,}' for what, size in scale._asdict().items())}\n")
        print("| What | Wall, ms | CPU, ms | Stall, ms | |\n|---|--:|--:|--:|---|")
        with tempfile.TemporaryDirectory() as journals:
            for case in due:
                with Bench(scale, Path(journals)) as bench:
                    for row in case(bench) if every_row else folded(case(bench)):
                        print(line(row), flush=True)
                        missed |= row.missed
        print(f"\nThis took {time.monotonic() - began:.0f} s, at a load of {os.getloadavg()[0]:.1f}.\n")
    sys.exit(missed)


if __name__ == "__main__":
    main()
