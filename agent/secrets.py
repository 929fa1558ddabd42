"""Secrets: encrypted on disk, masked in text, and kept from child processes."""

import json
import os
import re
from pathlib import Path

from agent import cipher
from agent.errors import Problem
from agent.files import save

MASK = "[hidden secret]"
SHORTEST_MASKED = 8  # Placeholders such as "none" or "ollama" are ordinary words too.

SECRET_NAME = re.compile(r"(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(_ID)?$", re.I)


def public_environment() -> dict[str, str]:
    """This process's environment, less the variables that are named like secrets, and its own switch."""
    found = {name: value for name, value in os.environ.items() if not SECRET_NAME.search(name)}
    found.pop("PYDANTIC_DISABLE_PLUGINS", None)
    return found


class Secrets:
    def __init__(self, folder: Path) -> None:
        self._key_file, self._file = folder / "key", folder / "secrets"
        self._stored = self._load()
        self._masked: list[str] = []
        self.hide(*self._stored.values())

    def get(self, name: str) -> str:
        return self._stored.get(name, "")

    def put(self, name: str, value: str) -> None:
        if not self._key_file.exists():
            save(self._key_file, cipher.new_key())
        stored = self._stored | {name: value}
        save(self._file, cipher.apply("encrypt", self._key_file.read_bytes(), json.dumps(stored).encode()))
        self._stored = stored
        self.hide(value)

    def hide(self, *values: str) -> None:
        """Mask these from now on. A bot token's own half counts too: URLs escape the colon before it."""
        pieces = {piece for value in values for piece in (value, value.partition(":")[2])}
        pieces |= {json.dumps(piece, ensure_ascii=False)[1:-1] for piece in pieces}  # JSON is masked too.
        wanted = {piece for piece in pieces if len(piece) >= SHORTEST_MASKED}
        self._masked = sorted({*self._masked, *wanted}, key=len, reverse=True)

    def mask(self, text: str) -> str:
        for secret in self._masked:
            text = text.replace(secret, MASK)
        return text

    def mask_unfinished(self, text: str) -> str:
        """For text that is still growing: also hold back an ending that may turn into a secret."""
        text = self.mask(text)
        for secret in self._masked:
            start = text.rfind(secret[:4], -len(secret))
            if start >= 0 and secret.startswith(text[start:]):
                text = text[:start]
        return text

    def child_environment(self) -> dict[str, str]:
        return {name: value for name, value in public_environment().items() if self.mask(value) == value}

    def _load(self) -> dict[str, str]:
        if not self._file.exists():
            return {}
        try:
            return dict(
                json.loads(cipher.apply("decrypt", self._key_file.read_bytes(), self._file.read_bytes()))
            )
        except (FileNotFoundError, ValueError):
            raise Problem(
                f"{self._file} cannot be opened with the key in {self._key_file}. Put the right key back, "
                "or delete both files and enter the secrets again with `lodger setup`."
            ) from None
