"""Heavy features keep their libraries in extras, which are installed on first use, after the owner's yes."""

from dataclasses import dataclass

from agent import errands
from agent.config import Mode
from agent.core import Agent
from agent.errors import Problem
from agent.language import phrase, tr
from agent.store.chats import Chat


@dataclass(frozen=True)
class Extra:
    name: str  # as in pyproject.toml
    purpose: str  # a `phrase`
    libraries: tuple[str, ...]

    @property
    def installed(self) -> bool:
        from importlib import metadata

        return all(any(metadata.distributions(name=library)) for library in self.libraries)


EXTRAS = {
    extra.name: extra
    for extra in (
        Extra("ssh", phrase("working on other machines over SSH"), ("asyncssh",)),
        Extra("images", phrase("drawing charts, and showing pictures to the model"), ("pillow",)),
        Extra(
            "llama", phrase("running local models without llama-server (it compiles)"), ("llama-cpp-python",)
        ),
        Extra("mcp", phrase("using MCP servers"), ("mcp", "pillow")),
        Extra("pdf", phrase("reading PDFs"), ("pypdf",)),
        Extra(
            "web",
            phrase("reading articles without their clutter"),
            ("readability-lxml", "lxml-html-clean", "markdownify"),
        ),
        Extra("voice", phrase("speaking in Microsoft's voices"), ("edge-tts",)),
    )
}


def named(name: str) -> Extra:
    if not (extra := EXTRAS.get(name.strip().lower())):
        raise Problem(
            tr("There is no extra named {name}. These exist: {names}.", name=name, names=", ".join(EXTRAS))
        )
    return extra


def require(agent: Agent, chat: Chat, name: str) -> None:
    """Call this before importing an extra's libraries. Without them, the owner gets a card."""
    if not (extra := named(name)).installed:
        offer(agent, chat, extra)
        raise Problem(
            tr(
                "This needs the {extra} extra, which is not installed. It can be tried again once the "
                "owner has added it, from the card or with /extras {extra}.",
                extra=extra.name,
            )
        )


def offer(agent: Agent, chat: Chat, extra: Extra) -> bool:
    """False if it is on offer, or being installed, already."""
    step = ("install_extra", {"name": extra.name})
    runs = filter(None, (agent.runs.unfinished(each.id) for each in agent.chats.unfinished_at(chat.address)))
    if any(
        (call.request.name, call.request.arguments) == step
        for run in runs
        for call in agent.calls.open(run.id)
    ):
        return False
    errands.start(agent, chat, tr("The {extra} extra", extra=extra.name), step, mode=Mode.ASK)
    return True


def listing() -> str:
    installed, missing = phrase("{name} (installed): {purpose}"), phrase("{name} (not installed): {purpose}")
    return "\n".join(
        tr(installed if extra.installed else missing, name=extra.name, purpose=tr(extra.purpose))
        for extra in EXTRAS.values()
    )
