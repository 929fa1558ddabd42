"""Projects and /plan."""

from agent import errands, leftovers, planning
from agent.actions import Action, Effect
from agent.language import tr
from agent.projects import changes, floor, turns
from agent.projects.guidance import Guidance
from agent.store.projects import Project
from agent.toolbox import Context, Plan, Result, Tool
from bot.handlers import planning as plan_handlers
from bot.handlers import projects as project_handlers
from lodger.app import App


def attach(app: App) -> None:
    hooks = app.agent.hooks
    hooks.guards.append(floor.guard)
    hooks.before_call += [turns.take, leftovers.try_again]
    hooks.instructions += [Guidance(app.agent).instructions, planning.instructions]
    app.agent.toolbox.add_for_errands(Tool(errands.ask_for_text), Tool(add_project), Tool(rename_project))
    app.desk.add(project_handlers.routes)
    app.desk.add(plan_handlers.routes)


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
    return Result(project.name, [project_handlers.card(context.agent, chat, project)])
