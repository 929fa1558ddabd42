"""Lifting the two Android limits that get lodger killed or cut off."""

from agent.errors import Problem
from agent.language import tr
from device.service.limits import ANDROID_12, ANDROID_12L, lifting_command
from device.shizuku.privileged import Privileged

APPS = ("com.termux", "com.termux.api", "com.termux.boot", "moe.shizuku.privileged.api")
SECONDS = 20


async def lift(shell: Privileged) -> str:
    """Returns what to tell the owner. Each change is read back, as these programs can fail with status 0."""
    level = int(await shell.call("getprop", "ro.build.version.sdk", seconds=SECONDS))
    lines = []
    for change in (_exempt_apps(shell), _lift_child_limit(shell, level)):
        try:
            lines.append(await change)
        except Problem as problem:
            lines.append(str(problem))
    return "\n".join(lines)


async def _exempt_apps(shell: Privileged) -> str:
    whitelist = ("dumpsys", "deviceidle", "whitelist")
    await shell.call(*whitelist, *(f"+{app}" for app in APPS), seconds=SECONDS)
    listed = await shell.call(*whitelist, seconds=SECONDS)
    if not (exempt := [app for app in APPS if f",{app}," in listed]) or exempt[0] != APPS[0]:
        return tr("Android did not exempt Termux from battery optimisation. Do it in Settings > Apps.")
    return tr("Exempt from battery optimisation: {names}.", names=", ".join(exempt))


async def _lift_child_limit(shell: Privileged, level: int) -> str:
    if level < ANDROID_12:
        return tr("This Android has no limit on child processes.")
    program, _, place, name, value = command = lifting_command(level)
    await shell.call(*command, seconds=SECONDS)
    if (await shell.call(program, "get", place, name, seconds=SECONDS)).strip() != value:
        return tr("Android did not lift the limit on child processes.")
    if level >= ANDROID_12L:
        return tr("The limit on child processes is lifted.")
    return tr("The limit on child processes is lifted. Android 12 may restore it.")
