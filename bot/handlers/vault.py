"""/vault"""

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import phrase, tr
from agent.letters import Letter
from agent.store.outbox import new_key
from agent.toolbox import Context, Plan
from bot.handlers.visit import Visit
from device.screen import apps, floor
from device.vault import Login, Vault

USAGE = phrase(
    "/vault add NAME APP [USERNAME] stores a login. Leave the password out: I ask for it.\n"
    "/vault delete NAME removes one."
)


def vault(visit: Visit, argument: str) -> None:
    logins = Vault(visit.agent)
    verb, *words = argument.split() or [""]
    match verb.lower(), words:
        case "", []:
            visit.reply(Letter(title=tr("Vault"), text=logins.listing(), note=tr(USAGE)))
        case "add", [name, app, *username] if len(username) < 2:
            secret = f"vault:{new_key()}"  # A login that is being replaced keeps its own until the end.
            visit.errand(
                tr("Vault"),
                ("check_login_app", {"app": app}),
                ("ask_secret", {"name": secret, "request": tr("Send the password of {name}.", name=name)}),
                ("keep_login", {"name": name, "app": app, "username": "".join(username), "secret": secret}),
            )
        case "delete", [name]:
            logins.get(name)
            logins.put(name, None)
            visit.reply(tr("Deleted {name}.", name=name))
        case _:
            raise Problem(tr(USAGE))


async def _package(context: Context, app: str) -> str:
    package = await apps.find(context, app)
    floor.check_app(context.agent.journal, package)
    return package


async def check_login_app(context: Context, app: str) -> Plan:
    """So that a wrong name shows before the password is asked for."""
    return Plan(Action(tr("Find the app"), Effect.READ, app), lambda: _package(context, app))


async def keep_login(context: Context, name: str, app: str, username: str, secret: str) -> Plan:
    async def perform() -> str:
        login = Login(app=await _package(context, app), username=username, secret=secret)
        Vault(context.agent).put(name, login)
        return tr("Stored {name}. It can be typed only into {app}.", name=name, app=login.app)

    return Plan(Action(tr("Store a login"), Effect.NONE, name), perform)
