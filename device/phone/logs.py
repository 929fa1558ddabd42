"""Android's log."""

import re
from typing import Annotated, Literal

from pydantic import Field

from agent.errors import Problem
from agent.language import phrase
from agent.toolbox import Context, Plan, Tool
from device.phone import android
from device.phone.plans import Limit, Line, listing, personal
from device.screen.floor import held

SEARCHED = 20_000
SYSTEM = 1000  # a uid that many packages share

_ENTRY = re.compile(r"^(\d\d-\d\d [\d:]{8})\.\d+ +(\w+) +\d+ +\d+ ([VDIWEF] .*)", re.M)


async def logcat(
    context: Context,
    package: Line = "",
    tag: Annotated[str, Field(pattern=r"^(\w[\w./$-]*)?$")] = "",
    level: Literal["verbose", "debug", "info", "warn", "error", "fatal"] = "info",
    pattern: Line = "",
    limit: Limit = 60,
) -> Plan:
    """The newest log lines at or above level. pattern is a regular expression."""
    journal = context.agent.journal
    if name := held(journal, [package]):
        raise Problem(f"Refused: this is {name}, whose log no tool reads.")

    async def perform() -> str:
        packages = await android.packages(context)
        if package and package not in packages:
            raise Problem(f"No app has the package name {package}. list_apps finds it.")
        closed = {uid for name, uid in packages.items() if uid != SYSTEM and held(journal, [name])}
        flags = ["-t", str(SEARCHED), "-v", "threadtime", "-v", "uid", *["-e", pattern] * bool(pattern)]
        filters = [f"{tag or '*'}:{level[0].upper()}", *["*:S"] * bool(tag)]
        entries = [
            f"{time} {text}"
            for time, user, text in _ENTRY.findall(await android.read(context, "logcat", *flags, *filters))
            if (uid := android.uid_of(user)) not in closed and (not package or uid == packages[package])
        ]
        return listing(entries, limit, f"None of the last {SEARCHED:,} lines matches.", keep_last=True)

    return Plan(personal(phrase("Read Android's log"), package, tag, pattern), perform)


TOOLS = (Tool(logcat, untrusted=True),)
