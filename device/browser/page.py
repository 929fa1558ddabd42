"""The browser's one tab."""

import asyncio
import base64
import contextlib
import json
import mimetypes
import secrets
from collections import deque
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from agent.errors import Problem
from agent.language import tr
from agent.text import one_line, well_formed
from agent.tools.places import MAX_BYTES
from agent.web.addresses import AddressRule
from agent.web.sieve import Sieve
from agent.workspace import Workspace
from device.browser import devtools
from device.screen import outline
from device.screen.outline import Item, Outline

WIDTH, HEIGHT = 1280, 900
LOADING_SECONDS = 20
QUIET_SECONDS = 0.4  # for what a click or a load sets off
CONSOLE_LINES = 60

_SCRIPT = Path(__file__).with_name("page.js").read_text()


@dataclass(frozen=True)
class Snapshot:
    url: str
    title: str
    outline: Outline
    world: int  # where `page.js` keeps its items
    form_buttons: list[int]  # for each item, the index of what Enter presses there, or -1

    def index(self, item: Item) -> int:
        return self.outline.items.index(item)


class Page:
    def __init__(self, tools: devtools.DevTools, sieve: Sieve, target: str, session: str) -> None:
        self._tools, self.sieve, self._target, self._session = tools, sieve, target, session
        self.console: deque[str] = deque(maxlen=CONSOLE_LINES)
        self._loaded = asyncio.Event()
        self._loaded.set()
        # Workspace files are served under a name that no site can guess. A file: page could show any file.
        self._files = f"http://workspace-{secrets.token_hex(8)}.localhost/"
        self._workspace: Workspace | None = None
        self._serving: set[asyncio.Task[None]] = set()
        tools.on_event = self._heard

    @property
    def alive(self) -> bool:
        return not self._tools.listening.done()

    async def send(self, method: str, **params: object) -> dict[str, Any]:
        return await self._tools.send(method, self._session, **params)

    async def go(self, url: str) -> None:
        self.console.clear()
        self.sieve.failures.clear()
        if error := (await self.send("Page.navigate", url=url)).get("errorText"):
            raise Problem(tr("The page did not load ({error}).", error=error))
        await self.settle()

    async def show_file(self, workspace: Workspace, path: str) -> None:
        self._workspace = workspace
        await self.send("Fetch.enable", patterns=[{"urlPattern": f"{self._files}*"}])
        await self.go(self._files + quote(path))

    async def settle(self) -> None:
        await asyncio.sleep(QUIET_SECONDS)
        with contextlib.suppress(TimeoutError):  # What has come by then is worth reading.
            await asyncio.wait_for(self._loaded.wait(), LOADING_SECONDS)

    async def look(self) -> Snapshot:
        try:
            return await self._look()
        except devtools.Rejected:  # It went to another page just then.
            await self.settle()
            return await self._look()

    async def _look(self) -> Snapshot:
        made = await self.send("Page.createIsolatedWorld", frameId=self._target, worldName="lodger")
        dump = await self._evaluate(f"{_SCRIPT}\ndump()", contextId=(world := made["executionContextId"]))
        try:
            found = await asyncio.to_thread(outline.parse, dump["xml"])
        except ValueError as error:
            raise Problem(f"This page cannot be outlined: {error}.") from None
        for item, link in zip(found.items, dump["links"], strict=True):
            item.states += [f"<{link}>"] * (0 < len(link) < 500)
        return Snapshot(dump["url"], well_formed(dump["title"]), found, world, dump["formButtons"])

    async def click(self, seen: Snapshot, item: Item) -> None:
        if not (point := await self._evaluate(f"aim({seen.index(item)})", contextId=seen.world)):
            raise Problem(f"Something covers {item.name}, so it was not clicked. Close that first.")
        for kind in ("mousePressed", "mouseReleased"):
            await self.send(
                "Input.dispatchMouseEvent", type=kind, x=point[0], y=point[1], button="left", clickCount=1
            )

    async def type(self, seen: Snapshot, item: Item, text: str, enter: bool) -> None:
        script = f"prepare({seen.index(item)}, {json.dumps(text)})"
        if not (how := await self._evaluate(script, contextId=seen.world)):
            raise Problem(f"{item.name} does not take that text.")
        if how == "type":
            await self.send("Input.insertText", text=text)
        for kind in ("keyDown", "keyUp") if enter else ():
            await self.send(
                "Input.dispatchKeyEvent", type=kind, key="Enter", text="\r", windowsVirtualKeyCode=13
            )

    async def scroll(self, seen: Snapshot, down: bool) -> bool:
        return bool(await self._evaluate(f"scrollPage({1 if down else -1})", contextId=seen.world))

    async def picture(self, **options: object) -> bytes:
        return base64.b64decode((await self.send("Page.captureScreenshot", **options))["data"])

    async def run(self, script: str) -> Any:
        """Among the page's own scripts. A promise is awaited."""
        return await self._evaluate(script, awaitPromise=True)

    async def _evaluate(self, script: str, **options: object) -> Any:
        answer = await self.send("Runtime.evaluate", expression=script, returnByValue=True, **options)
        if "exceptionDetails" in answer:
            raise devtools.Rejected(f"The page could not be read: {one_line(_words(answer['result']), 200)}")
        return answer["result"].get("value")

    def _heard(self, event: str, facts: dict[str, Any]) -> None:
        match event:
            case "Page.frameStartedLoading" if facts["frameId"] == self._target:
                self._loaded.clear()
            case "Page.frameStoppedLoading" if facts["frameId"] == self._target:
                self._loaded.set()
            case "Runtime.consoleAPICalled":
                self._note(facts["type"], " ".join(map(_words, facts["args"])))
            case "Runtime.exceptionThrown":
                self._note("uncaught", _words(facts["exceptionDetails"].get("exception", {})))
            case "Log.entryAdded":
                self._note(
                    facts["entry"]["level"], f"{facts['entry']['text']} {facts['entry'].get('url', '')}"
                )
            case "Page.javascriptDialogOpening":  # It would freeze the page, and no card has shown it.
                self._note(f"dismissed {facts['type']}", facts["message"])
                leaving = facts["type"] == "beforeunload"
                self._tools.post("Page.handleJavaScriptDialog", self._session, accept=leaving)
            case "Page.windowOpen" if facts["userGesture"] and facts["url"].startswith("http"):
                self._tools.post("Page.navigate", self._session, url=facts["url"])
            case "Target.targetCreated" if facts["targetInfo"]["type"] == "page":
                if (target := facts["targetInfo"]["targetId"]) != self._target:
                    self._tools.post("Target.closeTarget", targetId=target)
            case "Inspector.targetCrashed":
                self._tools.listening.cancel()
            case "Fetch.requestPaused":
                self._serving.add(task := asyncio.create_task(self._serve(facts)))
                task.add_done_callback(self._serving.discard)

    def _note(self, kind: str, text: str) -> None:
        self.console.append(f"{kind}: {one_line(well_formed(text), 400)}")

    async def _serve(self, request: dict[str, Any]) -> None:
        assert self._workspace
        path, content = unquote(urlsplit(request["request"]["url"]).path), None
        with contextlib.suppress(Problem, OSError):
            place = await self._workspace.locate_file(f".{path}{'index.html' * path.endswith('/')}")
            content = await self._workspace.host.read(place.path, MAX_BYTES) if place.inside else None
        kind = mimetypes.guess_type(path)[0] or "text/html"
        headers = {"Content-Type": f"{kind}; charset=utf-8", "Referrer-Policy": "no-referrer"}
        self._tools.post(
            "Fetch.fulfillRequest",
            self._session,
            requestId=request["requestId"],
            responseCode=404 if content is None else 200,
            responseHeaders=[{"name": name, "value": value} for name, value in headers.items()],
            body=base64.b64encode(content or b"").decode(),
        )


def _words(value: dict[str, Any]) -> str:
    return str(value.get("value", value.get("description", value.get("type", ""))))


@contextlib.asynccontextmanager
async def opened(
    program: str, profile: Path, rule: AddressRule, environment: Mapping[str, str]
) -> AsyncIterator[Page]:
    async with Sieve(rule) as sieve, devtools.launched(program, profile, sieve.url, environment) as tools:
        target = (await tools.send("Target.createTarget", url="about:blank"))["targetId"]
        session = (await tools.send("Target.attachToTarget", targetId=target, flatten=True))["sessionId"]
        page = Page(tools, sieve, target, session)
        await tools.send("Browser.setDownloadBehavior", behavior="deny")
        await tools.send("Target.setDiscoverTargets", discover=True)
        for domain in ("Page", "Runtime", "Log", "Inspector"):
            await page.send(f"{domain}.enable")
        size = {"width": WIDTH, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
        await page.send("Emulation.setDeviceMetricsOverride", **size)
        yield page
