"""The tools that open an app."""

import shlex

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import tr
from agent.toolbox import Context, Plan
from device.screen import apps, floor
from device.screen.display import Display
from device.screen.scene import planned, wait_for_turn

_EXTRA_FLAGS = {str: "--es", bool: "--ez", int: "--ei"}


async def open_app(context: Context, name: str, fresh: bool = False) -> Plan:
    """Open an app by its name or package, and outline it. fresh starts at its first screen."""
    wait_for_turn(context)
    display = Display(context)
    package = await apps.find(context, name)
    floor.check_app(context.agent.journal, package)

    async def work() -> None:
        await display.open(package, fresh)

    action = Action(tr("Open"), Effect.DEVICE, package, app=package)
    return planned(context, action, work, "open_app", {"name": package, "fresh": fresh})


async def send_intent(
    context: Context,
    action: str = "android.intent.action.VIEW",
    data: str | None = None,
    app: str | None = None,
    mime_type: str | None = None,
    extras: dict[str, str | bool | int] | None = None,
) -> Plan:
    """Start an Android activity, such as a link (data) or a page of Settings (action)."""
    wait_for_turn(context)
    display = Display(context)
    named = await apps.find(context, app) if app else None
    options = {"-a": action, "-d": data, "-t": mime_type, "-p": named}
    intent = [word for flag, value in options.items() if value for word in (flag, value)]
    for name, value in (extras or {}).items():
        intent += [
            _EXTRA_FLAGS[type(value)],
            name,
            str(value).lower() if isinstance(value, bool) else str(value),
        ]
    if not (component := await apps.resolve(context, *intent)):
        raise Problem("No app on this phone takes that intent.")
    if component.endswith("ResolverActivity"):
        raise Problem("Several apps take that intent. Name one in `app`.")
    package = component.partition("/")[0]
    floor.check_app(context.agent.journal, package)

    async def work() -> None:
        await display.close_shade()
        await apps.start(context, *intent, "-n", component)

    # A link or an extra takes effect without a tap, so the card for an app does not cover it.
    loaded, calls = bool(data or extras), ".CALL" in action.upper()
    shown = Action(
        tr("Open"),
        Effect.DEVICE,
        package,
        shlex.join(intent),
        risk=tr("It places a call in your name.") if calls else None,
        app="" if loaded else package,
        outgoing=loaded,
    )
    replay = {"action": action, "data": data, "app": named, "mime_type": mime_type, "extras": extras}
    return planned(context, shown, work, "send_intent", replay)
