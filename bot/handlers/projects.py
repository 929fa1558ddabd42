"""/project and /init"""

import time

from agent import errands
from agent.actions import Action, Effect
from agent.core import Agent
from agent.errors import Problem
from agent.language import phrase, tr
from agent.letters import Button, Letter
from agent.projects import changes
from agent.store.chats import Access, Chat
from agent.store.projects import DEFAULT_ID, Project
from agent.store.queue import Prompt
from agent.text import first_word
from agent.toolbox import Context, Plan, Result
from bot.handlers import removal
from bot.handlers.paging import page_of
from bot.handlers.visit import Visit, number

WHERE = phrase("Which folder? Send a path such as ~/code/site, proot:DISTRO:/path or ssh:NAME:/path.")
SEEN_AS = {Access.READ: phrase("seen here, read-only"), Access.EDIT: phrase("seen here, editable")}
INIT = (
    "Write AGENTS.md at the top of the workspace, for a coding agent that is new to this project. Look at "
    "the project first. In under 60 lines, give its purpose, its layout, the commands that build, test and "
    "lint it, and its conventions. State only what you saw. If it exists, improve it and keep its rules."
)


def _standing(chat: Chat, project: Project) -> str:
    shared = chat.also_sees.get(project.id)
    marks = [
        tr("this chat works here") if project.id == chat.project_id else shared and tr(SEEN_AS[shared]),
        project.read_only and tr("read-only everywhere"),
        not project.trusted and tr("not trusted"),
        project.root_allowed and tr("root allowed"),
    ]
    return "; ".join(mark for mark in marks if mark)


def _listing(visit: Visit, page: int = 0) -> Letter:
    chat = visit.chat
    projects, page, turners = page_of(visit.agent.projects.all(), page, "projects")
    entries = [f"{each.name}\n{each.location}\n{_standing(chat, each)}".strip() for each in projects]
    rows = [
        [Button(label=f"{'● ' * (each.id == chat.project_id)}{each.name}", data=f"project:show:{each.id}")]
        for each in projects
    ]
    add = Button(label=tr("Add a project"), data="addproject:")
    return Letter(title=tr("Projects"), text="\n\n".join(entries), buttons=[*rows, *turners, [add]])


def card(agent: Agent, chat: Chat, project: Project) -> Letter:
    def offered(condition: object, label: str, verb: str) -> list[Button]:
        return [Button(label=label, data=f"project:{verb}:{project.id}")] if condition else []

    other, shared = project.id != chat.project_id, chat.also_sees.get(project.id)
    near = other and project.host == agent.projects.get(chat.project_id).host
    rows = [
        offered(other, tr("Switch to it"), "switch"),
        offered(near and shared is not Access.READ, tr("Also read it"), "read")
        + offered(near and shared is not Access.EDIT and not project.read_only, tr("Also edit it"), "edit")
        + offered(other and shared, tr("Stop seeing it"), "hide"),
        offered(project.trusted, tr("Distrust"), "distrust")
        + offered(not project.trusted, tr("Trust"), "trust")
        + offered(project.read_only, tr("Make editable"), "unlock")
        + offered(not project.read_only, tr("Make read-only"), "lock"),
        offered(True, tr("Rename"), "rename") + offered(project.id != DEFAULT_ID, tr("Remove"), "remove"),
        [Button(label=tr("‹ All projects"), data="projects:0")],
    ]
    return Letter(
        title=project.name,
        text=f"{project.location}\n{_standing(chat, project)}".strip(),
        note="" if project.trusted else tr("Until you trust it, its files count as other people's text."),
        buttons=[row for row in rows if row],
    )


def command(visit: Visit, argument: str) -> None:
    verb, location = first_word(argument)
    if not argument:
        visit.reply(_listing(visit))
    elif project := visit.agent.projects.named(argument):
        changes.switch(visit.agent, visit.chat, project)
        visit.reply(card(visit.agent, visit.chat, project))
    elif verb.lower() == "add":
        add(visit, location)
    else:
        raise Problem(
            tr(
                'There is no project "{argument}". /project lists them; /project add PATH adds one.',
                argument=argument,
            )
        )


def turn_page(visit: Visit, page: str) -> None:
    visit.redraw(_listing(visit, number(page)))


def add(visit: Visit, location: str) -> None:
    asking = [] if location else [("ask_for_text", {"request": tr(WHERE)})]
    visit.errand(tr("Add a project"), *asking, ("add_project", {"location": location}))


def change(visit: Visit, argument: str) -> str | None:
    verb, _, project_id = argument.partition(":")
    agent, project = visit.agent, visit.agent.projects.get(number(project_id))
    match verb:
        case "switch":
            changes.switch(agent, visit.chat, project)
        case "read" | "edit" | "hide":
            changes.share(agent, visit.chat, project, {"read": Access.READ, "edit": Access.EDIT}.get(verb))
        case "trust" | "distrust":
            project = agent.projects.change(project, trusted=verb == "trust")
        case "lock" | "unlock":
            project = agent.projects.change(project, read_only=verb == "lock")
        case "rename":
            asking = ("ask_for_text", {"request": tr("Send a new name for {name}.", name=project.name)})
            visit.errand(tr("Rename"), asking, ("rename_project", {"number": project.id}))
            return None
        case "remove":
            visit.redraw(_confirmation(project))
            return None
        case "forget":
            changes.remove(agent, project)
            visit.redraw(_listing(visit))
            return tr("Removed. The folder stays.")
    visit.redraw(card(agent, visit.chat, project))
    return None


def _confirmation(project: Project) -> Letter:
    text = tr("The folder stays. What was always allowed there is revoked, and its schedules stop.")
    return removal.card(
        project.name, text, yes=f"project:forget:{project.id}", no=f"project:show:{project.id}"
    )


def init(visit: Visit, wishes: str) -> None:
    if visit.agent.workspace_for(visit.chat).read_only:
        raise Problem(tr("This chat may only read for now. See /project, or end planning with /plan off."))
    prompt = Prompt(text=f"{INIT}\n{wishes}".strip(), at=time.time(), held=True)
    visit.say(prompt)


async def add_project(context: Context, location: str) -> Plan:
    async def perform() -> Result:
        return _shown(context, await changes.add(context.agent, location or errands.answer(context)))

    return Plan(Action(tr("Add a project"), Effect.NONE, location), perform)


async def rename_project(context: Context, number: int) -> Plan:
    async def perform() -> Result:
        projects = context.agent.projects
        return _shown(context, projects.rename(projects.get(number), errands.answer(context)))

    return Plan(Action(tr("Rename a project"), Effect.NONE), perform)


def _shown(context: Context, project: Project) -> Result:
    chat = context.agent.chats.current(context.chat.address)
    return Result(project.name, [card(context.agent, chat, project)])
