"""The todo list, verification lines, /check and the map of the code."""

import functools
from typing import TYPE_CHECKING

from agent.actions import Action, Effect
from agent.language import phrase
from agent.store.runs import Run
from agent.toolbox import Context, Tool
from agent.working import todos
from agent.working.schema import schema
from lodger.app import App
from lodger.lazy import Later

if TYPE_CHECKING:
    from agent.working.verification import Verification

HANDLERS = "bot.handlers.checks"


def _tools() -> list[Tool]:
    from agent.working.symbols import find_symbol, repo_map

    return [Tool(todos.todo), Tool(repo_map), Tool(find_symbol)]


def attach(app: App) -> None:
    agent = app.agent
    agent.journal.migrate(schema)

    @functools.cache
    def verification() -> "Verification":
        from agent.working.verification import Verification

        agent.hooks.after_call.append((made := Verification(agent)).after_call)
        return made

    async def before_call(context: Context, action: Action) -> None:
        if action.effects & (Effect.EDIT | Effect.RUN) or action.language == "bash":
            await verification().before_call(context, action)

    def closing(run: Run) -> str:
        noted = agent.journal.value("SELECT 1 FROM evidence WHERE run_id = ?", run.id)
        return verification().closing(run) if noted else ""

    agent.hooks.before_call.append(before_call)
    agent.hooks.closing.append(closing)
    agent.hooks.progress.append(functools.partial(todos.shown, agent))
    agent.toolbox.add_group("coding", "todo list, repo map, find a symbol", _tools)
    for step in ("run_check", "report_checks", "suggest_checks"):
        agent.toolbox.add_for_errands(Tool(Later("agent.working.checks", step)))
    app.desk.add_command("check", phrase("Run the project's saved checks"), Later(HANDLERS, "check"))
    app.desk.add_button("checksave", Later(HANDLERS, "save"))
    app.desk.add_button("checkdrop", Later(HANDLERS, "remove"))
    app.desk.add_button("checkfix", Later(HANDLERS, "fix"))
