"""/sh everywhere; on a phone, also the privileged shell and its set-up."""

from agent.language import phrase
from agent.toolbox import Tool
from device.termux import on_phone
from lodger.app import App, Operation
from lodger.lazy import Later

HANDLERS = "bot.handlers.access"


def attach(app: App) -> None:
    app.agent.toolbox.add_for_errands(Tool(Later("bot.handlers.sh", "sh")))
    app.desk.add_command(
        "sh", phrase("Run a command yourself, with no model"), Later("bot.handlers.sh", "run_typed")
    )
    if on_phone():
        _attach_privileged(app)


def _attach_privileged(app: App) -> None:
    from device.shizuku import of, tool

    app.agent.toolbox.add(Tool(tool.shell, editable="command"))
    for step in ("check_shells", "install_rish", "pair_adb", "lift_limits"):
        app.agent.toolbox.add_for_errands(Tool(Later("device.shizuku.setup", step)))
    app.agent.hooks.guards.append(tool.guard)
    app.operations["lift_limits"] = Operation(Later("device.shizuku.limits", "lift", of(app.agent)))
    app.desk.add_command(
        "access", phrase("Choose whether commands may use Shizuku or root"), Later(HANDLERS, "access")
    )
    app.desk.add_command(
        "shizuku", phrase("Check and set up the privileged shell"), Later(HANDLERS, "shizuku")
    )
    app.desk.add_command("adb", phrase("Pair with wireless debugging"), Later(HANDLERS, "adb"))
    app.desk.add_button("access", Later(HANDLERS, "pick_access"))
    app.desk.add_button("root", Later(HANDLERS, "switch_root"))
    app.desk.add_button("shizuku", Later(HANDLERS, "next_step"))
