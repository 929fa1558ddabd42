"""A download as an errand's step. It can safely run twice, so the agent takes it up again after a kill."""

import time
from pathlib import Path

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.events import Working
from agent.language import tr
from agent.letters import Letter
from agent.local import fit
from agent.local.hub import File, Hub, length
from agent.local.library import Library, Model, name_for
from agent.steps.progress import progress
from agent.toolbox import Context, Plan, Result
from lodger.app import App
from lodger.local.cards import Cards
from lodger.local.metered import Metered, NetworkGuard
from lodger.storage import size_text

PROGRESS_SECONDS = 3


class Downloads:
    def __init__(self, app: App, hub: Hub, library: Library, cards: Cards) -> None:
        self._app, self._agent, self._settings = app, app.agent, app.config.local
        self._hub, self._library, self._cards = hub, library, cards
        self.running: set[str] = set()

    def plan(self, context: Context, file: File, metered: bool) -> Plan:
        name = name_for(file.path)
        model = Model(name, str(self._library.folder / f"{name}.gguf"), file.size, file.source)
        # Named by its hash, so that a file that changed on the hub is never joined to the old one's start.
        part = self._library.folder / f"{name}@{file.sha256[:12]}.part"
        if (missing := file.size - length(part)) > (room := self._cards.room()) and not model.ready:
            raise Problem(
                tr(
                    "It needs {needed} of disk, and there is room for {room}.",
                    needed=size_text(missing),
                    room=size_text(room),
                )
            )

        async def perform() -> Result:
            if name in self.running:
                raise Problem(tr("{name} is being downloaded already.", name=name))
            self._library.put(model)
            self.running.add(name)
            try:
                if not model.ready:
                    await self._fetch(context, file, model, part, metered)
            except (Problem, OSError) as error:
                return Result(str(error), [self._interrupted(model, error)], failed=True)
            finally:
                self.running.remove(name)
            done = {"title": tr("Downloaded and checked: local/{name}", name=name), "notify": True}
            return Result("Downloaded.", [self._cards.model(model).model_copy(update=done)])

        too_large = fit.judge(file.size, self._settings.context) is fit.Fit.NO and not part.exists()
        risk = tr("It is too large for this device's memory.") if too_large else None
        return Plan(
            Action(tr("Download"), Effect.NONE, subject=name, risk=risk, always_asks=too_large), perform
        )

    async def _fetch(self, context: Context, file: File, model: Model, part: Path, metered: bool) -> None:
        guard, next_card = NetworkGuard(self._app, waived=metered), 0.0

        async def attend() -> None:
            nonlocal next_card
            await guard.check(size_text(file.size - length(part)))
            if time.monotonic() >= next_card and (done := length(part)):
                next_card = time.monotonic() + PROGRESS_SECONDS
                self._show(
                    context,
                    tr("{percent}% of {size}", percent=done * 100 // file.size, size=size_text(file.size)),
                )

        self._library.folder.mkdir(exist_ok=True)
        for stale in set(self._library.parts(model)) - {part}:
            stale.unlink()
        await attend()
        await self._hub.download(file, part, attend)
        part.replace(model.path)
        self._library.put(model)  # It can now be listed as ready.

    def _show(self, context: Context, text: str) -> None:
        run = self._agent.runs.get(context.call.run_id)
        card = progress(self._agent, run).model_copy(update={"title": tr("Downloading"), "text": text})
        self._agent.emit(Working(context.chat, run.progress_key, card, text))

    def _interrupted(self, model: Model, error: Exception) -> Letter:
        buttons = [self._cards.button(tr("Resume"), f"get {model.source}")]
        if isinstance(error, Metered):
            buttons.append(self._cards.button(tr("Use this network"), f"get {model.source} metered"))
        return Letter(title=model.name, text=str(error), buttons=[buttons], notify=True)
