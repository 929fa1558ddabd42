"""Finding a host by its spec: "local", or a kind and a name such as "ssh:laptop" or "proot:debian"."""

from collections.abc import Callable

from agent.errors import Problem
from agent.hosts import Host
from agent.language import tr
from agent.store.projects import LOCAL


def file_system(spec: str) -> str:
    """The same for hosts that can reach the same files. Only SSH leaves this machine."""
    return spec if spec.startswith("ssh:") else LOCAL


class Hosts:
    def __init__(self, local: Host) -> None:
        self._factories: dict[str, Callable[[str], Host]] = {}
        self._made = {LOCAL: local}

    def register(self, kind: str, factory: Callable[[str], Host]) -> None:
        """The factory takes the text after the colon, once for each spec, and must not connect yet."""
        self._factories[kind] = factory

    @property
    def kinds(self) -> list[str]:
        return list(self._factories)

    def get(self, spec: str) -> Host:
        if spec not in self._made:
            kind, _, name = spec.partition(":")
            if kind not in self._factories:
                raise Problem(tr('There is no kind of host named "{kind}" here.', kind=kind))
            self._made[spec] = self._factories[kind](name)
        return self._made[spec]
