"""Checkpoints: /diff, /undo and a file's earlier versions."""

import asyncio
import contextlib
import os
import random
import re
import shutil
import sqlite3
import subprocess
import time

import pytest

from agent.checkpoints.glance import glance
from agent.checkpoints.shadow import PACK_FROM, Limits, Shadow
from agent.hosts.local import LocalHost
from tests.projects import project  # noqa: F401
from tests.repositories import card_of, press
from tests.standins import KEY, call, wait_for
from tests.tasks import Task, edit, read, reply_to, shell, write

# ruff: noqa: F811 (a test's argument names the imported fixture)


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def state(folder):
    """Every file's mode and bytes, and every link's target."""
    return {
        str(each.relative_to(folder)): each.readlink()
        if each.is_symlink()
        else (each.stat().st_mode, each.read_bytes())
        for each in folder.rglob("*")
        if each.is_symlink() or each.is_file()
    }


def closed(lodger):
    wait_for(lambda: not lodger.query("SELECT 1 FROM checkpoints WHERE after IS NULL"), 15, "the checkpoint")


def run(lodger, *calls):
    results = Task(lodger, *calls).results()
    assert not [each for each in results if each.startswith("Error") or "[Exit status" in each]
    closed(lodger)
    return results


def test_undo_restores_bytes_modes_links_and_odd_names_and_leaves_repositories_alone(lodger, project):
    odd = ["-rf", "new\nline", "it's $a *", ":(top)x", os.fsdecode(b"caf\xe9"), "git~1"]
    fill(project, dict.fromkeys(odd, b"odd"))
    fill(project, {"crlf.txt": b"$Id: x $\r\nb\n", "private": b"p", "run": b"r", "dir/a": b"a", "file": b"f"})
    fill(project, {".gitattributes": b"* text eol=crlf ident\n", "inner/deep/code.py": b"1", "gone/b": b"b"})
    (project / "private").chmod(0o600)
    (project / "run").chmod(0o751)
    (project / "link").symlink_to("nowhere")
    for folder in (project, project / "inner", project / "inner/deep"):
        subprocess.run(["git", "init", "-q", folder], check=True)
    before = state(project)
    run(
        lodger,
        shell("find . -maxdepth 1 -type f -size -4c ! -name run -delete; echo x >crlf.txt; chmod 644 run"),
        shell("ln -sfn dir link; rm -r dir gone; echo d >dir; ln -s inner gone; mkdir -p file/in"),
        shell("echo n >file/in/new; echo 2 >inner/deep/code.py"),
    )
    shown = reply_to(lodger, "/diff")
    assert "inner/deep/code.py (+2 -1)" in shown and "run (not executable)" in shown
    assert "Undid the run" in reply_to(lodger.restart(), "/undo")
    assert state(project) == before
    assert "nothing to undo" in reply_to(lodger, "/undo")


def test_undo_goes_back_run_by_run_or_for_one_file_and_tells_the_model(lodger, project):
    run(lodger, write("a", "1\n"), write("b", "1\n"))
    run(lodger, edit("a", "1", "2"), shell("echo 2 >b"))
    run(lodger, shell("touch a"))
    assert "Restored b" in reply_to(lodger, "/undo b")
    assert [(project / name).read_text() for name in "ab"] == ["2\n", "1\n"]
    assert "Restored a" in reply_to(lodger, "/undo")
    reply_to(lodger, "hello")
    assert re.search(r"owner undid.*Restored b.*Restored a", lodger.model.requests[-1].text, re.DOTALL)
    reply_to(lodger, "/new")
    assert "Removed a" in reply_to(lodger, "/undo")
    assert state(project) == {}


def test_undo_refuses_where_the_owner_edited_and_can_keep_those_files(lodger, project, telegram):
    run(lodger, write("mine.txt"), write("other.txt"))
    (project / "mine.txt").write_text("my words")
    before = state(project)
    assert "later edits to:\nmine.txt" in reply_to(lodger, "/undo")
    assert state(project) == before
    telegram.tap(telegram.wait("later edits"), "undo the rest")
    telegram.wait("Kept mine.txt")
    assert state(project) == {"mine.txt": before["mine.txt"]}


def test_an_undo_that_meets_an_obstacle_changes_nothing(lodger, project):
    fill(project, {".gitignore": b"*.log\n", "a": b"1", "z": b"1"})
    run(lodger, shell("echo 2 >a; echo 2 >new; rm z"))
    (project / "z").mkdir()
    before = state(project)
    assert "Nothing was changed" in reply_to(lodger, "/undo")
    assert state(project) == before
    (project / "z").rmdir()
    assert "Restored z" in reply_to(lodger, "/undo")


def test_ignored_files_are_covered_when_a_file_tool_names_them_and_never_taken_for_new(lodger, project):
    fill(project, {".gitignore": b".env*\nbuild/\n", ".env": b"A=1\n", ".env2": b"B=1\n", "build/out": b"o"})
    (project / ".env").chmod(0o600)
    before = state(project)
    patch = "*** Begin Patch\n*** Delete File: .env2\n*** Add File: .env3\n+C=1\n*** End Patch"
    run(lodger, shell("echo x >x"), edit(".env", "1", "2"), call("apply_patch", patch=patch))
    run(lodger, shell("rm .gitignore; mkdir cache; echo '*' >cache/.gitignore"))
    assert "cache" not in reply_to(lodger, "/undo")
    shutil.rmtree(project / "cache")
    reply_to(lodger, "/undo")
    assert state(project) == before


def test_large_files_are_skipped_and_named(lodger, project):
    fill(project, {"video": bytes(20_000_001), "film": bytes(20_000_001)})
    run(lodger, shell("echo small >video; echo x >x"), call("delete_file", path="film"))
    lodger.telegram.wait("cannot bring back film")
    assert "Skipped: film\nvideo" in reply_to(lodger, "/undo")
    assert list(state(project)) == ["video"]


def test_a_long_diff_is_a_page_with_text_kept_as_text(lodger, project, telegram):
    (project / "source").write_text(f"<script>{KEY}\n")
    run(lodger, shell("{ cat source; seq 200; } >long; printf '\\0' >blob"))
    assert "blob (new, binary)\nlong (new, +201 -0)" in reply_to(lodger, "/diff")
    page = next(each for each in telegram.messages if each.filename == "changes.html").document.decode()
    assert "+&lt;script&gt;" in page and "+200<" in page and KEY not in page
    telegram.tap(telegram.wait("", "Undo this run"), "Undo")
    telegram.wait("Removed long")


def test_versions_are_listed_and_restored_by_the_owner_and_the_model(lodger, project, telegram):
    (file := project / "my notes").write_text("one")
    run(lodger, write(file.name, "two"))
    run(lodger, shell("rm my*"))
    newest, oldest = re.findall(r"(\w{8}): ", reply_to(lodger, "/versions my notes"))
    telegram.tap(telegram.wait("Versions of"), oldest)
    telegram.wait("Restored my notes")
    assert file.read_text() == "one"
    file.write_text("mine")
    listed, _ = run(
        lodger, call("file_versions", path=file.name), call("restore_version", path=file.name, version=newest)
    )
    assert oldest in listed and file.read_text() == "two"
    reply_to(lodger, "/undo")
    assert file.read_text() == "mine"
    assert "No checkpoint holds" in reply_to(lodger, "/versions other")


def test_edits_made_while_a_card_waits_are_the_owners(lodger):
    folder = lodger.start(mode="edits").workspace
    task = Task(lodger, write("first"), write("both"), shell("echo x >second; echo x >>both"))
    task.card("second")
    wait_for((folder / "both").exists, 15, "the edits")
    lodger.settle()
    closed(lodger)
    fill(folder, {"mine": b"m", "both": b"m"})
    task.tap("Approve")
    task.results()
    assert "later edits to:\nboth" in reply_to(lodger, "/undo")
    lodger.telegram.tap(lodger.telegram.wait("later edits"), "undo the rest")
    lodger.telegram.wait("Kept both")
    assert sorted(state(folder)) == ["both", "mine"]


def test_undo_waits_for_a_writing_run_and_works_after_it_was_killed(lodger, telegram):
    folder = lodger.start(mode="full").workspace
    task = Task(lodger, shell("echo x >made; sleep 60"))
    wait_for((folder / "made").exists, 15, "the command")
    telegram.say("/undo")
    telegram.wait("A run is changing")
    lodger.restart()
    task.results()
    assert "Removed made" in reply_to(lodger, "/undo")


def test_reading_takes_no_checkpoint_and_missing_ones_are_reported(lodger):
    (lodger.workspace / "a").write_text("1")
    run(lodger.start(mode="full"), read("a"), shell("cat a"))
    assert not (lodger.state / "checkpoints").exists()
    run(lodger, write("a", "2"))
    assert "Checkpoints for /undo" in reply_to(lodger, "/storage")
    shutil.rmtree(lodger.state / "checkpoints")
    assert "checkpoint is gone" in reply_to(lodger, "/undo")
    run(lodger, write("a", "3"))
    reply_to(lodger, "/undo")
    assert (lodger.workspace / "a").read_text() == "2"


def test_lodgers_own_files_are_never_copied(lodger):
    lodger.configure(agent={"workspace": str(lodger.folder)}).start(mode="full")
    (lodger.folder / ".gitignore").write_text("!home\n!home/**\noutput\n")
    run(lodger, shell("echo x >x"))
    (shadow,) = (lodger.state / "checkpoints").iterdir()
    assert subprocess.check_output(["git", "--git-dir", shadow, "ls-files"]).split() == [b".gitignore", b"x"]


def test_a_run_is_undone_in_every_project_that_it_changed(lodger):
    (other := lodger.folder / "other").mkdir()
    reply_to(lodger.start(mode="full"), f"/project add {other}")
    run(lodger, write("here"), write(other / "there"))
    assert f"Removed {other}/there" in reply_to(lodger, "/undo")
    assert state(other) == state(lodger.workspace) == {}


def test_without_git_the_change_is_made_and_the_owner_is_told(lodger):
    (programs := lodger.folder / "bin").mkdir()
    for name in ("sh", "bash"):
        (programs / name).symlink_to(shutil.which(name))
    lodger.env["PATH"] = str(programs)
    run(lodger.start(mode="full"), write("a"))
    assert "need the git program" in lodger.telegram.wait("Finished").text
    assert (lodger.workspace / "a").exists()


@pytest.mark.slow
def test_the_oldest_checkpoints_go_at_the_size_cap(lodger):
    limits = "shadow.Limits.__init__.__defaults__ = (200_000, 600_000, 200)"
    main = "import runpy; runpy.run_module('lodger', run_name='__main__')"
    lodger.program[-2:] = ["-c", f"from agent.checkpoints import shadow; {limits}; {main}"]
    lodger.start(mode="full")
    for _ in range(7):
        earlier = state(lodger.workspace)
        run(lodger, shell("head -c 150000 /dev/urandom >data"))
    assert "Restored data" in reply_to(lodger, "/undo")
    assert state(lodger.workspace) == earlier
    assert sum(each.stat().st_size for each in (lodger.state / "checkpoints").rglob("*")) < 600_000
    fill(lodger.workspace, dict.fromkeys("123", bytes(150_000)))
    run(lodger, write("y"))
    lodger.telegram.wait("MB to copy")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_edits_and_patches_followed_by_undo_restore_the_exact_bytes(lodger, project, seed):
    chance, words = random.Random(seed), (f"word{number}é" for number in range(10**6))
    files = {}
    for name in (f"{chance.choice(['', 'src/', 'a b/', 'ignored/'])}f{number}" for number in range(12)):
        files[name] = [next(words) for _ in range(chance.randint(4, 9))]
        ending = chance.choice(["\n", "\r\n"])
        text = chance.choice(["", "\ufeff"]) + ending.join(files[name]) + chance.choice(["", ending])
        fill(project, {name: text.encode()})
        (project / name).chmod(chance.choice([0o600, 0o644, 0o664, 0o755]))
    fill(project, {".gitignore": b"ignored/\n", ".gitattributes": b"* text=auto\n"})

    def step(name):
        old, new = files[name].pop(), next(words)
        patch = f"*** Begin Patch\n*** Update File: {name}\n@@\n-{old}\n+{new}\n*** Add File: {new}/n\n+n\n"
        keeping = [edit(name, old, new), call("apply_patch", patch=f"{patch}*** End Patch")]
        if chance.random() < 0.7:
            return chance.choice(keeping)
        del files[name]
        ending = [write(name, new), call("delete_file", path=name), call("move_file", path=name, to=new)]
        return chance.choice(ending)

    states = []
    for _ in range(3):
        states.append(state(project))
        run(lodger, *map(step, chance.sample(sorted(files), 4)))
        assert state(project) != states[-1]
    for earlier in reversed(states):
        reply_to(lodger, "/undo")
        assert state(project) == earlier


def test_a_checkpoint_left_open_for_long_by_a_crash_asks_before_it_is_undone(lodger, telegram):
    folder = lodger.start(mode="full").workspace
    task = Task(lodger, shell("echo x >made; sleep 60"))
    wait_for((folder / "made").exists, 15, "the command")
    lodger.kill()
    with contextlib.closing(sqlite3.connect(lodger.state / "journal.db")) as journal, journal:
        journal.execute("UPDATE checkpoints SET at = at - 3600")
    (folder / "mine").write_text("m")
    lodger.start()
    task.results()
    telegram.say("/undo")
    card = telegram.wait("may hold your own edits", "Approve")
    assert "made\nmine" in card.text and (folder / "mine").exists()
    telegram.tap(card, "Approve")
    telegram.wait("Removed made")


def hold_up(lodger, program, argument):
    """While the returned file exists, `program` waits if it is given `argument`, and says so in the file."""
    (programs := lodger.folder / "bin").mkdir()
    (flag := lodger.folder / "hold").touch()
    (programs / program).write_text(
        f'#!/bin/sh\ncase "$*" in *{argument}*) [ -e {flag} ] && echo held >{flag}\n'
        f'while [ -e {flag} ]; do sleep 0.05; done; esac\nexec {shutil.which(program)} "$@"\n'
    )
    (programs / program).chmod(0o755)
    lodger.env["PATH"] = f"{programs}:{lodger.env['PATH']}"
    return flag


def kill_when_held(lodger, flag):
    wait_for(flag.read_text, 15, "the program")
    lodger.kill()
    flag.unlink()


def test_an_undo_that_was_killed_half_way_says_so_and_can_be_finished(lodger, telegram):
    fill(lodger.workspace, {"a": b"1", "deep/b": b"1"})
    before, flag = state(lodger.workspace), hold_up(lodger, "git", "checkout-index")
    run(lodger.start(mode="full"), shell("echo 2 | tee a deep/b new"))
    telegram.say("/undo")
    kill_when_held(lodger, flag)
    assert state(lodger.workspace) != before
    lodger.start()
    telegram.wait("An undo was cut short")
    assert "Undid the run" in reply_to(lodger, "/undo")
    assert state(lodger.workspace) == before


def test_a_patch_that_was_killed_between_two_files_can_be_undone(lodger):
    fill(lodger.workspace, {".gitignore": b"first\n", "first": b"1\n", "second": b"1\n"})
    before, flag = state(lodger.workspace), hold_up(lodger, "rm", "/second")
    patch = "*** Begin Patch\n*** Update File: first\n@@\n-1\n+2\n*** Delete File: second\n*** End Patch"
    task = Task(lodger.start(mode="full"), call("apply_patch", patch=patch))
    kill_when_held(lodger, flag)
    lodger.start()
    assert "Outcome unknown" in task.result()
    assert "Restored first" in reply_to(lodger, "/undo")
    assert state(lodger.workspace) == before


def test_undo_is_refused_while_planning_and_in_a_read_only_project(lodger, telegram):
    run(lodger.start(mode="full"), write("a"))
    reply_to(lodger, "/plan")
    assert "is planning" in reply_to(lodger, "/undo")
    reply_to(lodger, "/plan off")
    press(lodger, card_of(lodger, "/project workspace"), "ead-only")
    assert "is read-only" in reply_to(lodger, "/undo")
    assert (lodger.workspace / "a").exists()


@pytest.mark.slow
def test_a_slow_checkpoint_shows_in_the_progress_card(lodger, telegram):
    flag = hold_up(lodger, "git", "write-tree")
    task = Task(lodger.start(mode="full"), write("a"))
    telegram.wait("Taking a checkpoint", "Stop")
    flag.unlink()
    assert task.result() == "Saved a." and not telegram.showing("Taking a checkpoint")


def test_many_files_are_packed_and_the_packs_shrink_at_the_cap(tmp_path):
    async def check():
        (folder := tmp_path / "project").mkdir()
        host, trees = LocalHost(dict(os.environ)), []
        shadow = Shadow(host, str(folder), str(tmp_path / "shadow"), (), Limits(project_bytes=5_000_000))
        for _ in range(3):
            fill(folder, {f"-a {number}": os.urandom(4000) for number in range(PACK_FROM)})
            trees.append((await shadow.snapshot()).tree)
        assert len(list(tmp_path.glob("shadow/objects/*/*"))) < 20
        assert await shadow.prune(trees[:1]) < 5_000_000
        await shadow.git("fsck", "--no-dangling", trees[0])
        entries = await shadow.entries(trees[0], os.listdir(bytes(folder)))  # noqa: PTH208 (it gives bytes)
        assert len(await shadow.sizes(each.blob for each in entries.values())) == 500

    asyncio.run(check())


def test_a_glance_sees_an_edit_that_leaves_size_and_times_alone(tmp_path, monkeypatch):
    class Frozen:
        """An entry on a file system whose clock has not ticked."""

        def __init__(self, file):
            self.name, self.path, found = file.name, str(file), file.stat()
            self.stat = lambda **_: found

        def __fspath__(self):
            return self.path

    (file := tmp_path / "a").write_text("1")
    entries, at = [Frozen(file)], time.time()
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", lambda _: contextlib.nullcontext(entries))
        first = glance(str(tmp_path), at)
        assert first and glance(str(tmp_path), at) == first
        file.write_text("2")
        assert glance(str(tmp_path), at) != first


def test_what_the_owner_edits_between_two_runs_is_not_taken_for_a_runs(lodger):
    run(lodger.start(mode="full"), shell("echo 1 >a"))
    (lodger.workspace / "a").write_text("2\n")
    run(lodger, shell("echo 3 >a"))
    reply_to(lodger, "/undo")
    assert (lodger.workspace / "a").read_text() == "2\n"
