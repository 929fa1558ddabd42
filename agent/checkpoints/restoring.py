"""Putting files back: all of them, or none."""

import contextlib
import os
import stat
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from agent.checkpoints import scripts
from agent.checkpoints.keeper import Keeper, Site
from agent.checkpoints.shadow import ABSENT, EMPTY_BLOB, Change, Entry, Shadow, index_lines
from agent.checkpoints.store import packed
from agent.checkpoints.work import BUSY, Work
from agent.errors import Problem
from agent.language import tr
from agent.tools.changes import to_the_end


class EditedSince(Problem):
    def __init__(self, names: list[str]) -> None:
        self.names = names


@dataclass(frozen=True)
class Move:
    """From the files as they are, in the tree `start`, to entries that the trees in `origins` have."""

    site: Site
    start: str
    changes: dict[bytes, Change]
    origins: dict[bytes, str]


async def undo(keeper: Keeper, works: Sequence[Work], keep_edited: bool) -> list[str]:
    """Returns the names of the files that were left as they are."""
    async with contextlib.AsyncExitStack() as stack:
        for work in sorted(works, key=lambda work: work.site):
            await stack.enter_async_context(work.shadow.lock)
        moves, edited, planned = [], [], set()
        for work in works:
            if keeper.at_work(work.site):
                raise Problem(tr(BUSY))
            start, now = await look(keeper, work.site, list(work.changes))
            resuming, changes = any(each.undoing for each in work.checkpoints), {}
            for path, (before, after) in work.changes.items():
                entry, place = now[path], (work.site[0], PurePosixPath(work.site[1], os.fsdecode(path)))
                if entry == before or place in planned:  # One project may lie in another.
                    continue
                planned.add(place)
                half_made = resuming and entry and entry.blob in (ABSENT.blob, EMPTY_BLOB)
                if entry and (entry == after or half_made) and path not in work.shared:
                    changes[path] = Change(entry, before)
                else:
                    edited.append(work.name(path))
            moves.append(Move(work.site, start, changes, work.origins))
        if edited and not keep_edited:
            raise EditedSince(edited)
        await to_the_end(_make_and_record(keeper, works, moves))
    return edited


async def _make_and_record(keeper: Keeper, works: Sequence[Work], moves: Sequence[Move]) -> None:
    def record(undoing: bool, done: bool) -> None:
        with keeper.agent.journal.transaction():
            for work in works:
                for each in work.checkpoints:
                    reverted = each.reverted | work.changes.keys() if done else each.reverted
                    keeper.store.change(each.id, undoing=undoing, reverted=packed(reverted))
                    if done and work.whole:
                        keeper.store.change(each.id, undone=True)

    record(undoing=True, done=False)
    await make(keeper, moves)
    record(undoing=False, done=True)


async def look(keeper: Keeper, site: Site, paths: list[bytes]) -> tuple[str, dict[bytes, Entry | None]]:
    """A new snapshot's tree, and what each path is in it: None if it was skipped. Hold the shadow's lock."""
    shadow = await keeper.shadow(site)
    snapshot = await keeper.snapshot(site, ())
    entries = await shadow.entries(snapshot.tree, {*paths})
    if ignored := await shadow.unknown([path for path in paths if path not in entries]):
        snapshot = await keeper.snapshot(site, ignored)
        entries = await shadow.entries(snapshot.tree, {*paths})
    return snapshot.tree, {p: None if p in snapshot.skipped else entries.get(p, ABSENT) for p in paths}


async def make(keeper: Keeper, moves: Sequence[Move]) -> None:
    for number, move in enumerate(moves, 1):
        try:
            await _apply(await keeper.shadow(move.site), move)
        except (Problem, OSError) as error:
            try:
                for begun in reversed(moves[:number]):
                    await _take_back(keeper, begun)
            except (Problem, OSError):
                raise Problem(
                    tr("It stopped half-way: {error}\nFix that, then do it again.", error=error)
                ) from None
            raise Problem(tr("Nothing was changed, because of this: {error}", error=error)) from None


async def _take_back(keeper: Keeper, move: Move) -> None:
    tree, now = await look(keeper, move.site, list(move.changes))
    changes = {
        path: Change(entry, change.before)
        for path, change in move.changes.items()
        if (entry := now[path]) and entry != change.before
    }
    await _apply(
        await keeper.shadow(move.site), Move(move.site, tree, changes, dict.fromkeys(changes, move.start))
    )


async def _apply(shadow: Shadow, move: Move) -> None:
    wanted = {path: change.after for path, change in move.changes.items() if change.after != ABSENT}
    present = [path for path, change in move.changes.items() if change.before != ABSENT]
    modes: dict[int, list[bytes]] = defaultdict(list)
    for tree in {move.origins[path] for path in wanted}:
        for path, mode in (await shadow.modes(tree, wanted)).items():
            if move.origins[path] == tree and stat.S_ISREG(mode & wanted[path].mode):
                modes[stat.S_IMODE(mode)].append(path)

    await _on_each(shadow, "xargs -0 rm -f", present)
    emptied = _folders(path for path in present if path not in wanted) - _folders(wanted)
    await _on_each(shadow, "xargs -0 rmdir 2>/dev/null; true", sorted(emptied, reverse=True))
    if wanted:
        await shadow.run(scripts.CREATE_FILES, stdin=index_lines(wanted))
    for mode, paths in modes.items():  # Android's shared storage has no modes to set.
        await _on_each(shadow, f"xargs -0 chmod {mode:o}; true", paths)


async def _on_each(shadow: Shadow, script: str, paths: list[bytes]) -> None:
    if paths:
        await shadow.run(script, stdin=packed(b"./" + path for path in paths))


def _folders(paths: Iterable[bytes]) -> set[bytes]:
    return {path.rsplit(b"/", up)[0] for path in paths for up in range(1, path.count(b"/") + 1)}
