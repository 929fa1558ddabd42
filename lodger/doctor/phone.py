"""Checks of what Android must allow. What only a privileged shell can read is unknown without one."""

import asyncio
import re
from pathlib import Path
from typing import LiteralString

from agent.errors import Problem
from agent.hosts.programs import Missing, TimedOut, run_program
from agent.language import phrase
from device import termux
from device.service import limits
from lodger.doctor.checks import Finding, Patient
from lodger.doctor.machine import try_writing

INSTALL = phrase("Run `lodger service install`.")
NO_SHELL = phrase("Only a privileged shell can tell.")
BACKENDS: tuple[LiteralString, ...] = ("rish", "adb", "su")


async def shared_storage(_: Patient) -> Finding:
    try:
        await asyncio.to_thread(try_writing, Path.home() / "storage/downloads")
    except OSError:
        return Finding(
            "fail",
            phrase("Downloads is out of reach."),
            fix=phrase("Run `termux-setup-storage` and allow it."),
        )
    return Finding("ok", phrase("Downloads is writable."))


async def termux_api(_: Patient) -> Finding:
    try:
        await termux.read("battery-status")
    except Missing:
        return Finding(
            "fail", phrase("Its programs are missing."), fix=phrase("Run `pkg install termux-api`.")
        )
    except TimedOut:
        return Finding("fail", phrase("The app does not answer."), fix=termux.CHECK_THE_APP)
    except Problem:
        return Finding("fail", phrase("The app gave no reading."), fix=termux.CHECK_THE_APP)
    return Finding("ok", phrase("It read the battery."))


async def privileged_shell(patient: Patient) -> Finding:
    backend = await patient.android("backend")
    for known in BACKENDS:
        if backend == known:
            return Finding("ok", phrase("{backend} answers."), backend=known)
    return Finding(
        "warn",
        phrase("None answers."),
        fix=phrase("It is optional. Send /shizuku to set one up, or see /access."),
    )


async def wake_lock(patient: Patient) -> Finding:
    """Taking the lock to see whether that works would undo the battery saver."""
    lock = await patient.ask_service("wake_lock") or {}
    if lock.get("saving"):
        return Finding(
            "warn",
            phrase("The battery saver gave it up, so answers are late."),
            fix=phrase("Charge the phone."),
        )
    held = await patient.android("wake locks")
    if "Wake Locks: " not in held:
        if lock.get("taken"):
            return Finding(
                "ok", phrase("The service took it. Only a privileged shell can tell if it still holds.")
            )
        fix = phrase('Termux\'s notification should say "wake lock held". If not, run `termux-wake-lock`.')
        return Finding("unknown", NO_SHELL, fix=fix)
    if "termux:service-wakelock" not in held:
        return Finding("fail", phrase("Termux holds none."), fix=phrase("Run `termux-wake-lock`."))
    return Finding("ok", phrase("Termux holds it."))


async def battery_exemption(patient: Patient) -> Finding:
    fix = phrase("In Settings > Apps, set Battery to Unrestricted for Termux, Termux:API and Termux:Boot.")
    exempt = re.findall(r"^[\w-]+,([\w.]+),", await patient.android("exempt apps"), re.M)
    if not exempt:
        return Finding("unknown", NO_SHELL, fix=fix)
    if "com.termux" not in exempt:
        return Finding("fail", phrase("Android may cut Termux off when the screen is dark."), fix=fix)
    if "com.termux.api" not in exempt:
        return Finding("warn", phrase("Termux is exempt, but Termux:API is not."), fix=fix)
    return Finding("ok", phrase("Termux and Termux:API are exempt."))


async def child_limit(patient: Patient) -> Finding:
    if not (limit := next((each for each in await limits.in_force() if each is not limits.BATTERY), None)):
        return Finding("ok", phrase("It is lifted, or this Android has none."))
    if await android_level() == limits.ANDROID_12:
        reading, lifted = "child limit", r"=\d{3}"
    else:
        reading, lifted = "child monitor", r"\bfalse\b"
    if re.search(lifted, setting := await patient.android(reading)):
        return Finding("ok", phrase("It is lifted."))
    if not setting:
        return Finding(
            "unknown", phrase("Android may kill lodger past 32 child processes."), fix=limit.by_hand
        )
    return Finding("warn", limit.harm, fix=limit.by_hand)


async def boot(patient: Patient) -> Finding:
    if not (Path.home() / ".termux/boot/lodger").is_file():
        return Finding("fail", phrase("There is no boot script."), fix=INSTALL)
    fix = phrase("Install Termux:Boot from the same source as Termux, and open it once.")
    if not (packages := (await patient.android("apps")).split()):
        return Finding(
            "unknown", phrase("The script is there, but the Termux:Boot app cannot be seen."), fix=fix
        )
    if "package:com.termux.boot" not in packages:
        return Finding("fail", phrase("The Termux:Boot app is missing."), fix=fix)
    return Finding("ok", phrase("The script and the Termux:Boot app are there."))


async def watchdog(_: Patient) -> Finding:
    try:
        jobs = await termux.call("job-scheduler", "-p")
    except Problem:
        jobs = ""
    if not jobs.strip():
        return Finding("skip", phrase("It needs Termux:API."))
    if not re.search(r"^Pending Job \d+: .*watchdog", jobs, re.M):
        return Finding("fail", phrase("No job would revive lodger."), fix=INSTALL)
    return Finding("ok", phrase("Its job is pending."))


async def android_level() -> int:
    """0 if it is not known."""
    try:
        return int((await run_program("getprop", "ro.build.version.sdk", seconds=5)).text)
    except (Problem, ValueError):
        return 0
