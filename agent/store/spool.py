"""Copies of the files that letters carry, kept until they are delivered."""

import codecs
import io
import os
import shutil
import time
from collections.abc import Collection
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from agent.errors import Problem
from agent.language import tr
from agent.letters import Attachment
from agent.secrets import Secrets
from agent.text import printable

MAX_BYTES, MAX_PHOTO_BYTES = 50_000_000, 10_000_000  # Telegram's limits
CHUNK, LONGEST_SECRET = 2**18, 2**14
UNCLAIMED_SECONDS = 24 * 3600

_WIDE_ENCODINGS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class Spool:
    def __init__(self, state: Path, secrets: Secrets) -> None:
        self._folder, self._kept, self._secrets = state / "spool", state / "saved", secrets

    def add(self, name: str, content: bytes | Path, photo: bool) -> Attachment:
        name = _file_name(self._secrets.mask(name))
        copy = self._folder / token_hex(12)
        try:
            if isinstance(content, Path) and content.exists() and not content.is_file():
                raise Problem(
                    tr("{name} is not a regular file. To send a folder, pack it into an archive.", name=name)
                )
            size = len(content) if isinstance(content, bytes) else content.stat().st_size
            _check_size(name, size)
            self._folder.mkdir(mode=0o700, exist_ok=True)
            with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as source:
                self._write(source, size, copy)
            _check_size(name, size := copy.stat().st_size)
        except (OSError, Problem) as error:
            copy.unlink(missing_ok=True)
            if isinstance(error, OSError):
                raise Problem(
                    tr("{name} cannot be sent: {reason}.", name=name, reason=error.strerror)
                ) from None
            raise
        return Attachment(id=copy.name, name=name, size=size, photo=photo and size <= MAX_PHOTO_BYTES)

    def path(self, attachment: Attachment) -> Path:
        return self._folder / attachment.id

    def keep(self, attachment: Attachment) -> Path:
        """Move it out of the spool for good, under its own name."""
        kept = self._kept / attachment.id / attachment.name
        if not kept.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            self.path(attachment).rename(kept)
        return kept

    def sweep(self, wanted: Collection[str]) -> None:
        """Remove what a kill left behind. A recent copy may still be on its way into a letter."""
        for copy in self._folder.glob("*"):
            if copy.name not in wanted and time.time() - copy.stat().st_mtime > UNCLAIMED_SECONDS:
                copy.unlink()

    def _write(self, source: BinaryIO, size: int, path: Path) -> None:
        head = source.read(8192)
        source.seek(0)
        with path.open("xb") as copy:
            if size % 2 == 0 and (wide := _WIDE_ENCODINGS.get(head[:2])):
                self._copy_masked(source, copy, wide, "surrogatepass")
            elif b"\0" not in head:
                self._copy_masked(source, copy, "utf-8", "surrogateescape")
            else:
                shutil.copyfileobj(source, copy, CHUNK)
            copy.flush()
            os.fsync(copy.fileno())
        folder = os.open(self._folder, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

    def _copy_masked(self, source: BinaryIO, copy: BinaryIO, encoding: str, errors: str) -> None:
        """Every other byte stays as it is. A chunk's end is held back, as a secret may begin there."""
        held = ""
        for chunk in codecs.iterdecode(iter(lambda: source.read(CHUNK), b""), encoding, errors):
            text = self._secrets.mask(held + chunk)
            held = text[-LONGEST_SECRET:]
            copy.write(text[:-LONGEST_SECRET].encode(encoding, errors))
        copy.write(held.encode(encoding, errors))


def _check_size(name: str, size: int) -> None:
    if not size:
        raise Problem(tr("{name} is empty, and Telegram takes no empty file.", name=name))
    if size > MAX_BYTES:
        raise Problem(
            tr(
                "{name} is {size:,} bytes, over Telegram's limit of 50 MB. Compress or split it.",
                name=name,
                size=size,
            )
        )


def _file_name(name: str) -> str:
    """One harmless path component that keeps its ending."""
    name = printable(name.rpartition("/")[2]).replace("\\", "_").encode()[-200:].decode(errors="ignore")
    return name if name.strip(". ") else "file"
