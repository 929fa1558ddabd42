"""What takes up room in the state folder, and what of it can go."""

import contextlib
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from agent.language import phrase, tr
from agent.text import printable
from lodger.backup.layout import COPIES, SCRATCH, remove

MOST_AT_ONCE = 40  # A preview names everything that it deletes, and must stay readable.


@dataclass(frozen=True)
class Shelf:
    """The patterns are globs in the state folder."""

    name: str
    holds: str
    spare: str = ""  # the files or folders that a clean-up may delete
    after_days: float = 0  # once nothing in them has changed for this long


SHELVES = (
    Shelf(phrase("Journal"), "journal.db*"),
    Shelf(phrase("Logs"), "lodger.log*", spare="lodger.log.*"),
    Shelf(phrase("Long output"), "outputs", spare="outputs/*", after_days=1),
    Shelf(phrase("Pictures shown to the model"), "pictures"),
    Shelf(phrase("Files being received"), "incoming", spare="incoming/*", after_days=1),
    Shelf(phrase("Skills"), "skills"),
    Shelf(phrase("Downloaded skills"), "skill-previews", spare="skill-previews/*", after_days=1),
    Shelf(phrase("Browser profile, with its cookies"), "browser", spare="browser", after_days=30),
    Shelf(phrase("Speech models"), "whisper"),
    Shelf("Mermaid", "mermaid", spare="mermaid/*", after_days=30),
    Shelf(phrase("Files waiting to be sent"), "spool"),
    Shelf(phrase("Files from the terminal chat"), "saved", spare="saved/*", after_days=30),
    Shelf(phrase("Journal from before an update"), "journal-before-update.db*"),
    Shelf(phrase("Copies from before a restore"), COPIES, spare=f"{COPIES}/*"),
    Shelf(phrase("Interrupted backups"), SCRATCH, spare=SCRATCH, after_days=1),
    Shelf(phrase("Local models (/local)"), "local-models", spare="local-models/*.part", after_days=7),
    Shelf(phrase("Checkpoints for /undo"), "checkpoints", spare="checkpoints/*", after_days=14),
)


@dataclass(frozen=True)
class Measured:
    path: Path
    size: int
    changed: float


def size_text(size: float) -> str:
    for unit in ("B", "kB", "MB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:.1f} GB"


def measure(path: Path) -> Measured:
    """Links are not followed."""
    size, changed = 0, 0.0
    for each in _tree(path):
        with contextlib.suppress(FileNotFoundError):
            status = each.lstat()
            size, changed = size + status.st_size, max(changed, status.st_mtime)
    return Measured(path, size, changed)


def _tree(path: Path) -> Iterator[Path]:
    yield path
    if not path.is_symlink():
        for parent, folders, files in os.walk(path):
            yield from (Path(parent, name) for name in folders + files)


def sizes(state: Path) -> str:
    used = {tr(shelf.name): sum(measure(path).size for path in state.glob(shelf.holds)) for shelf in SHELVES}
    used[tr("Other")] = max(measure(state).size - sum(used.values()), 0)
    lines = [f"{name}: {size_text(size)}" for name, size in used.items() if size]
    free = shutil.disk_usage(state).free
    return "\n".join(
        [
            *lines,
            "",
            tr("In all: {size}", size=size_text(sum(used.values()))),
            tr("Free: {size}", size=size_text(free)),
        ]
    )


def spare(state: Path) -> list[Measured]:
    """The largest first."""
    found = [
        item
        for shelf in SHELVES
        if shelf.spare
        for item in map(measure, state.glob(shelf.spare))
        if time.time() - item.changed >= shelf.after_days * 86400
    ]
    return sorted(found, key=lambda item: (-item.size, item.path))[:MOST_AT_ONCE]


def listing(items: Sequence[Measured], state: Path) -> str:
    return "\n".join(f"{printable(str(i.path.relative_to(state)))} ({size_text(i.size)})" for i in items)


def total(items: Sequence[Measured]) -> str:
    return size_text(sum(item.size for item in items))


def delete(items: Sequence[Measured]) -> list[Measured]:
    """Returns what went: whatever has changed since it was measured stays."""
    unchanged = [item for item in items if measure(item.path) == item]
    for item in unchanged:
        remove(item.path)
    return unchanged
