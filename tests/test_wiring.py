import gc
import inspect
import sys

from agent.toolbox import Tool
from lodger import features
from lodger.config import Config
from lodger.lazy import Later
from lodger.paths import Paths


def test_whatever_is_loaded_later_exists_and_takes_what_it_is_given(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("LODGER_HOME", str(tmp_path / "home"))
    for module in ("lodger.features", "lodger.features.privileged"):
        monkeypatch.setattr(f"{module}.on_phone", lambda: True)
    (paths := Paths.find()).state.mkdir(parents=True)
    app = features.assemble(paths, Config())

    assert len([inspect.signature(each) for each in gc.get_objects() if type(each) is Later]) > 50
    routes = app.desk._routes
    for handle in (*routes.buttons.values(), *(each.handle for each in routes.commands.values())):
        inspect.signature(handle).bind("visit", "argument")
    for tool in app.agent.toolbox._core.values():
        assert inspect.iscoroutinefunction(getattr(tool.function, "_function", tool.function)), tool.name
        assert "context" not in tool.arguments.model_fields, tool.name
    app.agent.journal.close()


def test_a_step_is_not_imported_until_its_arguments_are_wanted(tmp_path, monkeypatch):
    (tmp_path / "a_late_step.py").write_text("async def roll(dice, context, sides: int = 6): ...")
    monkeypatch.syspath_prepend(tmp_path)
    tool = Tool(Later("a_late_step", "roll", "the dice"))
    assert tool.name == "roll" and "a_late_step" not in sys.modules
    assert list(tool.arguments.model_fields) == ["sides"]
