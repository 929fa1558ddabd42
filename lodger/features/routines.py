"""/routine, its tools, and schedules that replay one."""

from collections.abc import Iterable

from agent.language import phrase, tr
from agent.letters import Letter
from agent.store.chats import Chat
from agent.text import first_word
from agent.toolbox import Tool
from bot.handlers.visit import Routes, Visit
from lodger.app import App
from scheduler.tasks import Launch

USAGE = phrase(
    "/routine NAME replays one, and /routine save NAME saves the latest screen task. There are also "
    "show NAME and delete NAME."
)

routes = Routes()


def attach(app: App) -> None:
    def replay(launch: Launch) -> Chat:
        from device.routines import Routines

        return Routines(app.agent).start(launch.chat, launch.schedule.prompt)

    app.agent.toolbox.add_group("routines", "save and replay screen tasks", _tools)
    app.scheduler.kinds["routine"] = replay
    app.desk.add(routes)


def _tools() -> Iterable[Tool]:
    from device.routines import list_routines, replay_step, run_routine, save_routine

    return Tool(save_routine), Tool(run_routine), Tool(list_routines), Tool(replay_step, errands_only=True)


@routes.command("routine", phrase("Save or replay a task on the screen"))
def routine(visit: Visit, argument: str) -> None:
    from device.routines import Routines, numbered

    routines = Routines(visit.agent)
    verb, name = first_word(argument)
    match verb.lower():
        case "":
            visit.reply(Letter(title=tr("Routines"), text=routines.listing(), note=tr(USAGE)))
        case "save":
            routines.save(name, steps := routines.draft(name))
            visit.reply(Letter(title=tr("Saved {name}", name=name), code=numbered(steps)))
        case "show":
            visit.reply(Letter(title=name, code=numbered(routines.steps(name))))
        case "delete":
            routines.delete(name)
            visit.reply(tr("Deleted {name}.", name=name))
        case _:
            routines.start(visit.chat, argument)
