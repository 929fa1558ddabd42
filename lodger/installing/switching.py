"""Going from one version to another. It needs the journal's lock, so nothing is acknowledged meanwhile."""

from agent.errors import Problem
from agent.files import save
from agent.language import tr
from lodger.installing import health
from lodger.installing.layout import Installation, Version
from lodger.lock import try_lock
from lodger.paths import Paths

REMARKS = "remarks.txt"  # in a version's folder: what the owner should know about its build


def settle(installation: Installation, paths: Paths, starting: bool) -> bool:
    """Switch to a version that waits, or leave one that died on trial. False if a lodger is running."""
    if not (lock := try_lock(paths)):
        return False
    with lock:
        old, new = installation.find("current"), installation.find("next")
        if old and new:
            _switch(installation, paths, old, new, starting)
        elif old and installation.find("trial"):
            _roll_back(installation, paths, old)
    return True


def _switch(installation: Installation, paths: Paths, old: Version, new: Version, starting: bool) -> None:
    """A kill before the last step leaves the old version in place, and all this is done again."""
    if paths.journal.exists():
        draft = paths.journal_before_update.with_suffix(".part")
        draft.unlink(missing_ok=True)
        try:
            health.copy_journal(paths.journal, draft)
        except Problem as problem:
            draft.unlink(missing_ok=True)
            installation.dismiss("trial", "next")
            raise Problem(
                tr("lodger was not updated. {problem} Free some space and try again.", problem=problem)
            ) from None
        draft.replace(paths.journal_before_update)
    installation.appoint("previous", old)
    if starting:
        installation.appoint("trial", new)
    remarks = (new.folder / REMARKS).read_text()
    save(
        installation.news,
        tr(
            "✅ Updated lodger from {old} to {new}.{remarks}", old=old.number, new=new.number, remarks=remarks
        ).encode(),
    )
    (installation.root / "next").replace(installation.root / "current")


def _roll_back(installation: Installation, paths: Paths, failed: Version) -> None:
    """A version on trial has neither polled nor run anything, so the backup lacks none of that."""
    old = installation.find("previous")
    if old and old != failed:
        try:
            health.check_opens(old, paths)
        except Problem:  # It was migrated, or damaged.
            _restore_journal(paths)
        text = tr(
            "⚠️ lodger {failed} crashed as it started, so I rolled back to {old}. `lodger service "
            "logs` shows the error.",
            failed=failed.number,
            old=old.number,
        )
        save(installation.news, text.encode())
        installation.appoint("current", old)
    installation.dismiss("trial")


def _restore_journal(paths: Paths) -> None:
    """The journal that is displaced is kept, with its write-ahead log."""
    if not paths.journal_before_update.exists():
        return
    for suffix in ("-shm", "-wal", ""):
        displaced, kept = (paths.state / f"{name}.db{suffix}" for name in ("journal", "journal-rolled-back"))
        kept.unlink(missing_ok=True)
        if displaced.exists():
            save(kept, displaced.read_bytes())
            if suffix:
                displaced.unlink()
    paths.journal_before_update.replace(paths.journal)
