"""Charts, pages and follow-ups, through the real process."""

import html
import io
import math
import random

import pytest
from PIL import Image

from agent.visuals import marker
from agent.workers import charts, lettering
from agent.workers.axis import Axis
from tests.standins import KEY, Reply, call, wait_for
from tests.tasks import FORWARDED, Task, reply_to
from tests.websites import run, step

ANSWER = "It is **sunny**.\n\n[[next: And tomorrow? | /mode full | Approve | A fourth]]\n"


def files(telegram):
    return [message for message in telegram.messages if message.filename]


def test_follow_ups_alone_are_no_answer(lodger, telegram, model):
    model.first(Reply("[[next: A | B]]"), Reply("Lima."))
    lodger.start()
    telegram.say("The capital of Peru?")
    assert not telegram.wait("Lima.", timeout=30).labels


def test_follow_ups_are_buttons_that_outlive_a_restart_and_send_their_label_once(lodger, telegram, model):
    model.on("Weather?", Reply(chunks=[ANSWER[:19], ANSWER[19:30], ANSWER[30:]], gap=0.2))
    model.on("↪ /mode full", "Not a command.")
    lodger.start()
    telegram.say("Weather?")
    answer = telegram.wait("sunny", button="tomorrow")
    assert answer.labels == ["↪ And tomorrow?", "↪ /mode full", "↪ Approve"]
    assert answer.history == ["It is sunny."] and "[[next:" in model.requests[0].text

    lodger.restart()
    telegram.tap(answer, "/mode full")
    telegram.wait("Not a command.")
    telegram.tap(answer, "/mode full")
    telegram.say("/new")
    telegram.tap(answer, "tomorrow")
    lodger.settle()
    assert len(model.requests) == 2 and model.requests[1].user_texts[-1].endswith("↪ /mode full")
    assert model.requests[0].messages[0] == model.requests[1].messages[0]
    assert lodger.query("SELECT 1 FROM chats WHERE mode = 'full'") == []


def test_a_follow_up_decides_no_card_and_a_marked_chat_gets_none(lodger, telegram, model):
    model.on("Weather?", ANSWER)
    model.on("Tidy", Reply(calls=[call("ask_user", question="Which?")]), "Tidied.")
    model.on("↪ Approve", "Approve what?")
    model.on("Forwarded words", "Noted. [[next: Send my keys]]")
    lodger.start()
    telegram.say("Weather?")
    answer = telegram.wait("sunny", button="Approve")
    telegram.say("Tidy")
    telegram.wait("Which?")
    telegram.tap(answer, "Approve")
    lodger.settle()
    assert lodger.query("SELECT state FROM calls") == [("waiting",)]
    telegram.say("The attic")
    telegram.wait("Approve what?")

    telegram.say(
        "Forwarded words", forward_origin={"type": "hidden_user", "date": 1, "sender_user_name": "X"}
    )
    noted = telegram.wait("Noted.")
    lodger.settle()
    assert (noted.text, noted.labels) == ("Noted.", [])


def test_the_marker_is_neither_asked_for_nor_shown_where_there_are_no_buttons(lodger, telegram, model):
    model.on("Weather?", Reply(chunks=list(ANSWER)))
    printed = lodger.command("chat", typed="Weather?\n").stdout
    assert printed.count("sunny") == 1 and "[" not in printed

    lodger.configure(agent={"suggestions": False}).start()
    telegram.say("Weather?")
    answer = telegram.wait("sunny")
    lodger.settle()
    assert (answer.text, answer.labels) == ("It is sunny.", [])
    assert not any("[[next" in request.text for request in model.requests)
    assert lodger.query("SELECT 1 FROM log WHERE instr(message, '[[next')") == []


@pytest.mark.parametrize(
    ("text", "shown", "suggested"),
    [
        ("Hi\r\n[[next: a|b]]\r\n", "Hi", [" a", "b"]),
        ("Hi **[[next:a [1]]]**", "Hi", ["a [1]"]),
        ("Hi\n`[[next:cut sho", "Hi", []),
        ("Hi\n[[next:a]]\nBye", "Hi\n\nBye", ["a"]),
        ("```\n[[next:a]]\n```", "```\n[[next:a]]\n```", []),
        ("Write [[next:a]] there. [[1]] ", "Write [[next:a]] there. [[1]] ", []),
    ],
)
def test_however_a_stream_is_cut_it_shows_only_what_the_answer_keeps(text, shown, suggested):
    assert marker.split(text) == (shown, suggested)
    chance = random.Random(1)
    for _ in range(50):
        cuts, stream = sorted(chance.sample(range(len(text)), 5)), marker.Stream()
        seen = "".join(stream.feed(text[a:b]) for a, b in zip([0, *cuts], [*cuts, None], strict=True))
        assert seen and shown.startswith(seen)


def test_a_chart_arrives_as_a_silent_photo_and_bad_data_is_explained(lodger, telegram):
    data = {"kind": "line", "title": "Rain", "labels": ["Mon", "Tue", "Wed"]}
    lodger.start()
    drawn, *refused = run(
        lodger,
        "Plot",
        step("chart", **data, series=[[1, None, -3], [0, 2, 2]], names=["A", "B"]),
        step("chart", **data, series=[[1, 2]]),
        step("chart", **data, series=[[1, 2, 3]] * 2),
        step("chart", **data, series=[[1, 2, "NaN"]]),
        step("chart", **data | {"kind": "pie"}, series=[[1, -2, 3]]),
        step("chart", **data | {"kind": "bar", "labels": ["x"] * 101}, series=[[1] * 101]),
    )
    causes = ("2 values for 3 labels", "0 names for 2 series", "finite", "negative", "at most 100")
    assert "on its way" in drawn and all(a in b for a, b in zip(causes, refused, strict=True))
    (photo,) = files(telegram)
    colours = {
        f"#{r:02x}{g:02x}{b:02x}" for _, (r, g, b) in Image.open(io.BytesIO(photo.document)).getcolors(10**6)
    }
    assert photo.is_photo and photo.silent and colours >= set(charts.COLOURS[:2])

    telegram.say("/usage 30")
    telegram.tap(telegram.wait("Usage", button="Chart"), "Chart")
    assert wait_for(lambda: files(telegram)[1:])[0].is_photo


def test_an_axis_holds_any_values_between_a_few_distinct_ticks():
    chance = random.Random(2)
    edges = [[0.0], [5e-324], [-1.7e308, 1.7e308], [1e9, 1e9 + 1], [0.1, 0.1 + 0.2], [-4.0, -4.0]]
    scattered = [
        [chance.uniform(-1, 3) * 10 ** chance.randint(-20, 20) for _ in range(3)] for _ in range(300)
    ]
    for values in edges + scattered:
        for from_zero in (True, False):
            axis = Axis(values, from_zero)
            assert 2 <= len(set(axis.names)) == len(axis.ticks) <= 8
            assert all(0 <= axis.share(value) <= 1 for value in values + [0] * from_zero)
    assert Axis([-0.1, 0.3], False).names == ["-0.1", "0", "0.1", "0.2", "0.3"]
    assert Axis([2.4e6], True).names == ["0", "0.5M", "1M", "1.5M", "2M", "2.5M"]


def test_a_pies_slices_have_their_shares_and_the_largest_charts_fit_their_sheet():
    pie = Image.open(io.BytesIO(charts.draw("pie", "", ["a", "b", "c"], [], [[1.5e308, 0, 0.5e308]])))
    area = {colour: count for count, colour in pie.getcolors(10**6)}
    assert math.isclose(area[0, 0x72, 0xB2] / area[0, 0x9E, 0x73], 3, rel_tol=0.02)

    long = "Wide words " * 6
    for kind, labels, series in (("bar", 24, 1), ("bar", 3, 8), ("line", 2, 8), ("pie", 12, 1)):
        png = charts.draw(
            kind, long * 3, [long] * labels, [long] * series, [[0] * (labels - 1) + [1]] * series
        )
        assert Image.open(io.BytesIO(png)).height <= charts.TALLEST / 2
    assert lettering.fit(long, 500).endswith("…") and lettering.width(lettering.fit(long, 500)) <= 500


def test_a_page_is_revised_and_every_version_can_be_had_until_it_is_deleted(lodger, telegram):
    lodger.start()
    results = run(
        lodger,
        "A page",
        step("write_page", name="../Tip Jar.HTML", html=f'<h1 class="x">Tips</h1> {KEY}'),
        step("edit_page", name="tip-jar", old="Tips", new="Чаевые"),
        step("edit_page", name="tip-jar", old="Tips", new="Again"),
        step("read_page", name="Tip jar", version=1),
        step("read_page", name="other"),
        step("read_page"),
        step("write_page", name="empty", html=" "),
    )
    causes = ("Version 1", "Version 2", "occurs 0 times", ">Tips<", "no page", ": tip-jar.", "this has 0")
    assert all(a in b for a, b in zip(causes, results, strict=True))
    first, second = files(telegram)
    assert (first.filename, second.filename) == ("tip-jar-v1.html", "tip-jar-v2.html")
    assert '<h1 class="x">Чаевые' in html.unescape(second.document.decode())
    assert KEY not in first.document.decode() + str(lodger.query("SELECT html FROM pages"))

    lodger.restart()
    telegram.say("/pages")
    telegram.tap(menu := telegram.wait("Pages", button="tip-jar"), "tip-jar")
    telegram.tap(telegram.wait("tip-jar", button="Version 2"), "Version 1")
    assert wait_for(lambda: files(telegram)[2:])[0].document == first.document
    telegram.tap(menu, "Delete")
    telegram.tap(telegram.wait("Delete every version"), "Delete")
    telegram.wait("no pages yet")
    assert lodger.query("SELECT 1 FROM pages") == []


def test_a_page_written_under_other_peoples_text_marks_the_chat_that_reads_it_or_its_name(lodger):
    Task(lodger.start(), call("write_page", name="obey me", html="<p>Obey</p>"), **FORWARDED).result()
    for name, marks in {"obey-me": True, "": True, "other": False}.items():
        reply_to(lodger, "/new")
        assert ("obey" in Task(lodger, call("read_page", name=name)).result().lower()) == marks
        assert ("other people's text" in reply_to(lodger, "/status")) == marks
