"""What a run changed, put together from its checkpoints."""

import os
from dataclasses import dataclass, field
from datetime import datetime

from agent.checkpoints.keeper import Keeper, Site, trees_of
from agent.checkpoints.shadow import ABSENT, Change, Shadow
from agent.checkpoints.store import Checkpoint, shown, within
from agent.core import Agent
from agent.errors import Problem
from agent.language import phrase, tr
from agent.store.chats import Chat
from agent.text import first_lines, lines, sentences
from agent.text import moment as in_words
from agent.tools.entries import locate_entry

LISTED = 12
BUSY = phrase("A run is changing that project now. Wait for it to end, or /stop it.")
GONE = phrase("That run's checkpoint is gone: checkpoints are not in backups, and a clean-up deletes them.")
LATE = phrase("This checkpoint was closed long after the run, so it may hold your own edits from that time.")


@dataclass
class Work:
    """A run's net changes to one project, less those already undone."""

    site: Site
    shadow: Shadow
    checkpoints: list[Checkpoint]
    prefix: str  # of its files' names, where the project is not the chat's own
    changes: dict[bytes, Change] = field(default_factory=dict)
    origins: dict[bytes, str] = field(default_factory=dict)  # the tree that has each file as it was
    shared: set[bytes] = field(default_factory=set)  # someone else edited these while the run waited
    whole: bool = True

    def name(self, path: bytes) -> str:
        return self.prefix + shown(path)

    def narrow(self, place: str) -> None:
        """Keep only what is at or below an absolute path."""
        root, wanted = os.fsencode(self.site[1].rstrip("/")), [os.fsencode(place)]
        kept = {path: each for path, each in self.changes.items() if within(root + b"/" + path, wanted)}
        self.changes, self.whole = kept, kept == self.changes


async def find(keeper: Keeper, chat: Chat, run_id: int | None = None, path: str = "") -> list[Work]:
    """The given run's work, or that of the latest run which changed anything (at `path`, if given)."""
    for each in keeper.store.standing(chat.address):
        if not each.after and run_id in (None, each.run_id):
            await keeper.settle(each)
    place = (await locate_entry(keeper.agent.workspace_for(chat), path))[0].path if path else ""
    runs = dict.fromkeys(each.run_id for each in keeper.store.standing(chat.address))
    for run in (run for run in runs if run_id in (None, run)):
        works = await _of_run(keeper, chat, run)
        if not any(work.changes for work in works):
            for each in keeper.store.of_run(run):
                keeper.store.change(each.id, undone=True)
        for work in works if place else []:
            work.narrow(place)
        if works := [work for work in works if work.changes]:
            return works
    if run_id:
        raise Problem(tr("That run has no changes left, or its checkpoint was dropped."))
    nothing = (
        tr("No run has changes to {path} on record.", path=path)
        if path
        else tr("No run has changes on record.")
    )
    raise Problem(sentences(nothing, coverage(keeper)))


async def _of_run(keeper: Keeper, chat: Chat, run_id: int) -> list[Work]:
    checkpoints, works = keeper.store.of_run(run_id), []
    for site in dict.fromkeys(each.site for each in checkpoints):
        project, shadow = keeper.agent.projects.at(*site), await keeper.shadow(site)
        prefix = "" if project and project.id == chat.project_id else f"{site[1]}/"
        work = Work(site, shadow, [each for each in checkpoints if each.site == site], prefix)
        if not all(each.after for each in work.checkpoints):
            raise Problem(tr(BUSY))
        async with shadow.lock:
            if (trees := trees_of(work.checkpoints)) - (await shadow.sizes(trees)).keys():
                keeper.store.drop(checkpoints)
                raise Problem(tr(GONE))
            for each in work.checkpoints:
                await _add(work, each)
        work.changes = {path: each for path, each in work.changes.items() if each.before != each.after}
        works.append(work)
    return works


async def _add(work: Work, checkpoint: Checkpoint) -> None:
    assert checkpoint.after
    changes = await work.shadow.compare(checkpoint.before, checkpoint.after)
    left_out = set(checkpoint.skipped | checkpoint.reverted)
    if rules := {path for path in changes if os.path.basename(path) == b".gitignore"}:  # noqa: PTH119
        # A file that only stopped being ignored looks new, and undoing that would delete it.
        new = {path for path, each in changes.items() if each.before == ABSENT}
        new = {path for path in new if not within(path, checkpoint.named)}
        left_out |= await work.shadow.ignored(checkpoint.before, new)
        left_out |= await work.shadow.ignored(checkpoint.after, new & rules)  # as in tools' cache folders
    for path in sorted(changes.keys() - left_out):
        earlier = work.changes.get(path)
        if earlier and earlier.after != changes[path].before:
            work.shared.add(path)
        work.changes[path] = Change((earlier or changes[path]).before, changes[path].after)
        work.origins.setdefault(path, checkpoint.before)


def moment(agent: Agent, at: float) -> str:
    return in_words(datetime.fromtimestamp(at, agent.zone))


def listing(names: list[str]) -> str:
    return first_lines(names, LISTED)


def coverage(keeper: Keeper) -> str:
    return tr(
        "Checkpoints skip files over {size} MB, .git folders, and ignored files that only commands changed.",
        size=keeper.limits.file_bytes // 10**6,
    )


def caveats(keeper: Keeper, works: list[Work]) -> str:
    skipped = sorted({work.name(p) for work in works for each in work.checkpoints for p in each.skipped})
    return lines(
        tr(LATE) if is_late(works) else "",
        coverage(keeper),
        tr("Skipped: {names}", names=listing(skipped)) if skipped else "",
    )


def is_late(works: list[Work]) -> bool:
    return any(each.late for work in works for each in work.checkpoints)
