"""From the words after /local to a plan."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import phrase, tr
from agent.letters import Letter
from agent.local.hub import Hub, split_source
from agent.local.provider import LocalProvider
from agent.text import first_word
from agent.toolbox import Context, Plan, Result
from lodger.app import App
from lodger.local.cards import Cards
from lodger.local.downloads import Downloads
from lodger.storage import size_text

FOUND = 8
USAGE = phrase(
    "/local takes: search WORDS, get OWNER/REPOSITORY, add PATH, NAME, use NAME, template NAME PATH, "
    "remove NAME or unload."
)


class Dialogue:
    def __init__(self, app: App, provider: LocalProvider) -> None:
        self._agent, self._library, self._keeper = app.agent, provider.library, provider.keeper
        self._hub, self._cards = Hub(app.config.local.hub_url, app.config.network), Cards(app)
        self._downloads = Downloads(app, self._hub, self._library, self._cards)

    async def plan(self, context: Context, words: str) -> Plan:
        verb, rest = first_word(words)
        verb = verb.lower()
        if verb == "get" and rest:
            return await self._get(context, rest)
        if verb == "remove" and rest:
            return self._remove(rest)
        return _answering(lambda: self._answer(context, verb, rest))

    async def _answer(self, context: Context, verb: str, rest: str) -> Letter:
        library, cards = self._library, self._cards
        match verb, bool(rest):
            case "" | "list", False:
                return cards.overview(library.all(), self._keeper.loaded)
            case "search", True:
                return cards.found(await self._hub.search(rest, FOUND))
            case "add", True:
                return cards.model(library.point_at(self._path(rest)))
            case "use", True:
                name = f"local/{library.get(rest).name}"
                self._agent.chats.change(self._agent.chats.current(context.chat.address), model=name)
                return Letter(text=tr("This chat now uses {name}. /model default goes back.", name=name))
            case "template", True:
                return await self._set_template(*first_word(rest))
            case "unload", False:
                await self._keeper.unload()
                return Letter(text=tr("No local model is in memory now."))
            case "show", True:
                return cards.model(library.get(rest), self._keeper.loaded)
            case _, False if verb.removeprefix("local/") in {model.name for model in library.all()}:
                return cards.model(library.get(verb), self._keeper.loaded)
        raise Problem(tr(USAGE))

    async def _get(self, context: Context, words: str) -> Plan:
        source = words.removesuffix(" metered")
        repository, path = split_source(source)
        files = await self._hub.files(repository)
        if not files:
            raise Problem(tr("{repository} has no model in a single GGUF file.", repository=repository))
        if chosen := next((file for file in files if file.path.lower() == path.lower()), None):
            return self._downloads.plan(context, chosen, metered=source != words)
        if path:
            raise Problem(
                tr(
                    "{repository} has no whole model named {path}. See /local get {repository}",
                    repository=repository,
                    path=path,
                )
            )

        async def listing() -> Letter:
            return self._cards.files(files)

        return _answering(listing)

    def _remove(self, name: str) -> Plan:
        model = self._library.get(name)

        async def perform() -> str:
            await self._unload(model.name)
            if model.name in self._downloads.running:
                raise Problem(tr("{name} is being downloaded. Stop that first.", name=model.name))
            self._library.remove(model)
            if model.source:
                return tr("Removed {name}.", name=model.name)
            return tr("Removed {name}. Its file is still where it was.", name=model.name)

        subject, deletes = f"{model.name} ({size_text(model.size)})", bool(model.source)
        return Plan(Action(tr("Remove a model"), Effect.NONE, subject=subject, always_asks=deletes), perform)

    async def _set_template(self, name: str, path: str) -> Letter:
        if not path:
            raise Problem(tr("Send /local template NAME PATH, or /local template NAME none for its own."))
        model, own = self._library.get(name), path.lower() == "none"
        self._library.set_template(model, None if own else self._path(path))
        await self._unload(model.name)
        if own:
            return Letter(text=tr("{name} now uses its own template.", name=model.name))
        return Letter(text=tr("{name} now uses a copy of that template.", name=model.name))

    async def _unload(self, name: str) -> None:
        if self._keeper.loaded == name:
            await self._keeper.unload()

    def _path(self, written: str) -> Path:
        return Path(self._agent.workspace.root, Path(written.strip("\"'“”")).expanduser()).resolve()


def _answering(answer: Callable[[], Awaitable[Letter]]) -> Plan:
    async def perform() -> Result:
        return Result("Shown.", [await answer()])

    return Plan(Action(tr("Local models"), Effect.NONE), perform)
