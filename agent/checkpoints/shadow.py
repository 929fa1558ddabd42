"""A git directory of lodger's own that mirrors a project. It knows nothing of the owner's repository."""

import asyncio
import os
import re
import stat
import time
from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from agent.checkpoints import scripts
from agent.checkpoints.glance import glance
from agent.checkpoints.store import packed, unpacked, within
from agent.errors import Problem
from agent.hosts import Host
from agent.hosts.local import LocalHost
from agent.language import tr
from agent.text import one_line

SECONDS = 300
BLOCK = 4096
PACK_FROM = 500  # files
EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"

_ROOT_END = b"/./"
_DIFFERENCE = re.compile(rb":(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0")


@dataclass(frozen=True)
class Limits:
    file_bytes: int = 20_000_000
    project_bytes: int = 1_000_000_000  # of all its checkpoints; one snapshot may add half of that
    checkpoints: int = 200


class Entry(NamedTuple):
    mode: int
    blob: str


ABSENT = Entry(0, "0" * 40)


class Change(NamedTuple):
    before: Entry
    after: Entry


@dataclass(frozen=True)
class Snapshot:
    tree: str
    skipped: frozenset[bytes] = frozenset()  # what the tree says of these means nothing
    added_bytes: int = 0


class Shadow:
    """Hold `lock` around whatever takes a snapshot or changes files."""

    def __init__(self, host: Host, root: str, folder: str, own: Iterable[str], limits: Limits) -> None:
        self.root, self.lock = root, asyncio.Lock()
        self._host, self._limits = host, limits
        inside = (PurePosixPath(each) for each in own if PurePosixPath(each).is_relative_to(root))
        self._own = [bytes(each.relative_to(root)) for each in inside]
        # Never through lodger's own files: closing the journal's file would drop SQLite's locks on it.
        self._glances = isinstance(host, LocalHost) and not self._own
        self._last: tuple[float, bytes, Snapshot] | None = None  # with the glance just before it
        self._env = {
            "GIT_DIR": folder,
            "GIT_WORK_TREE": root,
            "GIT_COMMON_DIR": folder,
            "GIT_INDEX_FILE": f"{folder}/index",
            "GIT_OBJECT_DIRECTORY": f"{folder}/objects",
            "GIT_LITERAL_PATHSPECS": "1",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_GLOBAL": "/dev/null",
            "GIT_CONFIG_COUNT": "0",
            "XDG_CONFIG_HOME": folder,
        }

    async def run(self, script: str, *arguments: str, stdin: bytes = b"") -> bytes:
        output = await self._host.execute(
            "sh",
            "-c",
            script,
            "sh",
            *arguments,
            folder=self.root,
            seconds=SECONDS,
            stdin=stdin,
            env=self._env,
        )
        if output.status == scripts.NO_GIT:
            raise Problem(tr("Checkpoints need the git program. Install it where the project is."))
        if output.status:
            raise Problem(one_line(output.stderr.decode(errors="replace"), 300) or tr("git failed."))
        return output.stdout

    async def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return await self.run('exec git "$@"', *arguments, stdin=stdin)

    async def snapshot(self, also: Collection[bytes] = ()) -> Snapshot:
        """`also` names files to take even if they are ignored."""
        if also or not self._glances:
            self._last = None
            return await self._take(also)
        if same := await asyncio.to_thread(self._unchanged):
            return same
        self._last, now = None, time.time()
        seen = await asyncio.to_thread(glance, self.root, now)
        snapshot = await self._take(())
        self._last = (now, seen, replace(snapshot, added_bytes=0)) if seen else None
        return snapshot

    def _unchanged(self) -> Snapshot | None:
        if not self._last or not Path(self._env["GIT_DIR"], "tree").exists():  # A clean-up deletes it.
            return None
        at, seen, snapshot = self._last
        return snapshot if glance(self.root, at) == seen else None

    async def _take(self, also: Collection[bytes]) -> Snapshot:
        tree, gone, touched = await self._survey()
        self._require_room(max(len(touched), len(also)) * BLOCK)
        sizes, skipped = await self._measure([*touched, *also])
        if tree and not gone and not sizes:
            return Snapshot(tree, skipped)
        self._require_room(added := sum(max(size, BLOCK) for size in sizes.values()))
        if gone:
            await self.run(scripts.SET_ENTRIES, stdin=index_lines(dict.fromkeys(gone, ABSENT)))
        script = scripts.STORE_PACKED if len(sizes) >= PACK_FROM else scripts.STORE
        names = await asyncio.to_thread(lambda: packed(sorted(sizes)))
        tree = (await self.run(script, stdin=names)).decode().strip()
        return Snapshot(tree, skipped, added)

    def _require_room(self, added_bytes: int) -> None:
        if added_bytes > self._limits.project_bytes // 2:
            raise Problem(
                tr(
                    "There is over {size:,} MB to copy. List the large folders in a .gitignore file.",
                    size=self._limits.project_bytes // 2_000_000,
                )
            )

    async def _survey(self) -> tuple[str, list[bytes], list[bytes]]:
        """The last tree, and the files that have gone and that may have changed since."""
        escaped = (re.sub(r"([\\*?\[ ])", r"\\\1", os.fsdecode(path)) for path in self._own)
        rules = ["--exclude=!.gitignore", *(f"--exclude=/{path}" for path in escaped)]
        entered: set[bytes] = set()
        while True:
            tree, *fields = unpacked(await self.run(scripts.SURVEY, *rules))
            end = fields.index(b"")
            known, new = dict(zip(fields[1:end:2], fields[:end:2], strict=True)), fields[end + 1 :]
            self._require_room(len(new) * BLOCK)
            if not (repositories := {path for path in new if path.endswith(b"/")} - entered):
                gone = [path for path, status in known.items() if status == b"D"]
                return tree.decode(), gone, [*known.keys() - gone, *new]
            # Git enters a nested repository only if it has a file there already, so it gets a made-up one.
            seeds = {path + b".lodger-seed": Entry(0o100644, EMPTY_BLOB) for path in repositories}
            await self.run(scripts.SET_ENTRIES, stdin=index_lines(seeds))
            entered |= repositories

    async def _measure(self, paths: list[bytes]) -> tuple[dict[bytes, int], frozenset[bytes]]:
        """The sizes of the files that can be stored, and the names of the others."""
        if self._own:
            paths = await asyncio.to_thread(lambda: [path for path in paths if not within(path, self._own)])
        if not (files := dict.fromkeys(paths)):
            return {}, frozenset()
        # Whole paths, because under some versions of proot `stat` does not find relative ones.
        prefix = os.fsencode(self.root.rstrip("/")) + _ROOT_END
        output = await self.run(scripts.MEASURE, stdin=packed(prefix + each for each in files))
        sizes = await asyncio.to_thread(self._storable, output)
        return sizes, frozenset(files.keys() - sizes.keys())

    def _storable(self, measures: bytes) -> dict[bytes, int]:
        sizes = {}
        for mode, size, path in _measured(measures):
            if (stat.S_ISREG(mode) or stat.S_ISLNK(mode)) and size <= self._limits.file_bytes:
                sizes[path] = size
            else:
                sizes.pop(path, None)
        return sizes

    async def unknown(self, places: Collection[bytes]) -> list[bytes]:
        """The files at or below these paths that the last snapshot lacks, ignored or not."""
        if not places:
            return []
        found = unpacked(await self.run("xargs -0 git ls-files -z --others --", stdin=packed(places)))
        return [path for path in found if not path.endswith(b"/")]

    async def compare(self, before: str, after: str) -> dict[bytes, Change]:
        return dict(_changes(await self.git("diff-tree", "-r", "-z", before, after)))

    async def entries(self, tree: str, paths: Container[bytes]) -> dict[bytes, Entry]:
        """Of those paths that the tree has."""
        listing = await self.git("diff-tree", "-r", "-z", EMPTY_TREE, tree)
        wanted = (each[0] for each in _DIFFERENCE.finditer(listing) if each[5] in paths)
        return await asyncio.to_thread(lambda: {path: new.after for path, new in _changes(b"".join(wanted))})

    async def history(self, path: bytes, trees: Sequence[str]) -> dict[str, Entry]:
        """What the file is in each of these trees that has it."""
        pairs = "".join(f"{EMPTY_TREE} {tree}\n" for tree in trees).encode()
        output = await self.git("diff-tree", "-r", "-z", "--stdin", "--", os.fsdecode(path), stdin=pairs)
        parts = (part.partition(b"\n") for part in output.split(f"{EMPTY_TREE} ".encode()))
        found = ((tree.decode(), dict(_changes(rest))) for tree, _, rest in parts)
        return {tree: changes[path].after for tree, changes in found if path in changes}

    async def ignored(self, tree: str, paths: Collection[bytes]) -> set[bytes]:
        if not paths:
            return set()
        found = await self.run(scripts.IGNORED, tree, stdin=packed(b"./" + path for path in paths))
        return {path.removeprefix(b"./") for path in unpacked(found)}

    async def sizes(self, objects: Iterable[str]) -> dict[str, int]:
        """Of those that are there. A journal from a backup names objects that never were."""
        asked = "".join(f"{each}\n" for each in objects).encode()
        script = '[ ! -f "$GIT_DIR/HEAD" ] || exec git cat-file --batch-check'
        rows = map(str.split, (await self.run(script, stdin=asked)).decode().splitlines())
        return {row[0]: int(row[2]) for row in rows if len(row) == 3}

    async def contents(self, blobs: Sequence[str]) -> dict[str, bytes]:
        output = await self.git("cat-file", "--batch", stdin="".join(f"{each}\n" for each in blobs).encode())
        found, position = {}, 0
        for blob in blobs:
            start = output.index(b"\n", position) + 1
            end = start + int(output[position:start].split()[2])
            found[blob], position = output[start:end], end + 1
        return found

    async def modes(self, tree: str, paths: Container[bytes]) -> dict[bytes, int]:
        """These files' whole modes, when this tree was last taken."""
        log = (await self.run('cat "$GIT_DIR/modes"')).rpartition(f"{tree}//\n".encode())[0]
        return await asyncio.to_thread(
            lambda: {path: mode for mode, _, path in _measured(log) if path in paths}
        )

    async def prune(self, trees: Iterable[str]) -> int:
        """Delete what only other trees need, and return the bytes that the shadow then takes up."""
        cap = str(self._limits.project_bytes // 1024)
        return int((await self.run(scripts.PRUNE, cap, *await self.sizes(trees))).split()[0]) * 1024


def index_lines(entries: dict[bytes, Entry]) -> bytes:
    return packed(f"{entry.mode:o} {entry.blob}\t".encode() + path for path, entry in entries.items())


def _measured(output: bytes) -> Iterable[tuple[int, int, bytes]]:
    for record in output.split(b"//\n"):
        figures, _, path = record.partition(_ROOT_END)
        if path:
            mode, size = figures.split()[:2]
            yield int(mode, 16), int(size), path


def _changes(output: bytes) -> Iterable[tuple[bytes, Change]]:
    for old_mode, new_mode, old, new, path in _DIFFERENCE.findall(output):
        yield path, Change(Entry(int(old_mode, 8), old.decode()), Entry(int(new_mode, 8), new.decode()))
