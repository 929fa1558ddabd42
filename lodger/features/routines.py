"""/routine, its tools, and schedules that replay one."""

from collections.abc import Iterable

from agent.language import phrase
from agent.store.chats import Chat
from agent.toolbox import Tool
from lodger.app import App
from lodger.lazy import Later
from scheduler.tasks import Launch


def attach(app: App) -> None:
    def replay(launch: Launch) -> Chat:
        from device.routines import Routines

        return Routines(app.agent).start(launch.chat, launch.schedule.prompt)

    app.agent.toolbox.add_group("routines", "save and replay screen tasks", _tools)
    app.scheduler.kinds["routine"] = replay
    app.desk.add_command(
        "routine", phrase("Save or replay a task on the screen"), Later("bot.handlers.routines", "routine")
    )


def _tools() -> Iterable[Tool]:
    from device.routines import list_routines, replay_step, run_routine, save_routine

    return Tool(save_routine), Tool(run_routine), Tool(list_routines), Tool(replay_step, errands_only=True)
