"""The screen itself. Every input passes `Display.send`, which looks at what is in front once more."""

import asyncio
import functools
import hashlib
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field

from agent.core import Agent
from agent.errors import Problem
from agent.language import tr
from agent.text import one_line
from agent.toolbox import Context
from device.phone import android
from device.screen import apps, floor, outline, state
from device.screen.outline import Outline
from device.screen.state import SHADE, State

SECONDS = 30  # A dump waits up to 10 s for the screen to be still.
SETTLE_SECONDS, SETTLE_TRIES = 0.3, 4
POP_UP_TRIES = 25  # A notification stays over the screen for about 5 s.

# A failed dump exits 0, and would leave the last one in place.
_DUMP = (
    'cd /data/local/tmp 2>/dev/null || cd "${TMPDIR:-/tmp}"; file=$PWD/lodger-screen.xml; '
    'rm -f "$file"; uiautomator dump "$file"; cat "$file"; rm -f "$file"'
)


class Differs(Problem):
    """The screen is not the one that the step was meant for."""


class Locked(Problem):
    def __init__(self) -> None:
        super().__init__(tr("The phone is locked, and only the owner can unlock it. wait_for_unlock waits."))


@dataclass
class Shared:
    """What all runs know of the one screen."""

    turn: asyncio.Lock = field(default_factory=asyncio.Lock)  # held from an action's input to its last look
    actions: int = 0  # so far; a plan that was made before the latest is out of date
    keyboard: bool = False
    shown: tuple[int, list[str]] = (0, [])  # the run that last read the screen, and what it read


@functools.cache
def _shared(agent: Agent) -> Shared:
    return Shared()


class Display:
    def __init__(self, context: Context) -> None:
        self._context, self._journal, self.shared = context, context.agent.journal, _shared(context.agent)
        self._run = functools.partial(android.run, context, seconds=SECONDS)

    async def state(self) -> State:
        now = state.parse((await self._run(state.COMMAND)).text)
        self.shared.keyboard = now.keyboard
        return now

    async def wake(self) -> State:
        """A lock that needs only a swipe is cleared."""
        now = await self.state()
        if now.awake and not now.locked:
            return now
        await self._run("input keyevent WAKEUP; wm dismiss-keyguard")
        return await self._settled(lambda now: now.awake and not now.locked)

    async def unlocked(self) -> State:
        if (now := await self.wake()).locked:
            raise Locked
        return now

    async def front(self) -> str:
        """The app in front, provided that nothing on the screen is out of bounds."""
        now = await self.unlocked()
        floor.check_app(self._journal, now.front)
        if not self._clear(now):  # A window may be on its way out.
            now = await self._settled(self._clear, POP_UP_TRIES if SHADE in now.visible else SETTLE_TRIES)
        floor.check_app(self._journal, now.front, *now.visible)
        return now.front

    def unless_held(self, package: str) -> str:
        """For a card's app: one that is out of bounds is never granted, or brought back."""
        return "" if floor.held(self._journal, [package]) else package

    async def look(self) -> Outline:
        front = await self.front()
        for _ in range(2):
            said = (await self._run(_DUMP)).text
            if "null root node" not in said:
                break
        if not (dump := re.search(r"<hierarchy.*</hierarchy>", said, re.S)):
            if "idle state" in said:  # A video or a game is never still.
                return Outline(front)
            raise Problem(tr("Android could not describe the screen: {said}", said=one_line(said, 200)))
        try:
            seen = outline.parse(dump[0], floor.concealed(self._journal))
        except ValueError as error:
            raise Problem(
                tr("Android's description of the screen cannot be read: {error}.", error=error)
            ) from None
        floor.check_page(self._journal, seen)
        if front and seen.package != front and await self.front() != front:
            raise Differs("Another app came to the front just now. Read the screen again.")
        return seen

    async def picture(self) -> bytes:
        ran = await self._run("screencap -p 2>/dev/null")
        if not ran.output.startswith(b"\x89PNG"):
            raise Problem(tr("Android gave no screenshot. Some apps forbid them."))
        return ran.output

    async def digest(self, seen: Outline, pixels: bool) -> str:
        """`pixels`: for an app that draws its own, and whose outline never changes."""
        picture = (await self._run("screencap | md5sum")).text if pixels else ""
        return hashlib.sha256(repr((seen.lines, picture)).encode()).hexdigest()

    async def send(self, package: str, *words: str | int) -> None:
        """Run `input`, but only while `package` is in front."""
        if (front := await self.front()) != package or not front:
            raise Differs(f"{front or 'No app'} is in front, not {package}, so no input was sent.")
        ran = await self._run(shlex.join(["input", *map(str, words)]))
        if "INJECT_EVENTS" in ran.text:
            raise Problem(tr("Android refused the input. Turn on “USB debugging (Security settings)”."))
        if ran.status:  # What it printed is left out, since that can repeat a password.
            raise Problem(tr("Android's input command failed with status {status}.", status=ran.status))

    async def home(self) -> None:
        await android.act(self._context, "input", "keyevent", "HOME")

    async def open(self, package: str, fresh: bool = False) -> None:
        floor.check_app(self._journal, package)
        await self.close_shade()
        if not await apps.launch(self._context, package, fresh):
            await self.home()  # The launcher has no icon.
        await self._settled(lambda now: now.front == package)

    async def bring_back(self, package: str) -> None:
        """The owner left it to answer a card."""
        await self.close_shade()
        if (await self.state()).front != package:
            await self.open(package)

    async def close_shade(self) -> None:
        if (await self.unlocked()).front == SHADE:
            await android.act(self._context, "cmd", "statusbar", "collapse")
            await self._settled(lambda now: now.front != SHADE)

    def _clear(self, now: State) -> bool:
        return bool(now.front) and not floor.held(self._journal, now.visible)

    async def _settled(self, wanted: Callable[[State], bool], tries: int = SETTLE_TRIES) -> State:
        for _ in range(tries):
            if wanted(now := await self.state()):
                break
            await asyncio.sleep(SETTLE_SECONDS)
        return now
