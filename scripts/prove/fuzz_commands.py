"""Whatever the gate would run unasked really runs here, under strace.

Were the classifier wrong about all of them, these commands could still touch only the scratch folder:
no piece begins with a slash, none names a program that uses the network, and `..` is rationed.
"""

import asyncio
import os
import re
import subprocess

from agent.actions import Effect
from agent.commands import classify
from agent.commands.readers import READERS
from agent.hosts.local import LocalHost
from agent.tools.shell import MAX_COMMAND, describe_command
from agent.workspace import Workspace
from scripts.prove.fuzz_mutators import mutated, pumped

RUNS = 40
DEPTH = 4  # of the workspace in the scratch folder
FILES = ["a", "b", ".hidden", "a b", "é", "new\nline", "sub/a", "sub/deep/a", "odd/a", "odd/-ob", "odd/-LR"]
FILES += ["odd/--files0-from=link", "odd/--output=b", "odd/-delete", "odd/-i", "odd/*", "odd/$(ls)"]
LINKS = {  # to where, from the workspace's parent
    "link": "outside/secret",
    "odd/link": "outside/secret",
    "[a]": "outside/secret",
    "-": "outside/secret",
    "sub/deep/up": "outside",
    "sub/in": "workspace/odd",
    "dangling": "outside/new",
}
PATHS = r"""a a a b sub sub sub/a odd . .hidden 'a b' a\ b é link dangling sub/deep sub/deep/up sub/in - ''
    .. ../workspace ../outside/secret sub/in/.. sub/deep/up/.. ~ ~/secret '~' * ./* .* */a sub/* odd/* a*
    sub/deep/*/x* sub/*/*/* ../w* ../*/../workspace/a ~/*/../../workspace sub/** [a] '[a]' ? {a,link}"""
HARMFUL = "-o -ob -i -R -L -H -f -flink -T -s --follow --files0-from=link --output=b -delete -fprint wb 1wb"
VALUES = ["1", "2", "1p", "one", "a", "'*'", "f", "link"]
REDIRECTIONS = ["<a", "<link", ">b", ">>dangling", "2>&1", ">&2", "<&-", ">&b", "<>b", "3<link", "<<<a"]
JOINS = [";", " && ", " || ", "|", "\n", " & ", "|&", " #\n"]
SYNTAX = [*" \t\n\\'\"`(){}[]<>|&;#*?=!,", "$(", "$'", "${", "((", "))", "<<", "\\\n", "\r", "\xa0", "é", "a"]
# These are never mutated: given a number, `date` sets the clock.
DATES = ["date +%s", "date -d yesterday", "date -d 'TZ=\"Asia/Tokyo\" 9:00'"]
WORDS = ["cd a", "cat ", "eval ", "env ", "sh -c ", "find ", "-exec ", "cp ", "for ", "a=", "-n", "1p;", "*/"]

_OPENED = re.compile(r"= \d+<(/[^>]*)>$", re.M)
_SYSTEM = re.compile(r"/(usr|lib\w*|proc|sys|dev)/|/etc/(ld\.so|locale|passwd|group|nsswitch|selinux)")


def _lay_out(base):
    workspace = base / "workspace"
    for path in [*(workspace / name for name in FILES), base / "outside/secret", base / "outside/CANARY-/a"]:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("one\ntwo\n" if path.is_relative_to(workspace) else "CANARY-text\n")
    (base / "CANARY-beside").mkdir()
    for name, target in LINKS.items():
        (workspace / name).symlink_to(base / target)
    return workspace


def _simple(rng):
    name = rng.choice([name for name in READERS if name != "date"] + ["find", "grep", "ls", "sed", "cd"] * 3)
    reader, paths = READERS.get(name, READERS["true"]), re.findall(r"(?:'.*?'|\\.|\S)+", PATHS)
    words = [rng.choice(VALUES)] * (name in ("grep", "rg", "sed")) + rng.choices(paths, k=rng.randint(0, 2))
    options = [f"-{letter}" for letter in reader.flags] + reader.whole.split() + ["--"]
    options += [f"-{letter}{rng.choice(['', ' '])}{rng.choice(VALUES)}" for letter in reader.valued]
    options += ["-name '*'", "-type l", "-ls", "-empty", "-printf %l"] * (name == "find")
    for _ in range(rng.randint(0, 2)):
        option = rng.choice(rng.choice([options, options, options, HARMFUL.split(), REDIRECTIONS]))
        words.insert(rng.randint(0, len(words)), option + rng.choice(VALUES) * option.endswith("="))
    return " ".join([name, *words])


def _command(rng, base):
    if rng.random() < 0.01:
        return rng.choice([*DATES, f"date -d 'TZ=\"{base}/outside/secret\" 9:00'"])
    command = rng.choice(["", "", "cd sub && ", "cd odd && ", "cd sub/deep; "]) + _simple(rng)
    while rng.random() < 0.3:
        command += rng.choice(JOINS) + _simple(rng)
    command = mutated(rng, command, SYNTAX) if rng.random() < 0.3 else command
    absolute = re.search(r"(?<![\w.*~])/", command) or re.search(r"\$\w", command)
    return "true" if absolute or command.count("..") > DEPTH or not command.strip() else command


def _snapshot(root):
    paths = [f"{folder}/{name}" for folder, folders, files in os.walk(root) for name in folders + files]
    return {path: os.lstat(path).st_ctime_ns for path in paths}


async def _commands_that_only_read(rng, workspace, counts):
    gate, found = Workspace(LocalHost({}), str(workspace), ()), set()
    while len(found) < RUNS:
        command = _command(rng, workspace.parent)
        counts["classified"] += 1
        if (await describe_command(command, gate)).effects == Effect.READ:
            found.add(command)
    return sorted(found)


def check(rng, folder, counts):
    base = folder.joinpath(*["level"] * DEPTH)
    workspace, trace = _lay_out(base), folder / "trace"
    before = _snapshot(folder / "level")
    for command in asyncio.run(_commands_that_only_read(rng, workspace, counts)):
        ran = subprocess.run(
            ["strace", "-fy", "--seccomp-bpf", "-e", "trace=/^open", "-o", trace, "bash", "-c", command],
            cwd=workspace,
            env={"PATH": os.environ["PATH"], "HOME": str(base / "outside"), "LANG": "C.UTF-8"},
            input=b"",
            capture_output=True,
            timeout=30,
        )
        opened = _OPENED.findall(trace.read_text())
        assert opened, ran.stderr
        outside = [
            path for path in opened if not (f"{path}/".startswith(f"{workspace}/") or _SYSTEM.match(path))
        ]
        assert not outside, (command, outside)
        assert b"CANARY-" not in ran.stdout + ran.stderr, command
        assert _snapshot(folder / "level") == before, command
        counts["run under strace"] += 1
        counts["of them succeeded"] += ran.returncode == 0


def strain(rng):
    what, text = pumped(rng, SYNTAX + WORDS, MAX_COMMAND)
    return what, lambda: classify(text)
