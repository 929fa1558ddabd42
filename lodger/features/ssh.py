"""Projects on other machines or in proot-distro containers."""

import functools
from collections.abc import Callable

from agent import leftovers
from agent.hosts import Host
from agent.hosts.remote.machines import Machines
from agent.hosts.remote.targets import Distro, Target
from agent.workers import Worker
from bot.handlers.ssh import routes
from lodger.app import App


def attach(app: App) -> None:
    agent, worker = app.agent, Worker("agent.hosts.remote.shells")

    def distro(name: str) -> Distro:
        return Distro(name, tuple(agent.secrets.child_environment().items()))

    def host(kind: str, target: Callable[[str], Target], name: str) -> Host:
        from agent.hosts.remote.host import RemoteHost

        abandon = functools.partial(leftovers.end, agent, f"{kind}:{name}")
        return RemoteHost(worker, functools.partial(target, name), abandon)

    agent.hosts.register("ssh", functools.partial(host, "ssh", Machines(agent).server))
    agent.hosts.register("proot", functools.partial(host, "proot", distro))
    steps = ("add_machine", "review_host_key", "choose_login", "try_login")
    agent.toolbox.defer_for_errands("agent.hosts.remote.setup", *steps, housekeeping=True)
    app.desk.add(routes)
