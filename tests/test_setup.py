"""The first start, and `lodger setup`."""

import re

import pytest

from tests.standins import KEY, OWNER, TOKEN, Model, wait_for
from tests.terminal import OnTerminal

NEW_ACCOUNT = 777


def code_in(text):
    return re.search(r"https://t\.me/standin_bot\?start=([\w-]+)", text)[1]


@pytest.fixture
def fresh(lodger):
    """Nothing is set but the way to the stand-in."""
    lodger.config.write_text(f'[telegram]\napi_url = "{lodger.telegram.url}"\n')
    return lodger


def test_the_first_start_takes_a_token_and_a_model_then_pairs_and_answers(fresh, telegram, model):
    with OnTerminal(fresh) as terminal:
        terminal.expect("BotFather")
        terminal.answer("Bot token", "what is a token")
        terminal.answer("That is not a token", "")
        terminal.expect("may log prompts")
        terminal.answer("Number", "2")
        terminal.answer("Address", f"{model.url}/v1/")
        terminal.answer("API key", "sk-wrong-wrong")
        terminal.answer("all the same", "n")
        terminal.answer("Address", f"{model.url}/v1")
        terminal.answer("API key", f" {KEY} ")
        terminal.answer("Number", "")
        terminal.answer("> ", "no token yet")
        terminal.expect("Noted.")

    with OnTerminal(fresh) as terminal:
        terminal.answer("Bot token", "1:wrong")
        terminal.expect("does not know that token")
        terminal.answer("Bot token", f"Use this token to access the HTTP API: {TOKEN} Keep it secure")
        terminal.expect("@standin_bot")
        terminal.expect("▀")
        terminal.expect("start=")
        terminal.expect("\n")
        telegram.say(f"/start {code_in(terminal.screen)}")
        telegram.wait("Paired")
        telegram.say("hello")
        telegram.wait("Noted.")

    stored = b"".join(file.read_bytes() for file in fresh.home.rglob("*") if file.is_file())
    assert TOKEN.encode() not in stored
    assert KEY.encode() not in stored
    assert fresh.state.stat().st_mode & 0o077 == 0
    assert (fresh.folder / "lodger").is_dir()


def test_a_running_local_server_is_offered(fresh):
    with Model(key=None) as ollama:
        fresh.env["OLLAMA_HOST"] = ollama.url.removeprefix("http://")
        assert "2. ollama, running on this device" in fresh.command("setup", typed="\n2\n\n\n").stdout
        assert fresh.command("chat", typed="hello\n").stdout == "Noted.\n"
    assert 'model = "ollama/standin"' in fresh.config.read_text()


@pytest.mark.slow
def test_pairing_again_shuts_out_the_lost_account_while_the_service_runs(lodger, telegram, model):
    lodger.start()
    code = code_in(lodger.command("setup", typed="4\n").stdout)
    telegram.say("from the thief", user=OWNER)
    telegram.say(f"/start {code}", user=NEW_ACCOUNT)
    assert telegram.wait("Paired").chat_id == NEW_ACCOUNT
    telegram.say("hello", user=NEW_ACCOUNT)
    assert telegram.wait("Noted.").chat_id == NEW_ACCOUNT
    assert "thief" not in model.requests[-1].text


def test_unpairing_with_no_service_running(lodger, telegram, model):
    assert "Unpaired" in lodger.command("setup", typed="5\n").stdout
    lodger.start()
    telegram.say("hello")
    lodger.settle()
    assert model.requests == telegram.messages == []


@pytest.mark.slow
def test_a_new_token_reaches_the_running_service_and_keeps_the_pairing(lodger, telegram):
    lodger.start()
    telegram.token = f"{TOKEN}-reissued"
    wait_for(lambda: "rejects the bot token" in lodger.output)
    assert "start=" not in lodger.command("setup", typed=f"3\n{telegram.token}\n").stdout
    telegram.say("hello")
    telegram.wait("Noted.")
    assert TOKEN not in lodger.config.read_text()


def test_removing_a_webhook(lodger, telegram):
    telegram.webhook = "https://elsewhere.test/hook"
    lodger.command("setup", typed="7\n")
    assert not telegram.webhook


@pytest.mark.slow
def test_the_installers_set_up_asks_only_for_what_is_missing(fresh):
    assert fresh.command("setup", "--first").returncode == 3
    assert fresh.command("setup", "--first", typed="\n1\n").returncode == 3

    done = fresh.command("setup", "--first", typed=f"{TOKEN}\n")
    assert done.returncode == 0
    assert "Which model" not in done.stdout
    assert "If it has expired, `lodger setup` makes a new one" in done.stdout

    again = fresh.command("setup", "--first").stdout
    assert "Bot token" not in again
    assert code_in(again) == code_in(done.stdout) == code_in(fresh.command("setup", typed="\n").stdout)


@pytest.mark.slow
def test_on_a_phone_set_up_names_the_service_and_a_paired_bot_needs_nothing(lodger, phone):
    assert lodger.command("setup", "--first").stdout == ""
    lodger.configure(telegram={"owner_id": None})
    assert "`lodger service start`" in lodger.command("setup", "--first").stderr
