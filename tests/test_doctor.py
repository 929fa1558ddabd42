"""`lodger doctor` and /doctor."""

import asyncio
import email.utils
import gettext
import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from agent.language import LOCALES
from lodger.doctor.checks import Check
from tests.restrictions import restrict
from tests.standins import KEY, OWNER, TOKEN, Error, Refuse
from tests.tasks import reply_to

pytest_plugins = ["tests.android"]


def examine(lodger):
    done = lodger.command("doctor", "--json")
    report = json.loads(done.stdout)
    assert not done.stderr and done.returncode == (not report["ok"])
    assert all(check["fix"] for check in report["checks"] if check["status"] in ("fail", "warn"))
    for private in ("canary", TOKEN, KEY, str(lodger.folder), "127.0.0.1", "Berlin", "standin"):
        assert private not in done.stdout
    return {
        check["name"]: f"{check['status']}: {check['detail']} {check['fix']}" for check in report["checks"]
    }


def having(status, checks):
    return {name for name, found in checks.items() if found.startswith(status)}


def test_a_healthy_lodger_passes_and_keeps_its_poll(lodger, telegram, model):
    lodger.start()
    reply_to(lodger, "my canary sings")
    telegram.wait_polling()
    polls = len(telegram.called("getUpdates"))
    checks = examine(lodger)
    assert having("ok", checks) >= {"config", "journal", "service", "telegram", "model", "shell", "git"}
    assert having("skip", checks) >= {"Termux:API", "boot", "wake lock"} and not having("fail", checks)
    assert len(telegram.called("getUpdates")) == polls and "canary" not in model.requests[-1].text
    assert "tools" not in model.requests[-1].body
    telegram.say("/doctor")
    report = telegram.wait("nothing failed", timeout=60).text
    assert "[ok] service" in report and f"{OWNER}\n" not in report


@pytest.mark.slow
def test_the_chat_gets_the_report_in_the_owners_language_and_scripts_get_english(lodger, telegram):
    russian = gettext.translation("lodger", LOCALES, ["ru"]).gettext
    lodger.configure(agent={"language": "ru"})
    lodger.start()
    telegram.say("/doctor")
    telegram.wait(f"[{russian('ok')}] {russian('service')}: {russian('It runs and is paired.')}", timeout=60)
    assert examine(lodger)["service"].startswith("ok: It runs and is paired.")


def test_it_works_on_a_wreck_and_repeats_nothing_from_it(lodger):
    lodger.config.write_text('[agent]\ncanary = "canary"\n')
    lodger.state.mkdir()
    for name in ("journal.db", "key", "secrets"):
        (lodger.state / name).write_text("canary" * 999)
    checks = examine(lodger)
    assert having("fail", checks) == {"config", "keys", "journal"}
    assert having("skip", checks) >= {"telegram", "model"} and "not running" in checks["service"]
    assert (lodger.state / "journal.db").read_text() == "canary" * 999


def test_each_refusal_gets_its_own_fix(lodger, telegram, model):
    (lodger.folder / "canary").touch()
    lodger.configure(agent={"model": "test/canary", "workspace": str(lodger.folder / "canary")})
    telegram.fail("getMe", Refuse(401, "Unauthorized: canary"), times=None)
    model.first(Error(402, "canary has no credit"))
    checks = examine(lodger)
    assert "@BotFather" in checks["telegram"] and "Top it up" in checks["model"]
    assert "agent.workspace" in checks["shell"]


@pytest.mark.slow
def test_the_model_that_is_tried_is_the_one_chosen_for_all_chats(lodger, telegram, model):
    reply_to(lodger.start(), "/model test/chosen")
    reply_to(lodger, "/model")
    telegram.tap(telegram.messages[-1], "chosen")
    telegram.tap(telegram.wait("chosen", button="All chats"), "All chats")
    lodger.settle()
    lodger.stop()
    assert examine(lodger)["model"].startswith("ok") and model.requests[-1].body["model"] == "chosen"
    lodger.configure(agent={"model": "local/missing"})
    assert "Check agent.model" in examine(lodger)["model"]


def test_a_wrong_clock_and_a_dead_server_are_found(lodger):
    class Tomorrow(BaseHTTPRequestHandler):
        def do_POST(self):
            self.send_response_only(502)
            self.send_header("Date", email.utils.formatdate(time.time() + 86400, usegmt=True))
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Tomorrow) as server, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        lodger.configure(
            telegram={"api_url": f"http://127.0.0.1:{server.server_port}"},
            provider={"base_url": f"http://127.0.0.1:{deaf.getsockname()[1]}"},
        )
        checks = examine(lodger)
        server.shutdown()
    assert "automatic date" in checks["clock"] and "cannot be reached" in checks["model"]


def test_a_check_that_hangs_or_breaks_fails_without_its_words():
    async def breaks(_):
        raise KeyError("canary")

    late = asyncio.run(Check("late", lambda _: asyncio.sleep(99), seconds=0.01).run(None))
    broken = asyncio.run(Check("broken", breaks).run(None))
    assert (late.status, broken.status, broken.says) == ("fail", "fail", "The check broke (KeyError).")


@pytest.mark.slow
def test_a_phone_is_told_what_it_lacks_until_it_lacks_nothing(lodger, phone, android):
    limits = restrict(android)
    lodger.start().stop()
    phone.silent("termux-battery-status")
    android.shizuku = "stopped"
    checks = examine(lodger)
    assert having("fail", checks) == {"shared storage", "Termux:API", "boot", "watchdog"}
    assert having("unknown", checks) >= {"wake lock", "battery exemption", "child limit"}
    assert "Developer options" in checks["child limit"]

    phone.heal()
    android.shizuku = "running"
    checks = examine(lodger)
    assert (
        having("fail", checks) >= {"wake lock", "battery exemption"} and "rish" in checks["privileged shell"]
    )

    phone.run_script(phone.bin / "termux-setup-storage")
    (script := phone.home / ".termux/boot/lodger").parent.mkdir(parents=True)
    for each in (script, watchdog := phone.home / "watchdog"):
        each.touch(0o700)
    phone.run_script(phone.bin / "termux-job-scheduler", "-s", watchdog)
    (limits / "held").touch()
    (limits / "exempt").write_text("user,com.termux,10396\nuser,com.termux.api,10396\n")
    (limits / "monitor").write_text("false\n")
    checks = examine(lodger)
    assert set(checks) - having("ok", checks) == {"service", "clock"}

    reply_to(lodger.start(), "/access normal")
    opened = len(android.shells)
    assert examine(lodger)["privileged shell"].startswith("warn") and len(android.shells) == opened


@pytest.mark.slow
def test_a_wake_lock_that_the_saver_gave_up_is_no_failure(lodger, phone, telegram):
    phone.battery["percentage"] = 5
    lodger.configure(phone={"battery_saver_percent": 20}).start()
    telegram.wait("battery is low")
    assert examine(lodger)["wake lock"].startswith("warn: The battery saver")
