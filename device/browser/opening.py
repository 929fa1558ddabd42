"""What the browser can be sent to: an address, or a page in the workspace."""

import asyncio
import contextlib
import os
import re
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from urllib.parse import unquote

from agent.core import Agent
from agent.errors import Problem
from agent.language import tr
from agent.letters import Letter
from agent.text import lines
from agent.toolbox import Context, Result
from agent.tools.places import kind_of
from agent.web import fetching
from agent.web.access import ASK_FOR_IT, Access
from agent.web.addresses import AddressRule, NotPublic
from agent.web.tunnels import endpoint
from device.browser import devtools
from device.browser.page import Page, opened

_one_throwaway = asyncio.Lock()


async def workspace_page(context: Context, target: str) -> str | None:
    """Its path in the workspace. None if `target` is an address."""
    if target.lower().startswith("file:"):
        target = unquote(re.sub(r"(?i)^file:(//(localhost)?)?", "", target))
    elif "://" in target:
        return None
    workspace = context.workspace
    place = await workspace.locate_file(target)
    if not Path(place.path).is_relative_to(workspace.root):
        raise Problem(tr("The browser shows no file outside the workspace."))
    if await kind_of(workspace, place.path) != "file":
        raise Problem(
            tr(
                "The workspace has no such file: {name}. An address starts with https:// or http://.",
                name=target,
            )
        )
    return os.path.relpath(place.path, workspace.root)


async def go(page: Page, url: str, advice: str = ASK_FOR_IT) -> None:
    """Chromium knows only that the proxy said no."""
    try:
        await page.go(url)
    except Problem as problem:
        parsed, failures = fetching.parse(url), page.sieve.failures
        cause = failures.get(endpoint(fetching.host_of(parsed), fetching.port_of(parsed)))
        cause = cause or next((each for each in failures.values() if isinstance(each, NotPublic)), problem)
        raise Problem(lines(str(cause), advice if isinstance(cause, NotPublic) else "")) from None


@contextlib.asynccontextmanager
async def throwaway(agent: Agent, setting: str, rule: AddressRule) -> AsyncIterator[Page]:
    """A browser of its own, which leaves the model's page alone and keeps nothing."""
    program, environment = devtools.find(setting), agent.secrets.child_environment()
    with tempfile.TemporaryDirectory(prefix="lodger-preview-", ignore_cleanup_errors=True) as profile:
        async with _one_throwaway, opened(program, Path(profile), rule, environment) as page:
            yield page


async def preview(context: Context, access: Access, target: str) -> Result:
    """A host that the owner typed is allowed."""
    agent = context.agent
    allowed = [*access.config.allowed_hosts]
    if port := re.fullmatch(r"(localhost:|127\.0\.0\.1:|:)?(\d{1,5}(/.*)?)", target):
        target = f"http://{(port[1] or '').rstrip(':') or 'localhost'}:{port[2]}"
    if not (path := await workspace_page(context, target)):
        url = fetching.parse(target)
        allowed.append(endpoint(fetching.host_of(url), fetching.port_of(url)))
    async with throwaway(agent, access.config.browser, AddressRule(access.network, allowed)) as page:
        await (page.show_file(context.workspace, path) if path else go(page, target, advice=""))
        picture = await page.picture()
    errors = [
        line for line in page.console if line.startswith(("error", "uncaught")) and "favicon" not in line
    ]
    photo = agent.outbox.attach("preview.png", picture, photo=True)
    return Result("Sent.", [Letter(attachment=photo, text=target, code=lines(*errors[:2]), notify=True)])
