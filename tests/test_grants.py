"""Always allow, and /grants."""

import pytest

from tests.standins import wait_for
from tests.tasks import FORWARDED, Task, read, reply_to, shell, toast, write


@pytest.mark.slow
def test_a_grant_is_narrow_lasts_and_can_be_revoked(lodger, telegram):
    (lodger.workspace / "notes.txt").touch()
    lodger.start()
    task = Task(lodger, shell(f"ls {lodger.folder}"))
    assert "anything that starts with ls" in task.card().text
    task.tap("Always allow")
    task.result()
    lodger.restart()
    outside = shell(f"ls -a {lodger.folder}")
    assert not Task(lodger, outside).asks()
    for command in ("ls; rm notes.txt", "ls $(rm notes.txt)", "sh -c 'rm notes.txt'", "ls > notes.txt"):
        task = Task(lodger, shell(command))
        assert "starts with sh" not in task.card().text
        assert task.asks()
    assert (lodger.workspace / "notes.txt").exists()

    telegram.say("/grants")
    listing = telegram.wait("starts with ls", button="Revoke")
    assert toast(telegram, telegram.tap(listing, "Revoke")) == "Revoked"
    telegram.wait("Nothing is always allowed")
    assert Task(lodger, outside).asks()


@pytest.mark.slow
def test_a_grant_stays_with_its_tool_and_only_an_exact_one_holds_when_marked(lodger):
    lodger.start()
    for each in (write("a"), shell("touch a"), shell("echo x > a")):
        task = Task(lodger, each)
        task.tap("Always allow")
        task.result()
    assert not Task(lodger, write("b")).asks()
    assert not Task(lodger, shell("touch b")).asks()
    for each in (write("../b"), write("AGENTS.md"), read("../output"), shell("touch b && mkdir c")):
        assert Task(lodger, each).asks()
    assert Task(lodger, shell("touch b"), **FORWARDED).asks()
    assert not Task(lodger, shell("echo x > a")).asks()

    reply_to(lodger, "/new")
    lodger.configure(agent={"workspace": str(lodger.folder / "other")}).restart()
    assert Task(lodger, shell("touch b")).asks()


def test_many_grants_come_a_page_at_a_time(lodger, telegram):
    lodger.start()
    for number in range(9):
        task = Task(lodger, shell(f"rm -f file{number}"))
        task.tap("Always allow")
        task.result()
    telegram.say("/grants")
    listing = telegram.wait("Always allowed", button="Next")
    lodger.settle()
    assert "file7" in listing.text and "file8" not in listing.text
    telegram.tap(listing, "Next")
    wait_for(lambda: "file8" in listing.text)
    telegram.tap(listing, "Revoke 9")
    wait_for(lambda: "file0" in listing.text)
    assert len(listing.labels) == 8
