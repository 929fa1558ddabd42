"""Say what a bash command would do, without running it or looking at the disk.

`reads_only` and `understood` are proofs and err towards False. The rest is recognition, and can miss.
Paths are `glob` patterns relative to the starting folder, in which a leading ~ is the home folder.
"""

import functools
import re
from dataclasses import dataclass

from agent.commands.calls import Call, names, unwrap
from agent.commands.paths import Folder, cd_target, listed, named, written
from agent.commands.prefixes import prefix_of
from agent.commands.readers import files_read
from agent.commands.risks import UNCHECKABLE, fetches_text, risk_of
from agent.commands.syntax import MAX_DEPTH, Simple, UnparsableError, Word, parse

__all__ = ["Command", "Part", "classify"]

# After one of these, the same words may mean something else.
_CHANGES_THE_SHELL = names("""
    . source alias unalias bind builtin declare typeset local readonly export unset set shopt enable exec
    hash let read readarray mapfile getopts pushd popd fc compgen complete""")


@dataclass(frozen=True)
class Part:
    """One simple command of a list or pipeline."""

    text: str  # as written, redirections included: what an exact grant matches
    prefix: str | None  # what a narrow "Always allow" covers; None for exact grants only
    reads_only: bool  # changes nothing, runs nothing else, uses no network and reads only `paths`
    paths: tuple[str, ...]  # what it reads if `reads_only`, otherwise every word that might name a file
    writes: tuple[str, ...]  # what it recognisably writes
    script: str | None  # the script file that it runs


@dataclass(frozen=True)
class Command:
    parts: tuple[Part, ...]  # when not `understood`, a best effort in which none has a prefix or only reads
    understood: bool  # the parts fully describe its effect
    risk: str | None  # a `phrase`, since verdicts are cached
    downloads: bool  # it recognisably fetches what other people wrote


@dataclass(frozen=True)
class _Step:
    command: Simple
    calls: list[Call]


@functools.lru_cache(maxsize=1)  # The gate and several hooks ask about each call.
def classify(command: str) -> Command:
    steps: list[_Step] = []
    try:
        understood, fallback = _collect(command, steps), None
    except UnparsableError:
        understood, fallback = False, UNCHECKABLE
    parts, risks, folder, downloaded = [], [], Folder(), False
    for step in steps:
        found = [risk for call in step.calls if (risk := risk_of(call, after_download=downloaded))]
        parts.append(_describe(step, folder, understood=understood, risky=bool(found)))
        risks += found
        downloaded |= any(call.name in ("curl", "wget") for call in step.calls)
        folder.follow(step.command)
    risk = min(risks, key=lambda risk: risk == UNCHECKABLE, default=fallback)  # a named risk says more
    downloads = any(fetches_text(call) for step in steps for call in step.calls)
    return Command(tuple(parts), understood, risk, downloads)


def _collect(text: str, steps: list[_Step], depth: int = 0) -> bool:
    """Add each simple command, those given to other shells too. True if there is no more to the text."""
    parsed = parse(text)
    understood = parsed.plain
    for command in parsed.commands:
        calls = list(unwrap(command.words))
        steps.append(_Step(command, calls))
        understood &= not _changes_the_shell(command, calls)
        for call in calls:
            if call.shell_code is not None and depth < MAX_DEPTH:
                _collect(call.shell_code, steps, depth + 1)
            elif call.shell_code is not None:
                raise UnparsableError
            understood &= call.shell_code is None and not call.program.wild
    if parsed.broken:
        raise UnparsableError
    return understood


def _changes_the_shell(command: Simple, calls: list[Call]) -> bool:
    if not calls:
        return bool(command.assignments)
    return any(
        call.name in _CHANGES_THE_SHELL
        or (call.name == "cd" and call.program is not command.words[0])
        or call.matches("printf|test|[ -v")
        or call.matches("wait -p")
        or (call.name == "printf" and any(re.search(r"%[^%a-gi-kmo-z]*n", w.text) for w in call.arguments))
        for call in calls
    )


def _describe(step: _Step, folder: Folder, *, understood: bool, risky: bool) -> Part:
    command, calls = step.command, step.calls
    read = _files_read(command) if understood else None
    if read and not folder.certain:
        read = None
    targets = [target for _, target in command.redirections]
    words = command.assignments + command.words + targets
    paths = named(words) if read is None else [*(word.pattern for word in read), *listed(read)]
    writes = [target.pattern for operator, target in command.redirections if ">" in operator]
    writes += [path for call in calls for path in written(call)]
    scripts = folder.locate(call.script.pattern for call in reversed(calls) if call.script)
    bare = understood and calls and not (risky or command.assignments or command.redirections)
    return Part(
        text=command.text,
        prefix=prefix_of(calls[0], reads_only=read is not None) if bare else None,
        reads_only=read is not None,
        paths=folder.locate(paths),
        writes=folder.locate(writes) if read is None else (),
        script=scripts[0] if scripts else None,
    )


def _files_read(command: Simple) -> list[Word] | None:
    inputs = [
        target
        for operator, target in command.redirections
        if operator == "<" and not target.wild and not target.text.startswith("/dev/")  # /dev/tcp connects
    ]
    if command.assignments or not command.words or len(inputs) < len(command.redirections):
        return None
    files = [target] if (target := cd_target(command)) else files_read(command.words)
    return None if files is None else files + inputs
