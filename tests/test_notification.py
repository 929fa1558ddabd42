"""The phone's notification: what it shows, and what its buttons do."""

import threading
import time

import pytest

from device.notification.notifier import SETTLE_SECONDS
from tests.harness import alive
from tests.standins import Refuse, Reply, call, wait_for
from tests.tasks import Task, read, reply_to, shell, status_details

pytestmark = pytest.mark.slow


def shown(phone, text, id="lodger"):
    def showing():
        notification = phone.notifications.get(id)
        return notification if notification and text in notification.text else None

    return wait_for(showing, 30, f"a notification with {text!r}")


def press(phone, text, label, reply=None):
    done = phone.press(shown(phone, text), label, reply)
    assert done.returncode == 0, done.stdout
    return done.stdout


def test_quick_turns_draw_nothing_and_a_clean_stop_removes_it(lodger, phone, model):
    model.on("hi", "Hello.")
    lodger.start()
    assert shown(phone, "Idle").ongoing
    calls = len(phone.calls)
    for _ in range(5):
        assert reply_to(lodger, "hi") == "Hello."
    time.sleep(SETTLE_SECONDS + 0.5)
    assert [each for each in phone.calls[calls:] if "notification" in each.program] == []
    lodger.stop()
    assert "lodger" not in phone.notifications


def test_a_run_is_paused_resumed_and_stopped(lodger, phone, telegram, model):
    thinking = threading.Event()
    model.on("tidy up", Reply(calls=[shell("ls")], hold=thinking), Reply("Never.", hold=threading.Event()))
    lodger.start()
    telegram.say("tidy up")
    press(phone, "Working\ntidy up", "Pause")
    thinking.set()
    telegram.wait("Paused.")
    press(phone, "Paused\ntidy up", "Resume")
    press(phone, "Working", "Stop")
    telegram.wait("Stopped")
    assert shown(phone, "Idle").buttons == {}


def test_an_approval_works_offline_and_the_chat_catches_up(lodger, phone, telegram):
    lodger.start()
    task = Task(lodger, shell("touch made"))
    card = task.card()
    lodger.settle()
    telegram.offline()
    asking = shown(phone, "approval · offline")
    assert "touch made" in asking.content and "--alert-once" not in asking.flags
    assert not any("made" in action for action in asking.buttons.values())
    assert phone.press(asking, "Approve").stdout == "Approved\n"
    shown(phone, "Finished task", "lodger-unsent")
    assert (lodger.workspace / "made").exists()
    assert "cannot be reached" in shown(phone, "Not connected").content
    assert "Already decided" in phone.press(asking, "Deny").stdout

    telegram.online()
    wait_for(lambda: "Approved" in card.text and not card.labels, 60, "the card to match")
    shown(phone, "Idle")
    wait_for(lambda: "lodger-unsent" not in phone.notifications, 15, "the answer to leave the shade")


def test_a_risky_approval_takes_a_fingerprint(lodger, phone, telegram):
    (doomed := lodger.workspace / "d").mkdir()
    phone.fingerprint = "FAILURE"
    lodger.start()
    task = Task(lodger, shell("rm -rf d"))
    assert phone.press(shown(phone, "rm -rf d"), "Approve").returncode == 1
    telegram.wait("Not approved from the notification")
    assert task.card() and doomed.exists()
    phone.fingerprint = "SUCCESS"
    press(phone, "rm -rf d", "Approve")
    task.results()
    assert not doomed.exists()


def test_what_cannot_be_shown_whole_cannot_be_approved_there(lodger, phone):
    lodger.start()
    task = Task(lodger, shell(f"touch a{' ' * 400}; touch b"), shell("touch \u202eevil"))
    assert list(shown(phone, "Too long").buttons) == ["Deny", "Stop"]
    press(phone, "(1 of 2)", "Deny")
    press(phone, "touch \\u202eevil", "Deny")
    assert all(result.startswith("Denied") for result in task.results())


def test_questions_take_a_button_letters_or_any_text(lodger, phone):
    trap = lodger.folder / "ran"
    typed = f'$(touch {trap}) `touch {trap}` "quoted" \\" \\\nEOF\n$REPLY $HOME \'é🙂 مرحبا\\'
    lodger.start()
    task = Task(
        lodger,
        call("ask_user", question="Which colour?", options=["$REPLY", "Blue"]),
        call("ask_user", question="Which days?", options=["Mon", "Tue", "Wed"], multiple=True),
        call("ask_user", question=f"Say $(touch {trap})"),
    )
    press(phone, "Which colour?", "B: Blue")
    assert phone.press(shown(phone, "C: Wed"), "Reply", " ").returncode == 1
    press(phone, "C: Wed", "Reply", "c, a")  # Its text is back, though the empty reply wiped it.
    press(phone, "Say $(", "Reply", typed)
    assert task.results() == [f"The owner answered: {each}" for each in ("Blue", "Mon; Wed", typed)]
    assert not trap.exists()


def test_consent_for_a_provider_that_may_log_is_given_there(lodger, phone):
    (lodger.workspace / "notes").write_text("private")
    lodger.configure(provider={"may_log": True}).start()
    task = Task(lodger, read("notes"))
    press(phone, "may log prompts", "Approve")
    assert "private" in task.result()


def test_lodgers_own_commands_cannot_press_but_the_owner_can_while_it_is_down(lodger, phone):
    lodger.start()
    task = Task(lodger, shell("touch wanted"), shell("sh press.sh"))
    approve = shown(phone, "touch wanted").buttons["Approve"]
    (lodger.workspace / "press.sh").write_text(f"{approve}\nunset LODGER_COMMAND\n{approve}\n")
    task.tap("Approve", "press.sh")
    task.tap("Approve", "changed after you saw it")  # The script was written after its first card.
    lodger.settle()
    assert task.card("touch wanted") and not (lodger.workspace / "wanted").exists()
    assert "no such button" in lodger.command("press", "mode:full").stderr

    lodger.kill()
    press(phone, "touch wanted", "Approve")
    lodger.start()
    assert "".join(task.results()).count("takes no prompt, approval or setting") == 2
    assert (lodger.workspace / "wanted").exists()


@pytest.mark.parametrize(
    ("method", "refusal", "words"),
    [
        ("*", Refuse(401, "Unauthorized"), "lodger setup"),
        ("sendMessage", Refuse(403, "Forbidden: bot was blocked by the user"), "blocked"),
    ],
    ids=["token", "blocked"],
)
def test_a_rejected_token_or_a_blocked_bot_rings_on_the_phone(
    lodger, phone, telegram, method, refusal, words
):
    lodger.start()
    telegram.fail(method, refusal, times=None)
    telegram.say("/help")
    assert "--alert-once" not in shown(phone, words).flags


def test_a_stuck_app_is_given_up_on_and_reported_while_the_chat_goes_on(lodger, phone, telegram, model):
    model.on("hi", "Hello.")
    phone.hang()
    lodger.start()
    stuck = wait_for(lambda: phone.called("termux-notification-channel"))[0]
    assert reply_to(lodger, "hi") == "Hello." and alive(stuck.pid)
    assert "Termux:API app" in telegram.wait("notification cannot be shown", timeout=30).text
    assert not alive(stuck.pid)
    assert "Notification:" in status_details(lodger)

    phone.heal()
    Task(lodger, shell("touch a"))
    shown(phone, "touch a")
    assert len(telegram.showing("notification cannot be shown")) == 1
