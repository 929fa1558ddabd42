"""/screen"""

from agent.actions import Action, Effect
from agent.language import phrase, tr
from agent.letters import Letter
from agent.text import first_word
from agent.toolbox import Context, Plan, Result
from bot.handlers.visit import Visit
from device.screen import apps, floor
from device.screen.display import Display

USAGE = phrase(
    "/screen sends a screenshot. /screen block APP keeps me out of an app; /screen unblock APP ends that."
)


def screen(visit: Visit, argument: str) -> None:
    verb, name = first_word(argument.lower())
    if not verb:
        visit.errand(tr("Screen"), ("send_screenshot", {}))
    elif verb in ("block", "unblock") and name:
        visit.errand(tr("Screen"), ("block_app", {"name": name, "wanted": verb == "block"}))
    else:
        blocked = ", ".join(floor.blocked(visit.agent.journal)) or tr("none")
        visit.reply(tr(USAGE) + "\n" + tr("Blocked: {apps}", apps=blocked))


async def send_screenshot(context: Context) -> Plan:
    async def perform() -> Result:
        display = Display(context)
        locked = (await display.wake()).locked
        photo = context.agent.outbox.attach("screen.png", await display.picture(), photo=True)
        return Result(
            "Sent.", [Letter(attachment=photo, text=tr("The phone is locked.") * locked, notify=True)]
        )

    return Plan(Action(tr("Send a screenshot"), Effect.READ), perform)


async def block_app(context: Context, name: str, wanted: bool) -> Plan:
    async def perform() -> str:
        journal = context.agent.journal
        listed = {package.lower(): package for package in floor.blocked(journal)}  # It may be uninstalled.
        package = listed.get(name) or await apps.find(context, name)
        floor.set_blocked(journal, package, wanted)
        if wanted:
            return tr("{app} is blocked.", app=package)
        return tr("{app} is not on your block list.", app=package)

    return Plan(Action(tr("Change the block list"), Effect.NONE, name), perform)
