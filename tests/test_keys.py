"""Keys and the ChatGPT sign-in, given in the chat."""

from pathlib import Path

import httpx
import pytest

from agent.providers import PRESETS
from tests.standins import KEY, Error, Reply, call, wait_for
from tests.standins.model_formats import Responses
from tests.standins.model_sign_in import SignInServer
from tests.test_providers import ask

GROQ_KEY = "gsk_" + "a1B2" * 13


def assert_nowhere(lodger, model, *secrets):
    stored = b"".join(file.read_bytes() for file in lodger.home.rglob("*") if file.is_file())
    seen = b"".join([stored, lodger.telegram.transcript().encode(), *(each.raw for each in model.requests)])
    assert [secret for secret in secrets if secret.encode() in seen] == []


def keyless(lodger, model, name):
    """A preset's name at the stand-in's address."""
    return lodger.configure(providers={name: PRESETS[name] | {"base_url": f"{model.url}/v1"}})


def test_a_key_is_tested_then_used_at_once_and_a_wrong_one_never_replaces_it(lodger, telegram, model):
    lodger.configure(provider={"api_key": None, "needs_key": True}).start()
    assert "Send /key test" in ask(lodger)[-1]
    ask(lodger, "/key")
    telegram.tap(telegram.wait("Which provider"), "test")
    telegram.wait("Send your key for test")
    assert "works, and is saved" in ask(lodger, f" {KEY}\n")[-1]
    assert ask(lodger) == ["Noted."]

    ask(lodger, "/key TEST")
    assert "rejected that key" in ask(lodger, "sk-wrong-wrong")[-1]
    assert "rejected that key" in ask(lodger, "/key test sk-wrong-again thanks")[-1]
    assert ask(lodger) == ask(lodger.restart()) == ["Noted."]
    assert len(telegram.called("deleteMessage")) >= 3
    assert_nowhere(lodger, model, KEY, "sk-wrong-wrong", "sk-wrong-again")

    assert 'Did you mean "anthropic"' in ask(lodger, "/key antropic")[-1]
    assert "I forgot" in ask(lodger, "/key test remove")[-1]
    assert "has no key" in ask(lodger)[-1]


def test_a_key_pasted_unasked_is_taken_out_and_goes_only_where_the_owner_says(lodger, telegram, model):
    model.key, token = GROQ_KEY, "7654321098:" + "Ab-_x" * 7
    keyless(lodger, model, "groq").start()
    assert "bot token" in ask(lodger, token)[-1]
    ask(lodger, GROQ_KEY)
    offer = telegram.wait("looked like a key")
    assert (offer.labels, model.requests) == (["groq", "Discard"], [])
    assert len(telegram.called("deleteMessage")) == 2

    lodger.restart()
    telegram.tap(offer, "groq")
    telegram.tap(telegram.wait("works, and is saved"), "Use groq/standin")
    assert ask(lodger) == ["Noted."]
    assert_nowhere(lodger, model, GROQ_KEY, token)


def test_a_key_among_other_words_is_hidden_and_the_words_go_on(lodger, telegram, model):
    branch, other = "task-" + "long-name-2-" * 4, GROQ_KEY.replace("a1", "c3")
    notice, _ = ask(lodger.start(), f"why does KEY={GROQ_KEY}, on {branch}, fail?")
    assert "hid it from the model" in notice
    assert model.requests[-1].user_texts[-1].endswith(f"KEY=[hidden secret], on {branch}, fail?")
    telegram.say(None, document=telegram.upload(b"notes", file_name="a.txt"), caption=f"use {other} here")
    lodger.settle()
    third = GROQ_KEY.replace("a1", "d4")
    assert "Noted." in lodger.command("chat", typed=f"and {third} too\n").stdout
    assert_nowhere(lodger, model, GROQ_KEY, other, third)
    ask(lodger, "/key")
    assert "local" not in telegram.wait("Which provider").labels


def test_a_key_comes_from_the_environment_and_stays_out_of_commands(lodger, model):
    model.key = lodger.env["GROQ_API_KEY"] = GROQ_KEY
    model.first(Reply(calls=[call("shell", command="env")]))
    keyless(lodger, model, "groq").configure(agent={"model": "groq/standin"}).start(mode="full")
    assert "Noted." in ask(lodger)
    assert "GROQ" not in model.requests[-1].results[0]


def test_set_up_offers_the_presets_and_tests_the_key(lodger, model):
    model.key = GROQ_KEY
    keyless(lodger, model, "groq")
    groq = [name for name in PRESETS if name != "chatgpt"].index("groq") + 1
    done = lodger.command("setup", typed=f"2\n3\n{groq}\nwrong-key\n3\n{groq}\n{GROQ_KEY}\n\n")
    assert "rejected that key" in done.stdout
    assert 'model = "groq/standin"' in lodger.config.read_text()
    assert lodger.command("chat", typed="hello\n").stdout == "Noted.\n"


@pytest.fixture
def openai(lodger):
    with Responses() as model, SignInServer(model) as server:
        model.plan = True
        addresses = {"base_url": f"{model.url}/v1", "sign_in_url": server.url}
        lodger.configure(
            providers={"chatgpt": PRESETS["chatgpt"] | addresses}, agent={"model": "chatgpt/standin"}
        )
        yield server
        lodger.kill()
    assert model.violations == server.violations == []


def consent(lodger, openai):
    ask(lodger, "/key chatgpt")
    (link,) = lodger.telegram.showing("Continue with ChatGPT")[-1].entities
    return openai.consent(link["url"])


def test_a_browser_on_the_device_finishes_the_sign_in_and_two_runs_share_one_refresh(
    lodger, telegram, openai
):
    model = openai.model
    redirect = consent(lodger.start(mode="full"), openai)
    assert httpx.get(redirect.replace("state=", "state=x"), trust_env=False).status_code == 404
    assert httpx.get(redirect, trust_env=False).is_success
    telegram.wait("Signed in to ChatGPT")
    model.first(Reply(calls=[call("shell", command="ls")]))
    assert "Noted." in ask(lodger)

    model.key, before = "expired", len(model.requests)
    openai.hold.clear()
    for topic in 7, 8:
        model.on(f"topic {topic}", f"Answer {topic}.")
        telegram.say(f"topic {topic}", message_thread_id=topic)
    wait_for(lambda: openai.refreshes and len(lodger.query("SELECT 1 FROM runs WHERE state != 'ended'")) == 2)
    openai.hold.set()
    assert telegram.wait("Answer 7.") and telegram.wait("Answer 8.")
    assert openai.refreshes == 1 and len(model.requests) > before + 2

    model.key = "expired"
    assert ask(lodger.restart()) == ["Noted."]
    assert_nowhere(lodger, model, model.key, openai.refresh_token)
    model.key = openai.refresh_token = "revoked"
    (notice,) = ask(lodger)
    assert "/key chatgpt to sign in again" in notice
    assert "not signed in" in ask(lodger)[-1] and openai.refreshes == 3


@pytest.mark.slow
def test_a_pasted_redirect_signs_in_even_after_a_restart(lodger, openai):
    openai.claims = {"nonce": "another sign-in's"}
    assert "not valid" in ask(lodger, consent(lodger.start(), openai))[-1]
    openai.claims, openai.lifetime = {}, 0
    redirect = consent(lodger, openai)
    assert "Signed in" in ask(lodger.restart(), redirect)[-1]
    assert "cryptography" not in Path(f"/proc/{lodger.process.pid}/maps").read_text()
    refreshes = openai.refreshes
    assert ask(lodger) == ["Noted."]
    assert (openai.refreshes, len(openai.model.requests)) == (refreshes + 1, 1)
    assert "[ok] model" in lodger.command("doctor").stdout and openai.refreshes == refreshes + 2

    openai.model.first(Error(429, "Used up.", "subscription_sharing_usage_limit_exceeded"))
    assert "used up" in ask(lodger)[-1]
    assert "Signed out" in ask(lodger, "/key chatgpt remove")[-1]
    assert openai.refresh_token is None
