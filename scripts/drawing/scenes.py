"""Each scene gets a lodger of its own, which has not started yet. The model's words are scripted."""

import re

from tests.standins import Error, wait_for
from tests.websites import step

PRICES_TEST = """
import time, unittest, prices
class Total(unittest.TestCase):
    def test_total(self):
        time.sleep(0.6)  # Quicker work gets no progress card.
        self.assertEqual(prices.total([2, 3]), 5)
"""


def say(lodger, text, *replies):
    if replies:
        lodger.model.on(text, *replies)
    lodger.telegram.say(text)
    lodger.settle()


def first_contact(lodger):
    lodger.configure(telegram={"owner_id": None}).start()
    code = wait_for(lambda: re.search(r"\?start=([\w-]+)", lodger.output))[1]
    say(lodger, f"/start {code}")
    lodger.telegram.said[-1]["text"] = "/start"  # The apps hide the code.


def coding_run(lodger):
    (lodger.workspace / "prices.py").write_text("def total(prices):\n    return sum(prices[1:])\n")
    (lodger.workspace / "test_prices.py").write_text(PRICES_TEST)
    check = step("shell", command="python3 -B -m unittest")
    lodger.start(mode="auto")
    say(
        lodger,
        "The basket's total is too low. Find out why and fix it.",
        step("read_file", path="prices.py"),
        check,
        step("edit_file", path="prices.py", old="prices[1:]", new="prices"),
        check,
        "Fixed. `total` skipped the **first** price:\n\n```python\nreturn sum(prices)\n```\n\n"
        "| Basket | Before | Now |\n|---|--:|--:|\n| 2 + 3 | 3 | 5 |\n\n[[next: Commit it]]",
    )


def approval(lodger):
    (lodger.workspace / "notes.md").write_text("# Shopping\n\n- milk\n- bread\n")
    lodger.start()
    say(
        lodger,
        "Swap the milk for oat milk",
        step("edit_file", path="notes.md", old="milk", new="oat milk"),
        "Done.",
    )
    lodger.telegram.tap(lodger.telegram.wait("notes.md", button="Approve"), "Approve")
    lodger.settle()
    say(lodger, "Clear out the build folder", step("shell", command="rm -rf build"))


def schedule_card(lodger):
    lodger.start()
    morning = step("schedule", prompt="Tell me today's weather in Berlin.", cron="30 7 * * 1-5")
    say(lodger, "Send me the weather on weekdays at 7:30", morning, "It is set.")


def settings(lodger):
    lodger.start()
    say(lodger, "/status")
    say(lodger, "/settings")


def menus(lodger):
    lodger.start()
    for question in ("Plan a weekend in Lisbon", "Why does the site's build fail?"):
        say(lodger, "/new")
        say(lodger, question, "Let me see.")
    say(lodger, "/chats")
    say(lodger, "/help")


def lists(lodger):
    lodger.start()
    say(lodger, "/schedules add prompt cron 30 7 * * 1-5: Tell me today's weather.")
    say(lodger, "/schedules")
    say(lodger, "/model")


def error(lodger):
    lodger.start()
    say(lodger, "What is on my list today?", Error(401, "Incorrect API key provided."))
    say(lodger, "/setings")


def arabic(lodger):
    lodger.telegram.language_code = "ar"
    lodger.start()
    answer = "في المجلد `src/app` ملفان:\n\n- `main.py` وهو **نقطة البداية**\n- `util.py`"
    say(lodger, "ما الموجود في مشروعي؟", answer + "\n[[next: اشرح الملف الأول]]")
    say(lodger, "احذف مجلد البناء", step("shell", command="rm -rf build/"))
    say(lodger, "/status")


def visuals(lodger):
    rain = {"labels": ["Sep", "Oct", "Nov", "Dec"], "series": [[45, 37, 44, 55], [31, 52, 60, 48]]}
    lodger.start()
    say(
        lodger,
        "Chart the rain in rain.csv, and make me a page for it",
        step("chart", kind="bar", title="Rain, mm", names=["Last year", "This year"], **rain),
        step("write_page", name="rain", html="<h1>Rain</h1>"),
        "## Autumn was wetter\n\n- [x] Chart\n- [x] Page\n\nThe mean is $m = 47.75$ mm.",
    )


SCENES = {
    scene.__name__: scene
    for scene in (
        *(first_contact, coding_run, approval, schedule_card),
        *(settings, menus, lists, error, arabic, visuals),
    )
}
