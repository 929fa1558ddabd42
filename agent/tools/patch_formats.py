"""Reading a patch: a unified diff, or the "*** Begin Patch" form."""

import re
from collections import deque
from dataclasses import dataclass, field

from agent.errors import Problem
from agent.text import one_line

_RANGE = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_ENVELOPE = re.compile(r"\*\*\* (Add|Update|Delete) File: *(\S.*)")
_GIT_HEADER = re.compile(r'diff --git ("a/.*"|a/.*) (?:"b/.*"|b/.*)')
_QUOTED = re.compile(r'"(?:[^\\]|\\[abfnrtv"\\]|\\[0-3][0-7][0-7])*"')
_UNSUPPORTED = re.compile(r"GIT binary patch|Binary files |new mode |copy from |new file mode (?!100644)")


@dataclass
class Hunk:
    lines: list[str] = field(default_factory=list)  # each begins with " ", "-" or "+"
    line: int | None = None  # the index at which it claims to start
    anchors: list[str] = field(default_factory=list)  # lines that come somewhere before it
    at_end: bool = False
    final_newline: bool | None = None  # None: as the file has it

    def side(self, signs: str) -> list[str]:
        return [line[1:] for line in self.lines if line[0] in signs]


@dataclass
class FilePatch:
    source: str | None  # None: the file is new
    target: str | None  # None: it is deleted
    hunks: list[Hunk] = field(default_factory=list)


def parse(patch: str) -> list[FilePatch]:
    lines = deque(re.split(r"\r?\n", patch.removeprefix("\ufeff").strip("\r\n")))
    if lines[0].startswith("```") and lines[-1].strip() == "```":
        lines = deque([*lines][1:-1])
    files = _envelope(lines) if lines and lines[0].strip() == "*** Begin Patch" else _unified(lines)
    if not files:
        raise Problem('This is neither a unified diff nor a "*** Begin Patch" block that names a file.')
    for file in files:
        if not all(hunk.lines for hunk in file.hunks) or (file.source == file.target and not file.hunks):
            raise Problem(f"The patch for {file.source or file.target} has a part with no lines.")
    return files


def _stray(line: str) -> Problem:
    return Problem(f'A line of a hunk must begin with " ", "-" or "+": {one_line(line)}')


def _envelope(lines: deque[str]) -> list[FilePatch]:
    lines.popleft()
    if not lines or lines.pop().strip() != "*** End Patch":
        raise Problem('The patch does not end with "*** End Patch", so it may have been cut short.')
    files: list[FilePatch] = []
    for line in lines:
        if header := _ENVELOPE.fullmatch(line.rstrip()):
            verb, path = header.groups()
            files.append(FilePatch(None if verb == "Add" else path, None if verb == "Delete" else path))
        elif not files:
            raise _stray(line)
        elif line.startswith("*** Move to:") and files[-1].source and files[-1].target:
            files[-1].target = line.partition(":")[2].strip()
        else:
            _add_to_envelope(files[-1].hunks, line)
    for file in files:
        while file.hunks and file.hunks[-1].lines[-1:] == [""]:  # blank lines between files
            file.hunks[-1].lines.pop()
        file.hunks = [hunk for hunk in file.hunks if hunk != Hunk()]
        for hunk in file.hunks:
            hunk.lines = [line or (" " if file.source else "+") for line in hunk.lines]
    return files


def _add_to_envelope(hunks: list[Hunk], line: str) -> None:
    if not hunks or (line.startswith("@@") and hunks[-1].lines):
        hunks.append(Hunk())
    if line.startswith("@@"):
        if (anchor := line[2:].strip()) and not _RANGE.match(line):
            hunks[-1].anchors.append(anchor)
    elif line.strip() == "*** End of File":
        hunks[-1].at_end = True
    elif line[:1] in " -+":
        hunks[-1].lines.append(line)
    else:
        raise _stray(line)


def _unified(lines: deque[str]) -> list[FilePatch]:
    files: list[FilePatch] = []
    announced = False  # by "diff --git", so that the "---" to come names the same file
    while lines:
        if _at_names(lines):
            source, target = _path(lines.popleft()[4:]), _path(lines.popleft()[4:])
            if (source or "a/").startswith("a/") and (target or "b/").startswith("b/"):
                source, target = source and source[2:], target and target[2:]
            elif source and target and not announced:  # `diff -u file.orig file` is no rename.
                source = target
            files[len(files) - announced :] = [FilePatch(source, target)]
            announced = False
            continue
        line = lines.popleft()
        if header := _GIT_HEADER.fullmatch(line):
            path = (_path(header[1]) or "")[2:]
            files.append(FilePatch(path, path))
            announced = True
        elif _UNSUPPORTED.match(line):
            raise Problem(f"A patch can change only text, so use a command for this: {one_line(line)}")
        elif files and line.startswith("@@"):
            files[-1].hunks.append(_hunk(line, lines))
        elif announced and line.startswith(("rename from ", "new file mode ")):
            files[-1].source = _path(line[12:]) if line.startswith("rename") else None
        elif announced and line.startswith(("rename to ", "deleted file mode ")):
            files[-1].target = _path(line[10:]) if line.startswith("rename") else None
        elif files and not announced and line.startswith(("+", "-")):
            raise Problem(f'This line is in no hunk; a hunk begins with "@@": {one_line(line)}')
    return files


def _at_names(lines: deque[str]) -> bool:
    return len(lines) > 1 and lines[0].startswith("--- ") and lines[1].startswith("+++ ")


def _hunk(header: str, lines: deque[str]) -> Hunk:
    """Models miscount, so the header's counts only settle what the lines themselves leave open."""
    hunk, old, new = Hunk(), 0, 0
    if numbers := _RANGE.match(header):
        old, new = int(numbers[2] or 1), int(numbers[3] or 1)
        hunk.line = int(numbers[1]) - (old > 0)
    while lines and not lines[0].startswith(("@@", "diff ", "Index: ")):
        names_next = (
            _at_names(lines) and len(lines) > 2 and lines[2].startswith("@@") and (old, new) != (1, 1)
        )
        if names_next or (old == new == 0 and numbers and _is_trailer(lines)):
            break
        line = lines.popleft() or " "
        if line[0] == "\\" and hunk.lines:
            hunk.at_end, hunk.final_newline = True, hunk.lines[-1][0] == "-" and hunk.final_newline is None
        elif line[0] in " -+":
            hunk.lines.append(line)
            old, new = old - (line[0] != "+"), new - (line[0] != "-")
        else:
            raise _stray(line)
    return hunk


def _is_trailer(lines: deque[str]) -> bool:
    """A blank line before the next part, or the signature of `git format-patch`."""
    if lines[0] == "-- " and len(lines) == 2 and lines[1][:1].isdigit():
        lines.clear()
        return True
    return not lines[0].strip() and next(filter(str.strip, lines), "@@").startswith(("@@", "diff ", "--- "))


def _path(text: str) -> str | None:
    text = text.partition("\t")[0].strip()
    if text.startswith('"'):  # Git writes unusual bytes as C does.
        if not _QUOTED.fullmatch(text):
            raise Problem(f"The patch has a file name that is wrongly quoted: {one_line(text)}")
        try:
            text = text[1:-1].encode().decode("unicode_escape").encode("latin-1").decode()
        except UnicodeError:
            raise Problem(f"The patch has a file name that is not UTF-8: {one_line(text)}") from None
    return None if text == "/dev/null" else text
