"""Finding an app by its name, and opening it. Android's shell knows packages only, not their labels."""

import re

from agent.errors import Revealing
from agent.language import phrase, tr
from agent.toolbox import Context
from device.phone import android

LAUNCHER = ("-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER")
RESUME, RESTART = "0x10200000", "0x10008000"  # A new task: as the launcher opens it, or cleared first.

_COMPONENT = re.compile(r"^\s*([\w.]+)/([\w.$]+)\s*$", re.M)

# Well-known apps whose packages do not spell their names.
_KNOWN_AS = {
    "gmail": "gm",
    "playstore": "vending",
    "phone": "dialer",
    "messages": "messaging",
    "drive": "docs",
    "x": "twitter",
    "signal": "securesms",
    "messenger": "orca",
    "tiktok": "musically",
}


async def _icons(context: Context) -> dict[str, str]:
    """Each package that has an icon, with the activity behind its first."""
    listing = await android.read(context, "cmd", "package", "query-activities", "--brief", *LAUNCHER)
    return dict(reversed(_COMPONENT.findall(listing)))


async def find(context: Context, name: str) -> str:
    """The package of the one app that goes by `name`."""
    packages = sorted(await _icons(context))
    words = re.findall(r"\w+", name.lower())
    word = _KNOWN_AS.get("".join(words), "".join(words))
    tiers = [
        [each for each in packages if each.lower() == name.strip().lower()],
        [each for each in packages if each.lower().endswith(f".{word}")],
        [each for each in packages if word in each.lower().split(".")],
        [each for each in packages if len(word) > 2 and all(part in each.lower() for part in words)],
    ]
    match next(filter(None, tiers), []):
        case [package]:
            return package
        case []:
            doubt, choices = phrase("No app goes by {name}. Name one of these packages: {names}"), packages
        case choices:
            doubt = phrase("{name} could be any of {names}. Name the package.")
    raise Revealing(tr(doubt, name=repr(name), names=", ".join(choices)))


async def resolve(context: Context, *intent: str) -> str | None:
    """The component that would take the intent."""
    answer = await android.read(context, "cmd", "package", "resolve-activity", "--brief", *intent)
    found = _COMPONENT.search(answer)
    return f"{found[1]}/{found[2]}" if found else None


async def launch(context: Context, package: str, fresh: bool = False) -> bool:
    """False if it has no icon to open it by. Of an app with two, `resolve` would name Android's chooser."""
    if activity := (await _icons(context)).get(package):
        await start(context, *LAUNCHER, "-f", RESTART if fresh else RESUME, "-n", f"{package}/{activity}")
    return bool(activity)


async def start(context: Context, *intent: str) -> None:
    await android.act(context, "am", "start", "-W", *intent)
