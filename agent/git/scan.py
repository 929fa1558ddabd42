"""Looking for secrets in the objects that a push would send, whatever the attributes call them."""

import asyncio
import hashlib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from agent.errors import Problem
from agent.git.program import checked, encoded
from agent.git.repository import Repository
from agent.language import phrase, tr
from agent.secrets import Secrets
from agent.text import first_lines, lines, printable

MAX_FILE, MAX_IN_ALL = 50_000_000, 1_000_000_000
BATCH, WINDOW, OVERLAP = 2_000_000, 250_000, 2**14
LISTED = 10

OWN = phrase("one of lodger's own secrets")
SHAPES = {
    phrase("a private key"): r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----[\w\s+/=:,.\\-]{60,400}",
    phrase("a GitHub token"): r"gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{50,}",
    phrase("a GitLab token"): r"glpat-[\w-]{20,}",
    phrase("an AWS access key"): r"A[KS]IA(?<!\w{5})[A-Z2-7]{16}\b(?<!EXAMPLE)",
    phrase("an API key"): r"sk-(?<![\w-]{4})(?=[\w-]{0,60}\d)[\w-]{32,}",
    phrase("a Google API key"): r"AIza(?<!\w{5})[\w-]{35}(?![\w-])",
    phrase("a Slack token"): r"xox[abeprs]-\d[\w-]{20,}",
    phrase("a Stripe key"): r"k_live_[A-Za-z0-9]{20,}",
    phrase("an npm token"): r"npm_[A-Za-z0-9]{36}\b",
    phrase("a PyPI token"): r"pypi-AgE[\w-]{50,}",
    phrase("a Hugging Face token"): r"hf_[A-Za-z]{34}\b",
    phrase("a Telegram bot token"): r":AA(?<=\d{8}:AA)[\w-]{33}(?![\w-])",
}


@dataclass(frozen=True, order=True)
class Finding:
    place: str
    kind: str
    digest: str  # tells one secret from another without holding it


class SecretsFound(Problem):
    def __init__(self, findings: Collection[Finding], committed: bool) -> None:
        self.findings = findings
        listed = sorted({f"• {each.place}: {tr(each.kind)}" for each in findings})
        advice = (
            tr(
                "Nothing was pushed. A later commit that deletes it is not enough: rewrite the one "
                "that adds it."
            )
            if committed
            else tr("Nothing was committed or pushed. Take it out, or leave that file out.")
        )
        super().__init__(lines(tr("This looks like it holds a secret:"), first_lines(listed, LISTED), advice))

    @property
    def excusable(self) -> bool:
        return all(each.kind != OWN for each in self.findings)


@dataclass(frozen=True)
class _Object:
    id: str
    size: int
    path: str  # empty for a commit


@dataclass(frozen=True)
class Scanner:
    secrets: Secrets
    excused: Collection[str] = ()  # the digests of what the owner has said is no secret

    async def check(self, repository: Repository, new: str, known: list[str], committed: bool) -> None:
        """Scan all that `new` reaches and `known` does not. What a file holds in `known[0]` is not news."""
        findings: set[Finding] = set()
        for batch in _batches(await _objects(repository, new, known)):
            for each, found in zip(batch, await self._search(repository, batch), strict=True):
                if found and each.path and known:
                    before = await repository.read(
                        "cat-file", "blob", f"{known[0]}:{each.path}", limit=MAX_FILE
                    )
                    found -= await asyncio.to_thread(self._find, memoryview(before.stdout))
                place = printable(each.path) or tr("the message of commit {id}", id=each.id[:7])
                findings |= {Finding(place, *one) for one in found if one[1] not in self.excused}
        if findings:
            raise SecretsFound(findings, committed)

    def check_message(self, message: str) -> None:
        found = self._find(memoryview(encoded([message])))
        if findings := [Finding(tr("the message"), *one) for one in found if one[1] not in self.excused]:
            raise SecretsFound(findings, committed=False)

    async def _search(self, repository: Repository, batch: list[_Object]) -> list[set[tuple[str, str]]]:
        wanted = encoded([each.id for each in batch], "\n")
        size = sum(each.size + 2 for each in batch)  # A line break stands before and after each.
        output = checked(await repository.read("cat-file", "--batch=", stdin=wanted, limit=size + 1))
        if len(output.stdout) != size:
            raise Problem(
                tr("Not all that would be pushed could be read for the secret scan. Run `git fsck`.")
            )
        rest, contents = memoryview(output.stdout), []
        for each in batch:
            contents.append(rest[1 : each.size + 1])
            rest = rest[each.size + 2 :]
        return await asyncio.to_thread(lambda: [self._find(content) for content in contents])

    def _find(self, content: memoryview) -> set[tuple[str, str]]:
        """Kinds and digests. It goes a window at a time, since a search holds up every other thread."""
        found = set()
        for start in range(0, len(content), WINDOW):
            window = bytes(content[start : start + WINDOW + OVERLAP])
            text = window.replace(b"\0", b"").decode(errors="replace")  # UTF-16 reads as ASCII then.
            for kind, shape in SHAPES.items():
                found |= {(kind, _digest(match)) for match in re.findall(shape, text, re.ASCII)}
            if (mask := self.secrets.mask)(text) != text:
                rows = [row for row in text.splitlines() if mask(row) != row] or [text]
                found |= {(OWN, _digest(f"{OWN}{row}")) for row in rows}
        return found


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


async def _objects(repository: Repository, new: str, known: list[str]) -> list[_Object]:
    revisions = encoded([new, *(f"^{each}" for each in known)], "\n")
    listing = await repository.ask("rev-list", "--objects", "--stdin", stdin=revisions)
    layout = "--batch-check=%(objecttype) %(objectname) %(objectsize) %(rest)"
    described = await repository.ask("cat-file", layout, stdin=encoded([listing], "\n")) if listing else ""
    rows = [row.split(" ", 3) for row in described.split("\n")]
    objects = [_Object(row[1], int(row[2]), row[3]) for row in rows if row[0] in ("blob", "commit")]
    if large := next((each for each in objects if each.size > MAX_FILE), None):
        raise Problem(
            tr(
                "{path} is over {limit:,} bytes, too large to scan for secrets.",
                path=printable(large.path),
                limit=MAX_FILE,
            )
        )
    if sum(each.size for each in objects) > MAX_IN_ALL:
        raise Problem(
            tr("This push holds over {limit:,} bytes, too much to scan for secrets.", limit=MAX_IN_ALL)
        )
    return objects


def _batches(objects: list[_Object]) -> Iterator[list[_Object]]:
    batch: list[_Object] = []
    size = 0
    for each in objects:
        if batch and size + each.size > BATCH:
            yield batch
            batch, size = [], 0
        batch.append(each)
        size += each.size
    if batch:
        yield batch
