"""The two Android settings that decide whether lodger stays alive."""

from dataclasses import dataclass

from agent.errors import Problem
from agent.language import phrase, tr
from device.service.supervisor import must

ANDROID_12, ANDROID_12L, ANDROID_14 = 31, 32, 34
CHILD_MONITOR = "settings_enable_monitor_phantom_procs"

ADVICE = phrase(
    "To prevent it, exempt Termux from battery optimisation and lift Android's limit on child "
    "processes. `lodger service install` leads you to both settings."
)


@dataclass(frozen=True)
class Limit:
    harm: str
    by_hand: str
    page: str | None  # the intent that opens its settings page


BATTERY = Limit(
    "Battery optimisation cuts lodger off from the network while the screen is off.",
    "In the list of all apps, set Termux, Termux:API and Termux:Boot to Don't optimise, or Unrestricted.",
    "android.settings.IGNORE_BATTERY_OPTIMIZATION_SETTINGS",
)


async def in_force() -> list[Limit]:
    """An app cannot see whether it is exempt from battery optimisation, so that one is always listed."""
    level = int((await must("getprop", "ro.build.version.sdk")).strip() or 0)
    lifted = (await must("getprop", f"persist.sys.fflag.override.{CHILD_MONITOR}")).strip() == "false"
    return [BATTERY] if level < ANDROID_12 or lifted else [BATTERY, _child_limit(level)]


def _child_limit(level: int) -> Limit:
    harm = tr("Android kills lodger when all apps together have more than 32 child processes.")
    if level >= ANDROID_14:
        by_hand = tr(
            'In Developer options, turn on "Disable child process restrictions". If they are hidden, '
            "tap Build number in About phone seven times."
        )
        return Limit(harm, by_hand, "android.settings.APPLICATION_DEVELOPMENT_SETTINGS")
    command = " ".join(lifting_command(level))
    return Limit(
        harm,
        tr("This Android has no switch for it. From a computer: `adb shell {command}`", command=command),
        None,
    )


def lifting_command(level: int) -> tuple[str, ...]:
    """For the limit on child processes: a program, "put", a place, a name and a value."""
    if level >= ANDROID_12L:
        return "settings", "put", "global", CHILD_MONITOR, "false"
    return "device_config", "put", "activity_manager", "max_phantom_processes", str(2**31 - 1)


async def open_page(intent: str) -> str:
    """Returns what to tell the owner."""
    try:
        await must("am", "start", "-a", intent)
    except Problem:
        return "The page did not open. Look for it in Android's settings."
    return "The settings page is open."
