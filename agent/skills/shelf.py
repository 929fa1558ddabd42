"""The skills that a chat can use: its project's, the owner's, and those that come with lodger."""

import asyncio
import contextlib
import logging
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from agent.core import Agent
from agent.errors import Problem
from agent.language import phrase, tr
from agent.skills import format
from agent.store.chats import Chat
from agent.store.projects import LOCAL
from agent.text import decoded, lines, one_line
from agent.workspace import Workspace

logger = logging.getLogger(__name__)

BUNDLED = Path(__file__).parent / "bundled"
MOST, LISTED, READ_SECONDS = 200, 5, 10
MAX_FILE = 1_000_000

_ANY_CASE = "*/[Ss][Kk][Ii][Ll][Ll].[Mm][Dd]"
_IN_PROJECT = f".[ac]*/skills/{_ANY_CASE}"  # One pattern is one round trip to a remote host.


class Skill(NamedTuple):
    file: PurePosixPath
    workspace: Workspace | None = None  # set for a project's

    @property
    def name(self) -> str:
        return format.slug(self.file.parent.name)

    @property
    def built_in(self) -> bool:
        return not self.workspace and self.file.is_relative_to(BUNDLED)

    @property
    def origin(self) -> str:
        return (
            phrase("project") if self.workspace else phrase("built in") if self.built_in else phrase("yours")
        )

    @property
    def untrusted(self) -> bool:
        return bool(self.workspace and not self.workspace.project.trusted)


class Shelf:
    def __init__(self, agent: Agent) -> None:
        self._agent, self.folder = agent, agent.journal.path.parent / "skills"
        self._listed: dict[int, str] = {}  # by run
        self._seen: dict[str, set[str]] = {}  # names, by project location

    def installed(self, *more: Path) -> list[Skill]:
        files = [file for folder in (*more, self.folder) for file in sorted(folder.glob(_ANY_CASE))]
        return [Skill(PurePosixPath(file)) for file in files if not file.parent.name.startswith(".")]

    def knows(self, chat: Chat, name: str) -> bool:
        """It cannot wait for another host, so there it goes by the last look."""
        project = self._agent.projects.get(chat.project_id)
        found = map(str, Path(project.root).glob(_IN_PROJECT)) if project.host == LOCAL else ()
        names = {skill.name for skill in (*self.installed(BUNDLED), *map(Skill, _proper(found)))}
        return name in names or name in self._seen.get(project.location, ())

    async def all(self, chat: Chat) -> dict[str, Skill]:
        """A trusted project's skill replaces another of its name. An untrusted one's never does."""
        workspace = self._agent.workspace_for(chat)
        found = _proper(await workspace.host.expand(_IN_PROJECT, workspace.root, MOST, near=True))
        theirs = [Skill(workspace.root / file, workspace) for file in found]
        self._seen[workspace.project.location] = {skill.name for skill in theirs}
        ours = self.installed(BUNDLED)
        return {
            skill.name: skill for skill in (ours + theirs if workspace.project.trusted else theirs + ours)
        }

    async def find(self, chat: Chat, name: str) -> Skill:
        if skill := (await self.all(chat)).get(format.slug(name)):
            return skill
        raise Problem(
            tr('There is no skill "{name}". /skills lists them, as does list_skills.', name=one_line(name))
        )

    async def read(self, skill: Skill, name: str, limit: int = MAX_FILE) -> str:
        """One of a skill's files. No link or `..` leads out of its project, or else out of its folder."""
        host = skill.workspace.host if skill.workspace else self._agent.hosts.get(LOCAL)
        path = await host.resolve(name, str(skill.file.parent))
        if skill.workspace:
            inside = (await skill.workspace.locate_file(path)).inside
        else:
            inside = Path(path).is_relative_to(Path(skill.file.parent).resolve())
        if not inside:
            raise Problem(tr("{file} leads out of the skill {name}.", file=name, name=skill.name))
        if (content := await host.read(path, limit)) is None:
            raise Problem(tr("The skill {name} has no file {file}.", name=skill.name, file=name))
        return decoded(content)

    async def text(self, skill: Skill) -> format.Text:
        return format.parse(await self.read(skill, skill.file.name, format.MAX_BYTES))

    async def instructions(self, chat: Chat) -> str:
        """Read once a run, so that the prompt changes only between runs."""
        agent = self._agent
        run = agent.runs.unfinished(chat.id)
        assert run
        if run.id not in self._listed:
            try:
                listing = await asyncio.wait_for(self._listing(chat), READ_SECONDS)
            except (Problem, OSError) as error:  # The owner already hears that the project cannot be read.
                logger.warning("Skills could not be listed: %r", error)
                listing = ""
            self._listed = {**dict([*self._listed.items()][-20:]), run.id: agent.secrets.mask(listing)}
        if self._listed[run.id] and not agent.log.holds_local_data(chat):
            agent.log.note_local_data(chat)
        return self._listed[run.id]

    async def _listing(self, chat: Chat) -> str:
        skills = (await self.all(chat)).values()
        added = [skill for skill in skills if not (skill.built_in or skill.untrusted)]
        shown: list[str] = []
        for skill in sorted(added, key=lambda skill: skill.origin):
            if len(shown) == LISTED:
                shown.append("- list_skills has the rest")
                break
            with contextlib.suppress(Problem):  # /skills says what is wrong with it.
                if not (text := await self.text(skill)).owner_only:
                    shown.append(one_line(f"- {skill.name}: {text.description}", 100))
        return lines("Skills; when one fits, call use_skill(name) first:", *shown) if shown else ""


def _proper(paths: Iterable[str]) -> list[PurePosixPath]:
    files = sorted(map(PurePosixPath, paths), reverse=True)  # so that .agents comes last, and wins
    return [file for file in files if file.parts[-4] in (".agents", ".claude")]
