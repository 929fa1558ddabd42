"""Opens a checkpoint before a run's first change to a project, and closes it when the chat rests."""

import asyncio
import hashlib
import logging
import os
import time
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from agent.actions import Action, Effect
from agent.checkpoints.shadow import Limits, Shadow, Snapshot
from agent.checkpoints.store import Checkpoint, Checkpoints, packed, shown, within
from agent.core import Agent
from agent.errors import Problem
from agent.hosts.registry import file_system
from agent.language import phrase, tr
from agent.projects.floor import changed_by
from agent.store.chats import Chat
from agent.store.projects import LOCAL, Project
from agent.store.runs import Run
from agent.text import lines
from agent.toolbox import Context
from agent.tools.output import PROGRESS_SECONDS, show_line

logger = logging.getLogger(__name__)

ELSEWHERE = "~/.cache/lodger/checkpoints"  # on a host that is not this machine
LATE_SECONDS = 600
CHECKS_PER_CAP = 20
ANSWER_FIRST_SECONDS = 0.05
TAKING = phrase("Taking a checkpoint for /undo…")

Site = tuple[str, str]  # a project's host and root


class Keeper:
    def __init__(self, agent: Agent, folder: Path, limits: Limits = Limits()) -> None:  # noqa: B008 (frozen)
        self.agent, self.limits, self.store = agent, limits, Checkpoints(agent.journal)
        self._folder = folder
        self._shadows: dict[Site, Shadow] = {}
        self._live: dict[Site, Checkpoint] = {}  # open, and their runs are at work
        self._gaps: dict[int, dict[Site | bytes, str]] = {}  # what each run changes with no checkpoint
        self._closing: set[asyncio.Task[None]] = set()

    async def shadow(self, site: Site) -> Shadow:
        if site not in self._shadows:
            (spec, root), host = site, self.agent.hosts.get(site[0])
            shelf = str(self._folder) if spec == LOCAL else await host.resolve(ELSEWHERE, "/")
            name = hashlib.sha256(repr((site, str(self._folder))).encode()).hexdigest()[:16]
            own = (shelf, *(self.agent.own if file_system(spec) == LOCAL else ()))
            self._shadows.setdefault(site, Shadow(host, root, f"{shelf}/{name}", own, self.limits))
        return self._shadows[site]

    def at_work(self, site: Site) -> bool:
        """Whether a run is changing this project, or one that holds it or lies in it."""
        mine = PurePosixPath(site[1])
        return any(
            file_system(host) == file_system(site[0])
            and (mine.is_relative_to(root) or PurePosixPath(root).is_relative_to(mine))
            for (host, root), each in self._live.items()
            if (run := self.agent.runs.unfinished(each.chat_id)) and run.id == each.run_id
        )

    async def before_call(self, context: Context, action: Action) -> None:
        if not (views := changed_by(context, action)):
            return
        projects = {view.project for view in views}
        if action.effects & Effect.RUN:  # A command can reach a project without naming it.
            seen = (view.project for view in context.workspace.others if view.visible and not view.read_only)
            projects |= {each for each in seen if not self.at_work((each.host, each.root))}
        paths = action.paths if action.effects & Effect.EDIT else ()
        for project in projects:
            site, gaps = (project.host, project.root), self._gaps.setdefault(context.call.run_id, {})
            if site not in gaps:
                notice = asyncio.get_running_loop().call_later(
                    PROGRESS_SECONDS, show_line, context, tr(TAKING)
                )
                try:
                    await self._cover(context, site, _relative(paths, project))
                except (Problem, OSError) as error:
                    gaps[site] = tr(
                        "No checkpoint of {project}, so /undo cannot take this back. {error}",
                        project=project.name,
                        error=error,
                    )
                finally:
                    notice.cancel()

    async def _cover(self, context: Context, site: Site, named: set[bytes]) -> None:
        shadow, chat, run_id = await self.shadow(site), context.chat, context.call.run_id
        async with shadow.lock:
            live, snapshot = self._live.get(site), None
            if not live or (
                live.run_id != run_id and not (live.chat_id == chat.parent_id and self.at_work(site))
            ):
                live, snapshot = None, await self.close(site)
            if unknown := await shadow.unknown(named - live.named if live else named):
                if live:  # They join between two checkpoints, or they would look newly made.
                    await self.close(site)
                snapshot = await self.snapshot(site, unknown)
            if snapshot:
                columns = {"host": site[0], "root": site[1], "skipped": packed(snapshot.skipped)}
                number = self.store.open(
                    run_id=run_id, chat_id=chat.id, before=snapshot.tree, named=packed(named), **columns
                )
            else:
                assert live
                if named <= live.named:
                    return
                self.store.change(number := live.id, named=packed(named | live.named))
            opened = self.store.get(number)
            assert opened
            self._live[site] = opened
            for path in (path for path in opened.skipped if within(path, named)):
                self._gaps[run_id][path] = tr(
                    "/undo cannot bring back {path}: it is too large or unreadable.", path=shown(path)
                )

    def after_call(self, context: Context) -> None:
        for each in self._live.values():
            if each.run_id == context.call.run_id:
                self.store.change(each.id, at=time.time())

    def gaps(self, run: Run) -> str:
        return lines(*self._gaps.pop(run.id, {}).values())

    def rest(self, chat: Chat) -> None:
        for site in [site for site, each in self._live.items() if each.chat_id == chat.id]:
            del self._live[site]
        if not self.agent.runs.unfinished(chat.id) and (run := self.agent.runs.latest(chat.id)):
            self._gaps.pop(run.id, None)
        for each in self.store.unclosed():
            if each.chat_id == chat.id:
                self._closing.add(task := asyncio.create_task(self.settle_quietly(each)))
                task.add_done_callback(self._closing.discard)

    async def settle_quietly(self, checkpoint: Checkpoint) -> None:
        await asyncio.sleep(ANSWER_FIRST_SECONDS)  # Starting git would hold up the run's answer.
        try:
            await self.settle(checkpoint)
        except (Problem, OSError) as error:
            logger.warning("A checkpoint of %s stays open for now: %s", checkpoint.root, error)

    async def settle(self, checkpoint: Checkpoint) -> None:
        """Close it, unless its run is at work."""
        shadow = await self.shadow(site := checkpoint.site)
        async with shadow.lock:
            live, current = self._live.get(site), self.store.get(checkpoint.id)
            if current and not current.after and not (live and self.at_work(site)):
                await self.close(site)
                await self._trim(site)

    async def close(self, site: Site) -> Snapshot:
        """Take a snapshot, which ends the project's open checkpoint if it has one. Hold the shadow's lock."""
        shadow, watched = await self.shadow(site), self._live.pop(site, None)
        unclosed = [each for each in self.store.unclosed() if each.site == site]
        named = {path for each in unclosed for path in each.named}
        if named and not await shadow.sizes(each.before for each in unclosed):
            named = set()
        snapshot = await self.snapshot(site, await shadow.unknown(named))
        with self.agent.journal.transaction(durable=False):
            for each in unclosed:
                if each.before == snapshot.tree:
                    self.store.drop([each])
                else:
                    late = not watched and time.time() - each.at > LATE_SECONDS
                    skipped = packed(each.skipped | snapshot.skipped)
                    self.store.change(each.id, after=snapshot.tree, skipped=skipped, late=late)
        return snapshot

    async def snapshot(self, site: Site, also: Collection[bytes]) -> Snapshot:
        snapshot = await (await self.shadow(site)).snapshot(also)
        if snapshot.added_bytes:
            journal = self.agent.journal
            with journal.transaction(durable=False):
                journal.note(_growth(site), (journal.recall(_growth(site)) or 0) + snapshot.added_bytes)
        return snapshot

    async def _trim(self, site: Site) -> None:
        """The oldest runs go first, and the newest always stays. Measuring waits until there is growth."""
        shadow, kept = await self.shadow(site), self.store.of_project(*site)

        def keep(newest: int) -> list[Checkpoint]:
            runs = {each.run_id for each in kept[-newest:]}
            self.store.drop(each for each in kept if each.run_id not in runs)
            return [each for each in kept if each.run_id in runs]

        kept = keep(self.limits.checkpoints)
        if (self.agent.journal.recall(_growth(site)) or 0) < self.limits.project_bytes / CHECKS_PER_CAP:
            return
        while await shadow.prune(trees_of(kept)) > self.limits.project_bytes:
            if (fewer := keep(max(len(kept) * 2 // 3, 1))) == kept and (fewer := keep(1)) == kept:
                break
            kept = fewer
        self.agent.journal.note(_growth(site), 0)


def trees_of(checkpoints: Collection[Checkpoint]) -> set[str]:
    return {tree for each in checkpoints for tree in (each.before, each.after) if tree}


def _growth(site: Site) -> str:
    return f"checkpoint growth {site}"


def _relative(paths: Collection[str], project: Project) -> set[bytes]:
    root = PurePosixPath(project.root)
    inside = (path.relative_to(root) for path in map(PurePosixPath, paths) if root in path.parents)
    return {os.fsencode(path) for path in inside}
