"""Giving a provider its key, or its sign-in, from the chat."""

import asyncio
import contextlib
import hashlib
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from agent import errands, redirects, secret_entry
from agent.core import Agent
from agent.errors import Problem
from agent.language import phrase, tr
from agent.letters import Address, Button, Letter, in_rows
from agent.providers import keys, split_model
from agent.providers.provider import Provider
from agent.store.chats import Chat
from agent.toolbox import Context, Result

if TYPE_CHECKING:
    from agent.providers.chatgpt import SignIn

# How each preset's keys begin. The owner still confirms, so no key goes to a server on a guess.
BEGINNINGS = {
    "anthropic": "sk-ant-",
    "openrouter": "sk-or-",
    "openai": "sk-(proj|svcacct)-",
    "deepseek": "sk-[0-9a-f]{32}$",
    "groq": "gsk_",
    "xai": "xai-",
    "gemini": "AIza",
    "pollinations": "sk_",
}
NOT_A_PROVIDERS = phrase(
    "That looked like a bot token, so I took it out of the chat and no model saw it. "
    "To move lodger to another bot, run `lodger setup`."
)


def _takers(agent: Agent) -> list[Provider]:
    return [provider for provider in agent.providers.named.values() if provider.takes_key]


def _named(agent: Agent, name: str) -> Provider:
    name, _ = split_model(f"{name}/any", [provider.name for provider in _takers(agent)])
    provider = agent.providers.named[name]
    if provider.config.api_key:
        raise Problem(
            tr(
                "The key of {name} is written in the config file, and that one wins. Remove it there.",
                name=name,
            )
        )
    return provider


def _typed(provider: Provider) -> str:
    """The name of what the owner sent, until it is tested."""
    return f"typed for {provider.name}"


def command(agent: Agent, chat: Chat, argument: str) -> Letter | None:
    match argument.lower().split():
        case []:
            buttons = [
                Button(
                    label=("✓ " * each.has_key)
                    + (tr("Continue with ChatGPT") if each.config.sign_in_url else each.name),
                    data=f"key:{each.name}",
                )
                for each in _takers(agent)
            ]
            note = tr("✓ has one. /key NAME remove forgets it.")
            return Letter(
                title=tr("Keys"),
                text=tr("Which provider is the key for?"),
                note=note,
                buttons=in_rows(buttons, 3),
            )
        case [name]:
            _ask(agent, chat, _named(agent, name))
        case [name, "remove"]:
            errands.start(agent, chat, tr("Key"), _step("remove", _named(agent, name)))
        case _:
            raise Problem(tr("Send /key, /key NAME or /key NAME remove."))
    return None


def _step(step: str, provider: Provider) -> tuple[str, dict[str, str]]:
    return "manage_key", {"step": step, "name": provider.name}


def _ask(agent: Agent, chat: Chat, provider: Provider) -> None:
    request, first = (
        tr(
            "Send your key for {provider} ({base_url}).",
            provider=provider.name,
            base_url=provider.config.base_url,
        ),
        [],
    )
    if provider.config.sign_in_url:
        request = tr(
            "If the browser ends on a page that does not load, copy that page's address and send it here."
        )
        first = [_step("listen", provider)]
    asking = ("ask_secret", {"name": _typed(provider), "request": request})
    errands.start(agent, chat, tr("Key"), *first, asking, _step("test", provider))


def offer(agent: Agent, address: Address, key: str, name: str) -> None:
    """For a key that came unasked. `name` is its provider, if the owner said."""
    agent.secrets.hide(key)
    if secret_entry.BOT_TOKEN.fullmatch(key):
        return agent.outbox.post(address, Letter(text=tr(NOT_A_PROVIDERS)))
    tag = hashlib.sha256(key.encode()).hexdigest()[:8]
    agent.secrets.put(f"offered {tag}", key)
    with contextlib.suppress(Problem):  # With no name or a wrong one, the buttons ask.
        return accept(agent, agent.chats.current(address), f"{tag} {name}")
    takers = [each.name for each in _takers(agent) if not each.config.sign_in_url]
    likely = [each for each in takers if each in BEGINNINGS and re.match(BEGINNINGS[each], key)]
    buttons = [Button(label=each, data=f"keyfor:{tag} {each}") for each in likely or takers]
    text = tr("That looked like a key, so I took it out of the chat and no model saw it. Use it for:")
    discard = Button(label=tr("Discard"), data=f"keyfor:{tag}")
    return agent.outbox.post(address, Letter(text=text, buttons=[*in_rows(buttons, 3), [discard]]))


def accept(agent: Agent, chat: Chat, choice: str) -> None:
    """`choice` is an offered key's tag, then its provider unless the key is to be discarded."""
    tag, chosen, name = choice.partition(" ")
    if not (key := agent.secrets.get(f"offered {tag}")):
        raise Problem(tr("I no longer hold that key. Send it again."))
    if chosen:
        provider = _named(agent, name)
        agent.secrets.put(_typed(provider), key)
        errands.start(agent, chat, tr("Key"), _step("test", provider))
    agent.journal.after_commit(lambda: agent.secrets.put(f"offered {tag}", ""))


class Steps:
    def __init__(self, agent: Agent, sign_in: Callable[[str], "SignIn"]) -> None:
        self._agent, self._sign_in = agent, sign_in
        self._listener: asyncio.Server | None = None

    async def test(self, context: Context, provider: Provider) -> Result:
        typed = self._agent.secrets.get(_typed(provider))
        in_use, _, model = self._agent.chats.current(context.chat.address).model.partition("/")
        try:
            if provider.config.sign_in_url:
                await self._sign_in(provider.name).finish(typed)
                text, model = tr("Signed in to ChatGPT."), ""
                with contextlib.suppress(Problem):
                    model = await keys.usual_model(provider)
            else:
                model = await keys.adopt(provider, typed, model if in_use == provider.name else "")
                text = tr("The key for {provider} works, and is saved.", provider=provider.name)
        finally:
            self._agent.secrets.put(_typed(provider), "")
            self._stop_listening(provider)
        self._agent.journal.note(f"first model {provider.name}", model)
        use = [
            [
                Button(
                    label=tr("Use {model}", model=f"{provider.name}/{model}"), data=f"keyuse:{provider.name}"
                )
            ]
        ]
        return Result(text, [Letter(text=text, buttons=use if model and in_use != provider.name else [])])

    async def remove(self, context: Context, provider: Provider) -> Result:
        if provider.config.sign_in_url:
            await self._sign_in(provider.name).sign_out()
            return Result(tr("Signed out of ChatGPT."))
        provider.store_key("")
        rest = (
            tr("The one in the environment applies now.")
            if provider.has_key
            else tr("It works until you revoke it.")
        )
        return Result(tr("I forgot the stored key for {provider}. {rest}", provider=provider.name, rest=rest))

    async def listen(self, context: Context, provider: Provider) -> Result:
        """A browser on this device comes back by itself, and that answers the card of the next step."""
        agent, sign_in = self._agent, self._sign_in(provider.name)

        def accept(target: str) -> bool:
            with agent.journal.transaction():
                return sign_in.expects(target) and secret_entry.give(agent, _typed(provider), target)

        self._stop_listening(provider)
        self._listener = await redirects.catch(accept)
        asyncio.get_running_loop().call_later(secret_entry.ENTRY_MINUTES * 60, self._listener.close)
        link = sign_in.begin(self._listener.sockets[0].getsockname()[1])
        label = tr("Continue with ChatGPT")
        return Result("The link is sent.", [Letter(markdown=f"[{label}]({link})")])

    def _stop_listening(self, provider: Provider) -> None:
        if self._listener and provider.config.sign_in_url:
            self._listener.close()
