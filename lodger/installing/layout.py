"""The install folder: versions side by side, and links that say which is which."""

import fcntl
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal, Self

from agent.errors import Problem
from agent.files import save
from agent.language import phrase, tr
from lodger.paths import install_folder, is_installed

# `next` has passed its health check and waits for a start. `trial` was started and has not yet come up.
Role = Literal["current", "previous", "next", "trial"]
ROLES: tuple[Role, ...] = ("current", "previous", "next", "trial")

NOT_INSTALLED = phrase(
    "This lodger was not installed by install.sh, so it cannot change its own environment. Use what "
    "installed it (pip or Docker), or run `sh install.sh` in a checkout."
)


@dataclass(frozen=True)
class Recipe:
    """What every new version is made from."""

    source: str
    termux: bool = False
    extras: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Version:
    folder: Path  # a virtual environment

    @property
    def python(self) -> Path:
        return self.folder / "bin/python"

    @property
    def wheel(self) -> Path:
        """Kept, so that the environment can be built again without the source."""
        return next(self.folder.glob("lodger-*.whl"))

    @property
    def number(self) -> str:
        return self.wheel.name.split("-")[1]

    def module(self, name: str, *arguments: str | Path) -> list[str]:
        return [str(self.python), "-I", "-m", name, *map(str, arguments)]


@dataclass(frozen=True)
class Installation:
    root: Path

    @classmethod
    def running(cls) -> Self:
        """The one that this process belongs to."""
        if not is_installed():
            raise Problem(tr(NOT_INSTALLED))
        return cls(install_folder())

    @property
    def versions(self) -> Path:
        return self.root / "versions"

    @property
    def wheels(self) -> Path:
        return self.root / "wheels"

    @property
    def language(self) -> Path:
        """The owner's, for what an update has to tell them from outside the service."""
        return self.root / "language"

    @property
    def news(self) -> Path:
        """What the owner is told at the next start."""
        return self.root / "news"

    @property
    def recipe(self) -> Recipe | None:
        file = self.root / "recipe.json"
        return Recipe(**json.loads(file.read_bytes())) if file.exists() else None

    def keep(self, recipe: Recipe) -> None:
        save(self.root / "recipe.json", json.dumps(asdict(recipe), indent=2).encode())

    def find(self, role: Role) -> Version | None:
        link = self.root / role
        return Version(link.resolve()) if link.exists() else None

    def appoint(self, role: Role, version: Version) -> None:
        draft = self.root / f".{role}"
        draft.unlink(missing_ok=True)
        draft.symlink_to(version.folder.relative_to(self.root))
        draft.replace(self.root / role)

    def dismiss(self, *roles: Role) -> None:
        for role in roles:
            (self.root / role).unlink(missing_ok=True)

    @contextmanager
    def changing(self, wait: bool = False) -> Iterator[None]:
        """One change at a time. Each clears away what has no role, its own remains and a killed one's."""
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self.root / "lock").open("ab") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            except BlockingIOError:
                raise Problem(tr("Another install or update is under way. Try again when it ends.")) from None
            self.versions.mkdir(exist_ok=True)
            self.wheels.mkdir(exist_ok=True)
            self._prune()
            try:
                yield
            finally:
                self._prune()

    def _prune(self) -> None:
        kept = [self.find(role) for role in ROLES]
        for folder in self.versions.iterdir():
            if Version(folder) not in kept:
                shutil.rmtree(folder, ignore_errors=True)
