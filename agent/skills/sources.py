"""Where a skill is installed from. A repository is turned into a ZIP, so both pass the same checks."""

import hashlib
import re
import tempfile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from agent.core import Agent
from agent.errors import Problem
from agent.files import save, trim
from agent.git.program import checked
from agent.language import tr
from agent.skills.archive import MAX_ARCHIVE
from agent.store.projects import LOCAL

FOLDER, SECONDS = "skill-previews", 180

# No file may pass 50 MB, whatever the server sends. Nothing is checked out, so nothing of it runs.
_FETCH = """ulimit -f 100000
git clone --quiet --bare --depth 1 --template= ${2:+"--branch=$2"} -- "$1" repository &&
git -C repository archive --format=zip --output=../skills.zip "HEAD:$3" """
_ENVIRONMENT = {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "https:http:ssh:file"}


class Repository(NamedTuple):
    url: str
    branch: str = ""
    folder: str = ""

    @property
    def name(self) -> str:
        return PurePosixPath(self.folder or self.url).stem

    def copy(self, agent: Agent) -> Path:
        return agent.journal.path.parent / FOLDER / hashlib.sha256(repr(self).encode()).hexdigest()


def repository(source: str) -> Repository | None:
    """A git URL, or the address of a folder's or a SKILL.md's page on GitHub or GitLab."""
    if not re.fullmatch(r"((https?|ssh|file)://|\w[\w.-]*@\w[\w.-]*:)[^\s\0]+", source):
        return None
    page = re.fullmatch(
        r"(\w+://[^/]*/.+?/.+?)(?:/-)?/(?:tree|blob)/([^/]+)/?(.*?)(?:/?SKILL\.md|/)?", source
    )
    return Repository(*page.groups()) if page else Repository(source)


async def fetch(agent: Agent, wanted: Repository) -> None:
    copy = wanted.copy(agent)
    copy.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        command = ("sh", "-c", _FETCH, "sh", *wanted)
        checked(
            await agent.hosts.get(LOCAL).execute(*command, folder=scratch, seconds=SECONDS, env=_ENVIRONMENT)
        )
        if (made := Path(scratch, "skills.zip")).stat().st_size > MAX_ARCHIVE:
            raise Problem(
                tr(
                    "It is over {bytes:,} bytes. Give the address of the skill's own folder.",
                    bytes=MAX_ARCHIVE,
                )
            )
        save(copy, made.read_bytes())
    trim(copy.parent, 2 * MAX_ARCHIVE)
