"""`lodger service`: under the real runit on the stand-in phone, and as a systemd unit."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from device.service.supervisor import Launch
from device.service.systemd import unit
from tests.harness import alive
from tests.restrictions import restrict
from tests.runit import Runit
from tests.standins import Reply, wait_for
from tests.tasks import reply_to, status_details
from tests.terminal import OnTerminal

pytest_plugins = ["tests.android"]


@pytest.fixture
def runit(lodger, phone):
    with Runit(lodger, phone) as runit:
        yield runit


@pytest.fixture
def running(runit):
    runit.command("install")
    runit.command("start")
    return runit


@pytest.mark.slow
def test_after_a_kill_during_a_run_the_answer_arrives_with_nothing_typed(running, telegram, model):
    model.first(Reply(stall=True))
    telegram.say("hello")
    wait_for(lambda: model.requests)
    os.kill(running.pid, signal.SIGKILL)
    telegram.wait("Noted.")
    assert [message.text for message in telegram.messages] == ["Noted."]
    assert running.command("logs").count("is running") == 2


@pytest.mark.slow
def test_it_comes_back_after_a_reboot_unless_it_was_stopped(running, lodger, phone, telegram):
    assert "Last gap: none" in running.command("status")
    before = running.pid
    running.command("restart")
    assert not alive(before)

    running.kill()
    phone.boot()
    assert phone.wake_lock
    telegram.say("hello")
    telegram.wait("Noted.")

    running.command("stop")
    running.watchdog()
    assert not phone.wake_lock
    running.kill()
    phone.boot()
    running.watchdog()
    assert not phone.wake_lock
    status = lodger.command("service", "status")
    assert (status.returncode, status.stdout.splitlines()[-1]) == (1, "runit: stopped")

    running.command("start")
    last = running.pid
    running.command("uninstall")
    assert not (alive(last) or phone.jobs or phone.boot() or [*running.service.parent.iterdir()])
    assert lodger.query("SELECT count(*) FROM inbox") == [(1,)]


@pytest.mark.slow
def test_the_watchdog_revives_the_dead_and_the_deaf_but_leaves_the_offline(running, phone, telegram):
    [job] = phone.jobs.values()
    assert job.persisted and not job.battery_not_low
    first = running.pid
    telegram.offline()
    wait_for(lambda: "Polling failed" in running.command("logs"))
    running.watchdog()
    assert running.healthy and running.pid == first
    telegram.online()

    os.kill(first, signal.SIGSTOP)
    assert not running.healthy
    running.watchdog()
    wait_for(lambda: running.healthy)
    assert not alive(first)

    running.kill(spare=(stray := running.pid))
    running.watchdog()
    wait_for(lambda: not alive(stray) and running.healthy)

    running.kill()
    running.watchdog()
    telegram.say("hello")
    telegram.wait("Noted.")


@pytest.mark.slow
def test_the_service_and_its_restarts_go_through_the_launcher(runit, lodger):
    launcher = lodger.folder / "the owner's $launcher"
    launcher.write_text(f'#!/bin/sh\necho "$*" >>"$HOME/launches"\nexec {" ".join(lodger.program)} "$@"\n')
    launcher.chmod(0o755)
    lodger.env["LODGER_LAUNCHER"] = str(launcher)
    runit.command("install")
    runit.command("start")
    pid = runit.pid
    assert lodger.command("setup", typed="6\n\n").returncode == 0
    wait_for(lambda: (lodger.folder / "launches").read_text() == "run\nrun\n" and runit.healthy)
    assert runit.pid == pid
    assert "terminal" not in runit.command("start")


def test_installing_names_the_cost_offers_the_saver_and_opens_the_settings(runit, lodger, phone):
    with OnTerminal(lodger, "service", "install") as terminal:
        terminal.expect("costs battery")
        terminal.expect("15 minutes late")
        terminal.answer("Turn the saver on?", "y")
        terminal.answer("Open that page", "")
        terminal.expect("Disable child process restrictions")
        terminal.answer("Open that page", "")
        terminal.expect("The service is installed")
    assert [intent.action.removeprefix("android.settings.") for intent in phone.intents] == [
        "IGNORE_BATTERY_OPTIMIZATION_SETTINGS",
        "APPLICATION_DEVELOPMENT_SETTINGS",
    ]
    assert "battery_saver_percent = 20" in lodger.config.read_text()
    if shutil.which("shellcheck"):
        scripts = [runit.service / name for name in ("run", "finish", "watchdog", "log/run")]
        subprocess.run(["shellcheck", "-eSC1091", *scripts, phone.home / ".termux/boot/lodger"], check=True)


def test_installing_lifts_the_limits_where_a_privileged_shell_answers(runit, lodger, phone, android):
    limits = restrict(android)
    with OnTerminal(lodger, "service", "install") as terminal:
        terminal.answer("Turn the saver on?", "")
        terminal.answer("Lift Android's limits", "")
        terminal.expect("The service is installed")
    assert ",com.termux," in (limits / "exempt").read_text()
    assert (limits / "monitor").read_text() == "false\n" and not phone.intents


def test_installing_says_what_is_missing(runit, lodger, phone):
    assert "lodger service install" in lodger.command("service", "start").stderr
    phone.props["ro.build.version.sdk"] = "33"
    phone.silent("termux-job-scheduler")
    said = runit.command("install")
    assert "There is no watchdog yet" in said
    assert "adb shell settings put global" in said
    (phone.prefix / "etc/profile.d/start-services.sh").unlink()
    assert "pkg install termux-services" in lodger.command("service", "install").stderr


@pytest.mark.skipif(Path("/run/systemd/system").exists(), reason="it would install a real unit")
def test_without_a_supervisor_status_and_logs_still_work(lodger):
    assert "lodger run" in lodger.command("service", "install").stderr
    assert lodger.command("service", "status", "--quiet").returncode == 1
    lodger.start()
    quiet = lodger.command("service", "status", "--quiet")
    assert (quiet.returncode, quiet.stdout) == (0, "")
    assert "is running" in lodger.command("service", "logs").stdout


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_unit_with_awkward_paths(tmp_path):
    program = tmp_path / "50% é $HOME"
    program.touch(0o755)
    file = tmp_path / "lodger.service"
    file.write_text(unit(Launch([str(program)], {"LODGER_HOME": '/a "b" %z\\\nUser=nobody'})))
    done = subprocess.run(["systemd-analyze", "verify", "--man=no", file], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_wake_lock_is_taken_and_by_default_the_battery_is_never_read(lodger, phone):
    phone.battery["percentage"] = 5
    lodger.start()
    wait_for(lambda: phone.wake_lock)
    lodger.settle()
    assert not phone.called("termux-battery-status")
    wait_for(lambda: "Wake lock: taken" in status_details(lodger))


def test_the_saver_drops_the_lock_until_the_phone_charges_and_names_the_delay(lodger, phone, telegram):
    phone.battery["percentage"] = 15
    lodger.configure(phone={"battery_saver_percent": 20}).start()
    assert "15 minutes late" in telegram.wait("The battery is low").text
    wait_for(lambda: not phone.wake_lock)
    reply_to(lodger, "/help")
    assert len(phone.called("termux-battery-status")) == 1
    assert "Battery saver: on" in status_details(lodger)

    phone.battery["plugged"] = "PLUGGED_AC"
    lodger.restart()
    telegram.wait("The battery saver is off")
    wait_for(lambda: phone.wake_lock)
    assert len(telegram.showing("The battery is low")) == 1
