"""The privileged shell as the owner and the model meet it."""

import asyncio
from pathlib import Path
from types import SimpleNamespace

import pytest

from lodger.operations import perform
from lodger.paths import Paths
from tests.harness import alive, descendants
from tests.standins import call, wait_for
from tests.standins.phone.programs import PROGRAMS, Program
from tests.tasks import Task, reply_to, shell

pytest_plugins = ["tests.android"]


def tap(lodger, message, label):
    lodger.telegram.tap(message, label)
    lodger.settle()
    return lodger.telegram.messages[-1]


def sleeping(android):
    def name(pid):
        try:
            return Path(f"/proc/{pid}/comm").read_text()
        except OSError:
            return ""

    started = descendants(android.shells[-1].pid) + descendants(android.machine.pid)
    return "sleep\n" in map(name, started)


def test_sh_runs_what_the_owner_types_with_no_model(lodger, telegram, model):
    lodger.start()
    assert reply_to(lodger, "/sh echo '*a*'; pwd; exit 2") == f"*a*\n{lodger.workspace}\n\n[Exit status 2]"
    assert [entity["type"] for entity in telegram.messages[-1].entities] == ["pre"]
    assert reply_to(lodger, "/sh `echo echo inner`") == "echo inner"
    assert "Send /sh COMMAND" in reply_to(lodger, "/sh")
    assert "On a phone" in reply_to(lodger, "/sh root: id")
    assert not model.requests


def test_a_privileged_command_asks_and_names_who_ran_it(lodger, android):
    lodger.start(mode="auto")
    assert Task(lodger, shell("pwd")).result() == str(lodger.workspace)
    task = Task(lodger, shell("id -u; exit 3", access="shizuku"))
    assert "system privileges" in task.card().text and not android.shells
    task.tap("Approve")
    assert task.result() == "[rish, uid 2000]\n2000\n\n[Exit status 3]"
    assert reply_to(lodger, "/sh Shizuku: getprop ro.product.model") == "[rish, uid 2000]\nPixel 7"


@pytest.mark.slow
def test_root_is_opt_in_and_the_setting_is_kept(lodger, telegram, android):
    android.rooted = True
    lodger.start(mode="full")
    calls = [shell("id -u", access="root"), shell("su -c id"), shell("su -c id", access="shizuku")]
    calls += [shell("timeout 5 sh -c 'su -c id'"), call("start_job", command="su -c id")]
    assert all("not allow" in result for result in Task(lodger, *calls).results())
    reply_to(lodger, "/access")
    choices = telegram.messages[-1]
    tap(lodger, choices, "Root")
    tools = call("read_screen"), call("open_app", name="termux"), call("list_apps")
    assert all("not allow" in result for result in Task(lodger, *tools).results()) and not android.shells
    tap(lodger, choices, "Allow root")
    lodger.restart()
    assert reply_to(lodger, "/sh root: id -u") == "[su, uid 0]\n0"
    assert "set access to Root" in reply_to(lodger, "/sh shizuku: id -u")
    assert "The choices are" in reply_to(lodger, "/access everything")


def test_stop_and_a_kill_both_end_the_command(lodger, telegram, android):
    lodger.start(mode="full")
    for name, end in [
        ("stopped", lambda: (telegram.say("/stop"), telegram.wait("Stopped"))),
        ("killed", lambda: lodger.restart(False)),
    ]:
        Task(lodger, shell(f"echo {name} >> /sdcard/log; sleep 60", access="shizuku"))
        wait_for(lambda: android.shells and sleeping(android), 15, "the command")
        end()
        wait_for(lambda: not sleeping(android), 15, "the command to end")
    telegram.wait("outcome is unknown")
    assert android.path("/sdcard/log").read_text() == "stopped\nkilled\n"


def test_input_that_cannot_be_checked_asks_even_in_full(lodger, android):
    lodger.start(mode="full")
    for doubtful in shell("x=input; $x tap 1 2", access="shizuku"), shell("echo input tap 1 2 | rish"):
        task = Task(lodger, doubtful)
        assert "cannot be checked" in task.card().text
        task.tap("Deny")
        assert task.result().startswith("Denied")
    job = Task(lodger, call("start_job", command="rish -c 'input tap 1 2'"))
    assert "Only shell and the screen tools" in job.result()
    assert not android.shells


def test_messages_that_a_normal_command_prints_mark_the_chat(lodger, phone):
    lodger.start(mode="auto")
    assert not Task(lodger, shell("termux-sms-list")).asks()
    assert "other people's text" in Task(lodger, shell("touch never")).card().text


@pytest.fixture
def limits(monkeypatch):
    """Android's two limits, behind `dumpsys` and `settings`, and the list of Termux's apps."""
    state = SimpleNamespace(exempt=[], settings={})

    def dumpsys(_, call):
        if call.arguments[:2] != ["deviceidle", "whitelist"]:
            return ""
        state.exempt += [app.removeprefix("+") for app in call.arguments[2:]]
        return "".join(f"user,{app},10396\n" for app in state.exempt)

    def settings(_, call):
        verb, table, name, *value = call.arguments
        if verb == "put":
            (state.settings[table, name],) = value
        return f"{state.settings.get((table, name), 'null')}\n" * (verb == "get")

    def pm(_, call):
        return "package:com.termux\n"

    for run in (dumpsys, settings, pm):
        monkeypatch.setitem(PROGRAMS, f"system:{run.__name__}", Program(run, False, lambda _: False))
    return state


@pytest.mark.slow
def test_set_up_walks_from_nothing_to_lifted_limits(limits, lodger, telegram, phone, android):
    phone.remove("rish")
    android.shizuku = "stopped"
    lodger.start()
    first = reply_to(lodger, "/shizuku")
    assert "export the files" in first and "termux-setup-storage" in first

    phone.run_script(phone.bin / "termux-setup-storage")
    folder = phone.storage / "Download/from shizuku"
    folder.mkdir()
    (folder / "rish (1)").write_text(android.client("rish"))
    (folder / "rish_shizuku.dex").write_bytes(b"dex\n035")
    offer = tap(lodger, telegram.messages[-1], "Check again")
    assert "/Download/from shizuku/rish (1)" in offer.text
    (folder / "rish_shizuku.dex").write_bytes(b"dex\n035 swapped")
    assert "have changed" in tap(lodger, offer, "Install rish").text

    stopped = tap(lodger, tap(lodger, offer, "Check again"), "Install rish")
    assert "Open the Shizuku app" in stopped.text and "Install rish" not in stopped.labels
    android.shizuku = "running"
    ready = tap(lodger, stopped, "Check again")
    assert "rish: works, as uid 2000" in ready.text
    assert "child processes is lifted" in tap(lodger, ready, "Lift").text
    assert "com.termux" in limits.exempt
    assert limits.settings == {("global", "settings_enable_monitor_phantom_procs"): "false"}


@pytest.mark.slow
def test_adb_is_paired_from_the_chat(lodger, android):
    android.shizuku, android.adb_pairing, android.adb_port = "missing", (37123, "482913"), 41000
    lodger.start()
    assert "split screen" in reply_to(lodger, "/adb")
    assert "six-digit" in reply_to(lodger, "/adb 482913")
    assert "Pairing failed" in reply_to(lodger, "/adb 37123 000000")
    assert "adb: works" in reply_to(lodger, "/adb 192.0.2.7:37123 482 913")
    assert reply_to(lodger, "/sh shizuku: id -u") == "[adb, uid 2000]\n2000"


def test_the_command_line_reads_and_lifts_the_limits_with_no_service(limits, lodger, android, monkeypatch):
    for name, value in lodger.env.items():
        monkeypatch.setenv(name, value)
    before, _, after = (
        asyncio.run(perform(Paths.find(), name)) for name in ("android_state", "lift_limits", "android_state")
    )
    assert (before["backend"], before["child monitor"], before["exempt apps"]) == ("rish", "null\n", "")
    assert after["child monitor"] == "false\n" and ",com.termux," in after["exempt apps"]
    assert not any(alive(each.pid) for each in android.shells)
