"""Rich answers, albums, pins and folded work, as the chat ends up showing them."""

import threading

import pytest

from tests.standins import LoseResponse, Refuse, Reply, call, wait_for
from tests.standins.model_formats import Anthropic
from tests.tasks import Task
from tests.test_attachments import png

TABLE = "# Fruit\n\n| name | price |\n|---|---|\n| fig | $3 |\n\n- [x] buy $n^2$"


@pytest.fixture
def model():
    """A format whose thinking is text."""
    with Anthropic() as server:
        yield server
    assert server.violations == []


@pytest.fixture
def lodger(lodger, model):
    return lodger.configure(provider={"api": model.api})


def ask(lodger, text="hello", **fields):
    lodger.telegram.say(text, **fields)
    lodger.settle()
    return lodger.telegram.messages[-1]


def is_fallback(message):
    return not message.rich and "fig   $3" in message.styled("pre")[0] and "☑ buy n^2" in message.text


def test_a_table_is_native_can_be_replied_to_and_is_marked_when_repeated(lodger, telegram, model):
    model.on("hello", TABLE)
    lodger.start()
    answer = ask(lodger)
    assert answer.nodes("table") and answer.styled("heading") == ["Fruit"]
    ask(lodger, "why?", reply_to=answer)
    assert "fig | $3" in model.requests[-1].user_texts[-1]

    telegram.fail("sendRichMessage", LoseResponse)
    assert ask(lodger).text.startswith("(possible repeat)\nFruit")


def test_rejected_blocks_cost_one_message_and_an_old_server_is_asked_once(lodger, telegram, model):
    model.on("hello", TABLE)
    lodger.start()
    telegram.fail("sendRichMessage", Refuse(400, "Bad Request: RICH_MESSAGE_INVALID"))
    assert is_fallback(ask(lodger))
    assert ask(lodger).rich
    telegram.fail("sendRichMessage", Refuse(404, "Not Found: method not found"))
    assert is_fallback(ask(lodger)) and is_fallback(ask(lodger))
    assert (len(telegram.messages), len(telegram.called("sendRichMessage"))) == (4, 3)


@pytest.mark.slow
@pytest.mark.parametrize("old_server", [False, True])
def test_a_streamed_answer_turns_rich_in_place_even_after_a_kill(lodger, telegram, model, old_server):
    if old_server:
        empty = Refuse(400, "Bad Request: message text is empty")
        telegram.fail("editMessageText", empty, when=lambda params: "rich_message" in params)
    model.first(Reply("Here is", stall=True), TABLE)
    lodger.start()
    telegram.say("hello")
    half = telegram.wait("Here is")
    lodger.restart().settle()
    assert telegram.messages == [half]
    assert is_fallback(half) if old_server else half.nodes("table")


def test_pictures_go_as_an_album_or_one_by_one_and_places_as_pins(lodger, telegram):
    for name, content in {"a.png": png(), "b.png": png(50), "tall.png": png(1000, 12_000)}.items():
        (lodger.workspace / name).write_bytes(content)
    lodger.start()
    results = Task(
        lodger,
        call("send_album", paths=["a.png", "b.png"], caption="Both"),
        call("send_album", paths=["a.png", "tall.png"], caption="Apart"),
        call("send_place", latitude=48.85, longitude=2.29),
        call("send_place", latitude=91, longitude=0),
        call("send_album", paths=["a.txt"]),
    ).results()
    assert ["was sent" in result for result in results] == [True, True, True, False, False]
    assert [(m.filename, m.form, bool(m.album), m.text) for m in telegram.messages if m.form] == [
        ("a.png", "photo", True, "Both"),
        ("b.png", "photo", True, ""),
        ("a.png", "photo", False, ""),
        ("tall.png", "document", False, "Apart"),
    ]
    assert [each.place for each in telegram.messages if each.place] == [(48.85, 2.29)]
    assert not list((lodger.state / "spool").iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["quick", "slow", "talkative"])
def test_thirty_calls_leave_three_messages_and_one_sound(lodger, telegram, model, kind):
    def step(n):
        text = f"Now step {n}." * (kind == "talkative")
        command = "sleep 0.6" if kind == "slow" and n == 3 else f"echo {n}"
        return Reply(text, calls=[call("shell", command=command)], gap=0.01 * bool(text))

    model.first(*map(step, range(30)), Reply(chunks=["All ", "done."], gap=0.1))
    lodger.configure(agent={"notify_after_seconds": 0.5 if kind == "slow" else 600}).start(mode="full")
    ask(lodger)
    assert len(telegram.messages) <= 3 and telegram.showing("All done."), telegram.transcript()
    assert [not message.silent for message in telegram.messages].count(True) == 1
    sends = [each for each in telegram.calls if each.method in ("sendMessage", "sendRichMessage")]
    assert [each.params["disable_notification"] for each in sends].count(False) == 1
    if kind != "quick":
        (fold,) = telegram.wait("Used 30 tools").styled("expandable_blockquote")
        assert "echo 0" in fold and "echo 29" in fold
        assert kind == "slow" or all(f"Now step {n}." in fold for n in range(30))


def test_a_long_text_between_many_calls_keeps_its_message(lodger, telegram, model):
    finding = "A finding. " * 40
    texts = [finding if n == 10 else f"Step {n}." for n in range(13)]
    model.first(
        *(Reply(text, calls=[call("shell", command=f"echo {n}")]) for n, text in enumerate(texts)), "End."
    )
    lodger.start(mode="full")
    ask(lodger)
    assert [each.text for each in telegram.showing("finding")] == [finding.strip()]
    assert len(telegram.showing("Step ")) == 1 and telegram.showing("End.")


@pytest.mark.slow
@pytest.mark.parametrize("level", ["none", "brief", "full"])
def test_the_setting_decides_how_much_work_shows(lodger, telegram, model, level):
    ready = threading.Event()
    model.first(
        Reply(calls=[call("shell", command="ls")], thought="First I look."),
        Reply("Empty.", thought="Nothing is there.", hold=ready),
    )
    lodger.configure(agent={"progress": level}).start()
    telegram.say("hello")
    card = telegram.wait("Working", button="Stop")
    assert ("ls" in card.text.split(), "First I look." in card.text) == (level != "none", level == "full")
    ready.set()
    answer = telegram.wait("Empty.")
    lodger.settle()
    assert answer.styled("expandable_blockquote") == ["Nothing is there."] * (level == "full")
    if level == "none":
        wait_for(lambda: card.id in telegram.deleted)
    else:
        assert card.styled("expandable_blockquote") == [
            'shell {"command": "ls"}' if level == "full" else "shell: ls"
        ]
