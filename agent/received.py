"""Files that the owner sent. They are kept in the project's inbox, and count as other people's text."""

import asyncio
import itertools
import re
from pathlib import PurePosixPath

from agent import extras
from agent.errors import Problem
from agent.language import tr
from agent.toolbox import Context
from agent.tools.places import MAX_BYTES, existing_bytes, kind_of
from agent.workers import Worker
from agent.workspace import BECOMES_CODE, INBOX, Place, Workspace

PICTURES = (".png", ".jpg", ".jpeg", ".webp")
PDF_SECONDS = 120

_pypdf = Worker("agent.workers.pdf")


def safe_name(name: str) -> str:
    """One path component that needs no quoting, is not hidden, and that nothing runs or obeys by its name."""
    name = re.sub(r"[^\w.-]+", "_", re.split(r"[/\\]", name)[-1])
    name = name.encode()[-120:].decode(errors="ignore").strip(".-") or "file"
    return f"received-{name}" if name.lower() in {*BECOMES_CODE, "conftest.py"} else name


async def save(workspace: Workspace, name: str, content: bytes) -> str:
    """Returns its path in the project. Saving the same file again, as after a kill, makes no second copy."""
    folder = await workspace.locate_file(INBOX)
    if workspace.project.read_only:
        raise Problem(tr("The project {project} is read-only.", project=workspace.project.name))
    if folder.name != INBOX:
        raise Problem(tr("{folder} is a link, not a folder of the project.", folder=INBOX))
    wanted = PurePosixPath(safe_name(name))
    for number in itertools.count(1):
        name = f"{wanted.stem}-{number}{wanted.suffix}" if number > 1 else wanted.name
        path = f"{folder.path}/{name}"
        kind = await kind_of(workspace, path)
        if kind == "absent":
            await workspace.host.write(path, content)
        if kind == "absent" or (kind == "file" and await _holds(workspace, path, content)):
            break
    return f"{INBOX}/{name}"


async def _holds(workspace: Workspace, path: str, content: bytes) -> bool:
    try:
        return await workspace.host.read(path, len(content)) == content
    except Problem:  # It is larger.
        return False


async def pdf_text(context: Context, place: Place) -> str:
    content = await existing_bytes(context.workspace, place, 2 * MAX_BYTES)
    extras.require(context.agent, context.chat, "pdf")
    try:
        async with asyncio.timeout(PDF_SECONDS):
            return str(await _pypdf.call("text_of", content))
    except TimeoutError:
        raise Problem(f"{place.name} could not be read in {PDF_SECONDS} s. Split it first.") from None
