"""The models that the owner has. Whether one is ready is up to its file, so a kill cannot make that wrong."""

import os
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from agent.errors import Problem
from agent.files import save
from agent.language import tr
from agent.local.provider import MODELS_FACT
from agent.store.journal import Journal

LONGEST_TEMPLATE = 200_000


@dataclass(frozen=True)
class Model:
    name: str
    path: str
    size: int
    # owner/repository/file on the hub; empty for the owner's own file, which is never deleted
    source: str = ""
    drops_tools: bool = False  # as found when it was last loaded

    @property
    def ready(self) -> bool:
        return os.access(self.path, os.R_OK)


def name_for(file: str) -> str:
    return re.sub(r"[^a-z0-9._]+", "-", Path(file).stem.lower()).strip("-.")[:80] or "model"


class Library:
    def __init__(self, journal: Journal, folder: Path, on_change: Callable[[], None]) -> None:
        self._journal, self.folder, self._on_change = journal, folder, on_change

    def all(self) -> list[Model]:
        return [Model(**fields) for fields in self._journal.recall(MODELS_FACT) or []]

    def get(self, name: str) -> Model:
        models = {model.name: model for model in self.all()}
        if not (model := models.get(name.lower().removeprefix("local/"))):
            known = tr("These exist: {names}.", names=", ".join(models)) if models else tr("/local gets one.")
            raise Problem(tr('There is no local model named "{name}". {known}', name=name, known=known))
        return model

    def put(self, model: Model) -> None:
        for other in self.all():
            if (
                other.name == model.name
                and other.ready
                and (other.path, other.source) != (model.path, model.source)
            ):
                raise Problem(
                    tr("Another model is named {name}. First: /local remove {name}", name=model.name)
                )
        self._keep([*self._others(model), model])

    def point_at(self, path: Path) -> Model:
        if _start_of(path, 4) != b"GGUF":
            raise Problem(tr("{path} is not a GGUF file.", path=path))
        self.put(model := Model(name_for(path.name), str(path), path.stat().st_size))
        return model

    def remove(self, model: Model) -> None:
        for file in [*self.parts(model), self.template(model), *([Path(model.path)] if model.source else [])]:
            file.unlink(missing_ok=True)
        self._keep(self._others(model))

    def parts(self, model: Model) -> list[Path]:
        return list(self.folder.glob(f"{model.name}@*.part"))

    def template(self, model: Model) -> Path:
        """If this file exists, it replaces the model's own chat template."""
        return self.folder / f"{model.name}.jinja"

    def set_template(self, model: Model, source: Path | None) -> None:
        if source:
            content = _start_of(source, LONGEST_TEMPLATE + 1)
            if len(content) > LONGEST_TEMPLATE or b"messages" not in content or b"{%" not in content:
                raise Problem(tr("{source} is not a Jinja chat template, saved as UTF-8.", source=source))
            save(self.template(model), content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n"))
        else:
            self.template(model).unlink(missing_ok=True)
        self.put(replace(model, drops_tools=False))

    def _others(self, model: Model) -> list[Model]:
        return [other for other in self.all() if other.name != model.name]

    def _keep(self, models: list[Model]) -> None:
        with self._journal.transaction():
            self._journal.note(MODELS_FACT, sorted(map(asdict, models), key=lambda fields: fields["name"]))
            self._on_change()


def _start_of(path: Path, size: int) -> bytes:
    if not path.is_file():
        raise Problem(tr("There is no file at {path}.", path=path))
    with path.open("rb") as file:
        return file.read(size)
