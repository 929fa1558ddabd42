"""Where lodger's code comes from: a checkout, a wheel, or a git URL with an optional #branch."""

import re
import shutil
from pathlib import Path

from agent.errors import Problem
from agent.language import tr
from lodger.installing.layout import Version
from lodger.installing.programs import run, succeeds

_GIT_URL = re.compile(r"(git\+)?(https|ssh|file)://.+|\w[\w.-]*@[\w.-]+:.+")


def checked(source: str) -> str:
    """A bare name is refused: on a package index it would be a stranger's code."""
    if _GIT_URL.fullmatch(source):
        return source.removeprefix("git+")
    path = Path(source).expanduser().resolve()
    if (path / "pyproject.toml").is_file() or (path.match("lodger-*.whl") and path.is_file()):
        return str(path)
    raise Problem(
        tr(
            "{source} is not a checkout of lodger, its wheel, or a git URL (https, ssh or file). Name "
            "one: `lodger update SOURCE`, or `sh install.sh SOURCE`.",
            source=shown(source),
        )
    )


def shown(source: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", source)


def pull(source: str) -> None:
    """Bring a checkout up to date, if it follows a remote branch. Local work is never overwritten."""
    git = ("git", "-C", source)
    if Path(source, ".git").exists() and succeeds(*git, "rev-parse", "@{upstream}"):
        run(
            tr("`git pull` in {source}", source=source),
            *git,
            "pull",
            "--ff-only",
            "--no-rebase",
            GIT_TERMINAL_PROMPT="0",
        )


def fetch_wheel(source: str, version: Version) -> None:
    """Put the source's wheel in the version's folder."""
    clone = version.folder / "clone"
    if _GIT_URL.fullmatch(source):
        url, _, branch = source.partition("#")
        command = ["git", "clone", "--quiet", "--depth=1", *([f"--branch={branch}"] if branch else [])]
        run(
            tr("Fetching {source}", source=shown(source)), *command, "--", url, clone, GIT_TERMINAL_PROMPT="0"
        )
        source = str(clone)
    if Path(source).is_file():
        shutil.copy(source, version.folder)
    else:
        run(tr("Packing lodger"), *version.module("pip", "wheel", "--no-deps", "-w", version.folder, source))
    shutil.rmtree(clone, ignore_errors=True)
    if not any(version.folder.glob("lodger-*.whl")):
        raise Problem(tr("That source holds another project, not lodger."))
