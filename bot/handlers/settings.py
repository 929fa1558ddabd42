"""/mode"""

from agent.actions import Action, Effect
from agent.config import Mode
from agent.core import Agent
from agent.errors import Problem
from agent.language import phrase, tr
from agent.letters import Button, Letter
from agent.store.chats import Chat
from agent.toolbox import Context, Plan, Result
from bot.handlers.visit import Routes, Visit
from device import fingerprint, termux

routes = Routes()

UNASKED = {
    Mode.ASK: phrase("only reading inside the workspace runs without asking"),
    Mode.EDITS: phrase("edits inside the workspace run without asking too"),
    Mode.AUTO: phrase("commands and schedules run without asking too, unless they look risky"),
    Mode.FULL: phrase("everything runs without asking"),
}


def _modes(visit: Visit) -> Letter:
    current = visit.chat.mode
    buttons = [Button(label=f"● {mode}" if mode is current else mode, data=f"mode:{mode}") for mode in Mode]
    text = "\n".join(f"{mode}: {tr(meaning)}" for mode, meaning in UNASKED.items())
    return Letter(title=tr("Mode: {mode}", mode=current), text=text, buttons=[buttons])


def _set_mode(visit: Visit, name: str) -> None:
    try:
        mode = Mode(name.lower())
    except ValueError:
        raise Problem(
            tr('There is no mode "{name}". The modes are {modes}.', name=name, modes=", ".join(Mode))
        ) from None
    if mode is Mode.FULL and visit.chat.mode is not Mode.FULL and termux.on_phone():
        visit.reply(tr("Touch the phone's fingerprint sensor to switch to full."))
        visit.errand(tr("Full mode"), (confirm_full_mode.__name__, {}))
    else:
        _switch(visit.agent, visit.chat, mode)


def announcement(before: Mode, mode: Mode) -> Letter:
    raised = mode.above(before)
    text = phrase("Mode raised to {mode}: {meaning}.") if raised else phrase("Mode set to {mode}: {meaning}.")
    return Letter(text=tr(text, mode=mode, meaning=tr(UNASKED[mode])), notify=raised)


def _switch(agent: Agent, chat: Chat, mode: Mode) -> None:
    agent.outbox.post(chat.address, announcement(chat.mode, mode))
    agent.chats.change(chat, mode=mode)


async def confirm_full_mode(context: Context) -> Plan:
    """Holding the owner's Telegram account is not enough to lift every check: it takes the phone too."""
    agent = context.agent

    async def perform() -> str | Result:
        try:
            await fingerprint.confirm(tr("Let everything run without asking"))
        except Problem as problem:
            text = tr(
                "The mode is unchanged. {why}\nTo do without a fingerprint, "
                'set mode = "full" under [agent] in config.toml and run `lodger service restart`.',
                why=problem,
            )
            return Result(text, failed=True)
        with agent.journal.transaction():
            _switch(agent, agent.chats.current(context.chat.address), Mode.FULL)
        return tr("Fingerprint accepted. /mode ask goes back to asking.")

    return Plan(Action(tr("Fingerprint"), Effect.NONE, subject=tr("waiting for your fingerprint")), perform)


@routes.command("mode", phrase("Show or set what runs without asking"))
def mode(visit: Visit, name: str) -> None:
    if name:
        _set_mode(visit, name)
    else:
        visit.reply(_modes(visit))


@routes.button("mode")
def pick_mode(visit: Visit, name: str) -> None:
    if name != "show":
        _set_mode(visit, name)
    visit.redraw(_modes(visit))
