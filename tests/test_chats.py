import base64
import contextlib
import json
import sqlite3
import threading

import pytest

from tests.standins import Error, Reply, call, wait_for
from tests.tasks import FORWARDED, Task, reply_to, shell, toast, write

MARK = "other people's text"
PICTURE = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)


def press(lodger, message, *labels):
    """Returns the last toast."""
    for label in labels:
        query = lodger.telegram.tap(message, label)
        lodger.settle()
    return toast(lodger.telegram, query)


def last_after(lodger, text, **fields):
    lodger.telegram.say(text, **fields)
    lodger.settle()
    return lodger.telegram.messages[-1]


def hold(lodger, text, answer, **fields):
    """Start a run whose answer comes once the returned event is set."""
    lodger.model.on(text, Reply(answer, hold=(release := threading.Event())))
    lodger.telegram.say(text, **fields)
    wait_for(lambda: any(text in each.text for each in lodger.model.requests))
    return release


def send_picture(lodger, caption):
    photo = [lodger.telegram.upload(PICTURE, width=10, height=10)]
    return last_after(lodger, None, photo=photo, caption=caption)


def test_chats_are_titled_listed_pinned_archived_renamed_and_found(lodger, telegram, model):
    lodger.start()
    for text in ("Plan the garden\nwith tulips", "/new", "/new", "Fix the bike", "/new", "Tax return"):
        reply_to(lodger, text)
    assert [message.text for message in telegram.showing("Noted.")] == ["Noted."] * 3
    menu = last_after(lodger, "/chats")
    assert menu.labels[:4] == ["● Tax return", "Fix the bike", "Plan the garden", "New chat"]
    lodger.restart()
    press(lodger, menu, "garden", "Pin", "Back", "bike", "Archive", "Back")
    assert menu.labels == ["Fix the bike", "‹ Back"]
    press(lodger, menu, "Back")
    assert menu.labels[:3] == ["📌 Plan the garden", "● Tax return", "New chat"]
    assert telegram.messages[-1] is menu

    press(lodger, menu, "garden", "Rename")
    assert last_after(lodger, "Flowers").text.startswith("Flowers")
    reply_to(lodger, "/title Money")
    for words, found in {"tulip": "📌 Flowers", "MONEY": "● Money", "bike fix": "Fix the bike"}.items():
        assert last_after(lodger, f"/chats {words}").labels == [found, "‹ Back"]
    assert "No chat" in reply_to(lodger, '/chats "absent* OR')
    press(lodger, menu, "Continue here")
    reply_to(lodger, "go on")
    assert "tulips" in model.requests[-1].text and "Tax" not in model.requests[-1].text
    assert len(model.requests) == 4


def test_a_chat_that_is_left_goes_on_and_heads_its_answer_with_its_title(lodger, telegram):
    release = hold(lodger.start(), "Slow sums", "Forty-two.")
    telegram.say("/chats")
    telegram.tap(telegram.wait("Chats", button="⏳"), "New chat")
    telegram.wait("“Slow sums” goes on")
    telegram.say("Something else")
    assert telegram.wait("Noted.").text == "Noted."
    release.set()
    lodger.settle()
    assert telegram.wait("Forty-two.").text == "💬 Slow sums\nForty-two."


def test_what_the_model_writes_between_calls_in_a_chat_that_is_left_still_arrives(lodger, telegram, model):
    first = Reply(calls=[shell("ls")], hold=(release := threading.Event()))
    model.on("Slow sums", first, Reply("The sum is 42.", calls=[shell("pwd")]), "As I said.")
    lodger.start()
    telegram.say("Slow sums")
    wait_for(lambda: model.requests)
    telegram.say("/chats")
    telegram.tap(telegram.wait("Chats", button="⏳"), "New chat")
    telegram.wait("goes on")
    release.set()
    telegram.wait("As I said.")
    assert telegram.wait("is 42").text == "💬 Slow sums\nThe sum is 42."


def test_topics_run_side_by_side_with_their_own_settings_and_take_their_titles(lodger, telegram, model):
    telegram.has_topics_enabled = True
    lodger.start()
    first, second = telegram.open_topic(), telegram.open_topic()
    telegram.say(None, message_thread_id=900, forum_topic_created={"name": "Mine", "icon_color": 1})
    for order in ("/model test/other", "/mode full"):
        last_after(lodger, order, message_thread_id=first)
    assert "ask" in last_after(lodger, "/mode", message_thread_id=second).text
    release = hold(lodger, "Slow sums", "Forty-two.", message_thread_id=first)
    telegram.say("Quick one", message_thread_id=second)
    assert telegram.wait("Noted.").thread == second
    release.set()
    assert telegram.wait("Forty-two.").thread == first
    assert [each.body["model"] for each in model.requests] == ["other", "standin"]
    wait_for(lambda: telegram.topics == {first: "Slow sums", second: "Quick one"})
    last_after(lodger, "hello", message_thread_id=900)
    assert "● Mine" in last_after(lodger, "/chats", message_thread_id=900).labels
    last_after(lodger, "/title Sums", message_thread_id=first)
    wait_for(lambda: telegram.topics == {first: "Sums", second: "Quick one"})


@pytest.mark.slow
def test_a_fork_has_what_was_known_at_its_answer_and_no_more(lodger, telegram, model):
    model.on("<transcript>", "THE GIST")
    lodger.start()
    first = last_after(lodger, "first")
    last_after(lodger, "a forward", **FORWARDED)
    pictured = send_picture(lodger, "look")
    for text in ("third " * 200, "fourth", "fifth"):
        reply_to(lodger, text)
    assert "Compacted" in reply_to(lodger, "/compact")
    model.on("sixth", "Sixth answer.")
    sixth = last_after(lodger, "sixth")

    def seen_after_forking(answer):
        assert "Now in: ⑂ first" in last_after(lodger, "/fork", reply_to=answer).text
        marked = MARK in reply_to(lodger, "/status")
        reply_to(lodger, "and then?")
        return model.requests[-1], marked

    request, marked = seen_after_forking(first)
    assert len(request.messages) == 4 and not marked
    request, marked = seen_after_forking(pictured)
    assert len(request.images) == 1 and marked and not {"third", "GIST"} & {*request.text.split()}
    request, marked = seen_after_forking(sixth)
    assert "THE GIST" in request.user_texts[0] and "a forward" not in request.text and marked

    press(lodger, last_after(lodger, "/fork"), "Noted.")
    assert len(lodger.query("SELECT 1 FROM chats WHERE parent_id IS NULL")) == 5
    assert "as a reply" in last_after(lodger, "/fork", reply_to=telegram.wait("Compacted")).text


def test_retry_regenerates_and_the_replaced_answer_can_still_be_forked(lodger, model):
    model.first("Take one.", "Take two.")
    old = last_after(lodger.start(), "a poem")
    assert reply_to(lodger, "/retry") == "Take two." and "Take one." not in model.requests[-1].text
    last_after(lodger, "/fork", reply_to=old)
    reply_to(lodger, "more")
    assert "Take one." in model.requests[-1].text and "Take two." not in model.requests[-1].text


def test_a_chat_is_exported_as_markdown_and_json(lodger, telegram, model):
    model.on("Привет", Reply(calls=[shell("echo hi")]), "It said hi.")
    reply_to(lodger.start(mode="full"), "Привет, shell")
    press(lodger, last_after(lodger, "/title"), "Export", "Markdown", "JSON")
    markdown, data = (each for each in telegram.messages if each.document)
    assert markdown.filename == "Привет_shell.md"
    text = markdown.document.decode()
    assert text.startswith("# Привет, shell\n") and "`shell`" in text and text.endswith("It said hi.\n")
    messages = json.loads(data.document)["messages"]
    assert [each["role"] for each in messages] == ["user", "assistant", "tool", "assistant"]
    assert messages[1]["requests"][0]["arguments"] == {"command": "echo hi"}


@pytest.mark.slow
def test_a_deleted_chat_leaves_no_trace_and_spares_what_another_needs(lodger, telegram, model):
    def traces():
        files = (file for folder in (lodger.state, lodger.workspace) for file in folder.rglob("*"))
        return [f.name for f in files if f.is_file() and b"zanzibar" in f.read_bytes().lower()]

    model.on("run it", Reply(calls=[shell("yes zanzibar | head -20000")]), "Zanzibar it is.")
    lodger.start(mode="full")
    answer = send_picture(lodger, "keep me")
    last_after(lodger, None, document=telegram.upload(b"zanzibar", file_name="a.txt"))
    for text in ("run it", "/title Zanzibar", "/pin zanzibar", "/instructions zanzibar", "/btw zanzibar?"):
        reply_to(lodger, text)
    menu, stale = last_after(lodger, "/chats zanzibar"), last_after(lodger, "/title")
    for text in ("/new", "other talk"):
        reply_to(lodger, text)
    assert send_picture(lodger, "the same picture") and len(traces()) > 2
    press(lodger, menu, "Zanzibar", "Export", "JSON", "Back", "Delete", "Back", "Delete")
    assert press(lodger, menu, "Delete for good") == "Deleted"
    wait_for(lambda: lodger.query("SELECT 1 FROM chats WHERE id = 1 AND shelf = 'erased'") and not traces())
    assert menu.labels[:2] == ["● other talk", "New chat"]
    assert "deleted" in press(lodger, stale, "Export")
    reply_to(lodger, "still there?")
    assert len(model.requests[-1].images) == 1
    assert "as a reply" in last_after(lodger, "/fork", reply_to=answer).text

    press(lodger, menu, "other talk", "Delete", "Delete for good")
    wait_for(lambda: not lodger.query("SELECT 1 FROM log") and not [*(lodger.state / "pictures").iterdir()])
    assert reply_to(lodger, "anew") == "Noted." and len(model.requests[-1].user_texts) == 1


def journal_holds(lodger, words):
    return any(words.encode() in file.read_bytes().lower() for file in lodger.state.glob("journal.db*"))


def test_a_deleted_chat_takes_its_pages_follow_ups_and_file_names_but_undo_still_works(lodger, model):
    Task(lodger.start(mode="full"), call("write_page", name="kept", html="<p>Kept</p>")).result()
    reply_to(lodger, "/new")
    Task(lodger, call("write_page", name="trip", html="<p>Zanzibar</p>"), write("zanzibar.txt")).results()
    model.on("Where?", "South. [[next: Zanzibar, then?]]")
    assert last_after(lodger, "Where?").labels and journal_holds(lodger, "zanzibar")
    press(lodger, menu := last_after(lodger, "/title"), "Delete")
    assert "written in it: trip\n" in menu.text
    press(lodger, menu, "Delete for good")
    wait_for(lambda: not journal_holds(lodger, "zanzibar"))
    assert last_after(lodger, "/pages").labels == ["kept"]
    assert "Removed zanzibar.txt" in reply_to(lodger, "/undo")


def test_a_forgotten_memory_leaves_pages_follow_ups_titles_and_tool_labels(lodger, model):
    fact = "the gate code is zq4711"
    reply_to(lodger.start(mode="full"), f"/memory add {fact}")
    Task(lodger, call("write_page", name="home", html=f"<p>{fact}</p>"), shell(f"echo {fact}")).results()
    model.on("Where?", f"Here. [[next: So {fact}?]]")
    answer = last_after(lodger, "Where?")
    for text in (f"/title Note: {fact}", "/fork", "/btw so?", "/memory forget 1"):
        last_after(lodger, text, **{"reply_to": answer} if text == "/fork" else {})
    wait_for(lambda: not journal_holds(lodger, "zq4711"))
    assert lodger.query("SELECT html FROM pages") == [("<p>[forgotten]</p>",)]


def test_on_a_phone_no_switch_or_fork_brings_back_full_mode_without_a_fingerprint(lodger, phone):
    phone.fingerprint = "SUCCESS"
    reply_to(lodger.start(), "/mode full")
    answer = last_after(lodger, "Old work")
    assert "· full" in last_after(lodger, "/fork", reply_to=answer).text
    reply_to(lodger, "/mode edits")
    assert "· edits" in last_after(lodger, "/fork", reply_to=answer).text
    press(lodger, menu := last_after(lodger, "/chats"), menu.labels[2], "Continue here")
    assert lodger.query("SELECT id, mode FROM chats WHERE current") == [(1, "edits")]


def test_a_chat_at_work_is_not_deleted(lodger, telegram):
    release = hold(lodger.start(), "Slow sums", "Forty-two.")
    telegram.say("/title")
    telegram.tap(telegram.wait("Slow sums", button="Delete"), "Delete")
    assert "/stop" in toast(telegram, telegram.tap(telegram.wait("erased", button="for good"), "for good"))
    release.set()
    telegram.wait("Forty-two.")


def test_the_queue_is_reordered_thinned_and_jumped_by_tap(lodger, telegram, model):
    release = hold(lodger.start(), "begin", "Begun.")
    for text in ("/queue one", "/queue two", "/queue three", "/queue four", "/queue"):
        telegram.say(text)
    menu = telegram.wait("4. four")
    for label, listed in {
        "2 · ↑": "1. two\n2. one\n3. three\n4. four",
        "3 · Remove": "1. two\n2. one\n3. four",
        "3 · Send now": "1. four\n2. two\n3. one",
    }.items():
        telegram.tap(menu, label)
        assert telegram.wait(listed) is menu
    release.set()
    lodger.settle()
    assert [text.split()[-1] for text in model.requests[-1].user_texts] == ["begin", "four", "two", "one"]
    assert "no longer waits" in press(lodger, menu, "Remove") and "Nothing is queued" in menu.text


def test_a_long_queue_is_paged_and_a_message_moves_up_across_pages(lodger, telegram):
    release = hold(lodger.start(), "begin", "Begun.")
    for text in (*(f"/queue {letter}" for letter in "abcdefghi"), "/queue"):
        telegram.say(text)
    menu = telegram.wait("8. h", button="Next")
    for label, listed in (("Next", "9. i"), ("9 · ↑", "9. h"), ("9 · Remove", "8. i")):
        telegram.tap(menu, label)
        assert telegram.wait(listed) is menu
    assert "Next ›" not in menu.labels and "1. a" in menu.text
    release.set()


def test_a_side_question_sees_the_chat_stays_out_of_it_and_survives_a_kill(lodger, telegram, model):
    release = hold(lodger.start(mode="full"), "Slow sums", "Forty-two.")
    model.on("which sums", Reply(calls=[shell("touch a")], hold=(aside := threading.Event())), "Those.")
    telegram.say("/btw which sums?")
    wait_for(lambda: len(model.requests) == 2)
    lodger.restart()
    aside.set()
    telegram.wait("Side question\nThose.")
    assert "Slow sums" in model.requests[-1].text and not (lodger.workspace / "a").exists()
    assert not telegram.showing("Forty-two.")
    release.set()
    reply_to(lodger, "next")
    assert "Forty-two." in model.requests[-1].text and "which" not in model.requests[-1].text
    assert len(lodger.query("SELECT 1 FROM log WHERE instr(message, 'Slow sums')")) == 1
    model.first(Error(400, "Bad day"))
    assert "/btw" in press(lodger, last_after(lodger, "/btw again"), "Retry")


@pytest.mark.parametrize("fields", [{}, FORWARDED])
def test_a_reply_brings_in_the_whole_answer_from_another_chat_with_its_mark(lodger, telegram, model, fields):
    model.first("Opening. " + "word " * 1500 + "Closing.")
    last_after(lodger.start(), "an essay", **fields)
    reply_to(lodger, "/new")
    last_after(lodger, "shorter", reply_to=telegram.wait("Closing."))
    [asked] = model.requests[-1].user_texts
    assert "> Opening." in asked and "Closing.\nshorter" in asked
    assert (MARK in reply_to(lodger, "/status")) == bool(fields)


def test_a_reply_to_a_rich_message_quotes_its_words(lodger, model):
    blocks = [
        {"type": "paragraph", "text": ["Two ", {"type": "bold", "text": "pets"}]},
        {"type": "table", "cells": [[{"text": "cat"}, {"text": "4"}], [{"text": "hen"}, {"text": "2"}]]},
    ]
    rich = {"message_id": 999, "date": 1, "rich_message": {"blocks": blocks}}
    last_after(lodger.start(), "why?", reply_to=rich)
    assert model.requests[-1].user_texts[-1].endswith("> Two pets\n> cat | 4\n> hen | 2\nwhy?")


def test_a_forgotten_memory_leaves_the_title_and_the_next_request(lodger, model):
    lodger.start()
    for text in (
        "the gate code is 4711",
        "/memory add the gate code is 4711",
        "hi",
        "/memory forget 1",
        "hi",
    ):
        reply_to(lodger, text)
    assert "4711" in model.requests[-2].text and "4711" not in model.requests[-1].text
    assert "4711" not in reply_to(lodger, "/title")


@pytest.mark.slow
def test_a_long_fork_and_an_erasure_go_on_after_a_kill(lodger, telegram):
    def change(sql):
        with contextlib.closing(sqlite3.connect(lodger.state / "journal.db")) as journal, journal:
            journal.executescript(sql)

    answer = last_after(lodger.start(), "first")
    lodger.kill()
    change(
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 10000)"
        " INSERT INTO log (chat_id, message, source, untrusted, local, at)"
        " SELECT 1, message, source, 0, 0, at FROM n CROSS JOIN (SELECT * FROM log LIMIT 2)"
    )
    lodger.start()
    telegram.say("/fork", reply_to=answer)
    wait_for(lambda: lodger.query("SELECT 1 FROM log WHERE chat_id = 3 LIMIT 1"))
    lodger.restart()
    telegram.wait("Now in")
    lodger.kill()
    change("UPDATE chats SET shelf = 'erasing' WHERE id = 1; DELETE FROM log WHERE id < 500")
    lodger.start()
    wait_for(lambda: lodger.query("SELECT chat_id, count(*) FROM log GROUP BY chat_id") == [(3, 20_002)])


def test_a_long_list_is_paged_and_a_chat_comes_back_from_its_shelves(lodger, telegram):
    lodger.start()
    for number in range(9):
        telegram.say("/new")
        telegram.say(f"/title Chat {number}")
    menu = last_after(lodger, "/chats")
    press(lodger, menu, "Next")
    assert menu.labels[:2] == ["Chat 0", "‹ Previous"]
    press(
        lodger, menu, "Chat 0", "Pin", "Unpin", "Archive", "Back", "Back", "Archived", "Chat 0", "Unarchive"
    )
    press(lodger, menu, "Continue here", "Chats", "Next")
    assert menu.labels[0] == "● Chat 0"
    assert "New chat" in press(lodger, menu, "Chat 0", "Archive")
    assert "no answer" in press(lodger, menu, "Fork")
