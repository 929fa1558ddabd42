"""/ssh and its buttons."""

import functools

from agent.hosts.remote import setup
from agent.hosts.remote.machines import Machines
from agent.language import phrase, tr
from agent.letters import Button, Letter
from bot.handlers import removal
from bot.handlers.visit import Visit

WHERE = phrase(
    "Which machine? Send user@host, user@host:port or a name from ~/.ssh/config. A name may go first."
)


def _listing(visit: Visit) -> Letter:
    machines = Machines(visit.agent).all()
    rows = [[Button(label=each.name, data=f"ssh:show:{each.name}")] for each in machines]
    return Letter(
        title=tr("Machines"),
        text="\n".join(f"{each.name}: {each.address}" for each in machines) or tr("There are none yet."),
        buttons=[*rows, [Button(label=tr("Add a machine"), data="addmachine:")]],
    )


def ssh(visit: Visit, argument: str) -> None:
    machines = Machines(visit.agent)
    match argument.lower().split():
        case [] | ["list"]:
            visit.reply(_listing(visit))
        case ["add", *_]:
            add(visit, " ".join(argument.split()[1:]))
        case ["trust", name]:
            visit.errand("SSH", ("review_host_key", {"name": machines.get(name).name}))
        case ["remove", name]:
            visit.reply(_confirmation(machines.get(name).name))
        case _:
            visit.reply(setup.card(machines.get(argument.lower())))


def add(visit: Visit, words: str) -> None:
    asking = [] if words else [("ask_for_text", {"request": tr(WHERE)})]
    visit.errand("SSH", *asking, ("add_machine", {"words": words}))


def change(visit: Visit, argument: str) -> None:
    verb, _, name = argument.partition(":")
    machines = Machines(visit.agent)
    machine, test = machines.get(name), ("try_login", {"name": name})
    start = functools.partial(visit.errand, "SSH")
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
    text = tr("I forget its host key, and the key or password that I hold for it.")
    return removal.card(name, text, yes=f"ssh:forget:{name}", no=f"ssh:show:{name}")
