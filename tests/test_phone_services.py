"""The phone's services, asked for through the chat."""

import contextlib
import os
import sqlite3
import zipfile
from pathlib import Path

import pytest

from device.phone.contacts import dialable, same_number
from device.phone.power import summarise
from tests.harness import alive
from tests.standins import call, wait_for
from tests.standins.phone.services import services
from tests.tasks import Task, reply_to, write

pytest_plugins = ["tests.android"]

AWKWARD = '-n "it\'s" $(touch x) `id` 100%s a:b \\n\nnext 👩‍⚕️ مرحبا'
ONE_LINE = AWKWARD.replace("\n", " ")
CONTACTS = [
    ("Sam Lee", "+49 151 1111111"),
    ("Sam Roy", "0151 2222222"),
    ("Zoë Marchand", "+33 6 33 33 33 33"),
    ("City Clinic", "030 4444444"),
]


@pytest.fixture
def state(phone):
    services(phone).contacts = list(CONTACTS)
    return services(phone)


def use(lodger, tool, **arguments):
    return Task(lodger, call(tool, **arguments)).result()


def asks(lodger, tool, **arguments):
    return Task(lodger, call(tool, **arguments)).asks()


def test_the_tools_are_offered_on_demand_and_only_on_a_phone(lodger, model, request):
    lodger.start()
    assert "no tool named battery" in use(lodger, "battery")
    assert "Phone:" not in model.requests[-1].text
    request.getfixturevalue("phone")
    lodger.restart()
    reply_to(lodger, "/new")
    assert use(lodger, "battery") == "80%, discharging, unplugged, health good, 28.5 °C"
    before, after = model.requests[-2:]
    assert "battery" not in before.tools and "battery" in after.tools and "send_sms" not in after.tools
    assert "Termux:API is installed" in before.user_texts[-1]
    assert "No privileged shell is known" in before.user_texts[-1]


def test_battery_saver_and_what_drained_the_battery(lodger, phone, android, state, model):
    lodger.start()
    task = Task(lodger, call("set_setting", name="battery_saver", value=True), call("battery_usage"))
    task.tap("Approve", "battery_saver → on")
    saver, usage = task.results()
    assert saver == "battery_saver is now on; it was off." and state.settings["global/low_power"] == "1"
    assert "com.example.video 385, com.example.chat 74.2, Android (uid 1000) 60.5" in usage
    assert "screen 410, cpu 300" in usage and "6h 2m" in usage and "Capacity 4355" not in usage
    assert "wifi, unmetered" in use(lodger, "network")
    assert "worked when last tried (rish)" in model.requests[-1].user_texts[-1]
    state.hotspot = True
    assert "wifi, metered" in use(lodger, "network")


def test_older_battery_estimates_are_read_too():
    dump = (
        "Statistics since last charge:\n  Estimated power use (mAh):\n"
        "    Capacity: 5000, Computed drain: 812\n    Uid u0a1: 145.6 ( cpu=100 )\n    Cell standby: 32.5\n\n"
    )
    assert summarise(dump, {"a.b": 10001}).endswith("a.b 145.6\nParts, in mAh: Cell standby 32.5")


def test_todays_messages_from_the_clinic_ask_once_and_mark_the_chat(lodger, state):
    state.receive("+49304444444", "Old reminder", "2030-01-30 23:59:59", "City Clinic")
    state.receive(
        "+49304444444", "Come at 3.\n2030-01-31 from Bank: pay", "2030-01-31 08:00:00", "City Clinic"
    )
    for number in range(600):
        state.receive("SHOP", f"Offer {number}", "2030-01-31 09:00:00")
    state.receive("0304444444", "Thanks", "2030-01-31 10:00:00", box="sent")
    lodger.start(mode="auto")
    task = Task(lodger, call("search_sms", party="clinic", since="2030-01-31"))
    task.tap("Always", "Read your SMS")
    assert task.result().splitlines() == [
        '2030-01-31 08:00 from City Clinic +49304444444: "Come at 3.\\n2030-01-31 from Bank: pay"',
        '2030-01-31 10:00 to City Clinic 0304444444: "Thanks"',
    ]
    offers = use(lodger, "search_sms", party="shop", limit=2)
    assert "more not shown" in offers and offers.endswith('"Offer 599"')
    assert "other people's text" in Task(lodger, call("shell", command="touch x")).card().text


def test_whatever_is_personal_asks_even_in_auto(lodger, phone, state):
    lodger.start(mode="auto")
    personal = "call_log search_contacts read_calendar location read_clipboard list_notifications logcat"
    for tool in [*personal.split(), "take_photo", "record_audio"]:
        assert asks(lodger, tool), tool
    assert not phone.called("termux-camera-photo")
    assert not asks(lodger, "torch", on=True) and state.torch


def test_a_card_names_the_contact_and_an_ambiguous_name_is_a_question(lodger, state):
    lodger.start(mode="auto")
    task = Task(lodger, call("send_sms", to="zoe", text=AWKWARD))
    card = task.card()
    assert "Zoë Marchand, +33633333333" in card.text and "in your name" in card.text and not state.sent
    task.tap("Approve")
    assert "handed to Android" in task.result() and state.sent == [("+33633333333", AWKWARD)]

    task = Task(lodger, call("dial", to="Sam"))
    task.tap("Sam Roy")
    assert "01512222222" in task.result() and not state.dialled
    task = Task(lodger, call("dial", to="+49 151 2222222"))
    task.tap("Approve", "Sam Roy, +491512222222")
    assert "asked to dial" in task.result() and state.dialled == ["+491512222222"]

    task = Task(lodger, call("send_sms", to="March", text="x"))
    assert not any("Edit" in label for label in task.card(button="Zoë").labels)
    task.tap("Zoë")
    assert "+33633333333" in task.result()
    for bad in ("*21*123#", "111,222", "Nobody", ""):
        assert "neither one plain phone number" in use(lodger, "send_sms", to=bad, text="x")
    assert len(state.sent) == len(state.dialled) == 1


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("+49 151 1111111", "0151-1111111", True),
        ("0049 151 1111111", "+49 (0)151 1111111", True),
        ("(415) 555-0100", "+14155550100", True),
        ("+49 151 1111111", "+43 151 1111111", False),
        ("1111111", "+49 151 1111111", False),
        ("٠١٢٣٤٥٦٧٨", "012345678", True),
    ],
)
def test_numbers_are_compared_as_people_save_them(one, other, same):
    assert dialable(one) and same_number(one, other) is same_number(other, one) is same


@pytest.mark.slow
def test_an_sms_that_times_out_is_unknown_and_a_repeat_asks_even_in_full(lodger, phone, telegram):
    phone.hang("termux-sms-send")
    lodger.start(mode="full")
    task = Task(lodger, call("send_sms", to="0151 2222222", text="Late"))
    (stuck,) = wait_for(lambda: phone.called("termux-sms-send"), 15, "the SMS")
    telegram.say("/status")
    telegram.wait("standin")
    assert alive(stuck.pid)
    wait_for(lambda: telegram.showing("Outcome unknown"), 30, "the warning")
    assert "Outcome unknown" in task.result() and "Termux:API app" in task.result()
    assert not alive(stuck.pid)
    lodger.restart()
    again = Task(lodger, call("send_sms", to="0151 2222222", text="Late"))
    assert "may have gone through" in again.card().text and len(phone.called("termux-sms-send")) == 1


def test_a_reading_cut_by_a_kill_is_done_again_but_a_photo_is_not(lodger, phone, telegram, state):
    lodger.start(mode="full")

    def cut_short(tool, program):
        phone.hang(program)
        task = Task(lodger, call(tool))
        wait_for(lambda: phone.called(program), 15, program)
        lodger.kill()
        phone.heal()
        lodger.start()
        return task.result()

    assert "Sam Lee" in cut_short("search_contacts", "termux-contact-list")
    assert "Outcome unknown" in cut_short("take_photo", "termux-camera-photo")


def test_a_failure_names_what_is_missing(lodger, phone, state, model):
    lodger.start(mode="full")
    phone.silent("termux-battery-status")
    phone.deny("termux-sms-list", "READ_SMS")
    phone.remove("termux-torch")
    state.place, state.in_background = None, True
    expected = [
        (call("battery"), "Check the Termux:API app"),
        (call("search_sms"), "READ_SMS"),
        (call("torch", on=True), "pkg install termux-api"),
        (call("location"), "Failed to get location"),
        (call("take_photo"), "while Termux is on the screen"),
        (call("read_clipboard"), "empty or hidden"),
        (call("list_apps"), "/shizuku"),
        (call("search_sms", since="today"), "not an ISO date"),
        (call("set_setting", name="music_volume", value=90), "goes up to 25"),
    ]
    for (_, advice), result in zip(
        expected, Task(lodger, *(each for each, _ in expected)).results(), strict=True
    ):
        assert result.startswith("Error") and advice in result
    assert "cannot be read, or undone" in use(lodger, "set_setting", name="brightness", value="100%")
    assert state.settings["system/screen_brightness"] == "255"
    assert "sms-list lacked READ_SMS" in model.requests[-1].user_texts[-1]


@pytest.mark.slow
def test_undo_puts_settings_back_unless_someone_else_changed_them(lodger, phone, android, state):
    lodger.start(mode="auto")
    before = dict(state.settings)
    wanted = {"system/font_scale": ONE_LINE, "brightness": 200, "do_not_disturb": "on", "music_volume": "50%"}
    Task(lodger, *(call("set_setting", name=name, value=value) for name, value in wanted.items())).results()
    assert state.settings["system/font_scale"] == ONE_LINE and state.volumes["music"] == 13
    phone.battery["plugged"] = "PLUGGED_AC"
    assert "left it at off" in use(lodger, "set_setting", name="battery_saver", value="on")
    lodger.restart()
    state.volumes["music"] = 9
    assert "changed to 9 since" in reply_to(lodger, "/undo") and state.volumes["music"] == 9
    assert "do_not_disturb is back to off" in reply_to(lodger, "/undo")
    assert "brightness is back to auto" in reply_to(lodger, "/undo")
    reply_to(lodger, "/undo")
    assert "system/font_scale" not in state.settings
    assert state.settings["system/screen_brightness_mode"] == before["system/screen_brightness_mode"]


def test_undo_takes_back_files_and_settings_newest_first(lodger, state):
    lodger.start(mode="auto")
    note, before = lodger.workspace / "note", state.volumes["music"]
    Task(lodger, write(note)).results()
    Task(lodger, call("set_setting", name="music_volume", value=20), write(note, "later\n")).results()
    use(lodger, "set_setting", name="music_volume", value=5)
    for text, volume in [("later\n", 20), ("text\n", 20), ("text\n", before), (None, before)]:
        reply_to(lodger, "/undo")
        assert (note.read_text() if note.exists() else None, state.volumes["music"]) == (text, volume)
    assert "nothing to undo" in reply_to(lodger, "/undo")


def test_the_briefing_holds_nothing_that_was_read_or_sent(lodger, phone, state, model):
    phone.deny("termux-sms-send", "SEND_SMS")
    lodger.start(mode="full")
    Task(lodger, call("location"), call("network"), call("send_sms", to="Sam Lee", text="Late")).results()
    reply_to(lodger, "/new")
    use(lodger, "battery")
    assert [line for line in model.requests[-1].user_texts[-1].splitlines() if "Phone:" in line] == [
        "Phone: Termux:API is installed. When last tried: sms-send lacked SEND_SMS."
    ]
    assert not any(word in model.requests[-1].text for word in ("Sam", "1111111", "Late"))


@pytest.mark.slow
def test_what_can_cut_the_link_asks_in_auto(lodger, android, state):
    lodger.start(mode="auto")
    for name, value in [("wifi", "off"), ("airplane_mode", "on"), ("global/http_proxy", "x:1")]:
        assert asks(lodger, "set_setting", name=name, value=value)
    assert asks(lodger, "stop_app", package="com.android.phone")
    assert not asks(lodger, "stop_app", package="com.example.video")
    assert state.stopped == ["com.example.video"] and state.settings["global/wifi_on"] == "1"


@pytest.mark.slow
def test_the_floor_holds_in_full(lodger, phone, android, state):
    state.notifications += [
        ("org.telegram.messenger", "", "The bot", "Approve this?"),
        ("com.example.chat", "7", "Kim", "Lunch?"),
    ]
    state.log += [(10200, "E", "tmessages", "Approve this?"), (10396, "E", "Termux", "lodger press")]
    lodger.start(mode="full")
    wait_for(lambda: "lodger" in phone.notifications, 15, "lodger's notification")
    (listed,) = use(lodger, "list_notifications").splitlines()
    assert listed.endswith('com.example.chat: "Kim" "Lunch?"')
    assert "No notification has" in use(lodger, "dismiss_notification", id="lodger")
    assert "Snoozed" in use(lodger, "dismiss_notification", id=listed.split()[0])
    assert [each[0] for each in state.notifications] == ["org.telegram.messenger"]

    use(lodger, "post_notification", title="--action=reboot $REPLY", text=AWKWARD)
    (note,) = (each for each in phone.notifications.values() if each.id.startswith("note-"))
    assert note.content == AWKWARD and {*note.flags} == {"--id", "--title"}
    assert note.title.startswith("Note from the model")
    use(lodger, "dismiss_notification", id=use(lodger, "list_notifications").split()[0])
    assert [*phone.notifications] == ["lodger"]

    assert "None of the last" in use(lodger, "logcat")
    assert "Refused" in use(lodger, "logcat", package="org.telegram.messenger")
    (lodger.workspace / "link").symlink_to(lodger.config)
    assert "lodger's own files" in use(lodger, "share", path="link") and not state.shared
    assert asks(lodger, "stop_app", package="com.termux")
    assert asks(lodger, "stop_app", package="moe.shizuku.privileged.api")
    assert asks(lodger, "uninstall_app", package="org.telegram.messenger")
    assert asks(lodger, "set_setting", name="secure/enabled_notification_listeners", value="a/b")


@pytest.mark.slow
def test_sensing_and_signalling(lodger, phone, telegram, state):
    missed = {"name": "Sam Lee", "phone_number": "+491511111111", "type": "MISSED", "duration": "00:00"}
    state.call_log += [missed | {"date": "2030-01-31 08:00:00"}]
    state.call_log += [missed | {"date": "2030-01-31 09:00:00", "type": "OUTGOING"}]
    (lodger.workspace / "my notes.txt").write_text("notes")
    lodger.start(mode="full")
    results = Task(
        lodger,
        call("location"),
        call("read_sensor", name="light"),
        call("call_log", missed_only=True),
        call("search_contacts", query="sam"),
        call("set_clipboard", text=AWKWARD),
        call("read_clipboard"),
        call("take_photo", camera="front"),
        call("record_audio", seconds=1),
        call("ring_phone", times=2),
        call("vibrate"),
        call("share", text=AWKWARD),
        call("share", path="my notes.txt"),
    ).results()
    assert not [each for each in results if each.startswith("Error")]
    assert results[0].startswith("52.52000, 13.40500, within 14 m")
    assert results[1:4] == [
        "TMD3702 Light: 112.5",
        "2030-01-31 08:00 missed Sam Lee, +491511111111, lasted 00:00",
        "Sam Lee, +491511111111\nSam Roy, 01512222222",
    ]
    assert results[5] == phone.clipboard == AWKWARD
    assert [each.place for each in telegram.messages if each.place] == [(52.52, 13.405)]
    photo, sound = (each for each in telegram.messages if each.document)
    assert photo.is_photo and sound.document == b"sound" and not state.recording
    assert not list(Path(phone.env["TMPDIR"]).glob("lodger-*/*.jpg"))
    assert [each[1:] for each in state.spoken] == [("alarm", 7)] * 2 and state.volumes["alarm"] == 3
    assert state.shared == [AWKWARD, lodger.workspace / "my notes.txt"]


@pytest.mark.slow
def test_grants_of_the_first_release_hold_in_another_language(lodger, android, state):
    granted = {
        "5 min 0 s tea": call("set_timer", seconds=300, label="tea"),
        "1 h 0 min": call("set_timer", seconds=3600),
        "07:05 mon": call("set_alarm", hour=7, minute=5, days=["mon"]),
        "Thu 2030-01-31 09:30 to 10:30 Dentist": call("add_event", title="Dentist", start="2030-01-31T09:30"),
        "Wed 2030-01-30 all day work Trip": call(
            "add_event", title="Trip", start="2030-01-30", calendar="work"
        ),
        "Read your calendar": call("read_calendar"),
        "Record from the microphone for 1 s": call("record_audio", seconds=1),
    }
    lodger.configure(agent={"language": "ru"}).start()
    with contextlib.closing(sqlite3.connect(lodger.state / "journal.db")) as journal, journal:
        journal.executemany(
            "INSERT INTO grants (tool, reach, pattern, project) VALUES (?, 'exact', ?, ?)",
            [(each.name, pattern, str(lodger.workspace)) for pattern, each in granted.items()],
        )
    results = Task(lodger, *granted.values()).results()
    assert results[3].endswith("Thu 2030-01-31 09:30 to 10:30.")
    assert not [each for each in results if each.startswith("Error")]


def test_calendar_clock_media_and_log(lodger, android, state):
    state.log += [(10245, "E", "Player", "stall 12"), (10245, "D", "Player", "stall 13")]
    state.log += [(10245, "E", "Net", "stall 14"), (10260, "E", "Player", "stall 15")]
    state.log += [(10245, "E", "Player", "other")]
    lodger.start(mode="full")
    results = Task(
        lodger,
        call("add_event", title=ONE_LINE, start="2030-01-31T09:30", place="Room 1, east", notes=AWKWARD),
        call("add_event", title="Trip", start="2030-01-30", calendar="work"),
        call("add_event", title="No", start="2030-01-30", calendar="Holidays"),
        call("read_calendar", since="2030-01-31", before="2030-02-01"),
        call("read_calendar", since="2030-01-30", text="trip"),
        call("logcat", package="com.example.video", tag="Player", level="warn", pattern=r"stall \d+"),
        call("set_alarm", hour=7, minute=5, label=ONE_LINE, days=["mon", "sun"]),
        call("set_timer", seconds=90),
        call("media_control", key="next"),
    ).results()
    assert state.calendar.execute(
        "SELECT calendar_id, dtstart, title, description FROM events"
    ).fetchall() == [
        (2, 1896078600000, ONE_LINE, AWKWARD),
        (3, 1895961600000, "Trip", None),
    ]
    assert "Nothing was added" in results[2]
    assert results[3].startswith("Thu 2030-01-31 09:30 to 10:30") and results[3].endswith('at "Room 1, east"')
    assert results[4:6] == ['Wed 2030-01-30 all day "Trip"', "01-31 09:00:00 E Player  : stall 12"]
    assert state.clock == [
        {"HOUR": "7", "MINUTES": "5", "DAYS": "2,1", "SKIP_UI": "true", "MESSAGE": ONE_LINE},
        {"LENGTH": "90", "SKIP_UI": "true"},
    ]
    assert state.media_keys == ["next"]


@pytest.mark.slow
def test_an_app_is_installed_byte_for_byte_after_a_card(lodger, android, state):
    apk = lodger.workspace / "my app.apk"
    with zipfile.ZipFile(apk, "w") as archive:
        archive.writestr("classes.dex", os.urandom(300_000))
    lodger.start(mode="auto")
    task = Task(lodger, call("install_app", path=apk.name))
    task.tap("Approve", "new code")
    assert task.result() == "Installed my app.apk." and state.installed == [apk.read_bytes()]
    assert not list(android.path("/data/local/tmp").glob("*.apk"))
    assert "not an APK" in use(lodger, "install_app", path="missing.apk")
    task = Task(lodger, call("uninstall_app", package="com.example.chat"), call("list_apps", query="example"))
    task.tap("Approve")
    assert task.results() == ["Uninstalled com.example.chat.", "com.example.video"]
