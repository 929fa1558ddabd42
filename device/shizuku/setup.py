"""The errands behind /shizuku and /adb: what works, what is missing, and what to do next."""

import asyncio

from agent.actions import Action, Effect
from agent.core import Agent
from agent.errors import Problem
from agent.language import phrase, tr
from agent.letters import Button, Letter
from agent.text import printable
from agent.toolbox import Context, Plan, Result
from device.shizuku import backends, exported, limits
from device.shizuku.access import Setting, Unavailable
from device.shizuku.privileged import of

FIRST_STEPS = phrase("Install the Shizuku app and start it; its own guide uses wireless debugging.")
NO_STORAGE = phrase("I cannot see shared storage. Run `termux-setup-storage` in Termux, and allow it.")
OFFER = phrase(
    "I can exempt Termux and Shizuku from battery optimisation, and lift the limit on child "
    "processes for all apps. Android then has far less reason to kill lodger."
)


async def check_shells(context: Context) -> Plan:
    async def perform() -> Result:
        letter = await _check(context.agent, context.workspace.project.root_allowed)
        return Result(letter.text, [letter])

    return Plan(Action(tr("Check"), Effect.READ, subject=tr("rish, adb and su")), perform)


async def _check(agent: Agent, root_allowed: bool) -> Letter:
    """su is left alone unless the owner wants it, since trying it opens a root manager's dialog."""
    shell, lines, working = of(agent), [], []
    for backend in ["rish", "adb"] + ["su"] * (root_allowed or shell.setting in (Setting.ROOT, Setting.BOTH)):
        try:
            uid = await shell.probe(backend)
            lines.append(tr("✅ {backend}: works, as uid {uid}.", backend=backend, uid=uid))
            working.append(backend)
        except Unavailable as reason:
            lines.append(f"✗ {reason}")
    lift = Button(label=tr("Lift Android's limits"), data="shizuku:lift")
    notes, buttons = ([tr(OFFER)], [lift]) if shell.known else ([], [])
    if "rish" not in working:
        export = await asyncio.to_thread(exported.find)
        if export and not export.installed:
            notes.append(
                tr(
                    "I found {place} in shared storage. Install it only if you exported it yourself: it will "
                    "run inside Termux. Then allow Termux in Shizuku's dialog.",
                    place=printable(export.place),
                )
            )
            buttons.append(Button(label=tr("Install rish"), data=f"shizuku:{export.digest}"))
        elif not export and not working:
            notes += [tr(FIRST_STEPS)] + [tr(NO_STORAGE)] * (not exported.shared_storage().is_dir())
        buttons.append(Button(label=tr("Check again"), data="shizuku:check"))
    text = "\n\n".join(["\n".join(lines), *notes])
    return Letter(title=tr("Privileged shell"), text=text, buttons=[[button] for button in buttons])


async def install_rish(_: Context, digest: str) -> Plan:
    """Any app can write to shared storage, so only the files that the owner was shown are taken."""

    async def perform() -> str:
        export = await asyncio.to_thread(exported.find)
        if not export or export.digest != digest:
            raise Problem(
                tr("The exported files have changed or gone since I found them. Send /shizuku again.")
            )
        export.install()
        return tr("Installed.")

    return Plan(Action(tr("Install"), Effect.DEVICE, subject="rish"), perform)


async def pair_adb(context: Context, port: int, code: str) -> Plan:
    async def perform() -> str:
        await backends.adb(context.agent).pair(port, code)
        return tr("Paired.")

    return Plan(Action(tr("Pair"), Effect.DEVICE, subject="adb"), perform)


async def lift_limits(context: Context) -> Plan:
    action = Action(tr("Lift"), Effect.DEVICE, subject=tr("Android's limits"))
    return Plan(action, lambda: limits.lift(of(context.agent)))
