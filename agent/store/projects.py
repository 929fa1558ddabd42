"""Projects: folders to work in, each on some host. The configured workspace is the default one."""

from pydantic import BaseModel

from agent.errors import Problem
from agent.language import tr
from agent.store.journal import Journal

DEFAULT_ID = 1
LOCAL = "local"
MAX_NAME = 40


class Project(BaseModel, frozen=True):
    id: int = DEFAULT_ID
    name: str = "workspace"
    host: str = LOCAL  # a spec for `Hosts.get`
    root: str  # absolute, with links resolved
    trusted: bool = True  # if not, what it holds is other people's text
    read_only: bool = False
    root_allowed: bool = False  # the owner lets commands run as root from here

    @property
    def location(self) -> str:
        """As the owner writes it, and as grants name it."""
        return self.root if self.host == LOCAL else f"{self.host}:{self.root}"


class Projects:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def set_default(self, root: str) -> None:
        """Follow the configured workspace. What was allowed in one folder does not carry over to the next."""
        if not (known := self.find(DEFAULT_ID)):
            self._journal.insert("projects", **Project(root=root).model_dump())
        elif known.root != root:
            self.change(known, root=root, root_allowed=False)

    @property
    def default(self) -> Project:
        return self.get(DEFAULT_ID)

    def all(self) -> list[Project]:
        return self._journal.rows(Project, "SELECT * FROM projects ORDER BY id")

    def find(self, project_id: int) -> Project | None:
        return self._journal.row(Project, "SELECT * FROM projects WHERE id = ?", project_id)

    def get(self, project_id: int) -> Project:
        if project := self.find(project_id):
            return project
        raise Problem(tr("That project was removed. /project lists the others."))

    def named(self, name: str) -> Project | None:
        return next((each for each in self.all() if each.name.casefold() == name.casefold()), None)

    def at(self, host: str, root: str) -> Project | None:
        return next((each for each in self.all() if (each.host, each.root) == (host, root)), None)

    def add(self, name: str, host: str, root: str, trusted: bool) -> Project:
        """A folder that is already a project stays as it is. A name that is taken gets a number."""
        if known := self.at(host, root):
            return known
        stem = name = " ".join(name.split())[:MAX_NAME] or "project"
        number = 1
        while self.named(name):
            number += 1
            name = f"{stem}-{number}"
        return self.get(self._journal.insert("projects", name=name, host=host, root=root, trusted=trusted))

    def rename(self, project: Project, name: str) -> Project:
        name = " ".join(name.split())
        if not 0 < len(name) <= MAX_NAME or not name.isprintable():
            raise Problem(tr("A project's name has 1 to {limit} visible characters.", limit=MAX_NAME))
        if (other := self.named(name)) and other.id != project.id:
            raise Problem(tr("Another project is already named {name}.", name=other.name))
        return self.change(project, name=name)

    def change(self, project: Project, **columns: object) -> Project:
        self._journal.update("projects", project.id, **columns)
        return self.get(project.id)

    def remove(self, project: Project) -> None:
        self._journal.write("DELETE FROM projects WHERE id = ?", project.id)
