"""The steps of /ssh's errands: accepting a host key, and choosing how to log in. No model can call them."""

from dataclasses import replace

from agent import errands, extras
from agent.actions import Action, Effect
from agent.hosts.remote.machines import Login, Machine, Machines, endpoint, fingerprint
from agent.language import phrase, tr
from agent.letters import Button, Letter
from agent.toolbox import Context, Plan, Result
from agent.workers import Worker

LOGINS = {
    "own keys": phrase("your own keys"),
    "key": phrase("a key that lodger made"),
    "password": phrase("a password"),
}
CHECK_SECONDS = 30

_keys = Worker("agent.hosts.remote.ssh", idle_seconds=30)


def card(machine: Machine) -> Letter:
    def button(label: str, verb: str) -> Button:
        return Button(label=label, data=f"ssh:{verb}:{machine.name}")

    return Letter(
        title=machine.name,
        text=tr(
            "{address}\nHost key: {key}\nLogin: {login}",
            address=machine.address,
            key=fingerprint(machine.host_key),
            login=tr(LOGINS[machine.login]),
        ),
        code=machine.public_key if machine.login == "key" else "",
        note=tr("Add this line to ~/.ssh/authorized_keys there, then tap Test.") * (machine.login == "key"),
        buttons=[
            [
                button(tr("Make a key"), "key"),
                button(tr("Use my keys"), "own"),
                button(tr("Password"), "password"),
            ],
            [button(tr("Test"), "test"), button(tr("Remove"), "remove")],
        ],
    )


def parse(words: str) -> tuple[str, str]:
    """The name and address in "ADDRESS" or "NAME ADDRESS". The name is the host's, unless given."""
    name, _, address = " ".join(words.split()).removeprefix("ssh ").rpartition(" ")
    host = endpoint(address).host
    return (name or host).lower(), address


async def add_machine(context: Context, words: str) -> Plan:
    name, address = parse(words or errands.answer(context))
    Machines(context.agent).check_new(name)
    machine = Machine(name, address, await _shown_key(context, name, address))

    async def perform() -> Result:
        Machines(context.agent).check_new(name)
        return _saved(context, machine)

    return Plan(_trusting(tr("Trust this machine?"), machine, fingerprint(machine.host_key)), perform)


async def review_host_key(context: Context, name: str) -> Plan:
    known = Machines(context.agent).get(name)
    machine = replace(known, host_key=await _shown_key(context, name, known.address))

    async def perform() -> Result:
        return _saved(context, machine)

    if machine == known:
        return Plan(Action(tr("The host key is unchanged"), Effect.NONE, name), perform)
    keys = tr("was {old}\nnow {new}", old=fingerprint(known.host_key), new=fingerprint(machine.host_key))
    action = _trusting(tr("Accept a changed host key?"), machine, keys)
    return Plan(replace(action, risk=tr("It may be another machine, posing as yours.")), perform)


async def choose_login(context: Context, name: str, login: Login) -> Plan:
    agent = context.agent

    async def perform() -> Result:
        machine = replace(Machines(agent).get(name), login=login)
        if login == "key" and not (machine.public_key and agent.secrets.get(machine.secret("key"))):
            extras.require(agent, context.chat, "ssh")
            private, public = await _keys.call("make_key")
            agent.secrets.put(machine.secret("key"), private)
            machine = replace(machine, public_key=public)
        return _saved(context, machine)

    return Plan(Action(tr("Choose a login"), Effect.NONE, name), perform)


async def try_login(context: Context, name: str) -> Plan:
    async def perform() -> str:
        extras.require(context.agent, context.chat, "ssh")
        host = context.agent.hosts.get(f"ssh:{name}")
        await host.execute("true", folder="/", seconds=CHECK_SECONDS)
        return tr("Logged in to {name}. To work there: /project add ssh:{name}:/path", name=name)

    return Plan(Action(tr("Log in"), Effect.NONE, name), perform)


async def _shown_key(context: Context, name: str, address: str) -> str:
    extras.require(context.agent, context.chat, "ssh")
    return str(await _keys.call("host_key", name, endpoint(address)))


def _trusting(title: str, machine: Machine, keys: str) -> Action:
    """The fingerprint is in the card's seal, so an approval is for that key alone."""
    remark = tr("Compare it with what this prints there: ssh-keyscan localhost | ssh-keygen -lf -")
    subject = f"{machine.name}: {machine.address}"
    return Action(title, Effect.NONE, subject, detail=keys, remark=remark, always_asks=True)


def _saved(context: Context, machine: Machine) -> Result:
    return Result(machine.name, [card(Machines(context.agent).save(machine))])
