"""pydantic-core has no Android wheel upstream. One is fetched or built once, and kept for later versions."""

import email
import os
import re
import zipfile
from pathlib import Path

from agent.language import tr
from lodger.installing.layout import Version
from lodger.installing.programs import run, say, succeeds

TERMUX_USER_REPOSITORY = "https://termux-user-repository.github.io/pypi/"
BUILD_SECONDS = 3 * 3600


def provide(version: Version, wheels: Path) -> None:
    """Each pydantic needs one exact core, and pip goes back to the newest pydantic whose core it can get."""
    pydantic = _requirement(version.wheel, "pydantic")
    download = version.module("pip", "download", "--no-deps", "--only-binary=:all:", "--dest")

    def at_hand() -> bool:
        options = ("--dry-run", "--only-binary=:all:", "--find-links", wheels.as_uri())
        return succeeds(*version.module("pip", "install", *options, pydantic))

    # First, so that a dead network is not mistaken for a missing wheel.
    run(tr("Fetching pydantic"), *download, version.folder, pydantic)
    if at_hand():
        return
    index = os.environ.get("LODGER_TERMUX_WHEELS", TERMUX_USER_REPOSITORY)
    if not (succeeds(*download, wheels, "--index-url", index, "pydantic-core>=2") and at_hand()):
        _compile(version, _requirement(next(version.folder.glob("pydantic-*.whl")), "pydantic-core"), wheels)


def _compile(version: Version, core: str, wheels: Path) -> None:
    say("No ready-made pydantic-core fits this Python, so it is built, once. Allow 10 to 20 minutes or more.")
    run(tr("Taking the wake lock"), "termux-wake-lock")
    run(tr("Installing Rust"), "pkg", "install", "-y", "rust")
    command = version.module("pip", "wheel", "--no-deps", "--wheel-dir", wheels, core)
    # Few jobs, because Android kills an app's children past 32, and those that use much CPU.
    settings = {"ANDROID_API_LEVEL": "24", "CARGO_BUILD_JOBS": "2"}
    run(tr("Building pydantic-core"), *command, seconds=BUILD_SECONDS, **settings)


def _requirement(wheel: Path, name: str) -> str:
    with zipfile.ZipFile(wheel) as archive:
        metadata = next(each for each in archive.namelist() if each.endswith(".dist-info/METADATA"))
        needs: list[str] = email.message_from_bytes(archive.read(metadata)).get_all("Requires-Dist", [])
    return next(need for need in needs if re.match(rf"{name}(?![\w-])", need.replace("_", "-")))
