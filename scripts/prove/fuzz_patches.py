"""A diff from git gives the new file. A damaged one is refused, or does what `git apply` does with it."""

import contextlib
import os
import re
import subprocess

from agent.errors import Problem
from agent.tools.patch import patched
from agent.tools.patch_formats import parse
from scripts.prove.fuzz_mutators import mutated, pumped

FILES = 20
# Lines that a parser could take for a patch's own.
LINES = ["", "", " ", "a", "a", "\ta", "é😀", "-- ", "- ", "-- a/f", "++ b/f", "@@ -1 +1 @@", "\\ No newline"]
LINES += ["diff --git a/f b/f", "*** End Patch", "```", "\f", "\u2028", "x\ry", "2.39"]
NAMES = ["f", "a b", "é", 'q"', "t\tab", "b/f", "x b/y", "back\\slash"]
PIECES = [*'\n\n +-\\@"\t\r\0,', "@@", "@@\n", "--- a/f\n", "+++ b/f\n", "diff --git a/", " b/", "9" * 5000]
PIECES += [
    "*** Update File: f",
    "*** Move to:",
    "*** End of File\n",
    "rename to ",
    "/dev/null",
    "@@ a\n",
    "a",
]


def _git(folder, *arguments, given=None):
    env = {"PATH": os.environ["PATH"], "GIT_CEILING_DIRECTORIES": str(folder.parent)}
    return subprocess.run(["git", *arguments], cwd=folder, env=env, input=given, capture_output=True)


def _versions(rng):
    old = [rng.choice([*LINES, f"line {n}", f"line {n}"]) for n in range(rng.randint(0, 20))]
    new = list(old)
    for _ in range(rng.randint(1, 4)):
        at = rng.randint(0, len(new))
        new[at : at + rng.randint(0, 2)] = rng.choices(LINES, k=rng.randint(0, 2))
    return ["\n".join(lines) + rng.choice(["", "\n", "\n"]) for lines in (old, new)]


def _applied(patch, text):
    """None if it is refused."""
    with contextlib.suppress(Problem):
        return [patched(text, file.hunks) for file in parse(patch)][0]  # noqa: RUF015 (each must apply)
    return None


def _envelope(diff):
    hunks = re.sub(r"(?m)^\\.*\n", "", diff[diff.index("\n@@") :])
    return f"*** Begin Patch\n*** Update File: f{hunks}*** End Patch\n"


def check(rng, folder, counts):
    pairs = {f"{number}{rng.choice(NAMES)}": _versions(rng) for number in range(FILES)}
    pairs = {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
    for name, pair in pairs.items():
        for side, text in zip("ab", pair, strict=True):
            (path := folder / side / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
    whole = _git(folder, "diff", "--no-index", "--no-prefix", f"-U{rng.randint(0, 3)}", *"ab").stdout.decode()
    files = parse(whole)
    assert sorted(file.target for file in files) == sorted(pairs), whole
    for file, diff in zip(files, re.split(r"(?m)^(?=diff )", whole)[1:], strict=True):
        old, new = pairs[file.source]
        assert patched(old, file.hunks) == _applied(diff, old) == new, (diff, old)
        counts["round trips"] += 1
        if old.endswith("\n") and new.endswith("\n") and "\n " in diff:
            assert _applied(_envelope(diff), old) in (new, None), (diff, old)
            counts["as envelopes"] += 1
        for _ in range(10):
            _applied(mutated(rng, _envelope(diff), PIECES), old)
            _applied(mutated(rng, diff, PIECES), old)
            counts["damaged"] += 2
        head, hunks = diff[: diff.index("\n@@") + 1], diff[diff.index("\n@@") + 1 :]
        damaged = head + re.sub(r"(?m)^\+.*", lambda line: "+" + mutated(rng, line[0], LINES[:-2]), hunks)
        damaged = re.sub(r"\r+\n", "\n", damaged)  # Unlike git, we give new lines the file's own ending.
        moved = "first\n" * rng.randint(0, 3) + old
        (path := folder / "a" / file.source).write_bytes(moved.encode())
        ours = _applied(damaged, moved)
        if (
            ours is not None
            and "\n " in diff
            and not _git(folder / "a", "apply", given=damaged.encode()).returncode
        ):
            assert ours == path.read_bytes().decode(), (damaged, moved)
            counts["compared with git apply"] += 1


def strain(rng):
    what, text = pumped(rng, PIECES, 200_000)
    frame = rng.choice(["%s", "--- f\n+++ f\n@@ -0,0 +0,0 @@\n%s+", "*** Begin Patch\n%s\n*** End Patch"])
    return (frame, *what), lambda: _applied(frame % text, "a\n" * 20_000)
