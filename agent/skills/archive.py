"""Taking one skill out of a ZIP that anybody may have made."""

import io
import shutil
import stat
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from agent.errors import Problem
from agent.files import save
from agent.language import tr
from agent.skills import format
from agent.text import decoded, one_line, printable

MAX_ARCHIVE, MAX_ENTRIES = 20_000_000, 10_000
MAX_SKILL, MAX_FILES = 10_000_000, 200


class File(NamedTuple):
    content: bytes
    runs: bool


class Package(NamedTuple):
    name: str
    files: dict[str, File]


def unpack(content: bytes, wanted: str, fallback_name: str) -> Package:
    # Opening it builds an object for each entry, so their signatures are counted first.
    if len(content) > MAX_ARCHIVE or content.count(b"PK\1\2") > MAX_ENTRIES:
        raise Problem(
            tr("It is over {bytes:,} bytes or {files:,} files.", bytes=MAX_ARCHIVE, files=MAX_ENTRIES)
        )
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return _choose(archive, format.slug(wanted), format.slug(fallback_name))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise Problem(tr("It cannot be read as a ZIP: {error}", error=one_line(str(error)))) from None


def _choose(archive: zipfile.ZipFile, wanted: str, fallback_name: str) -> Package:
    entries: dict[PurePosixPath, zipfile.ZipInfo] = {}
    for entry in archive.infolist():
        name = entry.filename.replace("\\", "/")
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts:
            raise Problem(tr("{name} leads out of the archive.", name=printable(name)))
        if not name.endswith("/") and not {"__MACOSX", ".DS_Store", ".git"} & {*path.parts}:
            entries[path] = entry
    mains = [path for path in entries if path.name.lower() == format.FILE.lower()]
    found = {}
    for path in sorted(mains, key=lambda path: -len(path.parts))[-MAX_FILES:]:
        if not stat.S_ISLNK(entries[path].external_attr >> 16):
            text = format.parse(decoded(_read(archive, entries[path], 4000)))
            found[text.name or format.slug(path.parent.name) or fallback_name or "skill"] = path
    if not found:
        raise Problem(tr("It holds no {file}.", file=format.FILE))
    if not (main := found.get(name := wanted or next(iter(found)))) or (not wanted and len(found) > 1):
        raise Problem(tr("Add the name of one of its skills: {names}.", names=", ".join(sorted(found))))
    own = {path: entry for path, entry in entries.items() if main.parent in path.parents}
    if len(own) > MAX_FILES or sum(entry.file_size for entry in own.values()) > MAX_SKILL:
        raise Problem(
            tr("A skill has at most {files} files and {bytes:,} bytes.", files=MAX_FILES, bytes=MAX_SKILL)
        )
    if entries[main].file_size > format.MAX_BYTES:
        raise Problem(tr("Its {file} is over {bytes:,} bytes.", file=format.FILE, bytes=format.MAX_BYTES))
    if sum(path.parent == main.parent for path in mains) > 1:  # The preview would show only one of them.
        raise Problem(tr("It has two files named {file}.", file=format.FILE))
    files = {}
    for path, entry in own.items():
        mode = entry.external_attr >> 16
        if stat.S_IFMT(mode) not in (0, stat.S_IFREG):
            raise Problem(tr("{path} is a link or a special file.", path=printable(str(path))))
        inner = format.FILE if path == main else str(path.relative_to(main.parent))
        files[inner] = File(_read(archive, entry, entry.file_size), bool(mode & stat.S_IXUSR))
    return Package(name, files)


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, limit: int) -> bytes:
    """Only these two methods keep to a limit while they expand."""
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Problem(tr("It uses an unusual compression. Zip it again with the default one."))
    with archive.open(entry) as file:
        return file.read(limit)


def install(package: Package, target: Path) -> None:
    """It appears whole or not at all."""
    target.parent.mkdir(exist_ok=True)
    for leftover in target.parent.glob(f".{package.name}.*"):
        shutil.rmtree(leftover)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{package.name}.") as scratch:
        for name, file in package.files.items():
            save(Path(scratch, "new", name), file.content, 0o700 if file.runs else 0o600)
        if target.exists():
            target.rename(Path(scratch, "old"))
        Path(scratch, "new").rename(target)
