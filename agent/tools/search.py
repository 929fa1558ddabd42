"""Listing and searching, with the best program that the host has."""

import asyncio
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import Field

from agent.actions import Effect
from agent.errors import Problem
from agent.language import tr
from agent.toolbox import Context, Plan, Result
from agent.tools.globs import Glob
from agent.tools.output import shortened
from agent.tools.places import SECONDS, action_on, kind_of, script
from agent.workspace import INBOX, Place, Workspace

MAX_OUTPUT = 4_000_000
MAX_RESULTS = 2000
LINE_WIDTH = 300

RIPGREP = ("rg", "--no-config", "--hidden", "--no-require-git", "--glob=!.git", "--null")
GIT = ("git", "--no-pager", "-c", "core.fsmonitor=false")  # A repository's config can name a program to run.
NARROW = "[There may be more: narrow the search.]"

Hit = tuple[str, int, str, str]  # file, line number, ":" for a match or "-" for context, text

_MATCH = re.compile(rb"(?m)^(?:\./)?([^\0\n]+)\0(\d+)([:\0-])(.*)\n")


async def list_files(context: Context, path: str = ".") -> Plan:
    """List one folder. The names of folders end in /."""
    workspace, place = context.workspace, await context.workspace.locate_file(path)

    async def perform() -> str:
        await require_folder(workspace, place)
        listing = await script(workspace, f'cd -- "$1" && ls -Ap . | head -c {MAX_OUTPUT}', place.path)
        names = filter(_visible(workspace, place.path), listing.split("\n")[:-1])
        return _listed(context, sorted(names), len(listing) >= MAX_OUTPUT, "[Empty]")

    return Plan(action_on(tr("List a folder"), Effect.READ, workspace, place), perform)


async def glob(context: Context, pattern: str, path: str = ".") -> Plan:
    """Find files by name, such as *.py (at any depth) or src/**/*.{js,ts}. Ignored files are left out."""
    workspace, place, wanted = context.workspace, await context.workspace.locate_file(path), Glob(pattern)
    ripgrep = shlex.join([*RIPGREP, "--files", *_types(wanted), "."])
    git = shlex.join([*GIT, "ls-files", "-z", "-co", "--exclude-standard", "--", *wanted.rough])
    command = f"""if command -v rg >/dev/null; then {ripgrep}
        elif git rev-parse --git-dir >/dev/null 2>&1; then {git}
        else find . -name .git -prune -o -type f -print0; fi"""

    async def perform() -> str:
        await require_folder(workspace, place)
        output = await _search(workspace, command, place.path)
        names = (name.removeprefix("./") for name in output.decode(errors="replace").split("\0")[:-1])
        found = filter(_visible(workspace, place.path), filter(wanted.matches, names))
        return _listed(context, await asyncio.to_thread(sorted, found), len(output) >= MAX_OUTPUT)

    return Plan(action_on(tr("Find files"), Effect.READ, workspace, place), perform)


async def grep(
    context: Context,
    pattern: Annotated[str, Field(min_length=1, max_length=2000)],
    path: str = ".",
    files: str | None = None,
    ignore_case: bool = False,
    literal: bool = False,
    around: Annotated[int, Field(ge=0, le=20)] = 0,
) -> Plan:
    """Search text files for a regular expression. files: a glob. around: lines of context.
    Ignored files are left out."""
    workspace, place, wanted = (
        context.workspace,
        await context.workspace.locate_file(path),
        Glob(files or "*"),
    )
    if "\0" in pattern or "\n" in pattern:
        raise Problem("A pattern matches within one line, so it cannot hold a line break or NUL.")
    options = [*["-i"] * ignore_case, *[f"-C{around}"] * bool(around)]

    async def perform() -> Result:
        if (kind := await kind_of(workspace, place.path)) not in ("file", "folder"):
            raise Problem(
                f"{place.name} {'does not exist' if kind == 'absent' else 'is not a regular file'}."
            )
        where = PurePosixPath(place.path)
        folder, target = (place.path, ".") if kind == "folder" else (str(where.parent), f"./{where.name}")
        command = grep_command(pattern, wanted, target, options, literal=literal)
        hits, cut = await matching_lines(workspace, command, folder)
        hits = (hit for hit in hits if not files or wanted.matches(hit[0]))
        found = await asyncio.to_thread(lambda: sorted(islice(hits, MAX_RESULTS + 1)))
        lines = [
            f"{name}{sign}{number}{sign}{_cut(context.agent.secrets.mask(text))}"
            for name, number, sign, text in found
        ]
        received = any(f"{folder}/{hit[0]}".startswith(f"{workspace.root}/{INBOX}/") for hit in found)
        return Result(_listed(context, lines, cut), untrusted=received)

    return Plan(action_on(tr("Search files"), Effect.READ, workspace, place), perform)


def grep_command(
    pattern: str,
    wanted: Glob,
    target: str = ".",
    options: Sequence[str] = (),
    skipped: Sequence[str] = (),
    literal: bool = False,
) -> str:
    """`wanted` narrows the files only roughly. `skipped` names files and folders, at any depth."""
    shared = ["-nH", *options, "-e", pattern, "--"]
    ripgrep = [*RIPGREP, "--max-columns=20000", *_types(wanted), *["-F"] * literal]
    ripgrep += [*(f"--glob=!{each}" for each in skipped), *shared, target]
    git = [*GIT, "grep", "--no-index", "--exclude-standard", "-zI", "-F" if literal else "-P"]
    git += ["--no-color", "--no-column", "--no-full-name", *shared, *wanted.rough]
    git += [f":(exclude,glob)**/{each}{inside}" for each in skipped for inside in ("", "/**")]
    plain = [
        "grep",
        "-rI",
        "--null",
        "-F" if literal else "-E",
        *(f"--include={each}" for each in wanted.rough),
    ]
    plain += [f"--exclude{kind}={each}" for each in (".git", *skipped) for kind in ("", "-dir")]
    return f"""if command -v rg >/dev/null; then {shlex.join(ripgrep)}
        elif [ -d {shlex.quote(target)} ] && command -v git >/dev/null; then {shlex.join(git)}
        else {shlex.join([*plain, *shared, target])}; fi"""


async def matching_lines(workspace: Workspace, command: str, folder: str) -> tuple[Iterator[Hit], bool]:
    """What a `grep_command` finds, to be read in a thread, and whether there was too much."""
    output, visible = await _search(workspace, command, folder), _visible(workspace, folder)
    return (hit for hit in _hits(output) if visible(hit[0])), len(output) >= MAX_OUTPUT


def _types(wanted: Glob) -> list[str]:
    """Unlike --glob, a file type does not override the ignore files."""
    return [*(f"--type-add=wanted:{each}" for each in wanted.rough), "--type=wanted"] if wanted.rough else []


async def require_folder(workspace: Workspace, place: Place) -> None:
    if (kind := await kind_of(workspace, place.path)) != "folder":
        raise Problem(f"{place.name} {'does not exist' if kind == 'absent' else 'is not a folder'}.")


async def _search(workspace: Workspace, command: str, folder: str) -> bytes:
    bounded = f"{{ {command}; }} </dev/null | head -c {MAX_OUTPUT}"
    output = await workspace.host.execute("sh", "-c", bounded, folder=folder, seconds=SECONDS)
    if output.stderr and not output.stdout:
        raise Problem(f"Nothing was found, and the search said: {output.complaint[:1000]}")
    return output.stdout


def _hits(output: bytes) -> Iterator[Hit]:
    for hit in _MATCH.finditer(output):
        name, number, sign, text = (part.decode(errors="replace") for part in hit.groups())
        yield name, int(number), "-" if sign == "-" else ":", text.removesuffix("\r")


def _cut(line: str) -> str:
    return line if len(line) <= LINE_WIDTH else f"{line[:LINE_WIDTH]}…"


def _visible(workspace: Workspace, folder: str) -> Callable[[str], bool]:
    own, base = tuple(f"{each.lower()}/" for each in workspace.own), folder.rstrip("/")
    return lambda name: not f"{base}/{name}/".lower().startswith(own)


def _listed(context: Context, lines: Iterable[str], cut: bool, nothing: str = "[No matches]") -> str:
    shown = [*islice(lines, MAX_RESULTS + 1)]
    more = [NARROW] * (cut or len(shown) > MAX_RESULTS)
    return shortened(context, "\n".join([*shown[:MAX_RESULTS], *more]) or nothing)
