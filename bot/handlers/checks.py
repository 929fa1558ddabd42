"""/check: a project's saved checks, run with no model."""

import time

from agent import controls
from agent.errors import Problem
from agent.language import phrase, tr
from agent.messages import Message
from agent.store.queue import Prompt
from agent.text import first_word
from agent.working.checks import listing
from agent.working.saved import SavedChecks
from bot.handlers.visit import Visit, number

USAGE = phrase(
    "/check runs the saved checks. There are also /check add COMMAND, /check list and /check suggest."
)
FIX = "Fix what made these checks fail, then run them again."


def _checks(visit: Visit) -> SavedChecks:
    return SavedChecks(visit.agent.journal, visit.agent.projects.get(visit.chat.project_id))


def _title(visit: Visit) -> str:
    return tr("Checks · {project}", project=visit.agent.projects.get(visit.chat.project_id).name)


def _are_running(visit: Visit) -> bool:
    agent = visit.agent
    return any(
        call.request.name == "report_checks"
        for chat in agent.chats.unfinished_at(visit.address)
        if chat.project_id == visit.chat.project_id and (run := agent.runs.unfinished(chat.id))
        for call in agent.calls.open(run.id)
    )


def check(visit: Visit, argument: str) -> None:
    checks, verb = _checks(visit), first_word(argument.lower())[0]
    if verb == "add":
        assert visit.typed
        command = "".join(visit.typed.literal.split(maxsplit=2)[2:]).strip()
        if visit.agent.secrets.mask(command) != command:
            raise Problem(tr("That command holds a secret, so it was not saved."))
        checks.add(command)
        visit.reply(listing(checks, _title(visit)))
    elif verb not in ("", "list", "remove", "suggest"):
        raise Problem(tr(USAGE))
    elif verb == "suggest" or not checks.all():
        visit.errand(_title(visit), ("suggest_checks", {}))
    elif verb:
        visit.reply(listing(checks, _title(visit)))
    elif _are_running(visit):
        raise Problem(tr("The checks are already running. /stop ends them."))
    else:
        steps = [("run_check", {"command": command}) for command in checks.commands()]
        visit.errand(_title(visit), *steps, ("report_checks", {}))


def save(visit: Visit, check_id: str) -> str:
    checks = _checks(visit)
    checks.add(checks.get(number(check_id)).command)
    _show(visit)
    return tr("Saved.")


def remove(visit: Visit, check_id: str) -> str:
    _checks(visit).remove(number(check_id))
    _show(visit)
    return tr("Removed.")


def _show(visit: Visit) -> None:
    visit.redraw(listing(_checks(visit), _title(visit)))


def fix(visit: Visit, run_id: str) -> None:
    agent, chat = visit.agent, visit.chat
    errand = agent.chats.get(run.chat_id) if (run := agent.runs.find(number(run_id))) else None
    if not (errand and errand.errand and (report := agent.log.last(errand))):
        raise Problem(tr("This button no longer works."))
    if errand.project_id != chat.project_id:
        raise Problem(tr("Those checks were another project's. Switch back with /project first."))
    if agent.runs.unfinished(chat.id) or agent.queue.waiting(chat.id):
        raise Problem(tr("A run is under way. Wait for it, or /stop it first."))
    output = Message(role="user", text=f"[The output of the checks that failed:]\n{report.message.text}")
    agent.log.append(chat.id, output, "lodger", untrusted=agent.log.is_marked(errand), local=True)
    controls.say(agent, chat, Prompt(text=FIX, at=time.time()))
