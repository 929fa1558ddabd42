"""/skills, and /name for a skill."""

import re

from agent.errors import Problem
from agent.language import phrase, tr
from agent.skills.format import slug
from agent.skills.shelf import Shelf
from agent.text import first_word
from bot.handlers.runs import held_argument
from bot.handlers.visit import Visit

USAGE = phrase("""\
/skills lists them
/NAME TASK, or /skills use NAME TASK
/skills install GIT_URL NAME: the name only if it holds several
/skills install PATH.zip NAME
/skills remove NAME""")


def command(visit: Visit, order: str) -> None:
    verb, rest = first_word(order)
    first, more = first_word(rest)
    match verb.lower():
        case "" | "list":
            visit.errand(tr("Skills"), ("list_skills", {}))
        case "use" if first:
            _call(visit, first, more)
        case "remove" | "delete" if rest:
            visit.errand(tr("Skills"), ("remove_skill", {"name": rest}))
        case "install" | "add" if rest:
            _install(visit, rest)
        case _:
            raise Problem(tr(USAGE))


def _install(visit: Visit, words: str) -> None:
    from agent.skills.sources import repository

    path = re.fullmatch(r"""["']?(.+\.(?:zip|skill))["']?(?:\s+(.+))?""", words, re.I)  # It may hold spaces.
    source, name = path.groups("") if path else first_word(words)
    fetching = [("fetch_skills", {"url": source})] if repository(source) else []
    visit.errand(tr("Skills"), *fetching, ("install_skill", {"source": source, "name": name}))


def take(visit: Visit, shelf: Shelf) -> bool:
    assert visit.typed
    called = re.fullmatch(r"\s*/([\w-]{1,64})(?:@\w+)?(?:\s+(.*))?", visit.typed.own_words or "", re.S)
    if not called or not shelf.knows(visit.chat, slug(called[1])):
        return False
    _call(visit, called[1], called[2] or "")
    return True


def _call(visit: Visit, name: str, task: str) -> None:
    rest, mask = held_argument(visit, ""), visit.agent.secrets.mask
    arguments = {"name": name, "task": mask(task), "quoted": mask(rest.text), "theirs": rest.untrusted}
    visit.errand("", ("call_skill", arguments))
