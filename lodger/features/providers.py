"""/key, and keeping a ChatGPT sign-in fresh. The logic is imported when it is used."""

import functools
from typing import TYPE_CHECKING, Literal

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import phrase, tr
from agent.letters import Letter
from agent.toolbox import Context, Plan, Tool
from bot.handlers.visit import Routes, Visit
from lodger.app import App

if TYPE_CHECKING:
    from agent.key_entry import Steps
    from agent.providers.chatgpt import SignIn

routes = Routes()


def attach(app: App) -> None:
    providers = app.agent.providers.named

    @functools.cache
    def sign_in(name: str) -> "SignIn":
        from agent.providers.chatgpt import SignIn

        return SignIn(app.agent, providers[name], app.config.network)

    @functools.cache
    def steps() -> "Steps":
        from agent.key_entry import Steps

        return Steps(app.agent, sign_in)

    async def renew(name: str, rejected: str) -> None:
        await sign_in(name).renew(rejected)

    async def manage_key(context: Context, step: Literal["listen", "test", "remove"], name: str) -> Plan:
        perform = functools.partial(getattr(steps(), step), context, providers[name])
        return Plan(Action(tr("Key"), Effect.NONE, name), perform)

    for name, provider in providers.items():
        if provider.config.sign_in_url:
            provider.renew = functools.partial(renew, name)
    app.agent.toolbox.add_for_errands(Tool(manage_key, housekeeping=True))
    app.desk.add(routes)


@routes.command("key", phrase("Give a provider its key, or sign in to ChatGPT"))
def key(visit: Visit, argument: str) -> None:
    from agent import key_entry

    visit.reply(key_entry.command(visit.agent, visit.chat, argument))


routes.button("key")(key)


@routes.button("keyfor")
def accept_key(visit: Visit, choice: str) -> None:
    from agent import key_entry

    key_entry.accept(visit.agent, visit.chat, choice)
    visit.redraw(Letter(text=tr("Testing the key.") if " " in choice else tr("Discarded.")))


@routes.button("keyuse")
def use_model(visit: Visit, name: str) -> None:
    if not (model := visit.agent.journal.recall(f"first model {name}")):
        raise Problem(tr("This button no longer works."))
    visit.agent.chats.change(visit.chat, model=f"{name}/{model}")
    visit.redraw(
        Letter(text=tr("This chat now uses {name}/{model}. /model picks another.", name=name, model=model))
    )
