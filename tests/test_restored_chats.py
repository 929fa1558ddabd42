"""Memories, skills, subagents and handed-over chats after a restore."""

import shutil

import pytest

from tests.standins import call, wait_for
from tests.tasks import Task, reply_to, status_details, toast, write
from tests.test_backup import back_up, restore
from tests.test_chats import last_after, press
from tests.test_outside_agents import hand_over, prompts, set_up
from tests.test_skills import put
from tests.test_subagents import doing, subagent

pytestmark = pytest.mark.slow


def wipe_and_restore(lodger):
    shutil.rmtree(lodger.state)
    done = restore(lodger, answers="y\n")
    assert done.returncode == 0, done.stderr
    lodger.start()


def test_memories_and_skills_come_back_but_no_subagent_or_later_button_acts(lodger, telegram, model):
    put(lodger.state / "skills", "brew", "Boil the water.")
    reply_to(lodger.start(), "/memory add I take oat milk")
    card = Task(lodger, subagent(model, "fixer", *doing(write("a")), may_change=True)).card()
    lodger.settle()
    back_up(lodger)
    reply_to(lodger, "/memory add made after the backup")
    later = telegram.wait("made after the backup", button="Forget")
    lodger.stop()
    asked = len(model.requests)

    wipe_and_restore(lodger)
    toast(telegram, telegram.tap(card, "Approve"))
    reply_to(lodger, "/memory add made after the restore")
    toast(telegram, telegram.tap(later, "Forget"))
    assert "At work" not in status_details(lodger)
    assert len(model.requests) == asked and not (lodger.workspace / "a").exists()
    found = Task(
        lodger, call("search_memories", query="milk restore"), call("use_skill", name="brew")
    ).results()
    assert "oat milk" in found[0] and "after the restore" in found[0] and "Boil the water." in found[1]


def test_an_outside_agent_is_not_sent_a_message_from_before_the_backup(lodger, telegram):
    hand_over(lodger.configure(agents={"other": {"command": "sleep", "args": ["60"]}}).start())
    telegram.say("pay the bill")
    wait_for(lambda: lodger.query("SELECT 1 FROM log WHERE message LIKE '%pay the bill%'"))
    lodger.kill()
    back_up(set_up(lodger))
    wipe_and_restore(lodger)
    reply_to(lodger, "hello")
    assert prompts(lodger.workspace) == ["hello"]


@pytest.mark.parametrize("backed_up", [[], ["old"]])
def test_pages_come_back_and_a_later_delete_button_hits_no_other_page(lodger, telegram, backed_up):
    def write_page(name):
        Task(lodger, call("write_page", name=name, html=f"<p>{name}</p>")).result()

    lodger.start()
    for name in backed_up * 2:
        write_page(name)
    back_up(lodger)
    write_page("lost")
    press(lodger, stale := last_after(lodger, "/pages"), "lost", "Delete")
    lodger.stop()

    wipe_and_restore(lodger)
    write_page("new")
    assert "deleted" in press(lodger, stale, "Delete")
    menu = last_after(lodger, "/pages")
    assert menu.labels == ["new", *backed_up]
    for name in backed_up:
        press(lodger, menu, name, "Version 1")
        sent = [each.document for each in telegram.messages if each.filename == f"{name}-v1.html"]
        assert len(sent) == 2 and len(set(sent)) == 1
