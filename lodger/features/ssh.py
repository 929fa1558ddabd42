"""/ssh, and projects on other machines or in proot-distro containers."""

import functools
from collections.abc import Callable

from agent import errands, leftovers
from agent.hosts import Host
from agent.hosts.remote import setup
from agent.hosts.remote.machines import Machines
from agent.hosts.remote.targets import Distro, Target
from agent.language import phrase, tr
from agent.letters import Button, Letter
from agent.toolbox import Tool
from agent.workers import Worker
from bot.handlers.visit import Routes, Visit
from lodger.app import App

WHERE = phrase(
    "Which machine? Send user@host, user@host:port or a name from ~/.ssh/config. A name may go first."
)

routes = Routes()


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
    agent.toolbox.add_for_errands(*(Tool(step, housekeeping=True) for step in setup.STEPS))
    app.desk.add(routes)


def _listing(visit: Visit) -> Letter:
    machines = Machines(visit.agent).all()
    rows = [[Button(label=each.name, data=f"ssh:show:{each.name}")] for each in machines]
    return Letter(
        title=tr("Machines"),
        text="\n".join(f"{each.name}: {each.address}" for each in machines) or tr("There are none yet."),
        buttons=[*rows, [Button(label=tr("Add a machine"), data="addmachine:")]],
    )


@routes.command("ssh", phrase("Other machines to work on"))
def ssh(visit: Visit, argument: str) -> None:
    machines = Machines(visit.agent)
    match argument.lower().split():
        case [] | ["list"]:
            visit.reply(_listing(visit))
        case ["add", *_]:
            add(visit, " ".join(argument.split()[1:]))
        case ["trust", name]:
            errands.start(
                visit.agent, visit.chat, "SSH", ("review_host_key", {"name": machines.get(name).name})
            )
        case ["remove", name]:
            visit.reply(_confirmation(machines.get(name).name))
        case _:
            visit.reply(setup.card(machines.get(argument.lower())))


@routes.button("addmachine")
def add(visit: Visit, words: str) -> None:
    asking = [] if words else [("ask_for_text", {"request": tr(WHERE)})]
    errands.start(visit.agent, visit.chat, "SSH", *asking, ("add_machine", {"words": words}))


@routes.button("ssh")
def change(visit: Visit, argument: str) -> None:
    verb, _, name = argument.partition(":")
    machines = Machines(visit.agent)
    machine, test = machines.get(name), ("try_login", {"name": name})
    start = functools.partial(errands.start, visit.agent, visit.chat, "SSH")
    match verb:
        case "key":
            start(("choose_login", {"name": name, "login": "key"}))
        case "own":
            start(("choose_login", {"name": name, "login": "own keys"}), test)
        case "password":
            asking = {
                "name": machine.secret("password"),
                "request": tr("The password for {address}", address=machine.address),
            }
            start(("ask_secret", asking), ("choose_login", {"name": name, "login": "password"}), test)
        case "test":
            start(test)
        case "remove":
            visit.redraw(_confirmation(name))
        case "forget":
            machines.remove(machine)
            visit.redraw(_listing(visit))
        case _:
            visit.redraw(setup.card(machine))


def _confirmation(name: str) -> Letter:
    buttons = [
        Button(label=tr("Yes, remove"), data=f"ssh:forget:{name}", style="danger"),
        Button(label=tr("Keep"), data=f"ssh:show:{name}"),
    ]
    text = tr("I forget its host key, and the key or password that I hold for it.")
    return Letter(title=tr("Remove {name}?", name=name), text=text, buttons=[buttons])
