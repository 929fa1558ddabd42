"""The tools behind /shizuku and /adb. No model sees them."""

from agent.actions import Action, Effect
from agent.language import tr
from agent.toolbox import Context, Plan, Result, Tool
from device.shizuku.privileged import of


async def check_shells(context: Context) -> Plan:
    from device.shizuku import setup

    async def perform() -> Result:
        letter = await setup.check(context.agent, context.workspace.project.root_allowed)
        return Result(letter.text, [letter])

    return Plan(Action(tr("Check"), Effect.READ, subject=tr("rish, adb and su")), perform)


async def install_rish(_: Context, digest: str) -> Plan:
    from device.shizuku import setup

    async def perform() -> str:
        await setup.install(digest)
        return tr("Installed.")

    return Plan(Action(tr("Install"), Effect.DEVICE, subject="rish"), perform)


async def pair_adb(context: Context, port: int, code: str) -> Plan:
    from device.shizuku import backends

    async def perform() -> str:
        await backends.adb(context.agent).pair(port, code)
        return tr("Paired.")

    return Plan(Action(tr("Pair"), Effect.DEVICE, subject="adb"), perform)


async def lift_limits(context: Context) -> Plan:
    from device.shizuku.limits import lift

    return Plan(
        Action(tr("Lift"), Effect.DEVICE, subject=tr("Android's limits")), lambda: lift(of(context.agent))
    )


TOOLS = (Tool(check_shells), Tool(install_rish), Tool(pair_adb), Tool(lift_limits))
