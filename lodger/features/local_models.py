"""/local, and the provider of that name."""

import functools
from typing import TYPE_CHECKING

from agent.errors import Problem
from agent.language import phrase, tr
from agent.letters import Letter
from agent.local.provider import LocalProvider
from agent.toolbox import Context, Plan, Tool
from bot.handlers.visit import Visit
from lodger.app import App

if TYPE_CHECKING:
    from lodger.local.dialogue import Dialogue

BUTTONS_FACT = "local buttons"


def attach(app: App) -> None:
    agent = app.agent

    def tell(text: str) -> None:
        agent.outbox.post(app.address, Letter(text=text))

    provider = LocalProvider(agent, app.config.local, app.paths.state / "local-models", tell)

    @functools.cache
    def dialogue() -> "Dialogue":
        from lodger.local.dialogue import Dialogue

        return Dialogue(app, provider)

    async def local_models(context: Context, words: str) -> Plan:
        return await dialogue().plan(context, words)

    def local(visit: Visit, words: str) -> None:
        if agent.providers.named[provider.name] is not provider:
            raise Problem(
                tr("[providers.local] in the config file has taken this name. Rename that section.")
            )
        visit.errand(tr("Local models"), (local_models.__name__, {"words": words}))

    def tap(visit: Visit, tag: str) -> None:
        if not (words := (agent.journal.recall(BUTTONS_FACT) or {}).get(tag)):
            raise Problem(tr("This button no longer works."))
        local(visit, words)

    if provider.name not in agent.providers.named:
        agent.providers.add(provider)
    agent.toolbox.add_for_errands(Tool(local_models, housekeeping=True))
    app.tasks.append(provider.pick_up)
    app.desk.reporters.append(provider.status)
    app.desk.add_command("local", phrase("Get and manage models that run on this device"), local)
    app.desk.add_button("local", tap)
