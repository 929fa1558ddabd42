"""Applying a patch to several files at once."""

import asyncio
from bisect import bisect_left
from collections.abc import Sequence

from agent.errors import Problem
from agent.language import tr
from agent.toolbox import Context, Plan
from agent.tools.changes import Change, current_text, plan_changes
from agent.tools.entries import locate_entry, locate_vacancy
from agent.tools.matching import BOM, find_lines, line_end, reindenter, split_lines
from agent.tools.patch_formats import FilePatch, Hunk, parse

MAX_FILES = 500


async def apply_patch(context: Context, patch: str) -> Plan:
    """Apply a unified diff or a "*** Begin Patch" block, which may add, change, move and delete text files.
    All of it applies, or nothing."""
    if len(files := parse(patch)) > MAX_FILES:
        raise Problem(f"A patch can name {MAX_FILES} files, so nothing was changed. Split it.")
    changes = [await _change(context, file) for file in files]
    places = [place for change in changes for place in change.places]
    if twice := [
        place.name for at, place in enumerate(places) if place.path in (p.path for p in places[:at])
    ]:
        raise Problem(f"The patch names {twice[0]} twice. Put all of a file's hunks together.")
    return plan_changes(tr("Apply a patch"), context, *changes, headings=True)


async def _change(context: Context, file: FilePatch) -> Change:
    workspace, destination, before = context.workspace, None, None
    if file.source is None:
        place = await locate_vacancy(workspace, file.target or "")
    else:
        place = await workspace.locate_file(file.source)
        if file.target != file.source and (await locate_entry(workspace, file.source))[1] == "link":
            raise Problem(f"{file.source} is a link. Use move_file or delete_file on it.")
        if (before := await current_text(context, place)) is None:
            raise Problem(f"{place.name} does not exist, so nothing was changed.")
        if file.target not in (None, file.source):
            destination = await locate_vacancy(workspace, file.target or "")
    try:
        after = await asyncio.to_thread(patched, before or "", file.hunks)
    except Problem as problem:
        raise Problem(f"Nothing was changed. In {place.name}, {problem}") from None
    if file.target is None and file.hunks and after.removeprefix(BOM):
        raise Problem(f"Nothing was changed: {place.name} holds more than the patch deletes.")
    return Change(place, before, None if file.target is None else after, destination)


def patched(text: str, hunks: Sequence[Hunk]) -> str:
    """The lines that no hunk changes keep their exact bytes."""
    lines, end = split_lines(text.removeprefix(BOM)), line_end(text)
    final_newline = not lines or lines[-1].endswith("\n")
    if not final_newline:
        lines[-1] += end
    result: list[str] = []
    done = drift = 0
    for number, hunk in enumerate(hunks, 1):
        old = [line.removeprefix(BOM) for line in hunk.side(" -")]
        try:
            start = _start(lines, hunk, old, done, drift)
            fit = reindenter(old, lines[start : start + len(old)])
        except Problem as problem:
            raise Problem(f"hunk {number}: {problem}") from None
        drift = 0 if hunk.line is None else start - hunk.line
        result += lines[done:start]
        done = start
        for line in hunk.lines:
            if line[0] != "-":
                result.append(lines[done] if line[0] == " " else fit(line[1:]) + end)
            done += line[0] != "+"
        final_newline = final_newline if hunk.final_newline is None else hunk.final_newline
    after = "".join([*result, *lines[done:]])
    after = after if final_newline else after.removesuffix("\n").removesuffix("\r")
    return BOM + after.removeprefix(BOM) if text.startswith(BOM) else after


def _start(lines: Sequence[str], hunk: Hunk, old: Sequence[str], first: int, drift: int) -> int:
    claimed = -1 if hunk.line is None or hunk.at_end else hunk.line + drift
    if (
        claimed >= first
        and old
        and [line.rstrip("\r\n") for line in lines[claimed : claimed + len(old)]] == old
    ):
        return claimed  # without a search of the whole file for each hunk
    after = [first]
    for anchor in hunk.anchors:
        marks = [at + 1 for at in range(first, len(lines)) if lines[at].strip() == anchor]
        marks = marks or [at + 1 for at in range(first, len(lines)) if anchor in lines[at]]
        if not (after := _next_after(after, marks)):
            raise Problem(f'the line "{anchor}" does not occur.')
    if hunk.anchors and old and hunk.anchors[-1] in old[0]:
        after = [at - 1 for at in after]
    if old:
        starts = find_lines(lines, old, max(min(after), len(lines) - len(old) if hunk.at_end else 0))
        starts = _next_after(after, starts) if hunk.anchors else starts
    elif hunk.line is not None:
        starts = [at for at in [hunk.line + drift] if first <= at <= len(lines)]
    else:
        starts = after if hunk.anchors and not hunk.at_end else [len(lines)]
    if not starts:
        raise Problem("its lines do not occur. Read the file, copy them exactly, and keep hunks in order.")
    if hunk.line is not None and hunk.line + drift in starts:
        return hunk.line + drift
    if len(starts) > 1:
        raise Problem("it fits in more than one place. Give more lines around it.")
    return starts[0]


def _next_after(positions: Sequence[int], candidates: Sequence[int]) -> list[int]:
    """The first candidate from each position on."""
    nearest = {bisect_left(candidates, at) for at in positions}
    return [candidates[index] for index in sorted(nearest) if index < len(candidates)]
