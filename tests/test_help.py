import re

import pytest

from bot.handlers.visit import Routes
from tests.harness import ROOT
from tests.repositories import press
from tests.standins import wait_for
from tests.tasks import reply_to


def test_help_and_the_manual_list_every_command_and_the_menu_only_a_few(lodger, phone, telegram):
    lodger.start()
    assert len(reply_to(lodger, "/help").splitlines()) < 10
    card, said = telegram.messages[-1], ""
    assert "The phone" in card.labels and "Other" not in card.labels, "Give the new command a topic."
    for topic in card.labels:
        said += press(lodger, card, topic).text + "\n"
        press(lodger, card, "Back")
    listed = re.findall(r"(?m)^/(\w+): ", said)
    assert "Git\n/push: " in said and telegram.messages == [card]

    table = re.findall(r"(?m)^\| `/.*?\|", (ROOT / "docs/commands.md").read_text())
    assert sorted(listed) == sorted(re.findall(r"`/(\w+)", "".join(table)))

    menu = [entry["command"] for entry in wait_for(lambda: telegram.commands)]
    assert {"new", "stop", "chats", "settings", "help"} <= set(menu) <= set(listed) and len(menu) == 12


def test_help_leaves_out_the_phone_on_a_computer(lodger):
    assert "/push: " in reply_to(lodger.start(), "/help GIT")
    reply_to(lodger, "/help")
    assert "The phone" not in lodger.telegram.wait("Tap a topic").labels


@pytest.mark.parametrize("kind", [Routes.command, Routes.button])
def test_a_name_cannot_be_registered_twice(kind):
    one, other = Routes(), Routes()
    kind(one, "twin")(lambda visit, argument: None)
    kind(other, "twin")(lambda visit, argument: None)
    with pytest.raises(ValueError, match="twin"):
        Routes.joined(one, other)
    with pytest.raises(ValueError, match="twin"):
        kind(one, "twin")(lambda visit, argument: None)
