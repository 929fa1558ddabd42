"""The phone's notification and its buttons, and the fingerprint that `full` mode asks for."""

from collections.abc import Callable

from agent import controls, decisions
from agent.core import Agent
from agent.errors import Problem
from agent.language import tr
from agent.letters import Address, Letter
from agent.toolbox import Tool
from bot.channel import TelegramChannel
from bot.courier import CHANNEL
from bot.handlers.settings import confirm_full_mode
from bot.handlers.visit import Visit, number
from device import fingerprint
from device.termux import on_phone
from lodger.app import App
from lodger.launching import shell_command

VERBS = ("approve", "deny", "pick", "clear", "pause", "resume", "stop")


def pause(visit: Visit, run_id: str) -> None:
    if run := visit.agent.runs.find(number(run_id)):
        controls.pause(visit.agent, run)


def attach(app: App) -> None:
    agent = app.agent
    redraw = _start_notifier(app, app.telegram) if on_phone() and app.telegram else lambda: None

    async def press_in_notification(keys: list[str]) -> str:
        if not keys or any(key.partition(":")[0] not in VERBS for key in keys):
            raise Problem("The notification has no such button.")
        if any(_is_weighty(agent, key) for key in keys):
            await _confirm_it_is_the_owner(agent)
        redraw()
        with agent.journal.transaction():
            return "\n".join(app.desk.tap(Address(CHANNEL), key, None) for key in keys)

    async def reply_from_notification(key: str, typed: str) -> None:
        from device.notification.cards import answer

        redraw()
        if not typed.strip():
            raise Problem(tr("The reply is empty."))
        with agent.journal.transaction():
            if not (waiting := decisions.under(agent, key)):
                raise Problem(tr("That question is already answered or withdrawn."))
            answer(waiting, typed.strip())

    app.desk.add_button("pause", pause)
    agent.toolbox.add_for_errands(Tool(confirm_full_mode))
    app.offer(press_in_notification, reply_from_notification)


def _is_weighty(agent: Agent, key: str) -> bool:
    """A card gives a reason when it is risky, leaves the workspace, or may have been steered."""
    verb, _, card_key = key.partition(":")
    waiting = decisions.under(agent, card_key) if verb == "approve" else None
    return verb == "clear" or bool(waiting and waiting.card.reason)


async def _confirm_it_is_the_owner(agent: Agent) -> None:
    """Android lets anyone press a button on the lock screen."""
    try:
        await fingerprint.confirm(tr("Approve what the notification shows"))
    except Problem as problem:
        text = tr(
            "Not approved from the notification. {problem} The card in the chat still works.", problem=problem
        )
        agent.outbox.post(Address(CHANNEL), Letter(text=text, notify=True))  # Nobody sees a button's output.
        raise


def _start_notifier(app: App, telegram: TelegramChannel) -> Callable[[], None]:
    from device.notification.actions import Actions
    from device.notification.notifier import Notifier

    notifier = Notifier(app.agent, Actions(shell_command("press")), Address(CHANNEL), telegram)
    telegram.on_change.append(notifier.refresh)
    app.tasks.append(notifier.run)
    app.on_wake.append(notifier.retry_if_due)
    app.desk.reporters.append(notifier.status)
    return notifier.redraw
