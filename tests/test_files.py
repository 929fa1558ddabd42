"""read_file, write_file and edit_file."""

import contextlib
import os
import random
import re
import shutil
import sqlite3
import subprocess

from agent.errors import Problem
from agent.tools.changes import diff
from agent.tools.matching import replaced
from tests.standins import call
from tests.tasks import Task, edit, read, write
from tests.test_tools_on_hosts import check_searches


def test_a_diff_shows_a_final_newline_only_when_it_changes():
    assert diff("one\ntwo\n", "one\nthree\n") == " one\n-two\n+three"
    assert diff("one\n", "one") == " one\n-"


def test_pages_add_up_to_the_file(lodger):
    text = "\n".join(f"line {number} é" for number in range(7000))
    (lodger.workspace / "long").write_text(text)
    lodger.start()
    pages, line = [], 1
    while line:
        page, _, more = Task(lodger, read("long", line=line)).result().partition("\n[More follows")
        pages.append(page)
        line = more and int(re.search(r"\d+", more)[0])
    assert len(pages) > 2 and "\n".join(pages) == text
    assert "only 7000 lines" in Task(lodger, read("long", line=7001)).result()


def test_a_change_keeps_the_files_form(lodger):
    file, link = lodger.workspace / "file", lodger.workspace / "link"
    file.write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\n")
    file.chmod(0o750)
    link.symlink_to("file")
    lodger.start()
    task = Task(lodger, edit("link", "one\ntwo", "one\n2\n3"))
    assert "-two\n+2\n+3" in task.tap("Approve").styled("pre")[0]
    task.result()
    assert file.read_bytes() == b"\xef\xbb\xbfone\r\n2\r\n3\r\n"
    task = Task(lodger, write("link", "new\n"), read("file"))
    task.tap("Approve")
    assert task.results()[1].strip() == "new"
    assert file.read_bytes() == b"\xef\xbb\xbfnew\r\n"
    assert link.is_symlink() and file.stat().st_mode & 0o777 == 0o750

    (lodger.workspace / "out").symlink_to(lodger.folder / "output")
    task = Task(lodger, read("out"))
    assert f"{lodger.folder}/output" in task.card("outside the workspace").text


def test_what_cannot_be_done_is_explained_and_changes_nothing(lodger):
    files = {"latin": b"caf\xe9", "wide": "text".encode("utf-16-le"), "text": b"aaa\n"}
    for name, content in files.items():
        (lodger.workspace / name).write_bytes(content)
    os.mkfifo(lodger.workspace / "pipe")
    lodger.start(mode="edits")
    cases = [
        (read("latin"), "not UTF-8"),
        (read("wide"), "not UTF-8"),
        (write("latin"), "not UTF-8"),
        (read("pipe"), "not a regular file"),
        (write("pipe"), "not a regular file"),
        (read("."), "a folder"),
        (read("absent"), "does not exist"),
        (edit(str(lodger.folder / "text"), "a", "b"), f"The workspace is {lodger.workspace}"),
        (read("https://example.invalid/page"), "a web address"),
        (edit("text", "aaa", "aaa"), "nothing to change"),
        (read("a\0b"), "NUL"),
        (write("text/below"), "Error"),
        (edit("text", "aa", "b"), "more than once"),
        (edit("text", "z", "b"), "does not occur"),
        (edit("text", "", "b"), "empty"),
        (write("text", "[hidden secret]"), "destroy"),
    ]
    for result, (_, expected) in zip(
        Task(lodger, *(each for each, _ in cases)).results(), cases, strict=True
    ):
        assert expected in result
    assert {name: (lodger.workspace / name).read_bytes() for name in files} == files


def patched(text, shown):
    for hunk in shown.split("\n⋯\n"):
        lines = hunk.split("\n")
        old, new = ("\n".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
        assert old in text
        text = text.replace(old, new, 1)
    return text


def test_the_diff_and_the_result_match_the_edit():
    pick = random.Random(1)
    starts = ["", "@@ ", "--- ", "+", "⋯", "\\1", "é\u2028", "\f"]

    for _ in range(300):
        before = "\n".join(f"{pick.choice(starts)}<{number}>" for number in range(pick.randrange(1, 30)))
        before += pick.choice(["", "\n"])
        ending = pick.choice(["\n", "\r\n"]) if "\n" in before else "\n"
        start = pick.randrange(len(before))
        old = before[start : start + pick.randrange(1, 90)]
        new = "".join(pick.choices([*starts, "\n", old[5:-5]], k=pick.randrange(5)))
        file = before.replace("\n", ending)
        unique = before.find(old) == before.rfind(old)
        try:
            result = replaced(file, old, new)
        except Problem:
            assert not unique
            continue
        after = before.replace(old, new)
        assert unique and result == after.replace("\n", ending)
        assert after == before or patched(before, diff(file, result)) == after


def test_a_call_that_was_cut_short_writes_nothing(lodger, model):
    (lodger.workspace / "file").write_text("whole")
    cut = call("write_file", raw='{"path": "file", "content": "hal')
    assert "cut short" in Task(lodger.start(mode="full"), cut).result()
    assert (lodger.workspace / "file").read_text() == "whole"


def test_no_file_tool_reaches_lodgers_own_files(lodger):
    (lodger.workspace / "link").symlink_to(lodger.config)
    (lodger.folder / "note").write_text("owner_id\n")
    lodger.start(mode="full")
    tools = ("read_file", "send_file", "view_image", "delete_file")
    calls = [call(tool, path=path) for tool in tools for path in ("link", "~/home/config.toml")]
    calls += [call("grep", pattern="a", path="../home"), call("list_files", path="../home/state")]
    calls += [call("move_file", path="../note", to="../home/note")]
    calls += [call("apply_patch", patch="*** Begin Patch\n*** Add File: ../home/new\n+x\n*** End Patch")]
    for each in calls:
        assert "lodger's own files" in Task(lodger, each).result()
    searches = [call("grep", pattern="owner_id", path="..", around=1), call("glob", pattern="*", path="..")]
    for result in Task(lodger, *searches, call("list_files", path="..")).results():
        assert "note" in result and "home/" not in result


def test_changes_ask_as_the_mode_says(lodger):
    (lodger.workspace / "folder").mkdir()
    (lodger.workspace / "file").touch()
    lodger.start(mode="edits")
    assert not Task(lodger, call("grep", pattern="a")).asks()
    assert Task(lodger, call("grep", pattern="a", path="..")).asks()
    assert Task(lodger, call("move_file", path="file", to="AGENTS.md")).asks()
    assert Task(lodger, call("move_file", path="file", to="../file")).asks()
    assert Task(lodger, call("delete_file", path="folder", recursive=True)).asks()
    assert Task(lodger, call("start_job", command="touch new")).asks()
    assert not Task(lodger, call("delete_file", path="file")).asks()


def test_a_read_only_project_refuses_every_change(lodger):
    (lodger.workspace / "file").write_text("one\n")
    (lodger.workspace / "link").symlink_to(lodger.folder / "output")
    lodger.start(mode="full")
    with contextlib.closing(sqlite3.connect(lodger.state / "journal.db")) as journal, journal:
        journal.execute("UPDATE projects SET read_only = 1")
    changes = [write("new"), edit("file", "one", "1"), call("start_job", command="touch new")]
    changes += [call("delete_file", path="link"), call("move_file", path="file", to="../file")]
    changes += [call("apply_patch", patch="*** Begin Patch\n*** Delete File: file\n*** End Patch")]
    assert all("read-only" in result for result in Task(lodger, *changes).results())
    assert sorted(file.name for file in lodger.workspace.iterdir()) == ["file", "link"]
    assert Task(lodger, call("grep", pattern="one")).result() == "file:1:one"


def test_searches_work_without_ripgrep(lodger):
    programs = lodger.folder / "programs"
    programs.mkdir()
    for name in ("sh", "git", "grep", "head", "ls", "find"):
        (programs / name).symlink_to(shutil.which(name))
    lodger.env["PATH"] = str(programs)
    subprocess.run(["git", "init", "-q", lodger.workspace], check=True)
    check_searches(lodger.start(), lodger.workspace)
    (programs / "git").unlink()
    searches = call("grep", pattern="Needle", path="src"), call("glob", pattern="*.js")
    assert Task(lodger, *searches).results() == ["a b.py:2:Needle 1", "src/deep/c.js"]
