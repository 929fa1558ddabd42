"""Signing in, importing, reading, pull requests and checks."""

# ruff: noqa: F401, F811 (fixtures)
import contextlib
import sqlite3

import pytest

from agent.errors import Problem
from agent.gate import MARK, STRANGER
from agent.git.remotes import clone_address
from tests.repositories import card_of, commit, git, github, press, sign_in, site
from tests.standins import call, wait_for
from tests.standins.github import CLIENT_ID, MEDIA, TOKEN, USER
from tests.tasks import Task, reply_to, shell

REPO = "/repos/robin/site"


@pytest.mark.parametrize(
    "typed",
    [
        "a/b",
        "a/b.git",
        "github.com/a/b",
        "https://www.GitHub.com/a/b/tree/main?x=1",
        "<https://github.com/a/b/>",
    ],
)
def test_a_repository_is_understood_as_people_paste_it(typed):
    assert clone_address(typed, "https://github.com") == "https://github.com/a/b.git"


@pytest.mark.parametrize("typed", ["https://me:pw@example.com/a", "-u x", "ext::true", "two words"])
def test_other_addresses_are_refused(typed):
    with pytest.raises(Problem):
        clone_address(typed, "https://github.com")


def test_sign_in_by_token_and_import_from_the_list(lodger, github, site):
    github.answers["/user/repos"] = [{"id": n, "full_name": f"robin/r{n}"} for n in range(8)]
    github.answers["/user/repos"].append({"id": 8, "full_name": "robin/site"})
    assert "Bad credentials" in sign_in(lodger.start(), "a-wrong-token")
    assert "Not signed in" in reply_to(lodger, "/github")
    assert "Signed in to GitHub as robin" in sign_in(lodger)
    question = press(lodger, press(lodger, card_of(lodger, "/clone"), "More"), "robin/site")
    assert (
        git(lodger.folder / "projects/site", "remote", "get-url", "origin") == f"{github.url}/robin/site.git"
    )
    assert lodger.query("SELECT trusted FROM projects WHERE name = 'site'") == [(0,)]
    press(lodger, question, "Trust it")
    assert "here already" in reply_to(lodger, f"/import {github.url}/robin/site")
    assert lodger.query("SELECT trusted FROM projects WHERE name = 'site'") == [(1,)]
    assert "no such repository" in reply_to(lodger, "/clone robin/missing")
    assert [each.name for each in (lodger.folder / "projects").iterdir()] == ["site"]
    press(lodger, card_of(lodger, "/github"), "Sign out")
    assert "wants a sign-in" in reply_to(lodger, "/clone robin/site again")
    assert TOKEN not in lodger.telegram.transcript()


def test_sign_in_by_device_flow(lodger, github):
    card = card_of(lodger.configure(github={"client_id": CLIENT_ID}).start(), "/github")
    github.device_answers = ["access_denied"]
    assert "refused on GitHub" in press(lodger, card, "with a code").text
    github.device_answers = ["authorization_pending"]
    asked = len(github.requests)
    lodger.telegram.tap(card, "with a code")
    wait_for(lambda: len(github.requests) > asked + 2)
    lodger.telegram.wait("WDJB-MJHT")
    github.device_answers = []
    lodger.telegram.wait("Signed in to GitHub as robin")


@pytest.mark.slow
def test_what_is_read_marks_the_chat_and_a_pull_request_asks(lodger, github, site):
    item = {"number": 3, "title": "Crash", "state": "open", "user": USER, "labels": [], "body": None}
    github.answers = {
        REPO: {"default_branch": "main"},
        f"{REPO}/issues": [item],
        f"{REPO}/issues/3": item | {"pull_request": {}},
        f"{REPO}/issues/3/comments": [{"user": None, "body": "Me too"}],
        f"{REPO}/pulls/3": {"head": {"label": "robin:fix", "sha": "f" * 40}, "base": {"ref": "main"}},
        (f"{REPO}/pulls/3", MEDIA[1]): b"+fixed",
        f"{REPO}/pulls/3/reviews": [{"user": USER, "state": "APPROVED", "body": ""}],
        f"{REPO}/pulls/3/comments": [{"user": USER, "path": "a.py", "line": 4, "body": "Why?"}],
        f"{REPO}/contents": [{"name": "src", "type": "dir"}],
        f"{REPO}/contents/a #1.py": {"type": "file"},
        (f"{REPO}/contents/a #1.py", MEDIA[2]): b"print(1)",
        "/search/code": {"total_count": 1, "items": [{"html_url": "blob/main/a.py"}]},
    }
    sign_in(lodger.start(mode="auto"))
    listed, thread, diff, folder, file, found, *refused = Task(
        lodger,
        call("github_list"),
        call("github_read", number=3),
        call("github_read", number=3, diff=True),
        call("github_file"),
        call("github_file", path="a #1.py"),
        call("github_search", kind="code", query="print"),
        call("github_file", path="../../../user"),
        call("github_list", repo="robin/.."),
    ).results()
    assert "#3 Crash (open) by robin" in listed and "+fixed" in diff and "src/" in folder
    assert "Me too" in thread and "APPROVED" in thread and "(a.py 4): Why?" in thread
    assert "print(1)" in file and "a.py" in found and all("Error: Give" in each for each in refused)
    task = Task(lodger, shell("touch x"))
    assert MARK in task.card().text and task.asks()

    git(lodger.workspace, "switch", "-qc", "fix")
    for expected in ("head is invalid", "/robin/site/pull/1"):
        task = Task(lodger, call("open_pull_request", title="Fix it", body="Because."))
        assert "robin/site: fix → main" in task.card("Because.").text and not github.pulls
        task.tap("Approve")
        assert expected in task.result()
        git(lodger.workspace, "push", "-q", site, "fix")


@pytest.mark.slow
def test_checks_are_followed_across_a_restart(lodger, github, site):
    tip = commit(lodger.workspace, "one")
    run = {"name": "tests", "status": "in_progress", "conclusion": None, "html_url": "runs/1"}
    status = {"context": "lint", "state": "success", "target_url": None}
    github.answers = {
        f"{REPO}/commits/{tip}/check-runs": {"total_count": 1, "check_runs": [run]},
        f"{REPO}/commits/{tip}/status": {"state": "success", "total_count": 1, "statuses": [status]},
    }
    sign_in(lodger.start())
    pushed = press(lodger, card_of(lodger, "/push"), "Push existing commits")
    lodger.telegram.tap(pushed, "Follow checks")
    wait_for(lambda: "/status" in github.requests[-1].target)
    lodger.kill()
    ended = run | {"status": "completed", "conclusion": "failure"}
    github.answers |= {
        f"{REPO}/commits/{tip}/check-runs": (
            403,
            {"message": "Resource not accessible by personal access token"},
        ),
        f"{REPO}/actions/runs": {"total_count": 1, "workflow_runs": [ended]},
    }
    assert "tests: failure runs/1" in lodger.start().telegram.wait("1 failed, 1 passed").text
    lodger.settle()
    assert not lodger.query("SELECT 1 FROM runs WHERE state != 'ended'")


def test_a_run_that_a_stranger_started_asks_before_it_reads_github(lodger, github):
    reply_to(lodger.start(mode="full"), "Hello")
    lodger.stop()
    with contextlib.closing(sqlite3.connect(lodger.state / "journal.db")) as journal, journal:
        journal.execute("UPDATE chats SET stranger = 1")
    task = Task(lodger.start(), call("github_search", kind="issues", query="diary"))
    assert STRANGER in task.card("Read from GitHub").text and task.asks()
