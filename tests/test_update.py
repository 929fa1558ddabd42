"""Updates and extras, on a real installation."""

import pytest
from packaging.requirements import Requirement

from agent.extras import EXTRAS
from tests.installs import PROJECT, install, wheels  # noqa: F401
from tests.standins import call, wait_for
from tests.tasks import Task, reply_to, shell

# ruff: noqa: F811

pytestmark = pytest.mark.timeout(900)

BUILD_SECONDS = 300

# It passes the health check, and migrates and damages the real journal before it dies.
FAILS_ONLY_FOR_REAL = """
import os, sqlite3, sys
if "LODGER_LAUNCHER" in os.environ and sys.argv[1:] == ["run"]:
    from lodger.paths import Paths
    sqlite3.connect(Paths.find().journal).executescript(
        "DELETE FROM log; INSERT INTO _sqlite_migrations (migration_set, name, applied_at) "
        "SELECT DISTINCT migration_set, 'newer', applied_at FROM _sqlite_migrations GROUP BY 1"
    )
    os._exit(1)
"""
BAD_MIGRATION = """
@SCHEMAS[0]()
def needs_an_empty_log(db):
    assert not db["log"].count, "a bad migration"
"""
NEEDS_SSH = """
_plain = App.__init__
def _with_a_tool(self, *arguments):
    from agent import extras
    from agent.actions import Action, Effect
    from agent.toolbox import Plan, Tool

    async def remote(context):
        extras.require(context.agent, context.chat, "ssh")
        async def perform():
            import asyncssh
            return asyncssh.__name__
        return Plan(Action("Connect", Effect.NONE), perform)

    _plain(self, *arguments)
    self.agent.toolbox.add(Tool(remote))
App.__init__ = _with_a_tool
"""


def approve_update(telegram):
    telegram.say("/update")
    telegram.tap(telegram.wait("Replace lodger", button="Approve"), "Approve")


def test_every_extra_is_declared_and_is_part_of_all_unless_it_compiles():
    declared = PROJECT["project"]["optional-dependencies"]
    for name, extra in EXTRAS.items():
        assert set(extra.libraries) == {Requirement(line).name for line in declared[name]}
        assert (set(declared[name]) <= set(declared["all"])) == (name != "llama")


def test_a_lodger_that_was_installed_otherwise_says_how_to_update(lodger):
    lodger.start()
    assert "not installed by install.sh" in reply_to(lodger, "/update")
    assert "not installed by install.sh" in lodger.command("update").stderr
    assert "lodger update SOURCE" in reply_to(lodger, "/update somewhere")
    assert "These exist: ssh" in reply_to(lodger, "/extras shh")
    assert "over SSH" in reply_to(lodger, "/extras")


@pytest.mark.slow
def test_an_update_that_crashes_at_start_is_rolled_back_with_the_journal_whole(lodger, install, telegram):
    install.run("--no-start", install.source.url)
    lodger.start()
    waiting = Task(lodger, shell("echo survived | tee proof"))
    waiting.card()

    def whole():
        return lodger.query("SELECT * FROM log WHERE chat_id = 1")

    before = whole()
    install.source.release(
        "2.0", service__resident="def run(*_, **__): raise RuntimeError('broken at birth')"
    )
    approve_update(telegram)
    failure = telegram.wait("rolled back", timeout=BUILD_SECONDS)
    assert "broken at birth" in failure.text
    assert not failure.silent

    install.source.release("2.1", app=BAD_MIGRATION)
    refused = lodger.command("update", timeout=BUILD_SECONDS)
    assert refused.returncode == 1
    assert "a bad migration" in refused.stderr
    assert (install.versions, whole(), lodger.exited) == (["1.0"], before, False)

    install.source.release("2.2", cli=FAILS_ONLY_FOR_REAL)
    assert "passed its health check" in lodger.command("update", timeout=BUILD_SECONDS).stdout
    assert lodger.process.wait(60) == 1
    telegram.say("/status")
    lodger.start()  # as the supervisor does
    telegram.wait("2.2 crashed as it started, so I rolled back to 1.0")
    telegram.wait("Status", button="Details")
    assert (install.running, install.versions, whole()) == ("1.0", ["1.0"], before)
    assert lodger.query("PRAGMA integrity_check") == [("ok",)]
    waiting.tap("Approve")
    assert waiting.result() == "survived"


@pytest.mark.slow
def test_updates_keep_extras_and_messages_and_prune_old_versions(lodger, install, telegram):
    install.source.release("1.1", app=NEEDS_SSH)
    checkout = lodger.folder / "checkout"
    install.source.git("clone", ".", checkout)
    install.run("--no-start", script=checkout / "install.sh")
    lodger.start()

    task = Task(lodger, call("remote"), call("remote"))
    assert all("needs the ssh extra" in result for result in task.results())
    assert len(telegram.showing("asyncssh")) == 1
    assert "ssh (not installed)" in lodger.command("extras").stdout
    task.tap("Approve", "asyncssh")
    telegram.wait("The ssh extra is installed", timeout=BUILD_SECONDS)
    assert Task(lodger, call("remote")).result() == "asyncssh"

    install.source.release("2.0")
    approve_update(telegram)
    wait_for(lambda: len(list(install.root.glob("versions/*"))) > 1, 60, "the build")
    assert "under way" in lodger.command("update").stderr
    meanwhile = Task(lodger, shell("echo kept | tee proof"))
    meanwhile.card("proof")
    assert not telegram.wait("Updated lodger from 1.1 to 2.0", timeout=BUILD_SECONDS).silent
    meanwhile.tap("Approve", "proof")
    assert meanwhile.result() == "kept"
    assert (lodger.state / "journal-before-update.db").exists()
    assert "ssh (installed)" in lodger.command("extras").stdout

    lodger.restart().settle()
    assert (install.running, len(telegram.showing("Updated lodger"))) == ("2.0", 1)
    assert not telegram.showing("outcome is unknown")
    lodger.stop()
    assert "2.0 is up to date" in lodger.command("update", timeout=BUILD_SECONDS).stdout
    install.source.release("3.0")
    assert "from 2.0 to 3.0" in lodger.command("update", timeout=BUILD_SECONDS).stdout
    assert install.versions == ["2.0", "3.0"]
