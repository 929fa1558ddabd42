"""Programs that provably only read. Whatever is not listed here, program or option, is not one."""

import re
from dataclasses import dataclass

from agent.commands.calls import names
from agent.commands.syntax import Word

HERE = Word(".", ".", ".")
MOST_STEPS = 32  # in a path with wildcards, each of which is checked


@dataclass(frozen=True)
class Reader:
    flags: str = ""  # short options without a value
    valued: str = ""  # short options with one, which never names a file
    whole: str = ""  # options matched whole; "--name=" takes a value and "-N" stands for any number
    files: bool = True  # whether its operands are files, not just text
    implies_here: bool = False  # given no file it reads the current folder, not its input
    any_option: bool = False  # it has no harmful option for a wildcard to expand into


_SEARCH = """--count --files-with-matches --files-without-match --fixed-strings --ignore-case --invert-match
    --line-number --no-filename --only-matching --quiet --with-filename --word-regexp --regexp= --max-count=
    --after-context= --before-context= --color="""
READERS = {
    "basename": Reader("az", "s", files=False),
    "cat": Reader("AbeEnstTuv", whole="--number", any_option=True),
    "cmp": Reader("bls", "n", any_option=True),
    "cut": Reader("nsz", "bcdf", "--complement --delimiter= --fields=", any_option=True),
    "date": Reader("uR", "d", "-I -Iminutes -Iseconds --utc --date=", files=False),
    "df": Reader("ahHikPT"),
    "dirname": Reader("z", files=False),
    "du": Reader("abchkmsSx", "d", "--apparent-size --max-depth= --exclude=", implies_here=True),
    "find": Reader(implies_here=True),
    "grep": Reader(
        "abcEFGhHiIlLnoPqrsvwxzZ",
        "ABCem",
        _SEARCH + " -N --color --recursive --extended-regexp --include= --exclude= --exclude-dir=",
    ),
    "head": Reader("qvz", "cn", "-N --bytes= --lines=", any_option=True),
    "ls": Reader(
        "1aAbBcCdfFgGhiklmnopqQrRsStuUvxX",
        whole="--all --color --color= --full-time --group-directories-first --sort= --time-style=",
        implies_here=True,
    ),
    "nl": Reader("p", "bnsvw", any_option=True),
    "pwd": Reader("LP", files=False),
    "rg": Reader(
        "acFHiIlnNopPqsSuUvwx",
        "ABCegmMtT",
        _SEARCH + " --files --hidden --json --no-heading --no-ignore --context= --glob= --max-depth= --type=",
        implies_here=True,
    ),
    "sed": Reader("nEr", whole="--quiet"),
    "sort": Reader("bdfghMnrsuVz", "kt", "--numeric-sort --reverse --unique --key="),
    "stat": Reader("Lt", "c", "--format= --printf=", any_option=True),
    "tail": Reader("qvz", "cn", "-N --bytes= --lines="),
    "tr": Reader("cCdst", files=False),
    "uname": Reader("amnoprsv", files=False),
    "uniq": Reader("cdiu", "fsw", "--count"),
    "wc": Reader("clLmw", whole="--bytes --chars --lines --words"),
    **dict.fromkeys(names("md5sum sha1sum sha256sum sha512sum"), Reader("bt", whole="--tag")),
    **dict.fromkeys(names("echo true false whoami nproc"), Reader(files=False)),
}
_FIND_FLAGS = names("( ) ! -a -and -o -or -not -depth -empty -ls -print -print0 -prune -quit -xdev")
_FIND_VALUED = names(
    "-name -iname -path -ipath -regex -iregex -type -size -perm -maxdepth -mindepth -mtime -mmin -printf"
)
_ZONE_FILE = re.compile(r'TZ="(?![A-Za-z][\w/+-]*")')  # in date -d, a time zone may be any path
_PRINT_LINES = re.compile(r"(([0-9]+|\$)(,(\+?[0-9]+|\$))?[pq](;|\Z))+")


def files_read(words: list[Word]) -> list[Word] | None:
    """Every file and folder that the command reads, or None unless reading them is all that it does."""
    name, arguments = words[0].text, words[1:]
    if not (reader := READERS.get(name)):
        return None
    if name == "echo":  # to it, an unknown option is text
        return None if any(word.wild for word in arguments) else []
    split = _split_find(arguments) if name == "find" else _split(reader, arguments)
    if split is None:
        return None
    options, operands = split
    if not reader.files:
        sets_clock = name == "date" and not all(word.text.startswith("+") for word in operands)
        opens_zone = name == "date" and any(_ZONE_FILE.search(word.text) for word in arguments)
        return None if sets_clock or opens_zone or any(word.wild for word in operands) else []
    if name in ("grep", "rg", "sed") and not options & {"-e", "--regexp", "--files"}:
        if (
            not operands
            or operands[0].wild
            or (name == "sed" and not _PRINT_LINES.fullmatch(operands[0].text))
        ):
            return None
        operands = operands[1:]
    if name == "uniq" and (len(operands) > 1 or any(word.wild for word in operands)):
        return None  # it writes to a second file
    if not all(map(_expands_like_glob, operands)):
        return None
    if reader.implies_here or (name == "grep" and options & {"-r", "--recursive"}):
        return operands or [HERE]
    return [word for word in operands if word.text != "-"]


def _expands_like_glob(word: Word) -> bool:
    """Only * does: ? depends on the locale, bash opens an unmatched [a] by that name, and .* can be `..`."""
    unlike = re.search(r"[?[]", word.shape) or re.search(r"(^|/)\.\.?\*", word.pattern)
    return not word.wild or (not unlike and word.pattern.count("/") <= MOST_STEPS)


def _split(reader: Reader, arguments: list[Word]) -> tuple[set[str], list[Word]] | None:
    """The options given and the operands, or None if an option is not known to be safe."""
    whole = reader.whole.split()
    options: set[str] = set()
    operands: list[Word] = []
    words = iter(arguments)
    for word in words:
        text = word.text
        name, equals, _ = text.partition("=")
        value_follows = False
        if text == "--":
            operands.extend(words)
        elif text == "-" or not text.startswith("-"):
            if word.may_become_option and not reader.any_option:
                return None
            operands.append(word)
        elif (text in whole and not equals and text != "-N") or (text[1:].isdigit() and "-N" in whole):
            options.add(text)
        elif name + "=" in whole:  # a wildcard in --name=* can only repeat the same option
            options.add(name)
            value_follows = not equals
        else:
            rest = text[1:].lstrip(reader.flags)
            if word.wild or (rest and rest[0] not in reader.valued):
                return None
            options.update("-" + letter for letter in text[1 : len(text) - len(rest) + 1])
            value_follows = len(rest) == 1
        if value_follows and not _is_one_word(next(words, None)):
            return None
    return options, operands


def _split_find(arguments: list[Word]) -> tuple[set[str], list[Word]] | None:
    starts_tests = (i for i, word in enumerate(arguments) if word.text.startswith(("-", "(", "!")))
    folders = arguments[: next(starts_tests, len(arguments))]
    tests = iter(arguments[len(folders) :])
    for word in tests:
        if word.text not in _FIND_FLAGS and not (
            word.text in _FIND_VALUED and _is_one_word(next(tests, None))
        ):
            return None
    return None if any(word.may_become_option for word in folders) else (set(), folders)


def _is_one_word(value: Word | None) -> bool:
    return value is not None and not value.wild
