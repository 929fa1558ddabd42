"""Projects and /plan."""

from agent import errands, leftovers, planning
from agent.language import phrase
from agent.projects import floor, turns
from agent.projects.guidance import Guidance
from agent.toolbox import Tool
from lodger.app import App
from lodger.lazy import Later

HANDLERS = "bot.handlers.projects"
PLANS = "bot.handlers.planning"


def attach(app: App) -> None:
    hooks = app.agent.hooks
    hooks.guards.append(floor.guard)
    hooks.before_call += [turns.take, leftovers.try_again]
    hooks.instructions += [Guidance(app.agent).instructions, planning.instructions]
    app.agent.toolbox.add_for_errands(Tool(errands.ask_for_text))
    for step in ("add_project", "rename_project"):
        app.agent.toolbox.add_for_errands(Tool(Later(HANDLERS, step)))
    app.desk.add_command("project", phrase("List, add and switch projects"), Later(HANDLERS, "command"))
    app.desk.add_command("init", phrase("Write this project's AGENTS.md"), Later(HANDLERS, "init"))
    app.desk.add_button("projects", Later(HANDLERS, "turn_page"))
    app.desk.add_button("addproject", Later(HANDLERS, "add"))
    app.desk.add_button("project", Later(HANDLERS, "change"))
    app.desk.add_command("plan", phrase("Work out a plan, changing nothing"), Later(PLANS, "plan"))
    app.desk.add_button("planyes", Later(PLANS, "approve"))
    app.desk.add_button("planno", Later(PLANS, "deny"))
