"""/chat, Continue in Code and /instructions."""

import pytest

from tests.standins import call
from tests.tasks import FORWARDED, Task, edit, read, reply_to, shell, toast, write


def test_chat_mode_offers_and_allows_only_reading_whatever_the_mode(lodger, model):
    (lodger.workspace / "AGENTS.md").write_text("Project rules")
    (lodger.workspace / "inbox").mkdir()
    (lodger.workspace / "inbox/sent.txt").write_text("An attachment")
    (lodger.workspace / "inbox/link").symlink_to("../AGENTS.md")
    reply_to(lodger.start(mode="full"), "/chat hello")
    request = model.requests[-1]
    assert {"web_search", "web_fetch", "remember", "github_read", "continue_in_code"} <= {*request.tools}
    assert not {"shell", "write_file", "load_tools", "http_request", "open_pull_request"} & {*request.tools}
    assert "Project rules" not in request.text and str(lodger.workspace) not in request.text

    reply_to(lodger, "/new")
    refused = shell("ls"), write("a"), edit("AGENTS.md", "x", "y"), call("subagent", name="a", task="b")
    *others, attachment = Task(
        lodger, *refused, read("inbox/../AGENTS.md"), read("inbox/link"), read("inbox/sent.txt")
    ).results()
    assert all(result.startswith("Error: This chat") for result in others) and "An attachment" in attachment

    reply_to(lodger, "/chat off")
    reply_to(lodger, "hello")
    assert "shell" in model.requests[-1].tools and "continue_in_code" not in model.requests[-1].tools


@pytest.mark.slow
def test_continue_in_code_carries_the_plan_and_the_mark_and_runs_nothing(lodger, telegram, model):
    (folder := lodger.folder / "site").mkdir()
    reply_to(lodger.start(mode="auto"), f"/project add {folder}")
    reply_to(lodger, "/chat")
    for plan in ("An older plan", "Paint it blue"):
        Task(lodger, call("continue_in_code", plan=plan), **FORWARDED).results()
    asked = len(model.requests)
    telegram.tap(telegram.wait("Paint it blue", button="site"), "site")
    telegram.wait("Nothing has run")
    assert "moved on" in toast(telegram, telegram.tap(telegram.wait("An older plan", button="site"), "site"))
    lodger.restart().settle()
    assert len(model.requests) == asked
    assert "other people's text" in Task(lodger, shell("touch a")).card().text
    assert "Paint it blue" in model.requests[-1].text and str(folder) in model.requests[-1].text


def test_instructions_belong_to_one_chat(lodger, model):
    def instructed():
        reply_to(lodger, "hello")
        return "Answer in verse" in model.requests[-1].messages[0]["content"]

    lodger.start()
    assert "4,000 characters" in reply_to(lodger, "/instructions " + "x" * 4001)
    for start in ("/new", "/chat"):
        reply_to(lodger, start)
        assert not instructed()
        reply_to(lodger, "/instructions Answer in verse")
        assert instructed() and "Answer in verse" in reply_to(lodger, "/instructions")
    assert "no instructions" in reply_to(lodger, "/instructions OFF") and not instructed()
