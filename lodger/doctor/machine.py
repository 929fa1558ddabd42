"""Checks of lodger's own files and of the programs that it runs."""

import asyncio
import errno
import os
import shutil
import sqlite3
import tempfile
import time
from datetime import datetime
from pathlib import Path

from agent.errors import Problem
from agent.hosts.programs import run_program
from agent.language import phrase
from agent.secrets import Secrets
from agent.workspace import workspace_folder
from agent.zones import device_zone, zone_named
from device.termux import on_phone
from lodger import config
from lodger.backup.layout import reading
from lodger.doctor.checks import Finding, Patient

LOW_MEGABYTES = 200
JOURNAL_SECONDS = 12
FREE_SPACE = phrase("Free some space: /storage shows what lodger can spare.")


async def settings(patient: Patient) -> Finding:
    try:
        config.load(patient.paths.config)
    except Problem:
        fix = phrase("Correct config.toml. `lodger setup` names the faulty line or setting.")
        return Finding("fail", phrase("The config file is not valid."), fix=fix)
    return Finding("ok", phrase("It is valid."))


async def keys(patient: Patient) -> Finding:
    try:
        Secrets(patient.paths.state)
    except Problem:
        fix = phrase(
            "Restore a backup made with --keys, or delete `key` and `secrets` and run `lodger setup`."
        )
        return Finding("fail", phrase("The stored keys cannot be opened."), fix=fix)
    if patient.paths.state.exists() and patient.paths.state.stat().st_mode & 0o077:
        return Finding(
            "warn", phrase("Other users can enter the state folder."), fix=phrase("Run `chmod 700` on it.")
        )
    return Finding("ok", phrase("They open."))


async def journal(patient: Patient) -> Finding:
    if not (path := patient.paths.journal).exists():
        return Finding("skip", phrase("lodger has not run yet."))
    try:
        if await asyncio.to_thread(_is_whole, path):
            return Finding("ok", phrase("It is whole, at {size} kB."), size=path.stat().st_size / 1000)
    except sqlite3.Error as error:
        if error.sqlite_errorname == "SQLITE_INTERRUPT":
            return Finding(
                "unknown", phrase("It is too large to read through in {seconds} s."), seconds=JOURNAL_SECONDS
            )
        if not error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            fix = phrase("Free some space, and check that you own the state folder and can write to it.")
            return Finding(
                "fail",
                phrase("It cannot be opened (SQLite error {code})."),
                code=error.sqlite_errorcode,
                fix=fix,
            )
    fix = phrase(
        "Run `lodger service stop` and `lodger restore FILE`, or move journal.db away to start afresh."
    )
    return Finding("fail", phrase("It is corrupt."), fix=fix)


def _is_whole(path: Path) -> bool:
    deadline = time.monotonic() + JOURNAL_SECONDS
    with reading(path) as connection:
        connection.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
        return bool(connection.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))


def try_writing(folder: Path) -> None:
    with tempfile.NamedTemporaryFile(dir=folder, prefix=".lodger-", buffering=0) as file:
        file.write(bytes(4096))
        os.fsync(file.fileno())


async def storage(patient: Patient) -> Finding:
    try:
        patient.paths.prepare()
        await asyncio.to_thread(try_writing, patient.paths.state)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return Finding("fail", phrase("The disk is full."), fix=FREE_SPACE)
        return Finding(
            "fail",
            phrase("The state folder is not writable."),
            fix=phrase("Own it, and run `chmod 700` on it."),
        )
    free = shutil.disk_usage(patient.paths.state).free / 1e6
    if free < LOW_MEGABYTES:
        return Finding("warn", phrase("Only {size} MB are free."), size=free, fix=FREE_SPACE)
    return Finding("ok", phrase("It is writable, with {size} MB free."), size=free)


async def shell(patient: Patient) -> Finding:
    workspace = workspace_folder(patient.config.agent.workspace)
    try:
        workspace.mkdir(parents=True, exist_ok=True)
        await asyncio.to_thread(try_writing, workspace)
    except OSError:
        return Finding(
            "fail",
            phrase("The workspace is not writable."),
            fix=phrase("Set agent.workspace to your own folder."),
        )
    if await _answer("bash", "-c", "echo $((6 * 7))", cwd=str(workspace)) != "42":
        return Finding("fail", phrase("bash does not run."), fix=_how_to_install(), package="bash")
    return Finding("ok", phrase("A command ran in the workspace."))


async def git(_: Patient) -> Finding:
    with tempfile.TemporaryDirectory() as folder:
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        await _answer("git", "init", "--bare", folder, env=env)
        if not Path(folder, "HEAD").exists():
            return Finding(
                "fail", phrase("git cannot make a repository."), fix=_how_to_install(), package="git"
            )
    return Finding("ok", phrase("It made a repository."))


async def _answer(*command: str, cwd: str | None = None, env: dict[str, str] | None = None) -> str:
    try:
        return (await run_program(*command, seconds=10, cwd=cwd, env=env)).text.strip()
    except (Problem, OSError):
        return ""


def _how_to_install() -> str:
    if on_phone():
        return phrase("Run `pkg install {package}`.")
    return phrase("Install {package} with the package manager.")


async def zone(patient: Patient) -> Finding:
    chosen = patient.config.agent.timezone
    try:
        own = await asyncio.to_thread(device_zone)
    except (Problem, LookupError, ValueError):
        if not chosen:
            return Finding(
                "fail",
                phrase("The device names no time zone."),
                fix=phrase("Set agent.timezone in the config."),
            )
        return Finding("ok", phrase("It is set in the config."))
    if chosen and datetime.now(zone_named(chosen)).utcoffset() != datetime.now(own).utcoffset():
        fix = phrase("Unless you mean that, remove agent.timezone from the config.")
        return Finding("warn", phrase("The config's zone differs from the device's."), fix=fix)
    return Finding("ok", phrase("lodger keeps the device's time."))
