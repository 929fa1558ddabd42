"""Reading a setting, changing it, and putting it back."""

import asyncio
from dataclasses import replace

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.hosts.programs import TimedOut
from agent.language import phrase, tr
from agent.toolbox import Context, Plan, Tool
from device import shizuku
from device.phone import changes, settings
from device.phone.plans import Line, control, personal
from device.phone.settings import Brightness, Setting, Volume

PAUSES = (0.2, 0.5, 1.5)  # A radio takes a moment to report its new state.


async def get_setting(context: Context, name: Line) -> Plan:
    """Read a setting. The names are those of set_setting."""
    setting = settings.named(name)

    async def perform() -> str:
        return f"{name} is {await setting.read(context)}."

    if name.startswith("secure/"):  # Identifiers and accounts are kept there.
        return Plan(personal(phrase("Read a secure setting"), name), perform)
    return Plan(Action(tr("Read a setting"), Effect.READ, name), perform)


async def set_setting(context: Context, name: Line, value: Line | bool | int) -> Plan:
    """Change a setting; the owner's /undo puts it back. on or off: battery_saver, wifi, mobile_data,
    airplane_mode, bluetooth, do_not_disturb. A step or 50%: music_volume (or ring_, alarm_, notification_,
    call_), brightness (or auto). Any other: system/KEY, secure/KEY or global/KEY."""
    setting = settings.named(name)
    wanted = setting.check(str(int(value)) if isinstance(value, int) else value)

    async def perform() -> str:
        new = await setting.step(wanted) if isinstance(setting, Volume) else wanted
        try:
            old = await setting.read(context)
        except shizuku.Unavailable:
            if not isinstance(setting, Brightness):
                raise
            await setting.write(context, new)
            return f"Asked for brightness {new}. With no privileged shell it cannot be read, or undone."
        if old == new:
            return f"{name} is already {new}."
        change = changes.record(context.agent, context.chat, name, old, new)
        try:
            now = await _write(context, setting, old, new)
        except Problem as problem:
            if not isinstance(problem, TimedOut) and await _is_still(context, setting, old):
                changes.forget(context.agent, change)
            raise
        changes.amend(context.agent, change, now)
        return f"{name} is now {now}; it was {old}."

    action = control(phrase("Change a setting"), f"{name} → {wanted}")
    risk, guarded = settings.risk_of(name, wanted), settings.is_guarded(name)
    return Plan(replace(action, risk=risk and tr(risk), always_asks=guarded), perform)


async def restore_setting(context: Context, at: float) -> Plan:
    agent = context.agent
    if not (change := next((each for each in changes.recorded(agent) if each.at == at), None)):
        raise Problem(tr("That change is already undone."))
    name, old, setting = change.name, change.old, settings.named(change.name)

    async def perform() -> str:
        now = await setting.read(context)
        if now not in (old, change.new):
            changes.forget(agent, change)
            raise Problem(
                tr(
                    "{name} has been changed to {now} since I set it to {new}, so I left it. Before that it "
                    "was {old}.",
                    name=name,
                    now=now,
                    new=change.new,
                    old=old,
                )
            )
        if now != old:
            now = await _write(context, setting, now, old)
        changes.forget(agent, change)
        return tr("{name} is back to {now}.", name=name, now=now)

    action = control(phrase("Put a setting back"), f"{name} → {old}")
    cuts = settings.risk_of(name, old) == settings.CUTS_THE_LINK
    return Plan(
        replace(action, risk=tr(settings.CUTS_THE_LINK), always_asks=True) if cuts else action, perform
    )


async def _write(context: Context, setting: Setting, old: str, new: str) -> str:
    """Returns the value that Android settled on."""
    await setting.write(context, new)
    for pause in (0, *PAUSES):
        await asyncio.sleep(pause)
        if (now := await setting.read(context)) != old:
            return now
    raise Problem(
        tr(
            "Android left it at {old}. Battery saver stays off while charging, and Do Not Disturb "
            "holds volumes.",
            old=old,
        )
    )


async def _is_still(context: Context, setting: Setting, value: str) -> bool:
    try:
        return await setting.read(context) == value
    except Problem:
        return False


TOOLS = (Tool(get_setting), Tool(set_setting))
