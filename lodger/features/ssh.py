"""Projects on other machines or in proot-distro containers."""

import functools
from collections.abc import Callable

from agent import leftovers
from agent.hosts import Host
from agent.hosts.remote.machines import Machines
from agent.hosts.remote.targets import Distro, Target
from agent.language import phrase
from agent.toolbox import Tool
from agent.workers import Worker
from lodger.app import App
from lodger.lazy import Later

HANDLERS = "bot.handlers.ssh"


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
    for step in ("add_machine", "review_host_key", "choose_login", "try_login"):
        agent.toolbox.add_for_errands(Tool(Later("agent.hosts.remote.setup", step), housekeeping=True))
    app.desk.add_command("ssh", phrase("Other machines to work on"), Later(HANDLERS, "ssh"))
    app.desk.add_button("addmachine", Later(HANDLERS, "add"))
    app.desk.add_button("ssh", Later(HANDLERS, "change"))
