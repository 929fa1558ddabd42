"""/key, and keeping a ChatGPT sign-in fresh. The logic is imported when it is used."""

import functools
from typing import TYPE_CHECKING, Literal

from agent.actions import Action, Effect
from agent.language import phrase, tr
from agent.toolbox import Context, Plan, Tool
from lodger.app import App
from lodger.lazy import Later

if TYPE_CHECKING:
    from agent.key_entry import Steps
    from agent.providers.chatgpt import SignIn

HANDLERS = "bot.handlers.keys"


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
    app.desk.add_command(
        "key", phrase("Give a provider its key, or sign in to ChatGPT"), Later(HANDLERS, "key")
    )
    app.desk.add_button("key", Later(HANDLERS, "key"))
    app.desk.add_button("keyfor", Later(HANDLERS, "accept_key"))
    app.desk.add_button("keyuse", Later(HANDLERS, "use_model"))
