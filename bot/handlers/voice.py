"""/voice, and the buttons that set speech up."""

import time
from collections.abc import Callable

from agent.errors import Problem
from agent.language import tr
from agent.store.queue import Prompt
from bot.handlers.visit import Visit
from voice import choices
from voice.config import Settings


def show(settings: Settings, visit: Visit, argument: str) -> None:
    if (name := argument.lower()) in choices.REPLIES:
        settings.change("replies", name)
    elif name:  # A voice is chosen only by button, under the notice about where the text goes.
        raise Problem(tr("Use /voice never, /voice spoken or /voice always, or /voice alone for the voices."))
    visit.reply(choices.for_speaking(visit.agent, settings))


def choose_speaking(settings: Settings, wake: Callable[[], None], visit: Visit, name: str) -> None:
    choices.choose_speaking(visit.agent, settings, visit.chat, name)
    visit.redraw(choices.for_speaking(visit.agent, settings))
    wake()


def choose_hearing(visit: Visit, label: str) -> str | None:
    if label == choices.AGAIN:
        return (
            tr("Trying again")
            if choices.hear_again(visit.agent)
            else tr("No recording waits. Send it again.")
        )
    if label:
        choices.choose_hearing(visit.agent, visit.chat, label)
    else:
        visit.reply(choices.for_hearing(tr("What shall transcribe your voice notes?")))
    return None


def minutes(visit: Visit, name: str) -> None:
    text = f"Read all of inbox/{name} and write its minutes: topics, decisions, and who does what by when."
    visit.say(Prompt(text=text, at=time.time(), held=True))
