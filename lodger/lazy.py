"""Wiring that costs no import until it is used."""

import functools
import importlib
import inspect
from collections.abc import Callable
from typing import Any


class Later:
    """Stands in for a module's function, as a handler, a hook or an errand's step. It gets `given` first."""

    def __init__(self, module: str, function: str, *given: object) -> None:
        self._module, self.__name__, self._given = module, function, given

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self._function(*arguments, **named)

    @property
    def __signature__(self) -> inspect.Signature:
        """A `Tool` checks its arguments against this."""
        return inspect.signature(self._function)

    @functools.cached_property
    def _function(self) -> Callable[..., Any]:
        return functools.partial(getattr(importlib.import_module(self._module), self.__name__), *self._given)
