"""Installed apps."""

import asyncio
import base64
import contextlib
import hashlib
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import phrase, tr
from agent.text import one_line
from agent.toolbox import Context, Plan, Tool
from agent.tools.places import action_on, risky
from device.phone import android
from device.phone.plans import Line, control, has, listing, local_file
from device.screen.floor import held

Package = Annotated[str, Field(pattern=r"^[A-Za-z][\w.]*$", max_length=255)]

MAX_APK_BYTES = 300_000_000
CHUNK_BYTES = 72_000  # In base64, this fits in one command.


async def list_apps(context: Context, query: Line = "", system: bool = False) -> Plan:
    """The package names of the owner's apps. With a query or system, preinstalled ones count too."""

    async def perform() -> str:
        names = await android.packages(context, *(() if system or query else ("-3",)))
        return listing(sorted(name for name in names if has(name, query)), 600, "No app matches.")

    return Plan(Action(tr("List apps"), Effect.READ, query), perform)


async def stop_app(context: Context, package: Package) -> Plan:
    """Force-stop an app."""
    await _require(context, package)
    action = control(phrase("Force-stop an app"), package)
    if package not in await android.packages(context, "-3"):
        action = replace(
            action, risk=tr("It stops a part of the system, which can cut the link to Telegram.")
        )

    async def perform() -> str:
        await android.act(context, "am", "force-stop", package)
        return f"Stopped {package}."

    return Plan(_guarded(context, action, package), perform)


async def uninstall_app(context: Context, package: Package) -> Plan:
    """Uninstall an app, with its data."""
    await _require(context, package)

    async def perform() -> str:
        await _package_manager(context, "uninstall", package)
        return f"Uninstalled {package}."

    action = risky(
        control(phrase("Uninstall an app"), package), tr("It deletes the app and its data for good.")
    )
    return Plan(_guarded(context, action, package), perform)


async def install_app(context: Context, path: str, update: bool = False) -> Plan:
    """Install an APK file. update lets it replace an installed app."""
    place = await local_file(context, path)
    apk = Path(place.path)
    digest = await asyncio.to_thread(_digest, apk, place.name)

    async def perform() -> str:
        staged = f"/data/local/tmp/lodger-{context.call.id}.apk"
        try:
            await _stage(context, apk, staged)
            if not (await android.read(context, "sha256sum", staged)).startswith(digest):
                raise Problem(f"{place.name} changed while it was copied, so it was not installed.")
            await _package_manager(context, "install", "-r" if update else "-R", staged)
        finally:
            with contextlib.suppress(Problem):
                await android.act(context, "rm", "-f", staged)
        return f"Installed {place.name}."

    action = action_on(tr("Install an app"), Effect.DEVICE, context.workspace, place)
    risk = (
        tr("It can replace and stop any app, even Termux or Telegram.")
        if update
        else tr("It puts new code on the phone.")
    )
    return Plan(replace(risky(action, risk), detail=f"SHA-256 {digest}", always_asks=update), perform)


def _guarded(context: Context, action: Action, package: str) -> Action:
    if name := held(context.agent.journal, [package]):
        return replace(
            risky(action, tr("It acts on {name}, which you or lodger may depend on.", name=name)),
            always_asks=True,
        )
    return action


async def _require(context: Context, package: str) -> None:
    if package not in await android.packages(context):
        raise Problem(f"No app has the package name {package}. list_apps finds it.")


async def _package_manager(context: Context, *arguments: str) -> None:
    if "Success" not in (answer := await android.act(context, "pm", *arguments, seconds=180)):
        raise Problem(f"Android did not confirm it. {one_line(answer, 200)}")


def _digest(apk: Path, name: str) -> str:
    if not apk.is_file() or apk.stat().st_size > MAX_APK_BYTES or not zipfile.is_zipfile(apk):
        raise Problem(f"{name} is not an APK file of up to {MAX_APK_BYTES // 1_000_000} MB.")
    with apk.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


async def _stage(context: Context, apk: Path, staged: str) -> None:
    """The shell user cannot read Termux's files, and in shared storage other apps could."""
    await android.script(context, f": >{staged}")
    with apk.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            await android.script(context, f"echo {base64.b64encode(chunk).decode()} | base64 -d >>{staged}")


TOOLS = (Tool(list_apps), Tool(install_app), Tool(uninstall_app), Tool(stop_app))
