"""What falls between features: every tool's standing at the gate, and the ways around a mark or a consent."""

# ruff: noqa: F401, F811 (fixtures)
import pytest

from agent.secrets import MASK
from lodger import features
from lodger.config import Config
from lodger.paths import Paths
from tests.android import android
from tests.screens import SHOP, Script, screen
from tests.standins import Reply, call
from tests.tasks import Task, reply_to, shell

# Every tool that a model can call. A * says that all of its results are other people's text.
DECISIONS = {
    "has no effect of its own": """ask_user load_tools continue_in_code todo subagent outside_agent
        run_routine list_routines wait_for_unlock""",
    "shows the owner something": "chart write_page edit_page send_place",
    "reads this machine's data": """read_file list_files glob grep view_image send_file read_output job_output
        list_jobs file_versions repo_map find_symbol git_status git_diff git_log git_show list_schedules
        search_memories search_chats read_chat use_skill list_skills battery battery_usage network get_setting
        read_sensor list_apps list_logins github_list* github_read* github_file* github_search*
        github_checks* send_album read_page""",
    "reads the web, and asks about a made-up address": """web_search* web_fetch* browser_open* browser_scroll*
        browser_snapshot* browser_console* browser_screenshot*""",
    "edits": "write_file edit_file apply_patch move_file delete_file restore_version",
    "runs": "shell start_job stop_job git_branch git_checkout git_commit git_pull git_clone",
    "schedules": "schedule add_schedule edit_schedule change_schedule add_trigger save_routine",
    "changes what later chats are told": "remember forget_memory write_skill install_skill",
    "works in an app": """read_screen* screenshot* wait_for_text* open_app* tap* type_text* scroll* swipe*
        press_key* send_intent* fill_login* browser_click* browser_type*""",
    "controls the phone": """set_setting torch vibrate ring_phone media_control set_alarm set_timer
        post_notification install_app uninstall_app stop_app""",
    "touches personal data": """search_sms* call_log* read_calendar* list_notifications* read_clipboard*
        logcat* search_contacts dismiss_notification set_clipboard location take_photo record_audio
        set_triage""",
    "sends": """http_request* git_push open_pull_request add_push_preset fetch_skills send_sms dial share
        add_event""",
}


def test_no_tool_reaches_a_model_without_a_decision(tmp_path, monkeypatch):
    """For a new tool, choose its effects and whether it marks the chat, and then list it above."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("LODGER_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(features, "on_phone", lambda: True)
    (paths := Paths.find()).state.mkdir(parents=True)
    toolbox = features.assemble(paths, Config()).agent.toolbox
    shelves = [toolbox._core, *(group.tools for group in toolbox._groups.values())]
    tools = [tool for shelf in shelves for tool in shelf.values() if not tool.errands_only]
    assert {tool.name + "*" * tool.untrusted for tool in tools} == {*" ".join(DECISIONS.values()).split()}


def test_an_attachment_marks_the_chat_whichever_tool_reads_it(lodger):
    (lodger.workspace / "inbox").mkdir()
    (lodger.workspace / "inbox/letter.txt").write_text("their words\n")
    (lodger.workspace / "notes.txt").write_text("my words\n")
    lodger.start(mode="auto")
    readings = [
        (call("grep", pattern="my"), False),
        (shell("cat inbox/letter.txt"), True),
        (call("grep", pattern="their"), True),
        (call("grep", pattern="their", path="inbox"), True),
    ]
    for reading, marks in readings:
        reply_to(lodger, "/new")
        assert "words" in Task(lodger, reading).result()
        assert Task(lodger, shell("touch made")).asks() == marks, reading


def test_a_provider_that_may_log_gets_no_schedule_unasked(lodger, telegram, model):
    lodger.configure(provider={"may_log": True}).start()
    assert "insulin" in reply_to(lodger, "/schedules add reminder every 1d: Take the insulin")
    Task(lodger, call("list_schedules"))
    lodger.settle()
    assert not any(request.results for request in model.requests)
    telegram.wait("may log", "Approve")


@pytest.mark.slow
def test_a_refusal_gives_away_nothing_of_the_phone(lodger, telegram, model, screen):
    screen.front = SHOP
    lodger.configure(provider={"may_log": True}).start()
    refusal = Task(lodger, call("tap", id="none")).result()
    assert "Nothing on the screen has the id" in refusal and "Pay now" not in refusal

    Task(lodger, call("open_app", name="no such thing"))
    lodger.settle()
    assert not any(SHOP in result for request in model.requests for result in request.results)
    telegram.wait("may log", "Approve")


@pytest.mark.slow
def test_a_subagent_that_only_reads_starts_no_routine(lodger, model, screen):
    lodger.start(mode="full")
    Script(lodger, call("open_app", name="shop"), call("save_routine", name="browse")).results()
    model.on("its job", Reply(calls=[call("run_routine", name="browse")]), lambda asked: asked.results[-1])
    assert "may only read" in Task(lodger, call("subagent", name="reader", task="its job")).result()


def test_an_edit_that_does_not_fit_tells_nothing_of_an_outside_file_unasked(lodger):
    (outside := lodger.folder / "diary.txt").write_text("pin 1234\n")
    lodger.start(mode="auto")
    for probe in (
        call("edit_file", path=str(outside), old="pin 9", new="x"),
        call("edit_file", path=str(outside), old="pin 1", new=MASK),
        call("apply_patch", patch=f"--- {outside}\n+++ {outside}\n@@\n-pin 9\n+x\n"),
    ):
        task = Task(lodger, probe)
        assert "outside the workspace" in task.card().text
        assert not lodger.telegram.showing("Always allow")
        task.tap("Approve")
        assert task.result().startswith("Error: ")
    assert outside.read_text() == "pin 1234\n"
