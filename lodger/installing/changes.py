"""The changes that an installation can undergo. Each is safe to kill at any point."""

import filecmp
import platform
from dataclasses import replace
from pathlib import Path

from agent.errors import Problem
from agent.files import save
from agent.language import tr
from lodger.installing import building, health, launcher, sources, switching
from lodger.installing.layout import Installation, Recipe, Version
from lodger.installing.programs import say
from lodger.paths import Paths


def install(installation: Installation, paths: Paths, source: str, command: Path, termux: bool) -> str:
    source = sources.checked(source)
    launcher.check_free(command)
    with installation.changing():
        extras = known.extras if (known := installation.recipe) else []
        outcome = _bring(installation, paths, Recipe(source, termux, extras))
        launcher.write(installation, command)
    return outcome


def update(installation: Installation, paths: Paths, source: str | None = None) -> str:
    with installation.changing():
        recipe, _ = _present(installation)
        recipe = replace(recipe, source=sources.checked(source or recipe.source))
        sources.pull(recipe.source)
        return _bring(installation, paths, recipe)


def rebuild(installation: Installation) -> bool:
    """The same lodger, for the Python that runs this. False if another process got there first."""
    with installation.changing(wait=True):
        recipe, old = _present(installation)
        if old.python.exists():
            return False
        say("Python has changed, so lodger rebuilds its environment.")
        new = building.begin(installation, recipe, str(old.wheel))
        remarks = building.complete(installation, recipe, new)
        news = f"Python changed to {platform.python_version()}, so I rebuilt my environment.{remarks}"
        save(installation.news, news.encode())
        _replace_unusable(installation, new)
    return True


def add_extra(installation: Installation, name: str) -> str:
    with installation.changing():
        recipe, current = _present(installation)
        for version in filter(None, (current, installation.find("next"))):
            building.add_extra(installation, recipe, version, name)
        installation.keep(replace(recipe, extras=sorted({*recipe.extras, name})))
    return tr("The {name} extra is installed.", name=name)


def _present(installation: Installation) -> tuple[Recipe, Version]:
    recipe, current = installation.recipe, installation.find("current")
    if not (recipe and current):
        raise Problem(
            tr("The installation in {root} is incomplete. Run install.sh again.", root=installation.root)
        )
    return recipe, current


def _bring(installation: Installation, paths: Paths, recipe: Recipe) -> str:
    old = installation.find("current")
    if old and not old.python.exists():
        old = None
    new = building.begin(installation, recipe, recipe.source)
    if old and filecmp.cmp(old.wheel, new.wheel, shallow=False) and _works(old):
        installation.dismiss("next")
        installation.keep(recipe)
        return tr("lodger {version} is up to date.", version=old.number)

    remarks = building.complete(installation, recipe, new)
    say("Checking its health…")
    try:
        health.check_starts(new)
        if old:
            health.check_opens(new, paths)
    except Problem as problem:
        if old:
            failure = tr(
                "lodger {new} failed its health check, so it was rolled back: "
                "{old} stays, with the journal untouched.",
                new=new.number,
                old=old.number,
            )
        else:
            failure = f"lodger {new.number} failed its health check."
        raise Problem(f"{failure} {problem}") from None

    installation.keep(recipe)
    if not old:
        _replace_unusable(installation, new)
        return tr("Installed lodger {version}.{remarks}", version=new.number, remarks=remarks)
    save(new.folder / switching.REMARKS, remarks.encode())
    installation.appoint("next", new)
    if switching.settle(installation, paths, starting=False):
        return tr(
            "Updated lodger from {old} to {new}.{remarks}", old=old.number, new=new.number, remarks=remarks
        )
    return tr(
        "lodger {version} passed its health check. It takes over as soon as no run is at work.",
        version=new.number,
    )


def _works(version: Version) -> bool:
    try:
        health.check_starts(version)
    except Problem:
        return False
    return True


def _replace_unusable(installation: Installation, new: Version) -> None:
    installation.dismiss("trial", "next", "previous")
    installation.appoint("current", new)
