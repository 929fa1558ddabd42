"""Testing a key before it is kept, and a model for the doctor."""

import asyncio
import re
import time

from agent.errors import Problem
from agent.language import tr
from agent.messages import Message
from agent.providers.base import Request
from agent.providers.errors import Fault, ProviderError, Rejected
from agent.providers.provider import KEY_FORM, Provider

TRIAL_SECONDS = 90

_NOT_FOR_CHAT = re.compile(r"embed|whisper|tts|transcribe|audio|image|dall-e|moderation|guard|realtime")


async def adopt(provider: Provider, key: str, model: str = "", chats: bool = True) -> str:
    """Store `key` if a model answers to it, and return that model's id. `model` is the one to prefer.

    A key that is not for `chats` only has to list the models.
    """
    if not KEY_FORM.fullmatch(key):
        raise Problem(tr("That is not a key: it is empty, or holds a space or an unusual character."))
    try:
        async with asyncio.timeout(TRIAL_SECONDS):
            model = await _try(provider.with_key(key), model, chats)
    except TimeoutError:
        raise Problem(
            tr("{provider} did not answer, so the key is not saved.", provider=provider.name)
        ) from None
    except ProviderError as error:
        if error.rejected is Rejected.KEY:
            raise Problem(
                tr("{provider} rejected that key, so it is not saved.", provider=provider.name)
            ) from None
        if error.fault is Fault.QUOTA and not provider.has_key:
            provider.store_key(key)
            raise Problem(tr("The key is saved, but it cannot be used yet. {error}", error=error)) from None
        raise Problem(tr("The key is not saved, as its test failed. {error}", error=error)) from None
    provider.store_key(key)
    return model


async def usual_model(provider: Provider) -> str:
    """The default model, unless the provider's list shows that it is gone."""
    try:
        listed = [model.id for model in await provider.models()]
    except ProviderError as error:
        if error.rejected is Rejected.KEY or not provider.default_model:
            raise
        listed = []
    default = provider.default_model
    stem = default.removeprefix("~").removesuffix("latest")  # A list may give only an alias's dated names.
    if default and (not listed or any(stem in each for each in listed)):
        return default
    if not listed:
        raise Problem(
            tr(
                "{provider} lists no models. Set its default_model in the config file.",
                provider=provider.name,
            )
        )
    return next((each for each in listed if not _NOT_FOR_CHAT.search(each)), listed[0])


async def _try(trial: Provider, model: str, chats: bool) -> str:
    """Some providers list their models to anyone, so only an answer proves a key."""
    try:
        if chats:
            await _greet(trial, model := model or await usual_model(trial))
        else:
            await trial.models()
    finally:
        await trial.close()
    return model


async def _greet(provider: Provider, model: str) -> None:
    hello = [Message(role="user", text="Say OK.")]
    await provider.reply(Request(model, f"{provider.name}/{model}", "Be brief.", hello, []), lambda _: None)


async def check(provider: Provider, model: str) -> float | str:
    """The seconds that an answer took, or else the name of the `Rejected` or `Fault` that prevented it."""
    started = time.monotonic()
    try:
        await _greet(provider, model)
    except ProviderError as error:
        return (error.rejected or error.fault).name
    return time.monotonic() - started
