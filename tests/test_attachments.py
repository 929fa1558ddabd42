"""Letters that carry a file, a picture or a pin, and letters that are hard to draw."""

import contextlib
import random
import sqlite3
import struct
import sys

import pytest

from agent.letters import Button, Letter
from agent.secrets import MASK, Secrets
from agent.store.spool import CHUNK, Spool
from tests.standins import KEY, Hang, LoseResponse, Refuse, Reply, call, wait_for

BUTTONS = [[Button(label="Go", data="go:1")]]


def png(width=100, height=100):
    return b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", width, height)


@pytest.fixture
def attach(lodger):
    lodger.start().stop()
    spool = Spool(lodger.state, Secrets(lodger.state))
    return lambda name, content, photo=False: spool.add(name, content, photo)


def post(lodger, key, revision=False, channel="telegram", **fields):
    """Leave a letter in the outbox of a service that is down."""
    row = (channel, key, Letter(**fields).model_dump_json(), revision)
    with contextlib.closing(sqlite3.connect(lodger.state / "journal.db")) as journal, journal:
        journal.execute(
            "INSERT INTO outbox (channel, topic, key, letter, revision) VALUES (?, 0, ?, ?, ?)", row
        )


def test_files_pictures_and_pins_arrive_and_leave_no_copy_behind(lodger, telegram, attach):
    post(lodger, "a", attachment=attach("a.png", png(), True), title="Short")
    post(lodger, "a", revision=True, attachment=attach("a2.png", png(5), True), title="Swapped")
    tall = attach("tall.png", png(10, 900), True)
    post(lodger, "b", attachment=tall, text="Draft")
    post(lodger, "b", revision=True, attachment=tall, text="Tall")
    post(lodger, "c", attachment=attach("../c.txt", b"c"), text="long " * 300)
    post(lodger, "e", attachment=attach("shot.png", png(1000, 12_000), True), text="wide " * 300)
    post(lodger, "d", place=(52.5, -13.0), text="Here")
    lodger.start().settle()
    shown = {each.filename or each.place or each.text[:4]: each for each in telegram.messages}
    assert set(shown) == {"a2.png", "tall.png", "c.txt", "long", "shot.png", "wide", (52.5, -13.0), "Here"}
    assert (shown["a2.png"].is_photo, shown["a2.png"].styled("bold")) == (True, ["Swapped"])
    assert (shown["tall.png"].is_photo, shown["tall.png"].text) == (False, "Tall")
    assert (shown["shot.png"].form, len(shown["wide"].text)) == ("document", 1499)
    assert (shown["c.txt"].text, shown["c.txt"].id < shown["long"].id) == ("", True)
    wait_for(lambda: not any((lodger.state / "spool").iterdir()))


def test_a_cards_picture_comes_first_and_only_once(lodger, telegram, attach):
    picture = attach("screen.png", png(), True)
    post(lodger, "card", attachment=picture, text="Tap here?", buttons=BUTTONS)
    post(lodger, "card", revision=True, attachment=picture, text="Approved")
    post(lodger, "card", revision=True, text="Done")
    lodger.start().settle()
    photo, card = telegram.messages
    assert (photo.is_photo, card.history) == (True, ["Tap here?", "Approved", "Done"])
    assert len(telegram.called("sendPhoto")) == 1


@pytest.mark.slow
def test_a_stuck_upload_holds_up_no_card_or_answer_and_survives_a_kill(lodger, telegram, model, attach):
    post(lodger, "file", attachment=attach("big.bin", b"\0" * 1000))
    post(lodger, "next", attachment=attach("next.bin", b"\0"))
    post(lodger, "card", attachment=attach("screen.png", png(), True), text="Tap here?", buttons=BUTTONS)
    telegram.fail("sendDocument", Hang)
    lodger.start()
    telegram.say("hello")
    telegram.wait("Noted.")
    telegram.wait("Tap here?", button="Go")
    lodger.restart().settle()
    assert [each.filename for each in telegram.messages if each.filename] == [
        "screen.png",
        "big.bin",
        "next.bin",
    ]


@pytest.mark.slow
def test_a_card_goes_without_a_picture_that_is_stuck(lodger, telegram, attach):
    post(lodger, "card", attachment=attach("screen.png", png(), True), text="Tap here?", buttons=BUTTONS)
    telegram.fail("sendPhoto", Hang)
    lodger.start()
    assert "took too long" in telegram.wait("Tap here?", button="Go", timeout=40).text


@pytest.mark.slow
@pytest.mark.parametrize("fault", [LoseResponse, Refuse(400, "Bad Request: no")])
def test_a_file_that_was_not_confirmed_can_be_sent_again(lodger, telegram, attach, fault):
    post(lodger, "file", attachment=attach("report.txt", b"figures"))
    telegram.fail("sendDocument", fault, times=None)
    lodger.start()
    notice = telegram.wait("report.txt", button="Send again")
    assert len(telegram.called("sendDocument")) <= 2
    telegram.heal()
    telegram.tap(notice, "Send again")
    lodger.settle()
    assert [each.document for each in telegram.messages if each.id > notice.id] == [b"figures"]


def test_a_very_long_card_goes_as_a_file_before_its_buttons(lodger, telegram, model):
    command = f"touch made # {'x' * 13_000}"
    model.on("go", Reply(calls=[call("shell", command=command)]), "Over.")
    lodger.start()
    telegram.say("go")
    card = telegram.wait("in the file above", button="Approve")
    telegram.tap(card, "Approve")
    telegram.wait("Over.")
    (file,) = [each for each in telegram.messages if each.document]
    assert (file.document, file.id < card.id, "Approved" in card.text) == (command.encode(), True, True)


def test_a_letter_that_cannot_be_drawn_or_read_is_stepped_over(lodger, telegram, model, attach):
    post(lodger, "damaged", text="x")
    with contextlib.closing(sqlite3.connect(lodger.state / "journal.db")) as journal, journal:
        journal.execute("UPDATE outbox SET letter = '{'")
    broken = "import bot.parts, lodger.cli; bot.markdown._parser = None; lodger.cli.main()"
    lodger.program = [sys.executable, "-P", "-c", broken]
    lodger.start()
    telegram.say("hello")
    telegram.wait("damaged on disk")
    assert "Noted." in telegram.wait("could not draw it", button="Send again").text
    lodger.restart()
    telegram.say("/new")
    telegram.wait("clean slate")


def test_the_terminal_says_where_a_file_was_saved(lodger, attach):
    post(lodger, "file", channel="terminal", attachment=attach("report.txt", b"figures"), place=(1.5, 2.5))
    said = lodger.command("chat").stdout
    (saved,) = lodger.state.glob("saved/*/report.txt")
    assert (f"Saved as {saved}\nPlace: 1.5, 2.5" in said, saved.read_bytes()) == (True, b"figures")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_masking_changes_only_the_secret_wherever_it_lies(tmp_path, encoding):
    secrets, chance = Secrets(tmp_path), random.Random(1)
    secrets.hide(KEY)
    spool = Spool(tmp_path, secrets)
    for _ in range(20):
        before = CHUNK // chance.choice([1, 2]) - chance.randrange(len(KEY) + 8)
        text = f"é\r\n{'x' * before}{KEY}ü\r"
        copy = spool.path(spool.add("a.txt", text.encode(encoding), photo=False))
        assert copy.read_bytes() == text.replace(KEY, MASK).encode(encoding)
