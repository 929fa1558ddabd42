"""An approval or a question, in the few lines and three buttons that a notification has."""

import re
import textwrap
from string import ascii_uppercase

from agent.actions import Question
from agent.decisions import Waiting
from agent.language import tr
from agent.text import lines, one_line, printable
from device.notification.actions import Actions
from device.notification.shade import Notification

# What an expanded notification holds on a narrow phone. Android cuts off the rest.
ROWS, COLUMNS = 8, 34
LONGEST = 1000
CHOICE_BUTTONS = 2  # The third is Reply.


def plain(text: str) -> str:
    return "\n".join(map(printable, text[:LONGEST].split("\n")))


def fits(text: str) -> bool:
    widened = re.sub(r"[^\n -~\u0400-\u045f\u0621-\u064a]", "mm", text)  # all but Latin, Cyrillic and Arabic
    wrapped = (textwrap.wrap(line, COLUMNS, drop_whitespace=False) for line in widened.split("\n"))
    return sum(len(rows) or 1 for rows in wrapped) <= ROWS


def card(waiting: Waiting, actions: Actions) -> Notification:
    stop = (tr("Stop"), actions.press(f"stop:{waiting.call.run_id}"))
    if question := waiting.card.question:
        return _question(waiting, question, actions, stop)
    shown = waiting.card
    text = plain(lines(shown.title, shown.subject, shown.detail, shown.reason))
    deny = (tr("Deny"), actions.press(f"deny:{waiting.key}"))
    if fits(text):
        approve = (tr("Approve"), actions.press(f"approve:{waiting.key}"))
        return Notification(tr("Waiting for your approval"), text, (approve, deny, stop))
    text = lines(tr("Too long to show here. Approve it in the chat."), printable(shown.summary))
    return Notification(tr("Waiting for your approval"), text, (deny, stop))


def _question(waiting: Waiting, question: Question, actions: Actions, stop: tuple[str, str]) -> Notification:
    if question.secret:  # A reply would travel in a command line.
        return Notification(tr("Waiting for a secret"), tr("Send it in the chat."), (stop,))
    lettered = [
        f"{letter}: {option}" for letter, option in zip(ascii_uppercase, question.options, strict=False)
    ]
    rows = [one_line(waiting.card.subject, 300), *(one_line(option) for option in lettered)]
    buttons = [(tr("Reply"), actions.reply(waiting.key)), stop]
    if question.several or len(lettered) > CHOICE_BUTTONS:
        rows.insert(
            1,
            tr("Reply with letters or your own words.")
            if question.several
            else tr("Reply with a letter or your own words."),
        )
    else:
        buttons[:0] = [
            (printable(one_line(option, 16)), actions.press(f"pick:{waiting.key}:{index}"))
            for index, option in enumerate(lettered)
        ]
    # Only text with a line break can be expanded.
    return Notification(
        tr("Waiting for your answer"), plain("\n".join([tr("Question"), *rows])), tuple(buttons[:3])
    )


def answer(waiting: Waiting, typed: str) -> None:
    """Letters stand for the choices that were listed under them."""
    question = waiting.card.question
    options = question.options if question else []
    indexes = dict(zip(ascii_uppercase, range(len(options)), strict=False))
    letters = set(typed.upper().replace(",", " ").split())
    is_an_option = typed.casefold() in map(str.casefold, options)
    if (
        question
        and not is_an_option
        and letters
        and letters <= indexes.keys()
        and (question.several or len(letters) == 1)
    ):
        waiting.choose(sorted(indexes[letter] for letter in letters))
    else:
        waiting.answer(typed)
