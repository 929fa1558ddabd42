"""A file's earlier versions: one for each content that a checkpoint saw."""

import os
from dataclasses import dataclass
from pathlib import PurePosixPath

from agent.checkpoints import restoring
from agent.checkpoints.keeper import Keeper, Site
from agent.checkpoints.shadow import Change, Entry
from agent.checkpoints.work import moment
from agent.errors import Problem
from agent.language import phrase, tr
from agent.tools.changes import to_the_end
from agent.workspace import Place, Workspace

BEFORE = phrase("before the run of {time}, {size:,} bytes")
AFTER = phrase("after the run of {time}, {size:,} bytes")


@dataclass(frozen=True)
class Version:
    site: Site
    path: bytes
    tree: str
    entry: Entry
    at: float
    label: str

    @property
    def id(self) -> str:
        return self.entry.blob[:8]


async def of_file(keeper: Keeper, workspace: Workspace, place: Place) -> list[Version]:
    """The newest first."""
    found: list[Version] = []
    for project in (view.project for view in (workspace.primary, *workspace.others)):
        if PurePosixPath(project.root) not in PurePosixPath(place.path).parents:
            continue
        site, path = (project.host, project.root), os.fsencode(os.path.relpath(place.path, project.root))
        for each in keeper.store.of_project(*site):
            if not each.after:
                await keeper.settle(each)
        shadow = await keeper.shadow(site)
        stops = [
            (tree, each.at, side)
            for each in keeper.store.of_project(*site)
            for tree, side in ((each.before, BEFORE), (each.after, AFTER))
            if tree and path not in each.skipped
        ]
        if not (trees := list(await shadow.sizes(tree for tree, _, _ in stops))):
            continue
        entries = await shadow.history(path, trees)
        sizes = await shadow.sizes(entry.blob for entry in entries.values())
        for tree, at, side in stops:
            if (entry := entries.get(tree)) and entry.blob in sizes:
                label = tr(side, time=moment(keeper.agent, at), size=sizes.pop(entry.blob))
                found.append(Version(site, path, tree, entry, at, label))
    if not found:
        raise Problem(tr("No checkpoint holds {name}.", name=place.name))
    return list({each.id: each for each in sorted(found, key=lambda each: each.at)}.values())[::-1]


async def restore(keeper: Keeper, version: Version) -> None:
    site, path = version.site, version.path
    async with (await keeper.shadow(site)).lock:
        start, now = await restoring.look(keeper, site, [path])
        if not (entry := now[path]):
            raise Problem(
                tr("The file that is there now is too large or unreadable to keep. Move it away first.")
            )
        move = restoring.Move(site, start, {path: Change(entry, version.entry)}, {path: version.tree})
        await to_the_end(restoring.make(keeper, [move]))
