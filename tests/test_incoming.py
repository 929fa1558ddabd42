"""The forms in which a person's text arrives."""

import threading

from tests.standins import KEY, Refuse, Reply, wait_for
from tests.tasks import shell

FORWARD = {"type": "hidden_user", "sender_user_name": "Sam", "date": 1}


def entity(kind, offset, length, **more):
    return {"type": kind, "offset": offset, "length": length, **more}


def reader(lodger):
    """Returns a function that sends a message and gives it back as the model read it."""

    def read(text, **fields):
        lodger.telegram.say(text, **fields)
        lodger.settle()
        return lodger.model.requests[-1].user_texts[-1].partition("\n")[2]

    lodger.start()
    return read


def test_links_and_formatting_are_put_back(lodger):
    read = reader(lodger)
    link = entity("text_link", 3, 4, url="https://example.com/a")
    assert read("😀 docs", entities=[link]) == "😀 [docs](https://example.com/a)"
    assert read("open init.py", entities=[entity("italic", 5, 4)]) == "open __init__.py"
    assert read("ab", entities=[entity("bold", 0, 2), entity("code", 1, 1)]) == "**a`b`**"
    assert read("x = 1", entities=[entity("pre", 0, 5, language="py")]) == "```py\nx = 1\n```"
    marks = [entity("code", 3, len(KEY)), entity("bold", len(KEY) + 7, 4)]
    assert read(f"😀 {KEY} is mine", entities=marks) == "😀 `[hidden secret]` is **mine**"
    assert read("half \ud83d pair") == "half \ufffd pair"
    assert read("/tmp is full") == "/tmp is full"


def test_replies_carry_what_they_quote(lodger, telegram):
    read = reader(lodger)
    read("hello")
    answer = telegram.wait("Noted.")
    assert read("why?", reply_to=answer) == "[In reply to:]\n> Noted.\nwhy?"
    assert read("this", reply_to=answer, quote={"text": "ote", "position": 1}).endswith("> ote\nthis")
    assert not lodger.query("SELECT 1 FROM log WHERE untrusted")
    read("and this", external_reply={"origin": FORWARD}, quote={"text": "elsewhere", "position": 0})
    assert lodger.query("SELECT 1 FROM log WHERE untrusted")


def test_a_forward_is_quoted_and_never_a_command(lodger, telegram):
    read = reader(lodger)
    assert read("/mode full", forward_origin=FORWARD) == "[Forwarded from 'Sam':]\n> /mode full"
    telegram.say("/status")
    assert "other people's text" in telegram.wait("Mode: ask").text


def test_a_long_paste_is_read_as_one_prompt(lodger, telegram, model):
    lodger.start()
    telegram.wait_polling()
    for part in ("a" * 4096, "b" * 4096, "the end"):
        telegram.say(part)
    lodger.settle()
    (request,) = model.requests
    assert [text[-3:] for text in request.user_texts] == ["aaa", "bbb", "end"]
    assert [message.text for message in telegram.messages] == ["Noted."]


def test_edits_get_one_notice_and_service_messages_none(lodger, telegram, model):
    lodger.start()
    first = telegram.say("hello")["message"]
    for text in ("hullo", "hallo"):
        telegram.push(edited_message=first | {"text": text})
    telegram.say(None, forum_topic_created={"name": "A topic"})
    lodger.settle()
    assert len(model.requests) == 1
    assert len(telegram.showing("as it was first sent")) == 1


def test_each_topic_is_a_chat_of_its_own(lodger, telegram, model):
    read = reader(lodger)
    read("in the main chat")
    read("in a topic", message_thread_id=7)
    assert "main chat" not in model.requests[-1].text
    assert [message.thread for message in telegram.messages] == [None, 7]

    gone = Refuse(400, "Bad Request: message thread not found")
    for _ in range(2):
        telegram.fail("sendMessage", gone)
        read("in a topic that Telegram misses once", message_thread_id=7)
        assert telegram.messages[-1].thread == 7
    telegram.fail("sendMessage", gone, times=None, when=lambda params: "message_thread_id" in params)
    read("in a deleted topic", message_thread_id=7)
    assert wait_for(lambda: telegram.messages[4:])[0].thread is None


def test_a_comment_and_the_forward_behind_it_get_one_answer(lodger, telegram, model):
    model.first(Reply("Summarise what?", hold=threading.Event()))
    lodger.start()
    telegram.say("summarise this")
    wait_for(lambda: model.requests)
    telegram.say("a long story", forward_origin=FORWARD)
    lodger.settle()
    assert len(model.requests[-1].user_texts) == 2
    assert [message.text for message in telegram.messages] == ["Noted."]


def test_a_bunch_of_forwards_during_a_run_is_acknowledged_once(lodger, telegram, model):
    release = threading.Event()
    model.first(Reply(calls=[shell("pwd")]), Reply("Done.", hold=release))
    lodger.start()
    telegram.say("begin")
    wait_for(lambda: len(model.requests) == 2)
    for number in range(5):
        telegram.say(f"piece {number}", forward_origin=FORWARD, date=1)
    wait_for(lambda: len(lodger.query("SELECT 1 FROM queue")) == 5)
    release.set()
    lodger.settle()
    assert len(telegram.showing("Got it")) == 1
    assert len(model.requests[-1].user_texts) == 6
