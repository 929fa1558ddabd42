"""The file, shell and job tools, which behave the same on every kind of host."""

import io
import os
import re
import signal

import pytest

from tests.harness import alive
from tests.projects import project  # noqa: F401
from tests.standins import KEY, call, wait_for
from tests.tasks import Task, edit, read, reply_to, shell, write

# ruff: noqa: F811 (a test's argument names the imported fixture)


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode())


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {str(file.relative_to(folder)): file.read_bytes().decode() for file in files}


def patch(text):
    return call("apply_patch", patch=text)


def written(file):
    return wait_for(lambda: file.exists() and file.read_text().split(), 15, file.name)


def test_edits_keep_the_files_form_and_apply_together(lodger, project):
    name = "it's $a -file"
    fill(project, {name: "\ufeffdef f():\r\n\tif a:  \r\n\t\tone\r\n\ttwo\r\n\ttwo\r\n"})
    (project / name).chmod(0o751)
    refused, _, _ = Task(
        lodger,
        call("edit_file", path=name, old="one", new="1", more=[["two", "2"]]),
        call(
            "edit_file",
            path=name,
            old="    if a:\n        one",
            new="    if b:\n        1",
            more=[["f(", "g("]],
        ),
        write("new/deep/file"),
    ).results()
    assert "edit 2" in refused and "more than once" in refused
    assert contents(project) == {
        name: "\ufeffdef g():\r\n\tif b:\r\n\t\t1\r\n\ttwo\r\n\ttwo\r\n",
        "new/deep/file": "text\n",
    }
    assert (project / name).stat().st_mode & 0o777 == 0o751


def test_a_file_that_changed_since_it_was_read_is_refused(lodger, project):
    fill(project, {"file": "one\n"})
    Task(lodger, read("file")).result()
    fill(project, {"file": "one\nthe owner's line\n"})
    changes = [write("file"), edit("file", "one", "1"), call("delete_file", path="file")]
    changes.append(patch("*** Begin Patch\n*** Delete File: file\n*** End Patch"))
    assert all("changed since you read" in result for result in Task(lodger, *changes).results())
    Task(lodger, read("file"), edit("file", "one", "1"), edit("file", "1", "2")).results()
    assert contents(project) == {"file": "2\nthe owner's line\n"}


def test_a_patch_applies_whole_or_not_at_all(lodger, project):
    before = {"run": "a\nb\n", "old": "x\n", "kept": "def f():\n    x\ndef g():\n    x\n"}
    fill(project, before)
    (project / "run").chmod(0o755)
    start = (
        "*** Begin Patch\n*** Update File: run\n*** Move to: bin/run\n a\n-b\n+c\n"
        "*** Add File: new\n+hello\n*** Delete File: old\n"
    )
    endings = {
        "*** Update File: kept\n-absent\n+y\n*** End Patch": "do not occur",
        "*** Update File: kept\n-    x\n+    y\n*** End Patch": "more than one place",
        "*** Add File: kept\n+y\n*** End Patch": "already exists",
        "*** Add File: new\n+y\n*** End Patch": "twice",
        "*** Add File: new/below\n+y\n*** End Patch": "Nothing was changed",  # fails only while writing
        "": "cut short",
    }
    results = Task(lodger, *(patch(start + ending) for ending in endings)).results()
    for result, expected in zip(results, endings.values(), strict=True):
        assert expected in result
    assert contents(project) == before
    Task(lodger, patch(f"{start}*** Update File: kept\n@@ def g():\n-    x\n+    y\n*** End Patch")).result()
    assert contents(project) == {
        "bin/run": "a\nc\n",
        "new": "hello\n",
        "kept": "def f():\n    x\ndef g():\n    y\n",
    }
    assert (project / "bin/run").stat().st_mode & 0o777 == 0o755


def test_moving_and_deleting_spare_what_was_not_named(lodger, project):
    fill(project, {"-a": "a", "b": "b", "folder/c": "c", "junk/d": "d"})
    (project / "link").symlink_to("folder")
    cases = [
        (call("move_file", path="-a", to="b"), "already exists"),
        (call("move_file", path="folder", to="folder/in"), "into itself"),
        (call("move_file", path="absent", to="z"), "does not exist"),
        (call("move_file", path="-a", to="new/a b"), "Moved"),
        (call("delete_file", path="link/", recursive=True), "Deleted link"),
        (call("delete_file", path="folder"), "recursive"),
        (call("delete_file", path=".", recursive=True), "workspace itself"),
        (call("delete_file", path="junk", recursive=True), "Deleted"),
    ]
    for result, (_, expected) in zip(
        Task(lodger, *(each for each, _ in cases)).results(), cases, strict=True
    ):
        assert expected in result
    assert contents(project) == {"new/a b": "a", "b": "b", "folder/c": "c"}
    assert not (project / "link").is_symlink()


SEARCHED = {
    ".gitignore": "ignored.py\nbuild/\n",
    "ignored.py": "needle\n",
    "build/out.py": "needle\n",
    "src/a b.py": "one\nNeedle 1\r\nthree\n",
    "src/deep/c.js": "needle $(x) -v\n",
    ".hidden": "needle\n",
    "binary": "needle\0\n",
}


def check_searches(lodger, folder):
    fill(folder, SEARCHED)
    *results, error = Task(
        lodger,
        call("grep", pattern="needle", ignore_case=True),
        call("grep", pattern=r"Needle \d", files="*.py", around=1),
        call("grep", pattern="$(x) -v", literal=True, path="src/deep/c.js"),
        call("grep", pattern="nowhere"),
        call("glob", pattern="*.{py,js}"),
        call("glob", pattern="src/*"),
        call("list_files", path="src"),
        call("grep", pattern="("),
    ).results()
    assert [re.sub(r"py[-:]([13])[-:]", r"py-\1-", result) for result in results] == [
        ".hidden:1:needle\nsrc/a b.py:2:Needle 1\nsrc/deep/c.js:1:needle $(x) -v",
        "src/a b.py-1-one\nsrc/a b.py:2:Needle 1\nsrc/a b.py-3-three",
        "c.js:1:needle $(x) -v",
        "[No matches]",
        "src/a b.py\nsrc/deep/c.js",
        "src/a b.py",
        "a b.py\ndeep/",
    ]
    assert error.startswith("Error")


def test_searches_honour_ignore_files(lodger, project):
    Task(lodger, shell("git init -q")).result()
    check_searches(lodger, project)


@pytest.mark.slow
def test_a_command_waits_neither_for_input_nor_for_its_children(lodger, project):
    commands = shell("cat; pwd; exit 3"), shell("sleep 60 & echo $!"), shell("echo $$; sleep 60", timeout=2)
    status, child, late = Task(lodger, *commands).results()
    os.kill(int(child), signal.SIGKILL)
    assert status == f"{project}\n\n[Exit status 3]"
    assert "Timed out" in late and not alive(late.split()[0])


def test_long_output_can_be_paged_and_holds_no_part_of_a_secret(lodger, project):
    numbers = "".join(f"{number}\n" for number in range(1, 9001))
    fill(project, {"keys": f"{KEY}\n" * 100_000})
    shown, flood = Task(lodger, shell("seq 9000"), shell("cat keys")).results()
    name, offset = re.search(r'id="(.+?)", offset=(\d+)', shown).groups()
    text = shown[: int(offset)]
    while offset:
        page = Task(lodger, call("read_output", id=name, offset=int(offset))).result()
        page, _, more = page.partition("\n")[2].partition("\n[More follows")
        text, offset = text + page, more and re.search(r"\d+", more)[0]
    assert text == numbers.rstrip()
    kept = [file.read_text() for file in (lodger.state / "outputs").iterdir()]
    assert len(kept) == 2 and max(map(len, kept)) < 2_100_000
    assert not any(piece in each for each in [flood, *kept] for piece in (KEY[:3], KEY[-3:]))


@pytest.mark.slow
def test_a_long_command_shows_its_latest_line(lodger, project, telegram):
    task = Task(lodger, shell(r"printf 'a\n10%%\r\033[1m%s%%\n' 55; until [ -e go ]; do sleep 0.1; done"))
    telegram.wait("› 55%")
    (project / "go").touch()
    task.result()
    assert not telegram.showing("› 55%")


def test_a_picture_reaches_the_model_and_a_file_the_owner(lodger, project, telegram, model):
    image = pytest.importorskip("PIL.Image")
    image.new("RGB", (4000, 1000), "red").save(project / "wide.png")
    fill(project, {"notes.txt": "notes"})
    views = [call("view_image", path=name) for name in ("wide.png", "notes.txt")]
    _, refusal, _ = Task(lodger, *views, call("send_file", path="notes.txt", caption="Your notes")).results()
    assert "not a whole PNG" in refusal
    assert [image.open(io.BytesIO(each)).size for each in model.requests[-1].images] == [(1568, 392)]
    assert len(telegram.called("sendDocument")) == 1 and telegram.showing("Your notes")


@pytest.mark.slow
def test_a_job_ends_with_its_real_status_and_a_notice(lodger, project, telegram):
    command = (
        'echo "it\'s" $PWD; until [ -e go ]; do sleep 0.1; done; yes | head -c 9000000; echo end >&2; exit 7'
    )
    assert Task(lodger, call("start_job", command=command)).result() == "Started job 1."
    assert (
        f"it's {project}\n\n[Job 1 has been running"
        in Task(lodger, call("job_output", id=1, wait=1)).result()
    )
    (project / "go").touch()
    notice = telegram.wait("Job 1 ended with exit status 7", timeout=40)
    assert notice.text.endswith("y\nend") and not notice.silent
    log = Task(lodger, call("job_output", id=1)).result()
    assert log.endswith("end\n\n[Job 1 ended with exit status 7]")
    assert len(telegram.showing("exit status 7")) == 1
    assert sum(file.stat().st_size for file in lodger.folder.glob(".cache/lodger-jobs/*/*")) < 9_000_000


@pytest.mark.slow
def test_after_a_restart_jobs_are_found_again_or_reported_dead(lodger, project, telegram):
    stubborn = "(trap '' TERM; exec sleep 60) & echo $! $$ > first; echo working; wait"
    commands = [stubborn, "echo $$ > second; exec sleep 60", "until [ -e go ]; do sleep 0.1; done"]
    Task(lodger, *(call("start_job", command=command) for command in commands)).results()
    first, second = written(project / "first"), written(project / "second")
    lodger.kill(tree=False)
    os.killpg(os.getpgid(int(second[0])), signal.SIGKILL)
    (project / "go").touch()
    lodger.start()
    telegram.wait("Job 2 is dead")
    telegram.wait("Job 3 ended with exit status 0")
    assert "Job 1 has been running" in reply_to(lodger, "/jobs")
    listing = telegram.showing("Job 1 has been running")[0]
    telegram.tap(listing, "Log 1")
    wait_for(lambda: [each for each in telegram.messages if each.text.endswith("working")], 15, "the log")
    telegram.tap(listing, "Stop 1")
    telegram.wait("Job 1 was stopped")
    assert not any(map(alive, first))
