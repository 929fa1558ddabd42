"""The todo list, verification lines, /check and the map of the code."""

import random
import shutil
import subprocess
import threading

import pytest

from agent.working.recognition import Check, Edit, read
from tests.projects import project  # noqa: F401
from tests.standins import Reply, call, wait_for
from tests.tasks import Task, reply_to, shell, toast, write
from tests.test_tools_on_hosts import fill

# ruff: noqa: F811 (a test's argument names the imported fixture)


def ending(lodger, *calls):
    """What lodger adds below the model's answer."""
    Task(lodger, *calls).results()
    return lodger.telegram.showing("Finished task")[-1].text.partition(";")[2].strip()


@pytest.mark.parametrize(
    ("command", "proven"),
    [
        ("pytest -q 2>&1", True),
        ("cd app && PYTHONPATH=$PWD timeout 60 uv run python -m pytest > out.txt && echo ok | cat", True),
        ("source .venv/bin/activate; npm run test:unit\n", True),
        ("set -euo pipefail; cargo test | tail", True),
        ("bash -c 'go test ./...'", True),
        ("make -j 4", True),
        ("pytest | tail", False),
        ("pytest || true", False),
        ("pytest; echo done", False),
        ("pytest &", False),
        ("! pytest", False),
        ("true || pytest", False),
        ("exit 0; pytest", False),
        ("echo $(pytest)", False),
        ("if pytest; then echo ok; fi", False),
        ("bash -c 'pytest | tail'", False),
        ("bash -c pytest || true", False),
        ("find . -exec shellcheck {} ';'", False),
        ("ruff check --exit-zero", False),
    ],
)
def test_success_proves_a_check_only_if_its_status_decides(command, proven):
    assert [step.decides for step in read(command) if isinstance(step, Check)] == [proven]


def test_what_is_taken_as_proof_agrees_with_bash(tmp_path):
    rng, proofs = random.Random(1), 0
    (tmp_path / "test.sh").write_text('[ "$1" = 0 ] && echo "$2" >> passed')
    for _ in range(200):
        (tmp_path / "passed").write_text("")
        parts = [rng.choice(["true", "false", f"sh test.sh 0 {n}", f"sh test.sh 1 {n}"]) for n in range(4)]
        command = rng.choice(["", "set -o pipefail; "]) + parts[0]
        command += "".join(rng.choice([" && ", " && ", " || ", "; ", " | "]) + part for part in parts[1:])
        if subprocess.run(["bash", "-c", command], cwd=tmp_path).returncode == 0:
            proven = {step.label[-1] for step in read(command) if isinstance(step, Check) and step.decides}
            assert proven <= set((tmp_path / "passed").read_text().split()), command
            proofs += len(proven)
    assert proofs > 10


def test_commands_are_told_apart_by_what_they_do():
    for command in ("echo pytest", "git add -A && git commit -m test", "ls | tee /tmp/x", "sed -n 1p a.py"):
        assert read(command) == [], command
    for command in ("sed -i s/a/b/ a.py", "python fix.py", "ruff format .", "npm install test", "git pull"):
        assert [type(step) for step in read(command)] == [Edit], command
    assert [type(step) for step in read("python3 -u -W error -m pytest; python x.py -m pytest")] == [
        Check,
        Edit,
    ]
    assert read("bash -c 'cat a' > b.py") == [Edit(["b.py"])]
    assert [type(step) for step in read("ruff check --fix")] == [Edit, Check]
    assert not any(isinstance(step, Check) for step in read("pytest --version"))


@pytest.mark.slow
def test_a_run_ends_with_what_the_record_shows(lodger, project):
    fill(project, {"test.sh": "exit 0", "lint.sh": "exit 3", "build.sh": "sleep 60"})
    test, lint = shell("sh test.sh"), shell("sh lint.sh")
    assert ending(lodger, write("note.md"), shell("ls")) == ""
    assert "no build, test or lint ran" in ending(lodger, write("a.py"))
    assert "no build, test or lint ran" in ending(lodger, shell("echo 1 > b.py"))
    assert ending(lodger, write("c.py"), test, lint) == "✅ Passed: sh test.sh\n❌ Failed: sh lint.sh"
    stale = "⚠️ Stale, passed before a later change: sh test.sh"
    assert ending(lodger, test, write("d.py")) == stale
    assert ending(lodger, shell("sh test.sh && sed -i s/1/2/ b.py")) == stale
    assert ending(lodger, test, write("e.py"), test, shell("cat e.py")) == "✅ Passed: sh test.sh"
    assert ending(lodger, shell("sh lint.sh | tail")).startswith("❔ Unknown")
    assert ending(lodger, shell("sh build.sh", timeout=1)) == "❌ Did not finish: sh build.sh"
    assert "background" in ending(lodger, call("start_job", command="sh lint.sh"))


def test_a_stopped_edit_still_makes_a_result_stale(lodger, project):
    fill(project, {"test.sh": "exit 0"})
    Task(lodger, shell("sh test.sh"), shell("touch a.py; sleep 60"))
    wait_for((project / "a.py").exists, 15, "the edit")
    lodger.telegram.say("/stop")
    assert "Stale, passed" in lodger.telegram.wait("Stopped after").text


@pytest.mark.slow
def test_the_todo_list_shows_live_and_outlasts_a_restart(lodger, telegram, model):
    lodger.start()
    hold = threading.Event()
    listed = call("todo", items=["Read", "Fix <b>", "Test"], done=1)
    model.on("work", Reply(calls=[listed]), Reply("Over.", hold=hold))
    telegram.say("work")
    telegram.wait("☑ Read\n▶ Fix <b>\n☐ Test", button="Stop")
    hold.set()
    lodger.settle()
    lodger.restart()
    kept, refused = Task(lodger, call("todo"), call("todo", items=["a"], done=2)).results()
    assert "▶ Fix <b>" in kept and "more than" in refused


def test_check_runs_every_saved_check_and_hands_failures_over(lodger, project, telegram, model):
    fill(project, {"first": "echo broken-$((6*7)); exit 1", "second": "touch ran"})
    assert "one line" in reply_to(lodger, "/check add")
    reply_to(lodger, "/check add sh first")
    reply_to(lodger, "/check add sh second")
    said = reply_to(lodger, "/check")
    assert "❌ Failed: sh first\n✅ Passed: sh second" in said and "broken-42" in said
    assert (project / "ran").exists() and not model.requests

    telegram.tap(telegram.wait("broken-42", "Fix this"), "Fix this")
    telegram.wait("Noted.")
    assert "broken-42" in model.requests[-1].text
    assert ending(lodger, shell("sh second")) == "✅ Passed: sh second"

    reply_to(lodger, "/check list")
    assert (
        toast(telegram, telegram.tap(telegram.wait("• sh first", "Remove"), "Remove sh first")) == "Removed."
    )
    assert "first" not in reply_to(lodger, "/check")
    assert not telegram.showing("Passed")[-1].labels


def test_checks_that_are_running_do_not_start_twice(lodger, project, telegram):
    fill(project, {"slow": "echo run >> runs; until [ -e go ]; do sleep 0.05; done"})
    reply_to(lodger, "/check add sh slow")
    telegram.say("/check")
    wait_for((project / "runs").exists)
    telegram.say("/check")
    telegram.wait("already running")
    (project / "go").touch()
    telegram.wait("Passed")
    assert (project / "runs").read_text() == "run\n"


def test_suggested_checks_run_only_once_saved(lodger, project, telegram):
    package = '\ufeff{"scripts": {"lint": "touch ran", "test": "echo no test specified"}}'
    fill(project, {"package.json": package, "pyproject.toml": "[tool.pytest]", "Makefile": "test:\r\n"})
    for _ in range(2):
        assert "• make test\n• npm run lint\n• pytest -q" in reply_to(lodger, "/check")
    assert not (project / "ran").exists()
    card = telegram.wait("suggest", "Save")
    telegram.tap(card, "Save pytest")
    wait_for(lambda: "Remove pytest -q" in card.labels, 15, "the card to change")


SOURCES = {
    "core/engine.py": "class Engine:\r\n    def ignite(self):\r\n        pass\r\ndef _hidden(): ...\r\n",
    "app.py": "from core.engine import Engine\ndef main():\n    Engine().ignite()\n    reignite()\n",
    "web/a b.ts": "export const render = (x) => x\nexport interface Props {}\n",
    "srv.go": "func (s *Server) Listen() {}\n",
    "lib.rs": "pub async fn fetch() {}\n",
    "Shop.java": "public class Shop {\n    public List<Item> items() {\n",
    "io.c": "static char *slurp(int fd)\n{\n",
    "ignored/x.py": "def ignite(): ...\n",
    "node_modules/y/index.js": "function ignite() {}\n",
    ".gitignore": "ignored/\n",
}


@pytest.mark.slow
@pytest.mark.parametrize("missing", [(), ("rg",), ("rg", "git")])
def test_the_map_and_symbols_with_each_search_program(lodger, tmp_path, missing):
    (tmp_path / "bin").mkdir()
    for name in {"rg", "git", "grep", "sh", "bash", "head"} - set(missing):
        if path := shutil.which(name):
            (tmp_path / "bin" / name).symlink_to(path)
    lodger.env["PATH"] = str(tmp_path / "bin")
    fill(lodger.start().workspace, SOURCES)
    mapped, found = Task(lodger, call("repo_map"), call("find_symbol", name="Engine.ignite")).results()
    assert mapped.split("\n")[1] == "core/engine.py: Engine"
    for entry in ("a b.ts: render, Props", "go: Listen", "rs: fetch", "java: Shop, items", "io.c: slurp"):
        assert entry in mapped
    assert "Defined:\ncore/engine.py:2: def ignite(self):" in found
    assert found.endswith("Called:\napp.py:3: Engine().ignite()")
    assert "node_modules" not in mapped + found
    assert "git" in missing or "ignored" not in mapped + found


def test_the_map_keeps_to_its_budget_and_a_common_name_keeps_its_definition(lodger, project):
    fill(project, {f"m{n}.py": f"def f{n}(): ...\n" + f"common({'1' * 200})\n" * 250 for n in range(100)})
    fill(project, {"z/z.py": "def common(): ...\n"})
    calls = (
        call("repo_map", characters=500),
        call("find_symbol", name="common"),
        call("find_symbol", name="a|b"),
    )
    mapped, found, refused = Task(lodger, *calls).results()
    assert len(mapped) <= 500 and "more files" in mapped
    assert found.startswith("Defined:\nz/z.py:1:") and "narrow" in found
    assert "one identifier" in refused


def test_the_map_hides_lodgers_files_and_marks_the_chat_in_an_untrusted_project(lodger):
    fill(lodger.folder, {"home/state/own.py": "def private(): ...\n", "mine.py": "def public(): ...\n"})
    lodger.start(mode="auto")
    reply_to(lodger, f"/project add {lodger.folder}")
    lodger.telegram.tap(lodger.telegram.messages[-1], "Switch to it")
    lodger.settle()
    mapped = Task(lodger, call("repo_map")).result()
    assert "public" in mapped and "private" not in mapped
    assert Task(lodger, shell("touch x")).asks()
