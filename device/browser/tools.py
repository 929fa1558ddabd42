"""The browser group."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import Field, NonNegativeInt

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import tr
from agent.text import lines
from agent.toolbox import Context, Plan, Result, Tool
from agent.web import depth, passages, sources
from agent.web.access import Access
from agent.web.addresses import NotPublic
from device.browser import opening
from device.browser.keeper import Keeper
from device.browser.page import Page, Snapshot
from device.screen import floor
from device.screen.outline import Box, Item, Outline, changes
from device.screen.scene import wait_for_turn


class BrowserTools:
    def __init__(self, access: Access) -> None:
        self._access, self._keeper = access, Keeper(access.config.browser)

    def all(self) -> list[Tool]:
        acting = self.browser_open, self.browser_click, self.browser_type, self.browser_scroll
        reading = self.browser_snapshot, self.browser_console, self.browser_screenshot
        return [Tool(each, untrusted=True) for each in (*acting, *reading)]

    async def browser_open(self, context: Context, url: str, private: bool = False) -> Plan:
        """Open an address, or the path of a page in the workspace. Gives an outline: one item a line, with
        its id first. Just to read, web_fetch is lighter."""
        depth.check(context, self._access.config)
        path = await opening.workspace_page(context, url.strip())
        visit = None if path else self._access.visit(context, tr("Open in the browser"), url, private)
        if visit:
            _check_site(context, str(visit.url))

        async def perform() -> str:
            async with self._keeper.page(
                context, visit.begin() if visit else self._access.rule(context)
            ) as page:
                if path:
                    await page.show_file(context.workspace, path)
                elif visit:
                    await opening.go(page, str(visit.url))
                return _describe(await _look(context, page))

        # The model can write a page, and a page can call any address.
        own_page = Action(
            tr("Open in the browser, and run its scripts"), Effect.READ, path or "", made_up=True
        )
        return Plan(visit.action if visit else own_page, perform)

    async def browser_snapshot(self, context: Context, offset: NonNegativeInt = 0) -> Plan:
        """Outline the open page again. offset reads on."""

        async def read(_: Page, seen: Snapshot) -> str:
            return _describe(seen, offset)

        return self._reading(context, tr("Read the page"), read)

    async def browser_scroll(self, context: Context, direction: Literal["down", "up"] = "down") -> Plan:
        """Scroll by one screen, for a screenshot or to make more load."""

        async def read(page: Page, seen: Snapshot) -> str:
            if not await page.scroll(seen, direction == "down"):
                return "The page goes no further that way."
            return await _outcome(context, page, seen)

        return self._reading(context, tr("Scroll the page"), read)

    async def browser_console(self, context: Context) -> Plan:
        """The page's console: its logs, errors, failed requests and dialogs."""

        async def read(page: Page, _: Snapshot) -> str:
            refused = [str(each) for each in page.sieve.failures.values() if isinstance(each, NotPublic)]
            return lines(*page.console, *refused) or "The console is empty."

        return self._reading(context, tr("Read the console"), read)

    async def browser_screenshot(self, context: Context) -> Plan:
        """See the page, when the outline is not enough."""

        async def read(page: Page, seen: Snapshot) -> Result:
            return Result(f"A screenshot of {seen.url}", images=[await page.picture()])

        return self._reading(context, tr("Take a screenshot"), read)

    async def browser_click(self, context: Context, id: str) -> Plan:
        """Click an item of the open page."""

        def judge(seen: Snapshot, item: Item) -> tuple[Action, list[Item]]:
            return _action(tr("Click"), item.name, seen), [item]

        return await self._acting(context, id, judge, Page.click)

    async def browser_type(
        self, context: Context, id: str, text: Annotated[str, Field(max_length=20_000)], enter: bool = False
    ) -> Plan:
        """Replace a field's text, or pick one of its choices. enter then presses Enter."""

        def judge(seen: Snapshot, item: Item) -> tuple[Action, list[Item]]:
            if not item.editable:
                raise Problem("That is not a field.")
            action = _action(tr("Type, and press Enter") if enter else tr("Type"), item.name, seen)
            button = seen.form_buttons[seen.index(item)]
            pressed = [seen.outline.items[button]] if button >= 0 else seen.outline.buttons
            return replace(action, detail=text, outgoing=True), pressed if enter else []

        return await self._acting(
            context, id, judge, lambda page, seen, item: page.type(seen, item, text, enter)
        )

    def _reading(
        self, context: Context, title: str, read: Callable[[Page, Snapshot], Awaitable[str | Result]]
    ) -> Plan:
        depth.check(context, self._access.config)

        async def perform() -> str | Result:
            async with self._keeper.page(context) as page:
                return await read(page, await _look(context, page))

        return Plan(Action(title, Effect.NONE), perform)

    async def _acting(
        self,
        context: Context,
        id: str,
        judge: Callable[[Snapshot, Item], tuple[Action, list[Item]]],
        work: Callable[[Page, Snapshot, Item], Awaitable[None]],
    ) -> Plan:
        depth.check(context, self._access.config)
        wait_for_turn(context)
        async with self._keeper.page(context) as page:
            seen = await _look(context, page)
            if not (item := seen.outline.find(id)):
                raise Problem("Nothing on the page has that id now. Take a snapshot.")
            if "disabled" in item.states:
                raise Problem("That item is disabled.")
            action, pressed = judge(seen, item)
            action = floor.weighed(action, seen.outline, pressed)
            if action.always_asks:
                action = replace(action, picture=await page.picture())

        async def perform() -> str:
            async with self._keeper.page(context) as page:
                await work(page, seen, item)
                try:
                    return await _outcome(context, page, seen)
                except Problem as problem:
                    return f"Done, but the page could not be read afterwards. {problem}"

        return Plan(action, perform)


def _action(title: str, subject: str, seen: Snapshot) -> Action:
    """A site counts as an app: one card covers a run's ordinary actions there."""
    site = urlsplit(seen.url).netloc or "the browser"
    own = site.startswith("workspace-") and site.endswith(".localhost")
    site = "the workspace's pages" if own else site  # A click there can run one that the model just wrote.
    subject = tr("{item} on {site}", item=subject, site=tr("the workspace's pages") if own else site)
    return Action(title, Effect.DEVICE, subject, app=f"{site} (browser)", outgoing=own)


def _check_site(context: Context, url: str) -> None:
    """The screen's floor knows a site by its address bar."""
    floor.check_page(context.agent.journal, Outline("", items=[Item("text", url, "", Box(0, 0, 0, 0), [])]))


async def _look(context: Context, page: Page) -> Snapshot:
    seen = await page.look()
    _check_site(context, seen.url)
    return seen


def _describe(seen: Snapshot, offset: int = 0) -> str:
    body = passages.page("\n".join(seen.outline.lines), offset) or "It has no text or controls."
    return f"{sources.heading(seen.url, seen.title)}\n{body}"


async def _outcome(context: Context, page: Page, before: Snapshot) -> str:
    await page.settle()
    now = await _look(context, page)
    changed = changes(before.outline.lines, now.outline.lines) if now.url == before.url else None
    if changed is None or len(changed) > passages.PAGE:
        return _describe(now)
    return f"Changes (+ new, ~ changed, - gone):\n{changed}" if changed else "Done. The outline is the same."
