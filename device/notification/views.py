"""What the notifications should show, worked out from the journal."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from agent import decisions
from agent.core import Agent
from agent.errors import Problem
from agent.language import tr, trn
from agent.providers.provider import Provider
from agent.store.outbox import Envelope
from agent.store.runs import Run, RunState
from agent.text import lines, one_line
from device.notification.actions import Actions
from device.notification.cards import card, plain
from device.notification.shade import Notification

UNSENT_SHOWN = 3


class Link(Protocol):
    """The way to Telegram."""

    @property
    def trouble(self) -> str | None:
        """Why it cannot be reached, if it cannot."""

    @property
    def needs_owner(self) -> bool: ...


def status(agent: Agent, runs: Sequence[Run], link: Link, actions: Actions) -> Notification:
    """While Telegram can be reached, it does the ringing."""
    trouble = link.trouble
    if cards := [waiting for run in runs for waiting in decisions.in_run(agent, run)]:
        shown = card(min(cards, key=lambda waiting: waiting.call.id), actions)
        title = (
            tr("{title} (1 of {total})", title=shown.title, total=len(cards)) if cards[1:] else shown.title
        )
        return replace(shown, title=_titled(title, trouble), rings=bool(trouble))

    parked = [run for run in runs if run.state is RunState.PARKED]
    for run in parked:
        if provider := _awaiting_clearance(agent, run):
            text = lines(
                tr("{provider} may log prompts and train on them.", provider=provider.name),
                tr("Let files, command output and phone data go to it from now on?"),
            )
            choices = ((tr("Approve"), f"clear:{run.parked_key}"), (tr("Deny"), f"stop:{run.id}"))
            buttons = tuple((label, actions.press(key)) for label, key in choices)
            return Notification(
                _titled(tr("Waiting for your approval"), trouble), text, buttons, bool(trouble)
            )

    pause = [f"pause:{run.id}" for run in runs if run.state is RunState.RUNNING]
    resume = [f"resume:{run.parked_key}" for run in parked]
    stop = [f"stop:{run.id}" for run in runs if run.state is not RunState.STOPPING]
    offers = ((tr("Pause"), pause), (tr("Resume"), resume), (tr("Stop"), stop))
    buttons = tuple((label, actions.press(*keys)) for label, keys in offers if keys)
    if not runs:
        if trouble:
            text = lines(tr("lodger is cut off from Telegram."), trouble)
            return Notification(tr("Not connected"), plain(text), rings=link.needs_owner)
        return Notification(tr("Idle"), tr("lodger is waiting for a message."))
    title = tr("Working") if pause else tr("Paused") if parked else tr("Pausing") if stop else tr("Stopping")
    text = lines(*(_task(agent, run) for run in runs), trouble)
    return Notification(_titled(title, trouble), plain(text), buttons)


def unsent(agent: Agent, channel: str) -> Notification | None:
    """The newest answers and notices that wait in the outbox. Cards are left to `status`."""
    sql = (
        "SELECT * FROM outbox WHERE channel = ? AND NOT set_aside AND NOT revision"
        " AND (json_extract(letter, '$.notify') OR json_extract(letter, '$.markdown') != '')"
        " AND NOT EXISTS (SELECT 1 FROM calls WHERE card_key = key) ORDER BY id DESC"
    )
    letters = [envelope.letter for envelope in agent.journal.rows(Envelope, sql, channel)]
    if not letters:
        return None
    texts = [one_line(f"{each.title} {each.text} {each.markdown}", 300) for each in letters[:UNSENT_SHOWN]]
    text = "\n".join([*texts, tr("Telegram gets it all once it can be reached.")])
    title = trn("{n} message from lodger", "{n} messages from lodger", len(letters))
    return Notification(title, plain(text), rings=True)


def _titled(title: str, trouble: str | None) -> str:
    return tr("{title} · offline", title=title) if trouble else title


def _task(agent: Agent, run: Run) -> str:
    """The request, not the current step, which would cost a redraw for each tool call."""
    sql = (
        "SELECT json_extract(message, '$.text') FROM log WHERE chat_id = ? AND source != 'lodger'"
        " AND json_extract(message, '$.role') = 'user' ORDER BY id DESC LIMIT 1"
    )
    return one_line(agent.chats.get(run.chat_id).title or agent.journal.value(sql, run.chat_id) or "")


def _awaiting_clearance(agent: Agent, run: Run) -> Provider | None:
    with contextlib.suppress(Problem):  # The chat's provider may have left the config.
        provider, _ = agent.providers.resolve(agent.chats.get(run.chat_id).model)
        if (run.parked_key or "").startswith(provider.tag):
            return provider
    return None
