"""The folder that the agent works in, and where a path lies in relation to it."""

from dataclasses import dataclass, field
from pathlib import Path

from agent.errors import Problem
from agent.hosts import Host
from agent.language import tr
from agent.store.projects import Project
from agent.text import printable

INBOX = "inbox"  # where a project keeps the files that the owner sent

# Whatever is written under these names is later run, or obeyed.
BECOMES_CODE = frozenset(
    {".git", ".githooks", ".husky", ".agents", ".claude", "skill.md", "agents.md", "claude.md"}
    | {".termux", ".ssh", ".bashrc", ".bash_profile", ".profile", ".zshrc", ".envrc", ".gitconfig"}
)


def workspace_folder(setting: str) -> Path:
    """A relative setting counts from the home folder, so that it does not depend on where lodger started."""
    return (Path.home() / Path(setting).expanduser()).resolve()


def _within(path: str, folder: str) -> bool:
    """For resolved paths. pathlib is far slower, and every path of every call comes here."""
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


@dataclass(frozen=True)
class Place:
    path: str  # absolute, with links resolved
    name: str  # as a card shows it
    inside: bool
    own: bool  # lodger's config, keys or journal
    holds_own: bool  # a folder with some of those below it
    becomes_code: bool

    @property
    def received(self) -> bool:
        return self.name.lower().partition("/")[0] == INBOX


@dataclass(frozen=True)
class View:
    """A project, as one chat has it."""

    project: Project
    visible: bool  # what lies in it counts as inside the workspace
    read_only: bool


@dataclass(frozen=True)
class Workspace:
    host: Host
    root: str
    own: tuple[str, ...]
    project: Project = Project(root="")  # noqa: RUF009 (frozen)
    read_only: bool = False
    others: tuple[View, ...] = ()  # the other projects on the same file system
    # Every project that `locate` has found a path in, or above. Each call has a workspace of its own.
    reached: set[View] = field(default_factory=set, compare=False)
    located: set[Place] = field(default_factory=set, compare=False)
    opened: list[Place] = field(default_factory=list, compare=False)  # whose text has been looked at

    @property
    def primary(self) -> View:
        return View(self.project, visible=True, read_only=self.read_only)

    async def locate(self, path: str) -> Place:
        if "\0" in path:
            raise Problem(tr("A path cannot hold a NUL character."))
        real = await self.host.resolve(path, self.root)
        in_primary = _within(real, self.root)
        name = (real.removeprefix(self.root).lstrip("/") or ".") if in_primary else real
        # Android's shared storage and macOS ignore letter case.
        folded, own = real.lower(), [each.lower() for each in self.own]
        self._note_reached(folded)
        place = Place(
            path=real,
            name=printable(name),
            inside=in_primary
            or any(each.visible and _within(real, each.project.root) for each in self.others),
            own=any(_within(folded, each) for each in own),
            holds_own=any(_within(each, folded) for each in own),
            becomes_code=not BECOMES_CODE.isdisjoint(
                f"{name}/{path.removeprefix(self.root)}".lower().split("/")
            ),
        )
        self.located.add(place)
        return place

    def _note_reached(self, folded: str) -> None:
        roots = [(view, view.project.root.lower()) for view in (self.primary, *self.others)]
        innermost = max((root for _, root in roots if _within(folded, root)), default=None)
        self.reached.update(view for view, root in roots if root == innermost or _within(root, folded))

    async def locate_file(self, path: str) -> Place:
        """For file tools, which stay out of lodger's own files in every mode."""
        place = await self.locate(path)
        if place.own:
            raise Problem(
                tr("{path} is one of lodger's own files, which file tools may not touch.", path=path)
            )
        return place
