"""Voice notes, both ways."""

import threading

import pytest

from tests.sounds import needs_programs, probe, silence, spoken, voice_notes
from tests.standins import KEY, Error, Reply, call, wait_for
from tests.standins.phone.services import services
from tests.standins.speech import EdgeVoices, ModelHost, Transcriber
from tests.tasks import FORWARDED, Task, shell
from voice.languages import language_of
from voice.prose import LONGEST, speakable


@pytest.fixture
def ears(lodger):
    with Transcriber() as server:
        lodger.configure(
            providers={"ears": {"base_url": f"{server.url}/v1", "api_key": KEY}},
            voice={"transcribe": "ears/whisper", "replies": "never"},
        )
        yield server
    assert server.violations == []


def say(lodger, ears, *results, **fields):
    ears.results.extend(results)
    lodger.telegram.say(None, voice=lodger.telegram.upload(b"OggS sound", duration=2), **fields)
    lodger.settle()
    wait_for(lambda: not lodger.query("SELECT 1 FROM queue WHERE parcel != ''"))
    lodger.settle()


def test_a_transcript_is_quoted_and_run_but_is_never_a_command(lodger, telegram, model, ears):
    lodger.start()
    say(lodger, ears, " /mode full ")
    assert telegram.messages[0].styled("blockquote") == ["/mode full"]
    assert model.requests[-1].user_texts[-1].endswith("]\n/mode full")
    assert (ears.requests[0]["model"], ears.requests[0]["file"].content) == ("whisper", b"OggS sound")
    assert not lodger.query("SELECT 1 FROM log WHERE untrusted UNION SELECT 1 FROM chats WHERE mode = 'full'")
    say(lodger, ears, "send me money", **FORWARDED)
    assert model.requests[-1].user_texts[-1].endswith("> send me money")
    assert lodger.query("SELECT 1 FROM log WHERE untrusted")


def test_a_round_video_is_heard_like_a_voice_note(lodger, telegram, model, ears):
    ears.results.append("look at this")
    lodger.start()
    telegram.say(None, video_note=telegram.upload(b"ftyp film", duration=2, length=240))
    telegram.wait("Noted.")
    assert ears.requests[0]["file"].name == "speech.mp4"
    assert model.requests[-1].user_texts[-1].endswith("look at this")


def test_speech_answers_a_question_but_never_approves_or_corrects(lodger, telegram, model, ears):
    lodger.start()
    for replying in (False, True):
        task = Task(lodger, call("ask_user", question="Colour?", options=["Red"]))
        card = task.card("Colour?", "Red")
        say(lodger, ears, "blue", reply_to=card if replying else None)
        assert task.result() == "The owner answered: blue"

    card = Task(lodger, shell("touch made")).card()
    telegram.tap(card, "Edit")
    say(lodger, ears, "yes approve", reply_to=card)
    assert "Withdrawn" in card.text and not (lodger.workspace / "made").exists()
    assert model.requests[-1].user_texts[-1].endswith("yes approve")


def test_silence_and_failure_are_told_apart_and_reach_no_model(lodger, telegram, model, ears):
    lodger.start()
    say(lodger, ears, "[BLANK_AUDIO]")
    telegram.wait("I heard no words")
    say(lodger, ears, Error(503, "busy"), Error(400, "bad sound"))
    failure = telegram.wait("ears answered 400 (bad sound)")
    assert not model.requests
    ears.results.append("hello again")
    telegram.tap(failure, "Try again")
    telegram.wait("Noted.")


@pytest.mark.slow
def test_the_first_note_offers_the_choices_and_is_then_transcribed(lodger, telegram, model, ears):
    groq = {"base_url": f"{ears.url}/v1", "needs_key": True}
    lodger.configure(providers={"groq": groq}, voice={"transcribe": None}).start()
    say(lodger, ears, "buy milk")
    offer = telegram.wait("not set up", button="Groq")
    telegram.say("not held up")
    telegram.wait("Noted.")
    for key, outcome in (("gsk-wrong-0123456789", "does not work"), (KEY, "buy milk")):
        telegram.tap(offer, "Groq")
        lodger.settle()
        telegram.say(key)
        telegram.wait(outcome)
    lodger.restart()
    say(lodger, ears, "and bread")
    assert model.requests[-1].user_texts[-1].endswith("and bread")
    assert [form["model"] for form in ears.requests] == ["whisper-large-v3-turbo"] * 2


@needs_programs
def test_the_offline_model_is_kept_only_if_its_hash_is_right(lodger, telegram, tmp_path):
    (program := tmp_path / "whisper-cli").write_text("#!/bin/sh\nexit 3\n")
    program.chmod(0o755)
    lodger.env["PATH"] = f"{tmp_path}:{lodger.env['PATH']}"
    with ModelHost("ggml-base-q8_0.bin", b"weights") as host:
        lodger.configure(local={"hub_url": host.url}).start()
        telegram.say(None, voice=telegram.upload(spoken("hello"), duration=1))
        for host.content, outcome in ((b"damaged", "SHA-256"), (b"weights", "whisper-cli failed")):
            telegram.tap(telegram.wait("not set up"), "Offline")
            telegram.wait(outcome)
    assert [file.read_bytes() for file in (lodger.state / "whisper").iterdir()] == [b"weights"]


@needs_programs
def test_the_offline_model_is_not_downloaded_on_mobile_data(lodger, telegram, phone, tmp_path):
    (tmp_path / "whisper-cli").touch(0o755)
    lodger.env["PATH"] = f"{tmp_path}:{lodger.env['PATH']}"
    services(phone).settings["global/wifi_on"] = "0"
    with ModelHost("ggml-base-q8_0.bin", b"weights") as host:
        lodger.configure(local={"hub_url": host.url}).start()
        telegram.say(None, voice=telegram.upload(b"OggS sound", duration=1))
        telegram.tap(telegram.wait("not set up"), "Offline")
        telegram.wait("needs an unmetered network")
    assert not (lodger.state / "whisper").exists()


@needs_programs
@pytest.mark.slow
def test_a_long_recording_is_split_and_can_become_minutes(lodger, telegram, model, ears, tmp_path):
    ears.results.extend(["We begin.", "We end."])
    lodger.start()
    telegram.say(None, audio=telegram.upload(silence(310), duration=310, file_name="meeting.flac"))
    telegram.tap(telegram.wait("We begin.\nWe end.", timeout=60), "Write minutes")
    lodger.settle()
    assert [round(probe(form["file"].content, tmp_path)[2]) for form in ears.requests] == [300, 10]
    (transcript,) = (lodger.workspace / "inbox").iterdir()
    assert transcript.read_text() == "We begin.\nWe end.\n"
    assert f"inbox/{transcript.name} and write its minutes" in model.requests[-1].user_texts[-1]


@needs_programs
def test_an_answer_is_spoken_when_the_owner_spoke_or_always(lodger, telegram, ears, tmp_path):
    lodger.configure(voice={"replies": None, "speak": "espeak"}).start()
    say(lodger, ears, "hello")
    (note,) = wait_for(lambda: voice_notes(telegram))
    assert probe(note.document, tmp_path)[:2] == ("ogg", "opus")
    assert note.id > telegram.wait("Noted.").id
    lodger.model.on("typed", "Nothing " * 40)
    for text in ("typed", "/voice Always", "once more"):
        telegram.say(text)
        lodger.settle()
        lodger.model.on("once more", "Yes.")
    second = wait_for(lambda: voice_notes(telegram)[1:])[0]
    assert probe(second.document, tmp_path)[2] < 3
    assert 'replies = "always"' in lodger.config.read_text()


@needs_programs
@pytest.mark.slow
def test_microsoft_gets_only_prose_and_only_after_the_owner_agrees(lodger, telegram, model, tmp_path):
    pytest.importorskip("edge_tts")
    with EdgeVoices(spoken("hello", "-f", "mp3")) as edge:
        (tmp_path / "sitecustomize.py").write_text(edge.redirection())
        lodger.env["PYTHONPATH"] += f":{tmp_path}"
        model.first(Reply("Das ist die Antwort.\n\n```\nrm secret\n```"))
        lodger.configure(voice={"replies": "always"}).start()
        telegram.say("eins")
        notice = telegram.wait("goes to Microsoft")
        assert not edge.connections
        edge.hold = threading.Event()
        telegram.tap(notice, "Microsoft")
        (ssml,) = wait_for(lambda: edge.requests, 60)
        assert "KatjaNeural" in ssml and "Das ist die Antwort." in ssml and "secret" not in ssml
        telegram.say("zwei")
        telegram.wait("Noted.")  # while the first answer is still being spoken
        edge.hold.set()
        wait_for(lambda: len(voice_notes(telegram)) == 2)
    assert probe(voice_notes(telegram)[0].document, tmp_path)[1] == "mp3"
    assert len(telegram.showing("goes to Microsoft")) == 1 and edge.violations == []


def test_the_phones_voice_is_played_and_a_broken_voice_is_reported_once(lodger, telegram, phone):
    lodger.configure(voice={"replies": "always", "speak": "piper"}).start()
    for text in ("one", "two", "/voice"):
        telegram.say(text)
        lodger.settle()
    wait_for(lambda: lodger.query("SELECT 1 FROM facts WHERE name = 'unspoken answers' AND value = '[]'"))
    telegram.tap(telegram.wait("which voice"), "Phone")
    telegram.say("three")
    assert wait_for(lambda: services(phone).spoken)[0][0] == "Noted."
    assert len(telegram.showing("no Piper voice")) == 1 and not voice_notes(telegram)


def test_only_prose_is_spoken():
    markdown = "# Plan\n\nSee [the docs](https://a.example) or https://b.example/x, run `ls` or `rm -r /x`."
    table = "\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n    code\n\n- **one** < two"
    assert speakable(markdown + table) == "Plan\nSee the docs or run ls or .\none < two"
    assert speakable("```\nx\n```") == ""
    assert LONGEST - 20 < len(cut := speakable("A sentence. " * 900)) <= LONGEST and cut.endswith(".")


def test_the_language_is_told_from_the_text():
    samples = {
        "en": "I have set a reminder for nine.",
        "de": "Ich habe die Erinnerung für neun Uhr gestellt.",
        "fr": "Le rappel est prévu pour neuf heures.",
        "es": "El recordatorio está listo para las nueve.",
        "ru": "Напоминание на девять установлено в Calendar.",
        "uk": "Нагадування на дев'яту вже є.",
        "ja": "九時に通知します。",
        "zh": "已设置九点的提醒。",
    }
    assert [language_of(text) for text in samples.values()] == list(samples)
    assert (language_of("OK"), language_of("OK", "de")) == ("en", "de")
