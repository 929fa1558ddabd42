"""The machines that the owner has added, each with the host key that they accepted."""

import base64
import hashlib
import re
from dataclasses import asdict, dataclass
from typing import Literal

from agent.core import Agent
from agent.errors import Problem
from agent.hosts.remote.targets import Endpoint, Server
from agent.language import tr

Login = Literal["own keys", "key", "password"]

_FACT = "ssh_machines"
_ADDRESS = re.compile(
    r"(?:ssh://)?(?:(\w[\w.@+-]*)@)?(?:(\w[\w.-]*)|\[([0-9a-f:.]+)\])(?::(\d{1,5}))?", re.I | re.A
)


@dataclass(frozen=True)
class Machine:
    name: str
    address: str
    host_key: str
    login: Login = "own keys"
    public_key: str = ""  # of the key that lodger made

    def secret(self, login: Login) -> str:
        return f"ssh:{self.name}:{login}"


def endpoint(address: str) -> Endpoint:
    match = _ADDRESS.fullmatch(address)
    if not match or not 0 < int(match[4] or 22) < 65536:
        raise Problem(tr("Write the address as user@host, user@host:port, or a name from ~/.ssh/config."))
    return Endpoint(match[2] or match[3], match[1] or "", int(match[4] or 0))


def fingerprint(public_key: str) -> str:
    """As `ssh-keygen -l` prints it."""
    kind, blob = public_key.split()[:2]
    digest = base64.b64encode(hashlib.sha256(base64.b64decode(blob)).digest()).decode().rstrip("=")
    return f"SHA256:{digest} ({kind})"


class Machines:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent

    def all(self) -> list[Machine]:
        return [Machine(**fields) for fields in self._agent.journal.recall(_FACT) or []]

    def find(self, name: str) -> Machine | None:
        return next((each for each in self.all() if each.name == name), None)

    def get(self, name: str) -> Machine:
        if machine := self.find(name):
            return machine
        raise Problem(
            tr('There is no machine named "{name}". /ssh lists them, and /ssh add adds one.', name=name)
        )

    def check_new(self, name: str) -> None:
        if not re.fullmatch(r"[a-z0-9][a-z0-9_.-]{0,31}", name):
            raise Problem(tr("A name has up to 32 letters, digits, dots and dashes: /ssh add NAME ADDRESS"))
        if self.find(name):
            raise Problem(
                tr(
                    "There is already a machine named {name}. Choose another: /ssh add NAME ADDRESS",
                    name=name,
                )
            )

    def save(self, machine: Machine) -> Machine:
        self._keep(sorted([*self._without(machine), machine], key=lambda each: each.name))
        return machine

    def remove(self, machine: Machine) -> None:
        """Projects go first, or the next machine of this name would inherit what they allow."""
        if names := [each.name for each in self._agent.projects.all() if each.host == f"ssh:{machine.name}"]:
            raise Problem(tr("Remove its projects first, with /project: {names}.", names=", ".join(names)))
        for secret in (machine.secret("key"), machine.secret("password")):
            if self._agent.secrets.get(secret):
                self._agent.secrets.put(secret, "")
        self._keep(self._without(machine))

    def server(self, name: str) -> Server:
        machine = self.get(name)
        secret = self._agent.secrets.get(machine.secret(machine.login))
        if machine.login != "own keys" and not secret:
            if machine.login == "key":
                raise Problem(
                    tr("The key for {name} is not stored. Set it again with /ssh {name}.", name=name)
                )
            raise Problem(
                tr("The password for {name} is not stored. Set it again with /ssh {name}.", name=name)
            )
        key, password = (secret, "") if machine.login == "key" else ("", secret)
        return Server(name, endpoint(machine.address), machine.host_key, key, password)

    def _without(self, machine: Machine) -> list[Machine]:
        return [each for each in self.all() if each.name != machine.name]

    def _keep(self, machines: list[Machine]) -> None:
        self._agent.journal.note(_FACT, [asdict(each) for each in machines])
