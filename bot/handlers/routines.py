"""/routine"""

from agent.language import phrase, tr
from agent.letters import Letter
from agent.text import first_word
from bot.handlers.visit import Visit
from device.routines import Routines, numbered

USAGE = phrase(
    "/routine NAME replays one, and /routine save NAME saves the latest screen task. There are also "
    "show NAME and delete NAME."
)


def routine(visit: Visit, argument: str) -> None:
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
