"""Hugging Face: finding GGUF files, and downloading them."""

import asyncio
import hashlib
import os
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import httpx

from agent import network
from agent.config import NetworkConfig
from agent.errors import Problem
from agent.language import tr

QUIET_SECONDS = 30
CHUNK_BYTES = 256 * 1024
PAUSES = (0.5, 2, 8)  # between tries that bring nothing

_SOURCE = re.compile(
    r"(?:https?://[^/]+/|hf\.co/)?(\w[\w.-]*/\w[\w.-]*)(?:/(?:blob|resolve|tree)/main)?(?:/(.*))?"
)
_NO_WHOLE_MODEL = re.compile(r"mmproj|imatrix\.gguf|-\d{5}-of-\d{5}", re.I)


@dataclass(frozen=True)
class File:
    repository: str
    path: str
    size: int
    sha256: str

    @property
    def source(self) -> str:
        return f"{self.repository}/{self.path}"


def split_source(source: str) -> tuple[str, str]:
    """The repository, and the file if one is named. Takes the address of a page or a download too."""
    if not (found := _SOURCE.fullmatch(unquote(source.partition("?")[0]))):
        raise Problem(
            tr('"{source}" must be written owner/repository or owner/repository/file.gguf.', source=source)
        )
    return found[1], found[2] or ""


def length(file: Path) -> int:
    return file.stat().st_size if file.exists() else 0


class Hub:
    def __init__(self, url: str, net: NetworkConfig) -> None:
        self._url, self._net = url, net

    async def search(self, words: str, limit: int) -> list[tuple[str, int]]:
        """Repositories and their downloads, the most downloaded first."""
        query = {
            "search": words,
            "filter": "gguf",
            "sort": "downloads",
            "direction": "-1",
            "limit": str(limit),
        }
        return [(each["id"], each.get("downloads", 0)) for each in await self._list("/api/models", query)]

    async def files(self, repository: str, suffix: str = ".gguf") -> list[File]:
        """Those that hold a whole model, the smallest first."""
        entries = await self._list(f"/api/models/{repository}/tree/main", {"recursive": "true"})
        found = [
            File(repository, each["path"], each["size"], each["lfs"]["oid"])
            for each in entries
            if each["path"].lower().endswith(suffix)
            and not _NO_WHOLE_MODEL.search(each["path"])
            and re.fullmatch("[0-9a-f]{64}", each.get("lfs", {}).get("oid", ""))
        ]
        return sorted(found, key=lambda file: file.size)

    async def download(self, file: File, part: Path, on_chunk: Callable[[], Awaitable[None]]) -> None:
        """Complete `part` from where it ends, and check it."""
        pauses = iter(PAUSES)
        while (had := length(part)) < file.size:
            try:
                await self._append(file, part, on_chunk)
                cause = tr("the file ended early")
            except httpx.HTTPError as error:
                cause = str(error) or tr("no answer")
            if length(part) > had:
                pauses = iter(PAUSES)
            elif pause := next(pauses, None):
                await asyncio.sleep(pause)
            else:
                raise Problem(tr("The download broke off ({cause}).", cause=cause))
        if await asyncio.to_thread(_flushed_digest, part) != file.sha256:
            part.unlink()
            raise Problem(tr("The download failed its SHA-256 check, so I deleted it."))

    async def _append(self, file: File, part: Path, on_chunk: Callable[[], Awaitable[None]]) -> None:
        """It starts at the hub every time, because the CDN's signed addresses expire."""
        headers = {"Range": f"bytes={length(part)}-", "Accept-Encoding": "identity"}
        path = f"/{file.repository}/resolve/main/{quote(file.path)}"
        async with self._client() as client, client.stream("GET", path, headers=headers) as response:
            _check(response)
            with part.open("ab" if response.status_code == httpx.codes.PARTIAL_CONTENT else "wb") as output:
                async for chunk in response.aiter_bytes(CHUNK_BYTES):
                    await asyncio.to_thread(output.write, chunk)
                    if output.tell() > file.size:
                        return
                    await on_chunk()

    async def _list(self, path: str, query: dict[str, str]) -> list[dict[str, Any]]:
        try:
            async with self._client() as client:
                _check(response := await client.get(path, params=query))
            return [dict(each) for each in response.json()]
        except httpx.HTTPError as error:
            raise Problem(
                tr("{url} cannot be reached ({reason}).", url=self._url, reason=str(error) or tr("no answer"))
            ) from None
        except (ValueError, TypeError):
            raise Problem(
                tr("{url} did not answer as a model hub. Check local.hub_url.", url=self._url)
            ) from None

    def _client(self) -> httpx.AsyncClient:
        return network.client(
            self._url, self._net, base_url=self._url, follow_redirects=True, timeout=QUIET_SECONDS
        )


def _check(response: httpx.Response) -> None:
    """To a visitor who is not signed in, the hub answers 401 for a repository that does not exist."""
    if response.status_code in (401, 403, 404):
        raise Problem(
            tr(
                "The hub has no such model, or gives it only to those who sign in. For one of those, "
                "download it in a browser, then send /local add PATH."
            )
        )
    if not response.is_success:
        raise httpx.HTTPError(f"HTTP {response.status_code}")


def _flushed_digest(path: Path) -> str:
    with path.open("rb") as file:
        os.fsync(file.fileno())
        return hashlib.file_digest(file, "sha256").hexdigest()
