"""The letters of /local. Each button stands for the words of a /local command."""

import shutil
import zlib
from collections.abc import Sequence

from agent.language import phrase, tr, trn
from agent.letters import Button, Letter
from agent.local import fit
from agent.local.hub import File
from agent.local.library import Model, name_for
from agent.local.server import missing_runtime
from agent.text import lines, printable
from lodger.app import App
from lodger.features.local_models import BUTTONS_FACT
from lodger.storage import size_text

REMEMBERED_BUTTONS = 200
MOST_FILES = 30
SPARE_BYTES = 500_000_000  # Android and the journal both need room.

# Both are under Apache-2.0, need no sign-in, and have tools in their own templates.
RECOMMENDED = (
    (
        "unsloth/Qwen3-4B-Instruct-2507-GGUF/Qwen3-4B-Instruct-2507-Q4_K_M.gguf",
        2_497_281_120,
        phrase("the better one, and it answers without thinking first"),
    ),
    (
        "unsloth/Qwen3-1.7B-GGUF/Qwen3-1.7B-Q4_K_M.gguf",
        1_107_409_472,
        phrase("for less memory and simple tasks"),
    ),
)


class Cards:
    def __init__(self, app: App) -> None:
        self._journal, self._settings, self._state = app.agent.journal, app.config.local, app.paths.state

    def button(self, label: str, words: str) -> Button:
        """The words are longer than a button's data may be."""
        tag = f"{zlib.crc32(words.encode()):08x}"
        others = [each for each in (self._journal.recall(BUTTONS_FACT) or {}).items() if each[0] != tag]
        with self._journal.transaction(durable=False):
            self._journal.note(BUTTONS_FACT, dict([*others[-REMEMBERED_BUTTONS:], (tag, words)]))
        return Button(label=label, data=f"local:{tag}")

    def room(self) -> int:
        return max(shutil.disk_usage(self._state).free - SPARE_BYTES, 0)

    def overview(self, models: Sequence[Model], loaded: str) -> Letter:
        have = {model.name for model in models}
        offers = [(name_for(offer[0]), *offer) for offer in RECOMMENDED if name_for(offer[0]) not in have]
        text = lines(
            *(f"{model.name}: {_state(model, loaded)}" for model in models),
            "" if models else tr("There are none yet."),
            "\n" + tr("Recommended:") if offers else "",
            *(f"{name} ({self._verdict(size)}): {tr(why)}" for name, _, size, why in offers),
        )
        buttons = [self.button(model.name, f"show {model.name}") for model in models]
        buttons += [
            self.button(tr("Download {name}", name=name), f"get {source}") for name, source, *_ in offers
        ]
        usage = tr("/local search WORDS looks on Hugging Face. /local add PATH takes a GGUF file of yours.")
        note = lines(self._device(), usage, missing_runtime(self._settings))
        return Letter(title=tr("Local models"), text=text, note=note, buttons=[[each] for each in buttons])

    def model(self, model: Model, loaded: str = "") -> Letter:
        needed = size_text(fit.memory_needed(model.size, self._settings.context))
        text = lines(
            _state(model, loaded),
            tr(
                "It needs about {size} of memory: {verdict}.",
                size=needed,
                verdict=tr(fit.judge(model.size, self._settings.context)),
            ),
            printable(model.source or model.path),
        )
        buttons = [self.button(tr("Remove"), f"remove {model.name}")]
        if model.ready:
            buttons.insert(0, self.button(tr("Use in this chat"), f"use {model.name}"))
        elif model.source:
            buttons.insert(0, self.button(tr("Resume"), f"get {model.source}"))
        note = missing_runtime(self._settings)
        return Letter(title=f"local/{model.name}", text=text, note=note, buttons=[buttons])

    def found(self, repositories: Sequence[tuple[str, int]]) -> Letter:
        text = lines(
            *(
                trn("{name} ({n:,} download)", "{name} ({n:,} downloads)", downloads, name=name)
                for name, downloads in repositories
            )
        )
        buttons = [[self.button(name, f"get {name}")] for name, _ in repositories]
        return Letter(
            title=tr("GGUF models"), text=text or tr("Nothing matches. Try fewer words."), buttons=buttons
        )

    def files(self, files: Sequence[File]) -> Letter:
        shown, advice = files[:MOST_FILES], tr("Q4_K_M is the usual balance of size and quality.")
        text = lines(*(f"{printable(file.path)}: {self._verdict(file.size)}" for file in shown))
        buttons = [[self.button(f"{f.path} ({size_text(f.size)})", f"get {f.source}")] for f in shown]
        more = tr("These are the smallest of {total}.", total=len(files)) if len(files) > MOST_FILES else ""
        note = lines(more, self._device(), advice)
        return Letter(title=files[0].repository, text=text, note=note, buttons=buttons)

    def _verdict(self, size: int) -> str:
        verdict = (
            tr(fit.judge(size, self._settings.context)) if size <= self.room() else tr("no room on the disk")
        )
        return f"{size_text(size)}, {verdict}"

    def _device(self) -> str:
        return tr(
            "This device has {memory} of memory and room for {room}.",
            memory=size_text(fit.memory()),
            room=size_text(self.room()),
        )


def _state(model: Model, loaded: str) -> str:
    if not model.ready:
        return tr("not fully downloaded") if model.source else tr("its file is missing")
    remarks = [tr("in memory") * (model.name == loaded), tr("cannot use tools") * model.drops_tools]
    return ", ".join(filter(None, [size_text(model.size), *remarks]))
