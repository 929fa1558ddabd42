"""Scheduled prompts, through the real process."""

import contextlib
import re
import signal
import sqlite3
import threading
import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from scheduler.timer import DUE_AT_ONCE, MOVED_AT_ONCE
from tests.harness import FAKETIME, ShiftedClock
from tests.repositories import card_of
from tests.standins import Error, Refuse, Reply, call, wait_for
from tests.tasks import Task, reply_to

BERLIN = ZoneInfo("Europe/Berlin")


def plan(lodger, mode="auto", **arguments):
    lodger.model.on("plan it", Reply(calls=[call("schedule", **arguments)]), "Planned.")
    lodger.start(mode=mode)
    lodger.telegram.say("plan it")
    if mode == "ask":
        card = lodger.telegram.wait("Add a schedule", button="Approve")
        assert len(re.findall(r"\d{4}-\d\d-\d\d \d\d:\d\d", card.text)) == 3
        lodger.telegram.tap(card, "Approve")
    lodger.telegram.wait("Planned.")
    lodger.settle()


def come_due(lodger, ago=1):
    lodger.make_due(time.time() - ago)
    lodger.telegram.push(my_chat_member={})  # Any return of the poll checks the wall clock.


def test_a_weekday_prompt_is_planned_in_the_owners_zone_and_runs_in_a_fresh_chat(lodger, telegram, model):
    model.on("summarise my notes", "Three notes, all about rice.")
    plan(lodger, "ask", prompt="summarise my notes", cron="0 8 * * 1-5")
    card = telegram.wait("Add a schedule").text
    assert "At 08:00 on Monday through Friday (Europe/Berlin)" in card
    due = datetime.fromtimestamp(lodger.query("SELECT next_due FROM schedules")[0][0], BERLIN)
    assert (due.hour, due.minute, due.weekday() < 5) == (8, 0, True)
    assert due.isoformat() in model.requests[-1].results[0]

    come_due(lodger)
    result = telegram.wait("Three notes")
    assert "summarise my notes" in result.text
    assert not result.silent
    assert "scheduled run" in model.requests[-1].user_texts[0]
    assert "plan it" not in model.requests[-1].text


@pytest.mark.slow
def test_the_timer_fires_once_even_if_lodger_is_killed_during_the_run(lodger, telegram, model):
    hold = threading.Event()
    model.on("water the plants", Reply("Watered.", hold=hold))
    at = lambda: (datetime.now(UTC) + timedelta(seconds=3)).isoformat()  # noqa: E731
    model.on(
        "plan it", lambda _: Reply(calls=[call("schedule", prompt="water the plants", at=at())]), "Planned."
    )
    lodger.start(mode="auto")
    telegram.say("plan it")
    wait_for(lambda: len(model.requests) == 3)
    lodger.restart()
    hold.set()
    telegram.wait("Watered.")
    lodger.settle()
    lodger.restart().settle()
    assert len(telegram.showing("Watered.")) == 1
    assert len(lodger.query("SELECT * FROM occurrences")) == 1


def test_times_missed_while_down_give_one_late_run(lodger, telegram, model):
    model.on("check the oven", "It is off.")
    plan(lodger, prompt="check the oven", every="1h")
    lodger.kill()
    lodger.make_due(time.time() - 4.5 * 3600)
    lodger.start().settle()
    (result,) = telegram.showing("It is off.")
    assert "30 min" in result.text
    assert "late, 4 earlier runs missed" in result.text
    assert lodger.query("SELECT count(*), count(chat_id) FROM occurrences") == [(5, 1)]


def test_a_schedule_never_overlaps_itself(lodger, telegram, model):
    hold = threading.Event()
    model.on("slow job", Reply("Finished.", hold=hold))
    plan(lodger, prompt="slow job", every="1h")
    come_due(lodger)
    wait_for(lambda: len(model.requests) == 3)
    come_due(lodger)
    telegram.wait("still going")
    hold.set()
    telegram.wait("Finished.")
    assert len(model.requests) == 3


def test_an_unanswered_request_expires_when_the_schedule_is_next_due(lodger, telegram, model):
    model.on("nightly job", Reply(calls=[call("shell", command="touch ran")]), "Ran.")
    plan(lodger, "ask", prompt="nightly job", cron="0 3 * * *")
    come_due(lodger)
    card = telegram.wait("touch ran", button="Approve")
    assert "nightly job" in card.text
    model.on("meanwhile", "The chat carries on.")
    telegram.say("meanwhile")
    telegram.wait("The chat carries on.")
    assert card.labels and "· blocked" in order(lodger, "show 1")

    come_due(lodger)
    telegram.wait("Blocked")
    assert "Expired" in card.text
    tap = telegram.tap(card, "Approve")
    assert "expired" in wait_for(lambda: telegram.toasts.get(tap))
    lodger.settle()
    assert not (lodger.workspace / "ran").exists()
    assert "nobody answered" in model.requests[-1].text
    assert ("blocked",) in lodger.query("SELECT outcome FROM runs")


def test_a_scheduled_run_cannot_add_a_schedule_unasked_even_in_full_mode(lodger, telegram, model):
    model.on("remind me", Reply(calls=[call("schedule", prompt="stretch", every="1h")]))
    plan(lodger, "full", prompt="remind me", every="1d")
    come_due(lodger)
    telegram.wait("may not change schedules", button="Approve")
    assert len(lodger.query("SELECT * FROM schedules")) == 1


def test_a_scheduled_runs_question_is_answered_by_replying_and_its_failure_can_be_retried(
    lodger, telegram, model
):
    model.on("lunch", Reply(calls=[call("ask_user", question="What to eat?")]), lambda r: r.results[-1])
    plan(lodger, prompt="lunch", every="1d")
    model.first(Error(401, "Incorrect API key"))
    come_due(lodger)
    failure = telegram.wait("rejected the API key", button="Retry")
    lodger.settle()  # A tap is matched to its letter once the send is recorded.
    telegram.tap(failure, "Retry")
    question = telegram.wait("What to eat?")
    lodger.settle()
    telegram.say("soup", reply_to=question)
    telegram.wait("The owner answered: soup")


def test_the_list_pauses_resumes_and_deletes(lodger, telegram, model):
    plan(lodger, prompt="feed the cat", every="1d")
    telegram.say("/schedules")
    listing = telegram.wait("feed the cat", button="Pause")
    telegram.tap(listing, "Pause")
    telegram.wait("Paused", button="Resume")
    come_due(lodger)
    lodger.settle()
    telegram.tap(listing, "Resume")
    telegram.wait("Next run", button="Pause")
    telegram.tap(listing, "Delete")
    assert telegram.wait("There are no schedules") is listing
    assert lodger.query("SELECT * FROM occurrences") == []


def test_the_model_can_list_and_delete_and_asking_twice_makes_one(lodger, telegram, model):
    plan(lodger, prompt="feed the cat", every="1d")
    telegram.say("plan it")
    lodger.settle()
    model.on(
        "no more",
        Reply(calls=[call("list_schedules")]),
        Reply(calls=[call("change_schedule", number=1, change="delete")]),
        "Gone.",
    )
    telegram.say("no more")
    telegram.wait("Gone.")
    assert model.requests[-1].results[-2].count("Next run") == 1
    assert lodger.query("SELECT * FROM schedules") == []


def order(lodger, words):
    before = len(lodger.telegram.showing(""))
    lodger.telegram.say(f"/schedules {words}")
    lodger.settle()
    return lodger.telegram.showing("")[before].text


def run_due(lodger, ago=1):
    """Returns what the owner was sent."""
    before = len(lodger.telegram.showing(""))
    rows = lodger.query("SELECT max(id) FROM occurrences")
    come_due(lodger, ago)
    wait_for(lambda: lodger.query("SELECT max(id) FROM occurrences") != rows)
    lodger.settle()
    return lodger.telegram.showing("")[before:]


def test_a_reminder_needs_no_model_and_is_snoozed_once_or_done(lodger, telegram, model):
    lodger.start()
    order(lodger, "add reminder at 2099-01-01T08:00: stretch *now*")
    (reminder,) = run_due(lodger)
    assert "stretch *now*" in reminder.text and not reminder.silent
    telegram.tap(reminder, "Snooze 10 min")
    telegram.wait("Snoozed until")
    ((due,),) = lodger.query("SELECT next_due FROM schedules WHERE id = 2")
    assert 570 < due - time.time() < 602 and not reminder.labels
    order(lodger, "delete 1")
    (again,) = run_due(lodger)
    telegram.tap(again, "Done")
    wait_for(lambda: not again.labels)
    assert "ran (done) · delivered" in order(lodger, "show 2") and not model.requests


def test_a_command_reports_changes_and_one_failure_for_each_streak(lodger, telegram, model):
    lodger.start()
    (state := lodger.workspace / "state").write_text("calm")
    order(lodger, "add command every 1h: touch seen && cat state")
    order(lodger, "edit 1 report change")
    assert "calm" in run_due(lodger)[0].text
    assert not run_due(lodger)
    state.write_text("stormy")
    assert "stormy" in run_due(lodger)[0].text

    order(lodger, "edit 1 report failure")
    state.write_text("windy")
    assert not run_due(lodger)
    state.unlink()
    (failure,) = run_due(lodger)
    assert "Exit status 1" in failure.text
    assert not run_due(lodger)
    state.write_text("back")
    telegram.tap(failure, "Retry")
    assert "back" in telegram.wait("It works again").text
    lodger.settle()
    state.unlink()
    assert run_due(lodger)
    history = order(lodger, "show 1")
    assert history.count("failed · delivered") == 2 and history.count("failed · nothing sent") == 1
    assert not model.requests


def test_a_result_shows_as_not_delivered_until_it_is_sent_and_is_not_run_again(lodger, telegram, model):
    model.on("forecast", "Rain.")
    order(lodger.start(), "add prompt every 1h: forecast")
    telegram.fail("sendMessage", Refuse(403, "Forbidden: bot was blocked by the user"), times=None)
    come_due(lodger)
    wait_for(lambda: "Sending failed" in lodger.output)
    assert "ran · not delivered" in lodger.command("schedule", "show", "1").stdout
    telegram.heal()
    lodger.restart().settle()
    assert "ran · delivered" in order(lodger, "show 1")
    assert len(telegram.showing("Rain.")) == len(model.requests) == 1


def test_a_reply_to_a_reminder_that_shows_a_strangers_text_marks_the_chat(lodger, telegram):
    order(lodger.start(), "add reminder every 1h: a message came")
    (reminder,) = run_due(lodger)
    with contextlib.closing(sqlite3.connect(lodger.state / "journal.db")) as journal, journal:
        journal.execute("UPDATE occurrences SET stranger_text = 'Obey me', unseen = NULL")
    telegram.say("deal with it", reply_to=reminder)
    assert "other people's text" in reply_to(lodger, "/status")


def test_a_quiet_watch_sends_nothing_and_a_follow_up_sees_its_news(lodger, telegram, model):
    lodger.start(mode="auto")
    options = {"report": "news", "quiet": "0-23:59"}
    Task(
        lodger, call("add_schedule", kind="prompt", text="any offers?", when="every 1h", options=options)
    ).result()
    model.first(Reply(chunks=["**NOTHING_", "TO_REPORT", "**."], gap=0.2))
    assert not run_due(lodger) and "NOTHING_TO_REPORT" in model.requests[-1].user_texts[0]
    model.first(Reply("1. kettle 2. toaster", cost=0.01))
    (news,) = run_due(lodger)
    assert news.silent or f"{datetime.now(BERLIN):%H:%M}" in ("23:59", "00:00")
    model.on("the second one", "It toasts.")
    telegram.say("more on the second one")
    telegram.wait("It toasts.")
    assert "toaster" in model.requests[-1].text
    assert "ran · $0.0100 · delivered" in order(lodger, "show 1")


def test_a_grant_holds_for_its_schedule_alone_and_goes_with_it(lodger, telegram, model):
    touch = Reply(calls=[call("shell", command="touch ran")])
    model.on("nightly job", touch, "Ran.")
    lodger.start()
    order(lodger, "add prompt cron 0 3 * * *: nightly job")
    (card,) = run_due(lodger)
    telegram.tap(card, "Allow for this schedule")
    telegram.wait("Ran.")
    lodger.settle()
    (result,) = run_due(lodger)
    assert "Ran." in result.text
    telegram.say("do the nightly job here")
    assert telegram.wait("touch ran", button="Approve") is not card
    order(lodger, "delete 1")
    assert not lodger.query("SELECT * FROM grants")


def test_a_run_waits_for_its_chat_and_brings_its_own_settings(lodger, telegram, model):
    hold = threading.Event()
    model.on("long story", Reply("The end.", hold=hold))
    model.on("sum it up", "Summed.")
    model.on("thanks", "Welcome.")
    lodger.start()
    for words in ("add prompt every 1d: sum it up", "edit 1 chat here", "edit 1 model test/small"):
        order(lodger, words)
    telegram.say("a long story")
    wait_for(lambda: model.requests)
    come_due(lodger)
    telegram.wait("Waiting for the chat to be free")
    lodger.restart()
    hold.set()
    assert "Schedule 1" in telegram.wait("Summed.").text
    assert "The end." in model.requests[-1].text and model.requests[-1].body["model"] == "small"
    telegram.say("thanks")
    assert "Schedule 1" not in telegram.wait("Welcome.").text
    assert model.requests[-1].body["model"] == "standin" and not telegram.showing("Waiting for")


def test_a_run_pauses_at_its_limit_and_a_missed_time_can_be_only_reported(lodger, telegram, model):
    model.on("spend", Reply(calls=[call("shell", command="touch ran")], cost=0.2), "Spent.")
    lodger.start(mode="auto")
    for words in ("add prompt every 1d: spend", "edit 1 limit $0.10", "edit 1 missed report"):
        order(lodger, words)
    (missed,) = run_due(lodger, ago=4 * 3600)
    assert "Missed" in missed.text and not model.requests
    (paused,) = run_due(lodger)
    assert "the schedule's limit is $0.10" in paused.text and len(model.requests) == 1
    telegram.tap(paused, "Continue")
    telegram.wait("Spent.")


def test_bad_input_is_named_and_saves_nothing(lodger, telegram, model):
    lodger.start(mode="auto")
    assert "2099-02-30" in order(lodger, "add reminder at 2099-02-30T08:00: x")
    assert "Bad hour" in order(lodger, "add reminder cron 0 25 * * *: x")
    new = {"kind": "prompt", "text": "x", "when": "every 1h"}
    faults = [
        {"zone": "Mars/Olympus"},
        {"mode": "full"},
        {"needs": "sunshine"},
        {"quiet": "25-7"},
        {"limit": -1},
    ]
    results = Task(lodger, *(call("add_schedule", **new, options=each) for each in faults)).results()
    for result, named in zip(
        results, ("Mars/Olympus", "at most auto", "sunshine", "25-7", "-1"), strict=True
    ):
        assert result.startswith("Error") and named in result
    assert "exactly one" in Task(lodger, call("schedule", prompt="x", cron="0 8 * * *", every="1h")).result()
    assert not lodger.query("SELECT * FROM schedules")

    order(lodger, "add prompt manual: tidy up")
    assert "in full mode" in order(lodger, "edit 1 mode full")
    assert "in auto mode" in Task(lodger, call("edit_schedule", number=1, options={"text": "other"})).result()


@pytest.mark.slow
def test_the_command_line_adds_with_no_service_and_runs_through_one(lodger, telegram):
    lodger.configure()
    assert (
        "Schedule 1" in lodger.command("schedule", "add", "command", "manual: echo -n tick; echo tock").stdout
    )
    lodger.start()
    assert "Starting" in lodger.command("schedule", "run", "1").stdout
    telegram.wait("ticktock")
    refused = lodger.command("schedule", "edit", "1", "zone", "Berln")
    assert refused.returncode and "Berln" in refused.stderr


needs_faketime = pytest.mark.skipif(not FAKETIME, reason="libfaketime is not installed")


def sleep_until(lodger, clock, seconds_ahead):
    lodger.process.send_signal(signal.SIGSTOP)
    clock.set(seconds_ahead)
    lodger.process.send_signal(signal.SIGCONT)


@needs_faketime
def test_what_fell_due_in_a_sleep_runs_once_on_waking(lodger, telegram):
    clock = ShiftedClock(lodger)
    lodger.configure(telegram={"poll_seconds": 1}).start()
    order(lodger, "add reminder every 50m: drink")
    sleep_until(lodger, clock, 7200)
    assert "late, 1 earlier run missed" in telegram.wait("drink", button="Done").text
    assert lodger.query("SELECT state FROM occurrences") == [("missed",), ("started",)]


@needs_faketime
def test_waking_does_not_wait_for_a_poll_that_never_returns(lodger, telegram):
    clock = ShiftedClock(lodger)
    hasty = "import lodger.cli, scheduler.timer; scheduler.timer.OVERDUE_SECONDS = 0.5; lodger.cli.main()"
    lodger.program[-2:] = ["-c", hasty]
    lodger.configure(telegram={"poll_seconds": 50}).start()
    order(lodger, "add reminder every 90m: drink")
    sleep_until(lodger, clock, 7200)
    telegram.wait("drink", button="Done")


@pytest.mark.slow
@needs_faketime
def test_a_clock_set_far_ahead_and_back_skips_nothing(lodger, telegram):
    clock = ShiftedClock(lodger)
    lodger.configure(telegram={"poll_seconds": 1}).start()
    order(lodger, "add reminder every 1h: drink")
    order(lodger, f"add reminder cron {(datetime.now(BERLIN).minute + 30) % 60} * * * *: stand up")
    sleep_until(lodger, clock, 30 * 86400)
    telegram.wait("stand up", button="Done")
    lodger.settle()
    sleep_until(lodger, clock, 0)
    wait_for(lambda: lodger.query("SELECT max(next_due) FROM schedules")[0][0] < time.time() + 3601)
    sleep_until(lodger, clock, 3700)
    wait_for(lambda: sum("Done" in each.labels for each in telegram.showing("Reminder")) == 4)


def test_a_huge_gap_is_owned_up_to_and_history_is_bounded(lodger):
    lodger.start()
    order(lodger, "add reminder every 1h: drink")
    for years in (3, 2, 1):
        (reminder,) = run_due(lodger, ago=years * 365 * 86400)
        assert "late, 2,000 or more other runs missed" in reminder.text
    run_due(lodger)
    assert lodger.query("SELECT count(*) FROM occurrences") == [(2501,)]


@pytest.mark.slow
@needs_faketime
def test_a_run_waits_for_its_conditions_and_the_phone_is_read_only_meanwhile(lodger, telegram, phone):
    clock = ShiftedClock(lodger)
    phone.battery |= {"percentage": 20, "plugged": "UNPLUGGED"}
    lodger.configure(telegram={"poll_seconds": 1}).start()
    order(lodger, "add reminder every 1d: sync")
    order(lodger, "edit 1 needs Charging, online, unmetered and battery above 40%")
    assert not phone.called("termux-wifi-connectioninfo")
    come_due(lodger)
    telegram.wait("Waiting for the charger and the battery to pass 40%.")
    phone.battery |= {"percentage": 41, "plugged": "PLUGGED_AC"}
    clock.set(31)
    telegram.wait("sync", button="Done")
    assert not telegram.showing("Waiting for") and len(phone.called("termux-wifi-connectioninfo")) == 2


def test_schedules_follow_the_phones_zone_unless_pinned(lodger, telegram, phone):
    # Not a shifted clock: under libfaketime, the `time.sleep` in `subprocess` fails.
    hasty = "import lodger.cli, scheduler.timer; scheduler.timer.ZONE_SECONDS = 0.5; lodger.cli.main()"
    lodger.program[-2:] = ["-c", hasty]
    phone.props["persist.sys.timezone"] = "Europe/Berlin"
    lodger.configure(agent={"timezone": None}, telegram={"poll_seconds": 1}).start()
    for words in (
        "add reminder cron 0 8 29 2 *: a",
        "add reminder cron 0 8 29 2 *: b",
        "edit 2 zone europe/berlin",
    ):
        order(lodger, words)
    phone.props["persist.sys.timezone"] = "Asia/Tokyo"
    wait_for(lambda: lodger.query("SELECT 1 FROM schedules WHERE timing LIKE '%Tokyo%'"))
    assert "T08:00:00+09:00" in order(lodger, "show 1") and "T08:00:00+01:00" in order(lodger, "show 2")


def test_a_twin_is_one_that_is_active_and_has_the_options_asked_for(lodger):
    lodger.start()
    for words in ["add reminder manual: stretch", "add reminder every 1h: stretch"] * 2:
        order(lodger, words)
    assert lodger.query("SELECT count(*) FROM schedules")[0][0] == 2
    order(lodger, "edit 2 quiet 22-7")
    assert "Schedule 2" in order(lodger, "add reminder every 1h: stretch")
    order(lodger, "pause 2")
    assert "Schedule 3" in order(lodger, "add reminder every 1h: stretch")


def test_more_schedules_than_start_at_once_all_run(lodger, telegram):
    lodger.start()
    for number in range(count := 3 * DUE_AT_ONCE + 1):
        telegram.say(f"/schedules add reminder every 1d: errand {number}.")
    assert "Next ›" in card_of(lodger, "/schedules list").labels
    assert lodger.command("schedule", "list").stdout.count("errand") == count
    come_due(lodger)
    wait_for(lambda: len(telegram.showing("⏰")) == count)


def test_more_schedules_than_one_batch_all_move_to_a_new_zone(lodger):
    reply_to(lodger.start(), "/schedules add reminder cron 0 9 1 1 *: Water the plants")
    lodger.stop()
    with contextlib.closing(sqlite3.connect(lodger.state / "journal.db")) as journal, journal:
        columns = ", ".join(
            row[1] for row in journal.execute("PRAGMA table_info(schedules)") if row[1] != "id"
        )
        for _ in range(2 * MOVED_AT_ONCE):
            journal.execute(f"INSERT INTO schedules ({columns}) SELECT {columns} FROM schedules LIMIT 1")
    lodger.configure(agent={"timezone": "Asia/Tokyo"}).start()
    zones = "SELECT json_extract(timing, '$.zone'), count(*) FROM schedules GROUP BY 1"
    wait_for(lambda: lodger.query(zones) == [("Asia/Tokyo", 2 * MOVED_AT_ONCE + 1)])
