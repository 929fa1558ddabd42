"""What an earlier release stored opens, whole, in this one."""

import contextlib
import hashlib
import sqlite3

import pytest

from agent.actions import Action, Effect
from agent.commands import classify
from tests.harness import ROOT
from tests.standins import call
from tests.tasks import Task, reply_to, shell


def install(lodger, dump):
    lodger.state.mkdir()
    with contextlib.closing(sqlite3.connect(lodger.state / "journal.db")) as journal:
        journal.executescript(dump.read_text().replace("{folder}", str(lodger.folder)))


@pytest.mark.parametrize("dump", sorted((ROOT / "tests/journals").glob("*.sql")), ids=lambda dump: dump.stem)
def test_chats_cards_grants_schedules_and_memories_are_all_there(lodger, model, dump):
    install(lodger, dump)
    lodger.telegram.next_update_id += 1000  # past those that the journal has handled
    lodger.start()
    assert "mkdir made" in reply_to(lodger, "/status")
    assert "water the plants" in reply_to(lodger, "/schedules")
    assert "Miso" in reply_to(lodger, "/memory")
    assert not Task(lodger, shell("touch again")).asks()
    assert "make a folder" in model.requests[-1].text


def test_titles_and_pages_are_there(lodger):
    install(lodger, ROOT / "tests/journals/0.2.sql")
    lodger.telegram.next_update_id += 1000
    reply_to(lodger.start(), "/chats")
    lodger.telegram.wait("Chats", button="House and garden")
    assert "<p>Fern</p>" in Task(lodger, call("read_page", name="plants")).result()


def test_a_journal_from_a_newer_release_is_refused_and_left_alone(lodger):
    install(lodger, ROOT / "tests/journals/0.1.sql")
    with contextlib.closing(sqlite3.connect(lodger.state / "journal.db")) as journal, journal:
        journal.execute(
            "INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('agent', 'm999_future')"
        )
    before = lodger.query("SELECT * FROM log")
    assert "written by a newer lodger" in lodger.command("chat").stderr
    assert lodger.query("SELECT * FROM log") == before


def test_a_risky_card_that_waited_over_the_upgrade_is_still_for_its_action():
    """Release 0.1 sealed only the end of the sentence."""
    sealed = ("Run a command", "", "rm a", False, "deletes files", "")
    action = Action("Run a command", Effect.RUN, detail="rm a", risk=classify("rm a").risk)
    assert action.seal == hashlib.sha256(repr(sealed).encode()).hexdigest()
