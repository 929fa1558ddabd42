"""A map of a repository's main symbols, and finding one symbol. Both go by patterns, not by parsing."""

import asyncio
import functools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, NamedTuple

from pydantic import Field

from agent.actions import Effect
from agent.errors import Problem
from agent.language import tr
from agent.text import count, lines, printable
from agent.toolbox import Context, Plan
from agent.tools import search
from agent.tools.globs import Glob
from agent.tools.places import action_on
from agent.working.languages import DEFINITIONS, IMPORT, NAME, STATEMENT
from agent.workspace import Place, Workspace

SYMBOLS_A_FILE = 8
MAX_DEFINITIONS, MAX_USES = 20, 60
LINE_WIDTH = 160
NOT_SOURCE = ("node_modules", ".venv", "venv", "vendor", "*.min.js")  # even where no ignore file says so

_SOURCES = Glob(f"*.{{{','.join(DEFINITIONS)}}}")
_ASIDE = re.compile(r"(?:^|[/._-])(?:tests?|specs?|examples?|docs?|bench\w*|fixtures?|dist)[/._-]")
_IMPORT, _STATEMENT, _WORD = re.compile(IMPORT), re.compile(STATEMENT), re.compile(NAME)
_FOLDER_FILES = ("__init__", "index", "mod", "lib", "main")


class Line(NamedTuple):
    file: str
    number: int
    text: str


async def repo_map(
    context: Context, path: str = ".", characters: Annotated[int, Field(ge=500, le=20_000)] = 4000
) -> Plan:
    """The main source files under a folder with their main symbols, the most imported first."""
    workspace, place = context.workspace, await context.workspace.locate_file(path)

    async def perform() -> str:
        # Java and its kin indent everything; elsewhere the top level says enough.
        pattern = f"^({_any_definition(NAME)}|{IMPORT})|^    public "
        found, cut = await _grep(workspace, place, pattern)
        return await asyncio.to_thread(_draw, found, characters, cut)

    return Plan(action_on(tr("Map the code"), Effect.READ, workspace, place), perform)


async def find_symbol(context: Context, name: Annotated[str, Field(max_length=200)], path: str = ".") -> Plan:
    """Where a function, class or other symbol is defined, called and mentioned. It goes by name alone."""
    workspace, place = context.workspace, await context.workspace.locate_file(path)
    name = re.split(r"\.|::|#", name.strip().removesuffix("()"))[-1]
    if not re.fullmatch(r"\w+", name):
        raise Problem("Give one identifier, such as parse_args. For other text, use grep.")

    def sort(found: Iterable[Line]) -> tuple[list[Line], list[Line], list[Line]]:
        defined: list[Line] = []
        calls: list[Line] = []
        others: list[Line] = []
        called = re.compile(rf"\b{name}!?\(|new {name}\b")
        for line in sorted(found, key=lambda line: (bool(_ASIDE.search(line.file)), line)):
            (defined if _defined(line, name) else calls if called.search(line.text) else others).append(line)
        return defined, calls, others

    def section(title: str, found: Sequence[Line], limit: int) -> str:
        shown = [
            f"{printable(file)}:{number}: {context.agent.secrets.mask(text).strip()[:LINE_WIDTH]}"
            for file, number, text in found[:limit]
        ]
        more = f"[{len(found) - limit} more: narrow the path.]" * (len(found) > limit)
        return lines(f"{title}:", *shown, more) if found else ""

    async def perform() -> str:
        word = rf"{name}\b"
        found, cut = await _grep(workspace, place, rf"\b{word}")
        defined, calls, others = await asyncio.to_thread(sort, found)
        if cut:  # The uses of a common name must not crowd out its definition.
            found, _ = await _grep(workspace, place, rf"^\s*({_any_definition(word)})")
            defined, _, _ = await asyncio.to_thread(sort, found)
        return lines(
            section("Defined", defined, MAX_DEFINITIONS) or f"No definition of {name} was recognised.",
            section("Called", calls, MAX_USES),
            section("Mentioned", others, MAX_USES // 3),
            search.NARROW * cut,
        )

    return Plan(action_on(tr("Find a symbol"), Effect.READ, workspace, place), perform)


def _any_definition(name: str) -> str:
    patterns = dict.fromkeys(each for family in DEFINITIONS.values() for each in family)
    return "|".join(patterns).replace("@", name)


async def _grep(workspace: Workspace, place: Place, pattern: str) -> tuple[Iterator[Line], bool]:
    """The matching lines of source files, to be read in a thread, and whether there were too many."""
    await search.require_folder(workspace, place)
    command = search.grep_command(pattern, _SOURCES, skipped=NOT_SOURCE)
    hits, cut = await search.matching_lines(workspace, command, place.path)
    prefix = "" if place.name == "." else f"{place.name}/"
    return (Line(prefix + file, number, text.removeprefix("\ufeff")) for file, number, _, text in hits), cut


@functools.lru_cache(maxsize=64)
def _patterns(suffix: str, name: str) -> list[re.Pattern[str]]:
    return [re.compile(each.replace("@", rf"(?P<name>{name})\b")) for each in DEFINITIONS.get(suffix, ())]


def _defined(line: Line, name: str = NAME) -> str | None:
    text, suffix = line.text[: 2 * LINE_WIDTH].lstrip(), line.file.rpartition(".")[2]
    if _STATEMENT.match(text):
        return None
    if line.text[:1].isspace() and re.match(r"\w+(: [^=]+)? = ", text):  # a local variable
        return None
    return next((found["name"] for each in _patterns(suffix, name) if (found := each.match(text))), None)


def _draw(found: Iterable[Line], budget: int, cut: bool) -> str:
    symbols: defaultdict[str, dict[str, None]] = defaultdict(dict)
    imported: Counter[str] = Counter()
    for line in found:
        if _IMPORT.match(line.text):
            imported.update(set(_WORD.findall(line.text[: 2 * LINE_WIDTH])))
        elif (name := _defined(line)) and not name.startswith("_"):
            symbols[line.file][name] = None
    if not symbols:
        return "No definitions were recognised here. list_files and grep work on any text."

    # A name that many files share says little about any one of them.
    shared = Counter(name for file, names in symbols.items() for name in {*names, _module(file)})

    def weight(name: str) -> float:
        return imported[name] / shared[name]

    def rank(file: str) -> tuple[bool, float, str]:
        uses = weight(_module(file)) + sum(map(weight, symbols[file]))
        return bool(_ASIDE.search(file)), -math.sqrt(uses + 1) * math.log(len(symbols[file]) + 2), file

    folders = Counter(printable(file.rpartition("/")[0].split("/")[0] or ".") for file in symbols)
    overview = ", ".join(f"{folder}/ {number}" for folder, number in folders.most_common(12))[: budget // 4]
    shown = [f"{count(len(symbols), 'source file')}: {overview}"]
    room = budget - len(shown[0]) - 150  # for the last lines
    for file in sorted(symbols, key=rank):
        names = sorted(symbols[file], key=lambda name: (name.isupper(), -weight(name)))
        entry = (
            f"{printable(file)}: {', '.join(names[:SYMBOLS_A_FILE])}{', …' * (len(names) > SYMBOLS_A_FILE)}"
        )
        if (room := room - len(entry) - 1) < 0:
            shown.append(f"[{count(len(symbols) + 1 - len(shown), 'more file')}: map a folder for those.]")
            break
        shown.append(entry)
    return lines(*shown, "[Too much code to read it all, so this is a sample: map one folder.]" * cut)


def _module(file: str) -> str:
    """The name that a file is imported by."""
    *folders, name = file.split("/")
    stem = name.partition(".")[0]
    return folders[-1] if folders and (stem in _FOLDER_FILES or name.endswith(".go")) else stem
