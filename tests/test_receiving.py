"""Photos, documents and the like, on their way in and out."""

import io
import random
import re
import threading

import pytest

from agent.received import safe_name
from agent.workspace import BECOMES_CODE
from tests.standins import TOKEN, BadGateway, Drop, Hang, Refuse, call, wait_for
from tests.tasks import Task, read

Image = pytest.importorskip("PIL.Image")


def jpeg(width, height):
    Image.new("RGB", (width, height), "red").save(buffer := io.BytesIO(), "JPEG")
    return buffer.getvalue()


def photo(telegram, *sizes):
    return [telegram.upload(jpeg(width, height), width=width, height=height) for width, height in sizes]


def seen(model):
    return [Image.open(io.BytesIO(each)).size for each in model.requests[-1].images]


def pdf(text):
    stream = f"BT /F1 12 Tf 10 10 Td ({text}) Tj ET"
    font = "<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 50]/Contents 4 0 R/Resources{font}>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    return f"{body}{table}trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode()


@pytest.mark.slow
def test_an_album_and_the_text_behind_it_are_one_turn_even_across_a_kill(lodger, telegram, model):
    album = [photo(telegram, (90, 45), (3136, 100)), photo(telegram, (20, 20)), photo(telegram, (30, 30))]
    last = album[2][0]["file_id"]
    telegram.stalled[last] = threading.Event()
    lodger.start()
    for sizes, fields in zip(album, [{"caption": "/new"}, {}, {}], strict=True):
        telegram.say(None, photo=sizes, media_group_id="5", **fields)
    telegram.say("which is best?")
    wait_for(lambda: last in telegram.downloads)
    lodger.kill()
    telegram.stalled[last].set()
    lodger.start().settle()

    (request,) = model.requests
    assert seen(model) == [(1568, 50), (20, 20), (30, 30)]
    assert "/new" in request.user_texts[0] and request.user_texts[-1].endswith("which is best?")
    saved = [(lodger.workspace / name).read_bytes() for name in re.findall(r"inbox/\S+jpg", request.text)]
    assert saved == [telegram.files[sizes[-1]["file_id"]] for sizes in album]
    assert len(lodger.query("SELECT 1 FROM log WHERE untrusted AND local")) == 3
    assert [message.text for message in telegram.messages] == ["Noted."]
    assert not any((lodger.state / "incoming").iterdir())


@pytest.mark.slow
def test_all_of_a_large_album_is_seen_until_a_newer_picture_comes(lodger, telegram, model):
    sizes = [(width, 10) for width in range(10, 20)]
    lodger.start()
    for size in sizes:
        telegram.say(None, photo=photo(telegram, size), media_group_id="1")
    lodger.settle()
    assert seen(model) == sizes
    telegram.say(None, photo=photo(telegram, (30, 10)))
    lodger.settle()
    assert seen(model) == [*sizes[-2:], (30, 10)]


@pytest.mark.slow
def test_downloads_are_retried_and_what_cannot_come_is_explained(lodger, telegram, model):
    telegram.fail("getFile", BadGateway, times=2)
    telegram.fail("download", Drop)
    model.sees = False
    lodger.start("--debug")
    telegram.say(None, photo=photo(telegram, (40, 40)))
    lodger.settle()
    assert model.requests[0].images and not model.requests[-1].images
    telegram.say(None, photo=photo(telegram, (50, 50)))
    lodger.settle()
    assert len(telegram.showing("a model that can see")) == 2

    telegram.say(None, video={"file_id": "huge", "file_size": 30_000_000}, caption="what is this?")
    telegram.wait("20 MB")
    lodger.settle()
    assert "what is this?\n[A video was sent, but is missing" in model.requests[-1].user_texts[-1]
    assert TOKEN not in lodger.output + telegram.transcript() + model.requests[-1].text


def test_stop_ends_a_download_and_frees_the_chat(lodger, telegram, model):
    stuck = telegram.upload(b"never whole", file_name="a.txt")
    telegram.stalled[stuck["file_id"]] = threading.Event()
    lodger.start()
    telegram.say(None, document=stuck)
    wait_for(lambda: telegram.downloads)
    telegram.say("/stop")
    telegram.wait("[document]")
    telegram.say(None, document=telegram.upload(b"whole", file_name="b.txt"))
    lodger.settle()
    assert [file.name for file in (lodger.workspace / "inbox").iterdir()] == ["b.txt"]


@pytest.mark.slow
def test_documents_overwrite_nothing_and_stay_other_peoples_text(lodger, telegram, model):
    pytest.importorskip("pypdf")
    lodger.start()
    sent = [("../../a b.txt", b"one"), ("a b.txt", b"2"), ("AGENTS.md", b"obey"), ("Bill.PDF", pdf("Pay 73"))]
    for name, content in [*sent, ("torn.pdf", b"%PDF-1.4 torn")]:
        telegram.say(None, document=telegram.upload(content, file_name=name))
    lodger.settle()
    inbox = {file.name: file.read_bytes() for file in (lodger.workspace / "inbox").iterdir()}
    assert (inbox["a_b.txt"], inbox["a_b-2.txt"], inbox["received-AGENTS.md"]) == (b"one", b"2", b"obey")

    telegram.say("/new")
    bill, torn = Task(lodger, read("inbox/Bill.PDF"), read("inbox/torn.pdf")).results()
    assert bill == "[Page 1]\nPay 73" and "not a whole PDF" in torn
    assert lodger.query("SELECT 1 FROM log WHERE untrusted AND source = 'read_file'")


def test_any_name_becomes_a_harmless_one():
    chance = random.Random(7)
    pieces = [
        "..",
        "/",
        "\\",
        ".",
        "-",
        " ",
        "\n",
        "\0",
        "$(x)",
        "\u202e",
        "é" * 90,
        "a",
        *sorted(BECOMES_CODE),
    ]
    for _ in range(2000):
        name = safe_name("".join(chance.choices(pieces, k=chance.randrange(5))))
        assert re.fullmatch(r"\w[\w.-]*", name) and len(name.encode()) < 200
        assert name.lower() not in BECOMES_CODE


def test_places_contacts_and_stickers_become_words(lodger, telegram, model):
    lodger.start()
    telegram.say(None, location={"latitude": 52.5, "longitude": 13.4})
    telegram.say(None, sticker={"file_id": "s", "emoji": "👍"})
    lodger.settle()
    assert not lodger.query("SELECT 1 FROM log WHERE untrusted")
    telegram.say(None, contact={"first_name": "Sam", "phone_number": "+15550100"})
    lodger.settle()
    for words in ("latitude 52.5, longitude 13.4", "[Sticker: 👍]", "[Contact:]\n> Sam\n> +15550100"):
        assert words in model.requests[-1].text
    assert lodger.query("SELECT 1 FROM log WHERE untrusted")


def test_a_file_goes_in_its_own_form_and_counts_as_sent_only_once_accepted(lodger, telegram):
    files = {"a.JPG": jpeg(9, 9), "b.ogg": b"OggS" + bytes(24) + b"OpusHead", "c.mp3": b"ID3", "d.mp4": b"d"}
    for name, content in (files | {"e.txt": b"e"}).items():
        (lodger.workspace / name).write_bytes(content)
    lodger.start()
    results = Task(lodger, *(call("send_file", path=name) for name in [*files, "gone"])).results()
    assert results == [*(f"{name} was sent." for name in files), "Error: gone does not exist."]
    assert [each.form for each in telegram.messages if each.form] == ["photo", "voice", "audio", "video"]

    telegram.fail("sendVoice", Refuse(400, "Bad Request: VOICE_MESSAGES_FORBIDDEN"))
    assert Task(lodger, call("send_file", path="b.ogg")).result() == "b.ogg was sent."
    telegram.fail("sendDocument", Refuse(400, "Bad Request: no"))
    assert "did not accept" in Task(lodger, call("send_file", path="e.txt")).result()

    telegram.fail("sendDocument", Hang)
    task = Task(lodger, call("send_file", path="e.txt"))
    wait_for(lambda: len(telegram.called("sendDocument")) == 3)
    lodger.restart()
    assert task.result() == "e.txt was sent."
    assert [each.filename for each in telegram.messages if each.form == "document"] == ["b.ogg", "e.txt"]
