"""Making an environment: the one way, for an install, an update and a rebuild."""

import os
import sys
import tempfile
import time
from pathlib import Path

from agent.errors import Problem
from agent.language import tr
from lodger.installing import pydantic_core, sources
from lodger.installing.layout import Installation, Recipe, Version
from lodger.installing.programs import run, say


def begin(installation: Installation, recipe: Recipe, source: str) -> Version:
    """An empty environment that holds the source's wheel."""
    say("Making an environment…")
    version = Version(Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M-"), dir=installation.versions)))
    # By its real name (python3.14), so that the link to it breaks when an upgrade takes that Python away.
    python = Path(sys.executable).resolve()
    shared = ["--system-site-packages"] if recipe.termux else []  # cryptography comes from pkg
    run(tr("Making an environment"), python, "-I", "-m", "venv", *shared, version.folder)
    sources.fetch_wheel(source, version)
    return version


def complete(installation: Installation, recipe: Recipe, version: Version) -> str:
    """Install the wheel and the extras. Returns a remark on each extra that had to be left out."""
    say(f"Installing lodger {version.number} and its libraries…")
    if recipe.termux:
        pydantic_core.provide(version, installation.wheels)
    _install(installation, recipe, version, tr("Installing lodger"), str(version.wheel))
    remarks = ""
    for name in recipe.extras:
        try:
            add_extra(installation, recipe, version, name)
        except Problem:
            remarks += " " + tr(
                "The {name} extra could not be installed; /extras {name} tries again.", name=name
            )
    os.sync()  # A link to this version must not reach the disk before its files do.
    return remarks


def add_extra(installation: Installation, recipe: Recipe, version: Version, name: str) -> None:
    """Whatever is installed already stays as it is, so this is safe under a running lodger."""
    listed = run(tr("Listing the libraries"), *version.module("pip", "list", "--format=freeze"))
    pins = version.folder / "pins.txt"
    pins.write_text(listed)
    wanted = f"{version.wheel}[{name}]"
    _install(
        installation,
        recipe,
        version,
        tr("Installing the {name} extra", name=name),
        "--constraint",
        str(pins),
        wanted,
    )


def _install(installation: Installation, recipe: Recipe, version: Version, purpose: str, *what: str) -> None:
    wheels = "--only-binary=:all:" if recipe.termux else "--prefer-binary"
    run(
        purpose,
        *version.module("pip", "install", wheels, "--find-links", installation.wheels.as_uri(), *what),
    )
