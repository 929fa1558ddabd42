"""What the sampler can read, how often it does by default, and what that costs."""

import asyncio
import hashlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from agent.core import Agent
from agent.errors import Problem
from agent.language import phrase, tr
from device import termux
from device.phone.plans import quoted
from scheduler.triggers.privacy import without_codes

if TYPE_CHECKING:
    from scheduler.triggers.conditions import Condition

SMS_WINDOW, MAX_FILES = 100, 10_000
STILL_SECONDS = 2
UNFINISHED = (".part", ".crdownload", ".tmp")


@dataclass(frozen=True)
class Arrival:
    """A message, a notification, a file or a boot."""

    key: str
    app: str = ""
    sender: str = ""
    text: str = ""
    ready: bool = True

    @property
    def for_model(self) -> str:
        if not self.app:
            return f"File: {quoted(self.text)}"
        # A notification's title is its sender in a chat app, but elsewhere it may be a code, or announce one.
        if self.app == "SMS":
            return f"SMS from {quoted(self.sender)}: {quoted(without_codes(self.text))}"
        return f"{self.app}: {quoted(without_codes(f'{self.sender}: {self.text}'))}"


def _key(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]


async def messages(agent: Agent, _: str) -> list[Arrival]:
    """Oldest first."""
    return [
        Arrival(
            _key(each["_id"], each.get("number"), each.get("body")),
            "SMS",
            f"{each.get('sender', '')} {each.get('number') or ''}".strip(),
            each.get("body") or "",
        )
        for each in await termux.read("sms-list", "-t", "inbox", "-l", str(SMS_WINDOW))
    ]


async def notifications(agent: Agent, _: str = "") -> list[Arrival]:
    from device.screen.floor import held

    found = {}
    for each in await termux.read("notification-list"):
        app = each["packageName"]
        title = each["title"]
        text = "\n".join(each.get("lines") or [each["content"]])
        if (title or text) and not held(agent.journal, [app]):
            key = _key(app, title, text, each["when"][-5:])  # The hour moves with the time zone.
            found[key] = Arrival(key, app, title, text)
    return list(found.values())


async def files(agent: Agent, folder: str) -> list[Arrival]:
    def listing() -> list[Arrival]:
        if len(names := [each.name for each in Path(folder).iterdir()]) > MAX_FILES:
            raise Problem(
                tr(
                    "{folder} holds over {limit:,} entries, too many to watch.",
                    folder=folder,
                    limit=MAX_FILES,
                )
            )
        paths = [Path(folder, name) for name in names if name[0] != "." and not name.endswith(UNFINISHED)]
        return [
            Arrival(_key(path.name), text=str(path).encode(errors="replace").decode(), ready=_still(path))
            for path in paths
            if path.is_file()
        ]

    return await asyncio.to_thread(listing)


def _still(file: Path) -> bool:
    return abs(time.time() - file.stat().st_mtime) > STILL_SECONDS


async def boots(agent: Agent, _: str) -> list[Arrival]:
    return [Arrival(_key(Path("/proc/sys/kernel/random/boot_id").read_text()))]


async def front_app(agent: Agent, _: str) -> str | None:
    from device import shizuku
    from device.screen import state

    ran = await shizuku.of(agent).run(
        state.COMMAND, seconds=20, root_allowed=agent.projects.default.root_allowed
    )
    now = state.parse(ran.text)
    return (now.front or None) if now.awake and not now.locked else ""


@dataclass(frozen=True)
class Source:
    name: str
    seconds: int  # between readings; 0: it is read once, when lodger starts
    cost: str  # of one reading
    read: Callable[[Agent, str], Awaitable[Any]]  # the text is a folder, for the one source that takes it
    personal: bool = False
    brings_text: bool = False  # that somebody else wrote


class Kind(NamedTuple):
    """A state fires when it begins, or `on_ending`. Without `holds`, each new arrival fires."""

    source: Source
    wording: str
    cause: str  # for the title of a run
    holds: Callable[["Condition", Any, bool | None], bool | None] | None = (
        None  # None: the reading cannot tell
    )
    on_ending: bool = False
    needs: str = ""
    filters: tuple[str, ...] = ()


_CALL = phrase("a short Termux:API call")

BATTERY = Source(phrase("the battery"), 120, _CALL, lambda *_: termux.read("battery-status"))
WIFI = Source(phrase("the Wi-Fi network"), 120, _CALL, lambda *_: termux.read("wifi-connectioninfo"))
PLACE = Source(
    phrase("the location"),
    300,
    phrase("a network location fix, the dearest reading there is"),
    lambda *_: termux.read("location", "-p", "network", "-r", "once", seconds=20),
    personal=True,
)
SMS = Source(phrase("your SMS"), 60, _CALL, messages, personal=True, brings_text=True)
NOTIFICATIONS = Source(
    phrase("your notifications"), 60, _CALL, notifications, personal=True, brings_text=True
)
APP = Source(
    phrase("the app in front"),
    15,
    phrase("a few dumpsys calls in the privileged shell"),
    front_app,
    personal=True,
)
FILES = Source(phrase("the folder"), 60, phrase("a folder listing, next to nothing"), files, brings_text=True)
BOOT = Source(phrase("the boot id"), 0, "", boots)
