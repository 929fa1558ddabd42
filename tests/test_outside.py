"""Scripts and other apps reach the owner through `lodger notify`, `ask` and `share`."""

import shlex
import subprocess
import threading

import pytest

from tests.standins import KEY, TOKEN, Refuse, Reply, call, wait_for


def test_notify_sends_text_as_it_is_and_files_with_secrets_masked(lodger, telegram, model):
    lodger.start()
    assert lodger.command("notify", "**not bold**", "<b>").returncode == 0
    message = telegram.wait("**not bold** <b>")
    assert (message.entities, message.silent) == ([], False)
    lodger.command("notify", typed=f"\ufeffpiped\r\n{KEY}\n")
    assert telegram.wait("piped").text == "piped\n[hidden secret]"

    (lodger.folder / "my log.txt").write_text(f"key={KEY}\n")
    lodger.command("notify", "the log", "--file", "my log.txt")
    sent = telegram.wait("the log")
    assert (sent.filename, sent.document) == ("my log.txt", b"key=[hidden secret]\n")
    lodger.command("notify", typed="line\n" * 5000)
    lodger.settle()
    assert telegram.messages[-1].document.count(b"line") == 5000
    assert not model.requests


def test_notify_names_what_is_wrong_with_its_input(lodger, telegram):
    lodger.start()
    (lodger.folder / "link").symlink_to(lodger.config)
    (lodger.folder / "empty").touch()
    with (lodger.folder / "huge").open("wb") as huge:
        huge.truncate(50_000_001)
    for file, cause in {
        "link": "own files",
        "empty": "is empty",
        "huge": "50 MB",
        "workspace": "folder",
    }.items():
        done = lodger.command("notify", "--file", file)
        assert (done.returncode, cause in done.stderr) == (1, True), done.stderr
    assert "nothing to send" in lodger.command("notify", typed=" \n").stderr
    assert "over 1 MB" in lodger.command("notify", typed="x" * 1_000_001).stderr
    assert not telegram.messages


def test_with_no_service_notify_delivers_or_says_that_it_only_queued(lodger, telegram):
    done = lodger.command("notify", "first")
    assert (done.returncode, done.stderr, [each.text for each in telegram.messages]) == (0, "", ["first"])

    telegram.offline()
    report = lodger.folder / "report.bin"
    report.write_bytes(b"\0\1\2")
    done = lodger.command("notify", "second", "--file", report)
    assert (done.returncode, "Only queued" in done.stderr, TOKEN in done.stderr) == (0, True, False)
    report.unlink()
    telegram.online()
    lodger.start().settle()
    assert [(each.text, each.document) for each in telegram.messages[1:]] == [("second", b"\0\1\2")]


@pytest.mark.slow
def test_lodgers_own_commands_may_notify_but_not_ask_or_share(lodger, telegram, model):
    program = f"LODGER_HOME={lodger.home} {shlex.join(lodger.program)}"
    requests = ["notify built", f"notify --file {lodger.config}", "ask more", "share https://example.com"]
    model.on(
        "go", Reply(calls=[call("shell", command="; ".join(f"{program} {r}" for r in requests))]), "Over."
    )
    lodger.start(mode="full")
    telegram.say("go")
    telegram.wait("Over.", timeout=60)
    result = model.requests[-1].results[0]
    assert (result.count("own files"), result.count("takes no prompt")) == (1, 2)
    assert "built" in [each.text for each in telegram.messages]

    lodger.stop()
    lodger.env["LODGER_COMMAND"] = "left behind"
    for request in (["ask", "more"], ["press", "stop:1"], ["chat"], ["setup"]):
        assert "takes no prompt" in lodger.command(*request).stderr
    assert lodger.command("notify", "still allowed").returncode == 0


def test_a_request_to_a_running_service_does_not_load_the_app(lodger):
    lodger.start()
    lodger.env["PYTHONPROFILEIMPORTTIME"] = "1"
    for request in (["notify", "hi"], ["ask", "hi"], ["press", "stop:9"]):
        done = lodger.command(*request)
        assert done.returncode == 0 and "lodger.wire" in done.stderr
        assert not any(heavy in done.stderr for heavy in ("pydantic", "httpx", "lodger.app"))


def test_a_prompt_waits_for_the_service_and_wait_prints_the_answer(lodger, telegram, model):
    model.on("early", "Early answer.")
    model.on("/new piped", "**Piped** answer.")
    assert "not running" in lodger.command("ask", "early").stderr
    lodger.start()
    telegram.wait("Early answer.")
    assert telegram.messages[0].text == "Asked from a script\nearly"
    done = lodger.command("ask", "--wait", typed="/new piped")
    assert (done.returncode, done.stdout) == (0, "**Piped** answer.\n")


def waiting_for(lodger, prompt):
    command = [*lodger.program, "ask", "--wait", prompt]
    return subprocess.Popen(
        command, env=lodger.env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )


def test_wait_outlasts_a_kill_and_a_prompt_leaves_a_waiting_card_alone(lodger, telegram, model):
    model.on("first", Reply(calls=[call("shell", command="touch made")]), "One.")
    model.on("second", "Two.")
    lodger.start()
    first = waiting_for(lodger, "first")
    card = telegram.wait("touch made", button="Approve")
    second = waiting_for(lodger, "second")
    telegram.wait("Queued.")
    lodger.restart()
    telegram.tap(card, "Approve")
    assert [each.communicate(timeout=30)[0] for each in (first, second)] == ["One.\n", "Two.\n"]


def test_wait_fails_when_the_run_is_stopped(lodger, telegram, model):
    model.first(Reply("Never.", hold=threading.Event()))
    lodger.start()
    waiter = waiting_for(lodger, "slow")
    wait_for(lambda: model.requests)
    telegram.say("/stop")
    assert "was stopped" in waiter.communicate(timeout=30)[0]
    assert waiter.returncode == 1


@pytest.mark.slow
def test_a_share_reaches_the_model_only_after_the_owners_answer(lodger, telegram, model, phone):
    link = "https://example.com/?q=$(touch${IFS}made);'x"
    lodger.start()
    opener, editor = (lodger.folder / "bin" / name for name in ("termux-url-opener", "termux-file-editor"))
    wait_for(editor.exists)
    file = lodger.folder / "a note.txt"
    file.write_text("hello")
    for hook, shared in ((opener, link), (editor, file), (opener, "https://example.com/junk")):
        assert subprocess.run([hook, shared], env=lodger.env, cwd=lodger.folder).returncode == 0
    telegram.tap(telegram.wait("/junk", button="Nothing"), "Nothing")
    lodger.settle()
    lodger.restart()
    assert not model.requests

    telegram.tap(telegram.wait(link, button="Summarise"), "Summarise")
    telegram.wait("Noted.")
    telegram.say("translate it", reply_to=telegram.wait(str(file), button="Summarise"))
    wait_for(lambda: len(model.requests) == 2)
    first, second = lodger.query("SELECT message, untrusted FROM log WHERE source = 'share' ORDER BY id")
    assert (f"{link}\\nSummarise it" in first[0], f"{file}\\ntranslate it" in second[0]) == (True, True)
    assert (first[1], second[1], (lodger.folder / "made").exists()) == (1, 1, False)


def test_installing_the_hooks_leaves_the_owners_own_alone(lodger):
    own = lodger.folder / "bin/termux-url-opener"
    own.parent.mkdir()
    own.write_text("mine")
    for _ in range(2):
        said = lodger.command("share", "--install").stdout
        assert (said.count("is your own"), said.count("Installed"), own.read_text()) == (1, 1, "mine")


def test_notify_fails_when_telegram_refuses_the_message(lodger, telegram):
    telegram.fail("sendMessage", Refuse(400, "Bad Request: no"))
    done = lodger.command("notify", "hello")
    assert (done.returncode, "did not take" in done.stderr) == (1, True)
