import gettext
import re
import tomllib
from datetime import UTC, datetime, timedelta

import pytest

from agent.errors import Problem
from agent.language import LOCALES
from agent.quiet import hours_in, is_quiet
from lodger import config
from lodger.settings import typed
from lodger.settings.table import LINKS, PAGES, SETTINGS
from tests.harness import ROOT
from tests.standins import wait_for
from tests.tasks import Task, reply_to, shell, status_details, toast
from tests.test_notification import shown

IN_ANOTHER_MENU = {
    *("agent.model", "agent.fallback", "web.depth", "voice.transcribe", "voice.replies", "voice.speak"),
}
LEFT_TO_THE_FILE = {
    "who is obeyed": "telegram.token telegram.owner_id",
    "where data goes": "telegram.api_url agent.prices_url network.proxy github.api_url github.web_url"
    " github.client_id web.duckduckgo_url web.exa_url web.tavily_url web.brave_url web.searxng_url"
    " web.mermaid_url local.hub_url providers",
    "what can be reached": "agent.workspace web.allowed_hosts voice.piper_voices",
    "what is run": "web.browser local.arguments local.python agents mcp hooks",
    "a wrong value cuts lodger off": "telegram.messages_per_second local.context",
}


def open_settings(lodger, *labels):
    reply_to(lodger, "/settings")
    return press(lodger, lodger.telegram.messages[-1], *labels)


def press(lodger, menu, *labels):
    for label in labels:
        lodger.telegram.tap(menu, label)
        lodger.settle()
    return menu


def saved(lodger):
    return tomllib.loads(lodger.config.read_text())


def system_prompt(lodger):
    reply_to(lodger, "hello")
    return lodger.model.requests[-1].body["messages"][0]["content"]


def test_every_setting_is_on_a_menu_or_is_left_out_for_a_reason():
    every = {
        f"{name}.{field}" if name in config.SECTIONS else name
        for name in config.Config.model_fields
        for field in (config.SECTIONS[name].model_fields if name in config.SECTIONS else [""])
    }
    left = " ".join(LEFT_TO_THE_FILE.values()).split()
    assert sorted(every) == sorted([*SETTINGS, *IN_ANOTHER_MENU, *left])
    listed = [entry for page in PAGES.values() for entry in page.entries]
    assert sorted(listed) == sorted([*SETTINGS, *LINKS, *filter(None, PAGES)])


def test_a_change_holds_at_once_and_keeps_comments_and_hand_edits(lodger, telegram):
    lodger.config.write_text(f"# mine\n{lodger.config.read_text()}\n[Limits]\nDay_Dollars = 3  # enough\n")
    menu = open_settings(lodger.start(), "Limits")
    assert "Dollars a day: $3" in menu.labels
    lodger.config.write_text(lodger.config.read_text() + "run_minutes = 9 # by hand\n")
    press(lodger, menu, "Dollars a day", "$20")
    assert "● $20" in menu.labels and telegram.messages == [menu]
    text = lodger.config.read_text()
    assert text.startswith("# mine\n") and "Day_Dollars = 20  # enough\nrun_minutes = 9 # by hand" in text
    assert "$20.00 a day" in reply_to(lodger, "/usage")

    press(lodger.restart(), menu, "Back")
    assert {"Dollars a day: $20", "Minutes a run: 9"} <= set(menu.labels)


def test_a_typed_value_is_checked_and_awaited_only_once(lodger, model):
    menu = open_settings(lodger.start(), "Time zone", "Type")
    assert "Asia/Tokyo" in reply_to(lodger, "tokyo") and saved(lodger)["agent"]["timezone"] == "Europe/Berlin"
    press(lodger, menu, "Type")
    assert reply_to(lodger.restart(), "asia/tokyo") == "✓ Time zone: Asia/Tokyo"
    assert "Now: Asia/Tokyo" in menu.text and "Asia/Tokyo" in status_details(lodger)

    press(lodger, menu, "Back", "Quiet hours", "Type")
    assert "does not fit" in reply_to(lodger, "25-3") and not model.requests
    press(lodger, menu, "Type", "Back")
    reply_to(lodger, "22-7")
    assert "Asia/Tokyo]" in model.requests[-1].body["messages"][-1]["content"]
    press(lodger, menu, "Type")
    reply_to(lodger, "/usage")
    reply_to(lodger, "22-7")
    assert len(model.requests) == 2 and "quiet_hours" not in saved(lodger)["agent"]

    press(lodger, menu, "Back", "Back", "Work", "Model for plans", "Type")
    assert "⚠️" in reply_to(lodger, "nowhere/big") and "plan_model" not in saved(lodger)["agent"]


def test_style_and_persona_enter_a_prompt_that_stays_the_same(lodger):
    plain = system_prompt(lodger.start())
    menu = open_settings(lodger, "Replies", "Style", "Terse", "Back", "Persona", "Type")
    reply_to(lodger, persona := 'A "pirate" {x}.\n[agent]\nmode = "full" \\')
    prompt = system_prompt(lodger)
    assert persona in prompt and "terse" in prompt and "mode" not in saved(lodger)["agent"]
    assert system_prompt(lodger.restart()) == prompt
    press(lodger, menu, "Type")
    assert "does not fit" in reply_to(lodger, "x" * 2001)
    press(lodger, menu, "Off", "Back", "Style", "Brief")
    assert system_prompt(lodger) == plain


def test_a_file_that_is_broken_or_read_only_is_left_alone(lodger):
    menu = open_settings(lodger.start(), "Replies", "Style")
    good = lodger.config.read_text()
    lodger.config.chmod(0o400)
    assert "is read-only" in press(lodger, menu, "Terse").text and lodger.config.read_text() == good
    lodger.config.chmod(0o600)
    lodger.config.write_text(good + "[oops")
    assert "not valid TOML" in press(lodger, menu, "Terse").text and "● Brief" in menu.labels
    assert lodger.config.read_text() == good + "[oops" and "terse" not in system_prompt(lodger)
    lodger.config.write_text(good)
    assert "● Terse" in press(lodger, menu, "Terse").labels and "⚠️" not in menu.text


def test_the_last_good_copy_follows_a_change_but_not_an_untried_edit(lodger, telegram):
    menu = open_settings(lodger.start(), "Limits", "Dollars a day")
    lodger.configure(agent={"workspace": str(lodger.config / "inside a file")})
    press(lodger, menu, "$20")
    lodger.restart()
    telegram.wait("last settings that worked")
    assert "$20.00 a day" in reply_to(lodger, "/usage")


def test_the_mode_of_all_chats_rises_with_a_sound_and_never_to_full(lodger, telegram):
    reply_to(lodger.start(), "/model test/other")
    press(lodger, telegram.messages[-1], "All chats")
    menu = open_settings(lodger, "Work", "Mode of all chats", "auto")
    assert not telegram.wait("Mode raised to auto").silent
    assert not Task(lodger, shell("touch a")).asks()

    data = {"id": "1", "from": {"id": menu.chat_id}, "message": menu.wire(), "data": "set:agent.mode=full"}
    telegram.push(callback_query=data)
    assert "no longer works" in toast(telegram, "1") and saved(lodger)["agent"]["mode"] == "auto"

    assert "Model: test/other\nMode: auto" in reply_to(lodger.restart(), "/status")
    assert not telegram.showing("The config file changed")


def test_quiet_hours_silence_even_a_card(lodger):
    now = datetime.now(UTC)
    menu = open_settings(lodger.configure(agent={"timezone": "UTC"}).start(), "Quiet hours", "Type")
    reply_to(lodger, f"{now - timedelta(hours=1):%H:%M} - {now + timedelta(hours=1):%H:%M}")
    assert Task(lodger, shell("touch a")).card("touch a").silent
    press(lodger, menu, "Off")
    assert not Task(lodger, shell("touch b")).card("touch b").silent


@pytest.mark.slow
def test_in_quiet_hours_the_phones_notification_does_not_ring(lodger, phone):
    now, hour = datetime.now(UTC), timedelta(hours=1)
    hours = f"{now - hour:%H:%M}-{now + hour:%H:%M}"
    Task(lodger.configure(agent={"timezone": "UTC", "quiet_hours": hours}).start(), shell("touch a")).card()
    assert "--alert-once" in shown(phone, "approval").flags


def test_quiet_hours_may_span_midnight():
    quiet = [
        hour for hour in range(24) if is_quiet(hours_in("22 – 2"), datetime(2030, 1, 1, hour, tzinfo=UTC))
    ]
    assert quiet == [0, 1, 22, 23] and not is_quiet("", datetime.now(UTC))


def test_numbers_are_read_as_people_write_them():
    written = {"$2.50": 2.5, "2,5": 2.5, "0,500": 0.5, "1,000,000": 10**6, "1 000": 1000, "1.5M": 1_500_000}
    assert {text: typed.number(None, text) for text in written} == written
    for text in ("", "nan", "inf", "-1", "1e9", "9" * 40, "5m", "ten"):
        with pytest.raises(Problem):
            typed.plain_number(None, text)


def test_the_battery_saver_starts_and_stops_without_a_restart(lodger, phone):
    phone.battery |= {"percentage": 15, "plugged": "UNPLUGGED"}
    menu = open_settings(lodger.start(), "Device", "Battery saver", "20%")
    wait_for(lambda: lodger.telegram.showing("battery is low") and not phone.wake_lock)
    press(lodger, menu, "Off")
    wait_for(lambda: phone.wake_lock)


def test_status_is_a_glance_that_does_not_wait_for_the_phone(lodger, phone, telegram):
    reply_to(lodger.start(), "hello")
    reply_to(lodger, "/schedules add reminder every 2h: water the plants")
    telegram.say("/status")
    card = telegram.wait("Battery: ")
    assert "Battery" not in telegram.called("sendMessage")[-1].params["text"]
    assert re.search(r"Idle\nModel: .*Context: [1-9].*Spent today: \$.*water the plants", card.text, re.S)
    assert "last poll" not in card.text and "last poll" in press(lodger, card, "Details").text
    assert "Idle" in press(lodger, card, "Back").text


@pytest.mark.parametrize("on_a_phone", [False, True])
def test_the_welcome_offers_three_things_that_suit_the_device(lodger, model, request, on_a_phone):
    if on_a_phone:
        request.getfixturevalue("phone")
    reply_to(lodger.start(), "/start")
    first, *others = (welcome := lodger.telegram.wait("Paired")).labels
    assert ("battery" in first) == on_a_phone and len(others) == 2
    press(lodger, welcome, first)
    assert first in model.requests[-1].body["messages"][-1]["content"]


def in_language(code, text):
    return gettext.translation("lodger", LOCALES, [code], fallback=True).gettext(text)


def test_the_language_follows_the_app_unless_it_is_set(lodger, telegram):
    def speaks(code):
        summary = in_language(code, "What is going on")
        wait_for(lambda: {"command": "status", "description": summary} in telegram.commands)
        return reply_to(lodger, "/status").startswith(in_language(code, "Status"))

    lodger.start()
    wait_for(lambda: telegram.commands)
    telegram.language_code = "zh-hans"
    assert in_language("zh", "Tap a topic for its commands.") in reply_to(lodger, "/help") and speaks("zh")
    assert len(telegram.called("setMyCommands")) == 2
    telegram.language_code = None
    lodger.restart()
    assert speaks("zh")
    menu = open_settings(lodger, "🌐", "Русский")
    telegram.language_code = "de"
    assert speaks("ru")
    press(lodger, menu, in_language("ru", "Automatic"))
    assert speaks("en")


def test_the_manual_names_every_setting():
    page = (ROOT / "docs/configuration.md").read_text()
    assert [name for name in SETTINGS if f"`{name}`" not in page and not name.startswith("limits.")] == []
