"""Working the screen, and the lines that no mode lets the agent cross."""

import io

import pytest
from PIL import Image

from tests.android import android  # noqa: F401
from tests.screens import SHOP, TRANSIT, Script, cards, decide, on, screen, trip  # noqa: F401
from tests.standins import call, wait_for
from tests.standins.phone.screen import LAUNCHER, SHADE, TELEGRAM, App, View, button, text_field
from tests.tasks import Task, reply_to, shell

# ruff: noqa: F811

pytestmark = pytest.mark.slow


def test_one_card_covers_a_task_in_one_app_until_the_run_ends(lodger, telegram, screen):
    lodger.start()
    task = Script(lodger, *trip(), call("open_app", name="shop"))
    assert "until this run ends" in telegram.wait(TRANSIT, "Approve").text
    decide(telegram, screen, TRANSIT)
    decide(telegram, screen, SHOP, "Deny")
    opened, planned, typed, _, scrolled, denied = task.results()
    assert 'toggle "Night mode" unchecked' in opened and "Where to?" in planned
    assert 'field "Destination" = "Home" focused' in typed and "Where to?" not in typed
    assert "Train home at 18:42" in scrolled and denied.startswith("Denied")
    assert len(cards(telegram)) == 2 and not lodger.query("SELECT * FROM grants")


def test_an_approval_is_for_the_control_that_the_card_showed(lodger, telegram, screen):
    screen.front = TRANSIT
    lodger.start()
    reading = Script(lodger, call("read_screen"))
    decide(telegram, screen, "Read the screen")
    assert "Plan a trip" in reading.results()[0]
    night = on("Night mode")(lodger.model.requests[-1])

    batch = Task(lodger, night, call("wait_for_text", text="Transit"), call("press_key", key="back"))
    batch.card("Night mode")
    lodger.settle()
    lodger.restart()
    screen.apps[TRANSIT].pages["start"].insert(0, button("Advert"))
    screen.shade = True
    decide(telegram, screen, "Night mode")
    assert "checked" in batch.results()[0] and screen.tapped == ["Night mode"] and len(cards(telegram)) == 2

    gone = Task(lodger, night)
    gone.card("Night mode")
    screen.apps[TRANSIT].go(["plan"])
    decide(telegram, screen, "Night mode")
    assert "Nothing on the screen has the id" in gone.result() and "Read it again" in gone.result()
    assert screen.tapped == ["Night mode"] and {sent[0] for sent in screen.inputs} == {TRANSIT}


def test_no_input_reaches_an_app_through_which_the_agent_could_approve_itself(lodger, screen):
    others = ["moe.shizuku.privileged.api", "com.google.android.permissioncontroller", "org.example.browser"]
    screen.apps |= {package: App({"page": [button("Allow")]}) for package in others}
    screen.apps["org.example.browser"].pages["page"].append(View("web.telegram.org/k/", "EditText"))
    lodger.start(mode="full")
    assert f"{SHOP} is blocked" in reply_to(lodger, "/screen block shop")
    attempts = [
        call("tap", x=500, y=300),
        call("type_text", text="yes"),
        call("swipe", x=500, y=300, to_x=500, to_y=301),
        call("press_key", key="enter"),
        call("read_screen"),
        call("scroll"),
        shell("input tap 500 300", access="shizuku"),
        shell("rish -c 'input tap 500 300'"),
    ]
    for screen.front in [TELEGRAM, "com.termux", SHADE, SHOP, *others]:
        assert all("Refused" in result for result in Task(lodger, *attempts).results()), screen.front

    screen.front, screen.also_visible = TRANSIT, [TELEGRAM]
    assert "Refused: this is Telegram" in Task(lodger, attempts[0]).result()
    screen.also_visible = []
    openings = [
        call("open_app", name="telegram"),
        call("send_intent", data="tg://resolve?domain=x"),
        shell("am start -n com.termux/.Main", access="shizuku"),
    ]
    assert all("Refused" in result for result in Task(lodger, *openings).results())
    assert Task(lodger, shell("input keyevent HOME; input tap 500 300", access="shizuku")).asks()
    assert screen.inputs == [] and screen.front == TRANSIT

    screen.front = TELEGRAM
    assert LAUNCHER in Task(lodger, call("press_key", key="home")).result()
    reply_to(lodger, "/screen unblock shop")
    assert "Pay now" in Task(lodger, call("open_app", name="shop")).result()


def test_a_tap_waits_for_a_notification_that_has_popped_up(lodger, android, screen):
    screen.front, screen.also_visible = TRANSIT, [SHADE]
    lodger.start(mode="full")
    task = Task(lodger, call("tap", x=500, y=700))
    wait_for(lambda: len(android.called("dumpsys")) > 15, 15, "a few looks")
    assert screen.inputs == []
    screen.also_visible = []
    assert "checked" in task.result() and screen.tapped == ["Night mode"]


def test_a_payment_asks_with_a_picture_even_in_full_and_again_if_the_sum_changes(lodger, telegram, screen):
    lodger.start(mode="full")
    task = Script(
        lodger,
        call("open_app", name="shop"),
        shell("input tap 500 500", access="shizuku"),
        call("tap", x=500, y=500),
        call("press_key", key="enter"),
        on("Pay now"),
    )
    for title in ("500,500", "enter"):
        card = telegram.wait(title, "Deny")
        telegram.tap(card, "Deny")
    telegram.wait("“Pay now” in", "Approve")
    screen.apps[SHOP].pages["cart"][0].text = "Total: €1999.00"
    decide(telegram, screen, "“Pay now” in")
    telegram.wait("changed after you saw it, so look again", "Approve")
    assert screen.inputs == []
    decide(telegram, screen, "look again")
    _, by_shell, *_, paid = task.results()
    assert "Refused" in by_shell and "Thank you" in paid and screen.tapped == ["Pay now"]
    assert len([each for each in telegram.messages if each.is_photo]) == 4


def test_sending_asks_each_time_and_shows_what_would_be_sent(lodger, telegram, screen):
    draft = text_field("draft")
    screen.apps["org.example.chat"] = App({"chat": [draft, button("Send")]})
    draft.text = "See you at six"
    lodger.start()
    ways = call("press_key", key="enter"), call("swipe", x=500, y=500, to_x=500, to_y=500), on("Send")
    task = Script(lodger, call("open_app", name="chat"), *ways)
    decide(telegram, screen, "Open")
    for title in ("enter in", "from 500,500"):
        telegram.tap(telegram.wait(title, "Deny"), "Deny")
    card = telegram.wait("“Send” in", "Approve")
    assert "in your name" in card.text and draft.text in card.text and screen.inputs == []
    decide(telegram, screen, "“Send” in")
    task.results()
    assert screen.tapped == ["Send"]


def test_input_from_a_command_asks_in_auto_and_goes_to_the_app_it_was_meant_for(lodger, telegram, screen):
    screen.front = TRANSIT
    lodger.start(mode="auto")
    assert Task(lodger, shell("rish -c 'input tap 500 700'")).asks()
    task = Task(lodger, shell("input tap 500 700", access="shizuku"))
    decide(telegram, screen, "input tap")
    task.result()
    assert screen.inputs == [(TRANSIT, "tap", "500", "700")]


def test_a_long_press_and_a_swipe_stay_inside_the_app(lodger, screen):
    screen.front = TRANSIT
    screen.apps[TRANSIT].go(["trains"])
    lodger.start(mode="auto")
    swipes = (call("swipe", x=500, y=2000, to_x=500, to_y=to_y) for to_y in (1000, 2400))
    _, moved, outside = Task(lodger, call("tap", x=500, y=300, long=True), *swipes).results()
    assert "Bus 14" in moved and "outside the app's window" in outside
    sent = [" ".join(words) for _, *words in screen.inputs]
    assert sent == ["swipe 500 300 500 300 800", "swipe 500 2000 500 1000 300"]


def test_the_fourth_tap_that_changes_nothing_is_refused(lodger, screen):
    lodger.start(mode="auto")
    results = Script(
        lodger, call("open_app", name="transit"), *[on("Night mode")] * 4, *[on("Stuck")] * 4
    ).results()
    assert "no change" in results[-2] and "Refused: 3 taps" in results[-1]
    assert screen.tapped == ["Night mode"] * 4 + ["Stuck"] * 3


def test_any_text_is_typed_and_sent_as_text(lodger, phone, screen):
    screen.front, phone.clipboard = TRANSIT, "the owner's own"
    screen.apps[TRANSIT].go(["plan"])
    field = screen.apps[TRANSIT].focus = screen.apps[TRANSIT].pages["plan"][1]
    lodger.start(mode="full")
    for text in ["""it's "$(touch /sdcard/x)" `id`; 100%s %%s \\ -n""", "two\nlines 🚆 مرحبا %s $(id)\n"]:
        Task(lodger, call("type_text", text=text, clear=True)).result()
        assert field.text == text
        Task(lodger, call("send_intent", data=f"https://example.com/{text}", extras={"body": text})).result()
        assert (screen.links[-1]["-d"], screen.links[-1]["body"]) == (f"https://example.com/{text}", text)
    assert phone.clipboard == "the owner's own" and not (phone.storage / "x").exists()


def test_screen_text_marks_the_chat_so_typing_asks_once_and_each_link_asks(lodger, telegram, screen):
    lodger.start(mode="auto")
    link = call("send_intent", data="https://example.com/?leak=1")
    task = Script(lodger, *trip()[:3], call("type_text", text="!"), link, shell("touch never"))
    assert "other people's text" in telegram.wait("Replace the text", "Approve").text
    for text, label in [("Replace the text", "Approve"), ("leak=1", "Deny"), ("touch never", "Deny")]:
        decide(telegram, screen, text, label)
    assert '"Home!"' in task.results()[3] and len(cards(telegram)) == 3 and not screen.links


def test_a_sleeping_screen_is_woken_and_a_locked_one_is_waited_for(lodger, telegram, screen):
    screen.front, screen.awake, screen.locked = TRANSIT, False, True
    lodger.start(mode="auto")
    task = Script(lodger, call("read_screen"), call("wait_for_unlock"), call("read_screen"))
    telegram.wait("Unlock the phone")
    screen.locked = False
    locked, _, read = task.results()
    assert screen.awake and "locked" in locked and "Plan a trip" in read


def test_screenshots_go_to_the_model_scaled_and_to_the_owner_whole(lodger, telegram, model, screen):
    screen.front, screen.moving = TRANSIT, True
    lodger.start(mode="auto")
    shots = [call("screenshot", zoom=zoom) for zoom in (None, [100, 100, 300, 200], [0, 0, 5000, 10])]
    read, *_, too_wide, _ = Script(lodger, call("read_screen"), *shots, call("tap", x=500, y=700)).results()
    assert (
        "Take a screenshot" in read and "within 1080 by 2400" in too_wide and screen.tapped == ["Night mode"]
    )
    sizes = [Image.open(io.BytesIO(image)).size for image in model.requests[-1].images]
    assert sizes == [(576, 1280), (800, 400)]
    reply_to(lodger, "/screen")
    assert [each.document for each in telegram.messages if each.is_photo] == [screen.png()]


def test_an_app_with_two_icons_opens_without_androids_chooser(lodger, telegram, screen):
    screen.apps[TRANSIT].second_icon = True
    lodger.start()
    task = Script(lodger, call("open_app", name="transit"))
    decide(telegram, screen, TRANSIT)
    assert "Plan a trip" in task.results()[0]
