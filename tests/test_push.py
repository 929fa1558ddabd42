"""/push, against git's own HTTP back end and a real sshd."""

# ruff: noqa: F401, F811 (fixtures)
import os

import pytest

from tests.repositories import advance, card_of, commit, git, github, hook, press, publish, sign_in, site
from tests.sshd import sshd
from tests.standins import KEY, wait_for
from tests.standins.github import TOKEN, GitHub
from tests.tasks import reply_to, toast

LOOKS_SECRET = "ghp_" + "a1B2" * 9


@pytest.fixture(params=["http", "ssh"])
def remote(request, lodger, github, site):
    lodger.start()
    if request.param == "http":
        sign_in(lodger)
    else:
        server = request.getfixturevalue("sshd")
        git(lodger.workspace, "remote", "set-url", "origin", server.url(site))
        git(lodger.workspace, "config", "core.sshCommand", server.ssh_command)
    return request.param


def push_all(lodger):
    return press(lodger, card_of(lodger, "/push"), "Tick all", "Commit and push")


def test_only_the_ticked_files_are_committed_whatever_their_names(lodger, tmp_path):
    here, bare = lodger.workspace, publish(lodger.workspace, tmp_path / "bare")
    for name in ("gone", "old", "untracked now"):
        commit(here, name, f"{name}\n")
    commit(here, ".gitignore", "untracked now\n")
    git(here, "mv", "old", "renamed")
    git(here, "rm", "-q", "--cached", "untracked now")
    (here / "gone").unlink()
    odd = ["*", "-rf", ":(top)x", "two\nlines", "naïve “name”", os.fsdecode(b"latin\xe9")]
    for name in (*odd, "staged", "zz left out"):
        (here / name).write_text(ascii(name))
    git(here, "add", "staged")
    card = card_of(lodger.start(), "/push")
    assert "main → origin" in card.text and "4 existing commits" in card.text
    press(lodger, card, "Tick all", "Add staged", "Next", "zz left out", "Message")
    reply_to(lodger, "# Tidy $(up)")
    assert "out of date" in toast(lodger.telegram, lodger.telegram.tap(card, "Commit and push"))
    assert "Verified" in press(lodger, lodger.telegram.wait("Tidy", "Commit"), "Commit and push 9 files").text
    names = git(bare, "ls-tree", "-z", "--name-only", "main").split("\0")[:-1]
    assert set(names) == {*odd, "README", ".gitignore", "renamed"}
    assert git(bare, "log", "-1", "--format=%s") == "# Tidy $(up)"
    assert git(here, "status", "--short") == 'A  staged\n?? "zz left out"'
    assert (here / "untracked now").exists() and not lodger.model.requests


def test_a_first_commit_goes_to_an_empty_remote_in_the_accounts_name(lodger, github):
    git(github.root, "init", "-q", "--bare", "robin/new.git")
    git(lodger.workspace, "init", "-qb", "main")
    git(lodger.workspace, "remote", "add", "origin", f"{github.url}/robin/new.git")
    (lodger.workspace / "a").write_text("a")
    sign_in(lodger.start())
    assert "Verified" in push_all(lodger).text
    made = git(github.root / "robin/new.git", "log", "--format=%s, %an %ae", "main")
    assert made == "Add a, robin 77+robin@users.noreply.127.0.0.1"


@pytest.mark.slow
def test_protected_then_rejected_then_accepted(lodger, site, remote):
    (lodger.workspace / "mine").write_text("mine\n")
    guard = hook(site, "pre-receive", "echo 'error: GH006: Protected branch update failed' >&2; exit 1")
    failure = push_all(lodger)
    assert "The branch is protected" in failure.text
    guard.unlink()
    advance(site)
    theirs = git(site, "rev-parse", "main")
    failure = press(lodger, failure, "Push existing commits")
    assert "never forces" in failure.text and git(site, "rev-parse", "main") == theirs
    assert "Verified" in press(lodger, press(lodger, failure, "Pull and merge"), "Push existing commits").text
    assert git(site, "ls-tree", "--name-only", "main").split() == ["README", "mine", "theirs"]
    assert git(site, "log", "--format=%s").count("Add mine") == 1


@pytest.mark.slow
def test_a_push_that_is_cut_off_is_reported_as_the_remote_has_it(lodger, github, site, remote, request):
    def cut_off(name, where, server_hook):
        (lodger.workspace / name).write_text(name)
        card = card_of(lodger, "/push")
        press(lodger, card, "Tick all")
        if remote == "http":
            github.cut = where
            return press(lodger, card, "Commit and push")
        held = site / "held"
        file = hook(site, server_hook, "touch held; while [ -e held ]; do sleep 0.05; done; exit 1")
        lodger.telegram.tap(card, "Commit and push")
        wait_for(held.exists)
        request.getfixturevalue("sshd").drop_links()
        file.unlink()
        held.unlink()
        lodger.settle()
        return press(lodger, card)

    failure = cut_off("one", "request", "pre-receive")
    assert "cut off" in failure.text and git(site, "rev-list", "--count", "main") == "1"
    assert "Verified" in press(lodger, failure, "Push existing commits").text
    assert "Verified" in cut_off("two", "response", "post-receive").text
    assert git(site, "rev-list", "--count", "main") == "3"


@pytest.mark.slow
@pytest.mark.parametrize("moment", ["post-commit", "pre-push"])
def test_killed_between_commit_and_push_it_ends_with_one_commit(lodger, tmp_path, moment):
    bare = publish(lodger.workspace, tmp_path / "bare")
    (lodger.workspace / "README").write_text("changed\n")
    holding = hook(lodger.workspace / ".git", moment, f"touch {tmp_path}/held; sleep 60")
    card = card_of(lodger.start(), "/push")
    press(lodger, card, "Tick all")
    lodger.telegram.tap(card, "Commit and push")
    wait_for((tmp_path / "held").exists)
    holding.unlink()
    lodger.restart().telegram.wait("interrupted")
    assert "Verified" in press(lodger, card_of(lodger, "/push"), "Push existing commits").text
    assert git(bare, "log", "--format=%s").splitlines() == ["Update README", "Write README"]
    assert git(lodger.workspace, "status", "--short") == ""


@pytest.mark.slow
def test_secrets_stay_here_unless_the_owner_says_they_are_none(lodger, tmp_path):
    here, bare = lodger.workspace, publish(lodger.workspace, tmp_path / "bare")
    (here / "sample").write_text(f"token = {LOOKS_SECRET}\n", encoding="utf-16")
    failure = push_all(lodger.start())
    assert "sample: a GitHub token" in failure.text and LOOKS_SECRET not in failure.text
    assert git(here, "status", "--short") == "?? sample"
    assert "Verified" in press(lodger, failure, "push anyway").text
    (here / "sample").write_text(f"token = {LOOKS_SECRET}\nmore\n")
    assert "Verified" in push_all(lodger).text

    commit(here, "settings", f"key: {KEY}\n")
    commit(here, "settings", "key: gone\n", f"Use {LOOKS_SECRET}")
    failure = press(lodger, card_of(lodger, "/push"), "Push existing commits")
    assert "settings: one of lodger's own secrets" in failure.text and "message of commit" in failure.text
    assert not any("anyway" in label for label in failure.labels)
    assert git(bare, "rev-list", "--count", "main") == "3"


def test_a_card_does_not_push_what_came_after_it(lodger, tmp_path):
    bare = publish(lodger.workspace, tmp_path / "bare")
    commit(lodger.workspace, "one")
    card = card_of(lodger.start(), "/push")
    commit(lodger.workspace, "two")
    assert "changed after you saw it" in press(lodger, card, "Push existing commits").text
    assert git(bare, "rev-list", "--count", "main") == "1"


@pytest.mark.slow
def test_the_token_reaches_github_and_nothing_else(lodger, github, site, tmp_path):
    here = lodger.workspace
    git(here, "config", "credential.helper", f"store --file {tmp_path}/stored")
    ancestry = "p=$$; for _ in 1 2 3; do ps -ww -o args= -p $p; p=$(ps -o ppid= -p $p); done"
    hook(here / ".git", "pre-push", f"{{ env; {ancestry}; }} > {tmp_path}/seen")
    (here / "a").write_text("a")
    failure = push_all(lodger.start())
    assert "/github" in failure.text
    sign_in(lodger)
    assert "Verified" in press(lodger, failure, "Push existing commits").text
    assert "push --porcelain" in (tmp_path / "seen").read_text()
    assert not [
        each for each in tmp_path.rglob("*") if each.is_file() and TOKEN.encode() in each.read_bytes()
    ]

    with GitHub(github.root) as elsewhere:
        git(here, "remote", "set-url", "origin", f"{elsewhere.url}/robin/site.git")
        (here / "b").write_text("b")
        assert "wants a sign-in" in push_all(lodger).text
        assert elsewhere.requests and not any(each.headers["Authorization"] for each in elsewhere.requests)
