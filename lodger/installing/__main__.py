"""What install.sh, the launcher and the service call. Launchers outlive versions, so keep these forms."""

import argparse
import sys
from pathlib import Path

from agent.errors import Problem
from agent.files import save
from agent.language import speak
from lodger.installing import changes, switching
from lodger.installing.layout import Installation
from lodger.installing.programs import run
from lodger.lock import try_lock
from lodger.paths import Paths


def _perform(asked: argparse.Namespace) -> str:
    installation, paths = Installation(asked.root.resolve()), Paths.find()
    # An install prints to a terminal, and a rebuild runs from a wheel, where no catalogue can be opened.
    if asked.change not in ("install", "rebuild") and installation.language.exists():
        speak(installation.language.read_text())
    match asked.change:
        case "install":
            outcome = changes.install(installation, paths, asked.source, asked.launcher, asked.termux)
            if installation.find("next"):
                _ask_to_restart(installation, paths)
            return outcome
        case "update":
            return changes.update(installation, paths)
        case "rebuild":
            if changes.rebuild(installation):
                _ask_to_restart(installation, paths)
        case "extra":
            return changes.add_extra(installation, asked.name)
        case _:
            _settle(installation, paths)
    return ""


def _ask_to_restart(installation: Installation, paths: Paths) -> None:
    if lock := try_lock(paths):
        lock.close()
    elif current := installation.find("current"):
        run("Asking lodger to restart", *current.module("lodger", "update", "--take-over"))


def _settle(installation: Installation, paths: Paths) -> None:
    with installation.changing(wait=True):
        try:
            switching.settle(installation, paths, starting=True)
        except Problem as problem:
            save(installation.news, f"⚠️ {problem}".encode())
            raise


def main() -> None:
    parser = argparse.ArgumentParser(prog="lodger.installing")
    parser.add_argument("change", choices=["install", "update", "rebuild", "extra", "settle"])
    parser.add_argument("root", type=Path)
    parser.add_argument("--source")
    parser.add_argument("--launcher", type=Path)
    parser.add_argument("--termux", action="store_true")
    parser.add_argument("--name")
    try:
        if outcome := _perform(parser.parse_args()):
            print(outcome)
    except (Problem, OSError) as problem:
        sys.exit(f"lodger: {problem}")
    except KeyboardInterrupt:
        sys.exit("lodger: interrupted. It is safe to run this again.")


main()
