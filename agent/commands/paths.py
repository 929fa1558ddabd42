"""The paths that a command names or writes, and the folder that they are relative to."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass

from agent.commands.calls import Call, names
from agent.commands.syntax import Simple, Word

_WRITES_EVERY_OPERAND = names("tee touch mkdir rmdir rm unlink shred truncate mv gzip gunzip")
_WRITES_AFTER_A_MODE = names("chmod chown chgrp")
_COPIES = names("cp mv ln install rsync")
_OUTPUT_OPTIONS = {
    **dict.fromkeys(_COPIES - {"rsync"}, "-t --target-directory"),
    **dict.fromkeys(names("curl sort git gcc cc clang"), "-o --output"),
    "wget": "-O -P --output-document --directory-prefix",
    "tar": "-C --directory",
    "unzip": "-d",
    "dd": "of",
}
_LONGEST_FOLDER = 1024  # each later path repeats the folder, so it must not grow without end


@dataclass
class Folder:
    """Where the shell stands. That is certain only while each `cd` so far is known to have worked."""

    path: str = ""
    certain: bool = True

    def locate(self, patterns: Iterable[str]) -> tuple[str, ...]:
        """Relative to the starting folder. When in doubt, both with and without the `cd`."""
        folders = [self.path] if self.certain else [self.path, ""]
        return tuple(dict.fromkeys(_join(folder, path) for path in patterns if path for folder in folders))

    def follow(self, command: Simple) -> None:
        if command.words and command.words[0].text in ("cd", "pushd"):
            path = _join(self.path, command.words[-1].pattern if command.words[1:] else "~")
            self.path = path[:_LONGEST_FOLDER]
            always_runs = command.before not in ("||", "|", "|&")
            self.certain &= bool(cd_target(command)) and always_runs and command.after == "&&"
            self.certain &= self.path == path
        elif self.path and command.after not in ("&&", "|", "|&"):
            self.certain = False


def cd_target(command: Simple) -> Word | None:
    """Where a plain `cd` leads. Not through `..`, which cd takes by name and everything else by link."""
    match command.words:
        case [Word("cd"), target] if target.text and not (target.wild or command.assignments):
            return None if target.text.startswith("-") or ".." in target.text.split("/") else target
    return None


def listed(words: Iterable[Word]) -> Iterable[str]:
    """The folders that bash reads to expand the wildcards, which may lie outside though no match does."""
    for word in words:
        steps = word.pattern.split("/") if word.wild else []
        yield from ("/".join([*steps[:at], ""]) for at, step in enumerate(steps) if at and "*" in step)


def named(words: Iterable[Word]) -> Iterable[str]:
    """Whatever might be a path, including the values in --file=x, -fx and @x."""
    for word in words:
        if not word.text.startswith("-"):
            yield word.pattern
        elif not word.text.startswith("--") and re.search(r"[/.]", word.text):
            yield word.pattern[2:]
        if "=" in word.text or word.text.startswith("@"):
            yield word.pattern.split("=", 1)[-1].removeprefix("@")


def written(call: Call) -> list[str]:
    outputs = _option_values(call, _OUTPUT_OPTIONS.get(call.name, "").split())
    operands = [word.pattern for word in call.arguments if not word.text.startswith("-")]
    if call.name in _COPIES and operands:
        targets = outputs or [operands.pop() if operands[1:] else "."]
        sources = [path for path in operands if path not in outputs]
        # The target may be a folder, and then what is written is the source's name inside it.
        inside = [posixpath.join(targets[-1][:_LONGEST_FOLDER], posixpath.basename(path)) for path in sources]
        return targets + inside + (sources if call.name == "mv" else [])
    if call.name in _WRITES_EVERY_OPERAND:
        return operands
    if call.name in _WRITES_AFTER_A_MODE or call.name == "uniq":
        return operands[1:] or (operands if call.name != "uniq" else [])
    if call.matches("sed|perl -i|--in-place"):
        return operands[1:] or operands
    return outputs


def _option_values(call: Call, options: list[str]) -> list[str]:
    values = []
    patterns = [word.pattern for word in call.arguments]
    for pattern, following in zip(patterns, [*patterns[1:], ""], strict=False):
        name, equals, value = pattern.partition("=")
        ends_bundle = re.fullmatch(r"-[A-Za-z]+", name) and "-" + name[-1] in options
        if name in options or ends_bundle:
            values.append(value if equals else following)
        elif pattern[:2] in options and pattern.startswith("-"):
            values.append(pattern[2:])
    return values


def _join(folder: str, path: str) -> str:
    if not folder or path.startswith("~"):
        return path
    return folder if path == "." else posixpath.join(folder, path)
