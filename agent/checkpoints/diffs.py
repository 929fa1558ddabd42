"""A run's changes, drawn for a small screen."""

import asyncio
import html
import stat
from collections.abc import Callable
from dataclasses import dataclass

from agent.checkpoints.shadow import ABSENT, Change
from agent.checkpoints.work import Work
from agent.language import tr, trn
from agent.text import lines
from agent.tools.changes import diff

FILE_BYTES, TOTAL_BYTES = 500_000, 3_000_000  # of text that is compared
MAX_FILES = 2000

_PAGE = """<!doctype html><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark } body { margin: 0; font: 15px system-ui; overflow-wrap: anywhere }
summary { position: sticky; top: 0; padding: .6em; background: Canvas; border-block: 1px solid #8886 }
div { font: 13px/1.4 monospace; white-space: pre-wrap; tab-size: 2;
      padding: 0 .4em 0 1.4em; text-indent: -1em }
.added { background: #2a43 } .removed { background: #f443 }
</style>
"""


@dataclass(frozen=True)
class FileDiff:
    heading: str
    body: str


async def compare(works: list[Work], mask: Callable[[str], str]) -> list[FileDiff]:
    found: list[FileDiff] = []
    for work in works:
        changes = dict(list(work.changes.items())[:MAX_FILES])
        sizes = await work.shadow.sizes(entry.blob for change in changes.values() for entry in change)
        room, wanted = TOTAL_BYTES, []
        for blob, size in sizes.items():
            if size <= min(FILE_BYTES, room):
                room -= size
                wanted.append(blob)
        contents = await work.shadow.contents(wanted) | {ABSENT.blob: b""}
        for path, change in changes.items():
            found.append(await asyncio.to_thread(_of_file, mask(work.name(path)), change, contents, mask))
        if more := len(work.changes) - len(changes):
            found.append(FileDiff(trn("… and {n:,} more file", "… and {n:,} more files", more), ""))
    return found


def _of_file(name: str, change: Change, contents: dict[str, bytes], mask: Callable[[str], str]) -> FileDiff:
    before, after = change
    remarks = [tr("new")] * (before == ABSENT) + [tr("deleted")] * (after == ABSENT)
    if stat.S_ISLNK(after.mode or before.mode):
        remarks.append(tr("link"))
    elif not remarks and before.mode != after.mode:
        remarks.append(tr("now executable") if after.mode & stat.S_IXUSR else tr("not executable"))
    old, new, body = contents.get(before.blob), contents.get(after.blob), ""
    if old is None or new is None:
        remarks.append(tr("too long to show"))
    elif b"\0" in old or b"\0" in new:
        remarks.append(tr("binary"))
    elif old != new:
        texts = [mask(each.decode(errors="replace")) for each in (old, new)]
        if all(text.endswith("\n") for text in texts if text):
            texts = [text if text.endswith("\r\n") else text[:-1] for text in texts]
        body = diff(*texts)
        signs = [line[:1] for line in body.split("\n")]
        remarks.append(f"+{signs.count('+')} -{signs.count('-')}")
    return FileDiff(f"{name} ({', '.join(remarks)})", body)


def as_text(diffs: list[FileDiff]) -> str:
    return "\n".join(lines(f"=== {each.heading}", each.body) for each in diffs)


def as_page(diffs: list[FileDiff]) -> bytes:
    """Long lines wrap, and each file folds away under its name."""
    parts = [_PAGE, f"<title>{html.escape(tr('Changes'))}</title>"]
    for each in diffs:
        parts.append(f"<details open><summary>{html.escape(each.heading)}</summary>")
        for line in each.body.split("\n"):
            kind = {"+": ' class="added"', "-": ' class="removed"'}.get(line[:1], "")
            parts.append(f"<div{kind}>{html.escape(line.rstrip(chr(13)))}</div>")
        parts.append("</details>")
    return "\n".join(parts).encode()
