"""Logins that the agent can have typed into one app each, and can never read."""

from typing import Literal

from pydantic import BaseModel

from agent.actions import Action, Effect
from agent.core import Agent
from agent.errors import Problem
from agent.language import phrase, tr
from agent.letters import Letter
from agent.toolbox import Context, Plan
from device.screen import floor, keyboard
from device.screen.display import Differs
from device.screen.scene import enter

_TYPING = {
    "password": phrase("🔑 Typing the password of {name} into {app}."),
    "username": phrase("🔑 Typing the username of {name} into {app}."),
}
_PARTS = {"password": phrase("the password of {name}"), "username": phrase("the username of {name}")}


class Login(BaseModel):
    app: str
    username: str
    secret: str  # the name under which its password is stored


class Vault:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent

    @property
    def logins(self) -> dict[str, Login]:
        return {name: Login(**each) for name, each in (self._agent.journal.recall("vault") or {}).items()}

    def get(self, name: str) -> Login:
        if not (login := self.logins.get(name.casefold())):
            raise Problem(tr("The vault has no login named {name}. /vault lists and adds them.", name=name))
        return login

    def put(self, name: str, login: Login | None) -> None:
        """None removes it."""
        agent, logins = self._agent, self.logins
        old = logins.pop(name.casefold(), None)
        logins |= {name.casefold(): login} if login else {}
        agent.journal.note("vault", {name: each.model_dump() for name, each in logins.items()})
        if old and old != login:
            agent.journal.after_commit(lambda: agent.secrets.put(old.secret, ""))

    def listing(self) -> str:
        return "\n".join(
            tr("{name}: for {app}", name=name, app=each.app) for name, each in self.logins.items()
        ) or tr("The vault is empty.")


async def list_logins(context: Context) -> Plan:
    """List the logins in the owner's vault, each with the app that it is for."""

    async def perform() -> str:
        return Vault(context.agent).listing()

    return Plan(Action(tr("List logins"), Effect.PERSONAL if context.chat.stranger else Effect.READ), perform)


async def fill_login(context: Context, name: str, part: Literal["password", "username"] = "password") -> Plan:
    """Have part of a login typed into the focused field, in place of its text. You never see a password."""
    name = name.casefold()
    agent, login = context.agent, Vault(context.agent).get(name)
    text = agent.secrets.get(login.secret) if part == "password" else login.username
    if not text:
        raise Problem(
            tr("The login {name} has no password.", name=name)
            if part == "password"
            else tr("The login {name} has no username.", name=name)
        )
    if part == "password" and not keyboard.has_keys_for(text):
        raise Problem(
            tr(
                "Android can only paste this password, and keyboards keep what is pasted. The owner must "
                "type it."
            )
        )
    scene = await enter(context)
    if scene.app != login.app:
        raise Differs(f"Refused: the login {name} is for {login.app}, and {scene.app} is in front.")
    field = scene.outline.focused
    veiled = field and field.role == "password" and "revealed" not in field.states
    if not (field and field.editable) or (part == "password" and not veiled):
        raise Differs(
            f"No {'password' if part == 'password' else 'text'} field has the focus. Tap one first."
        )

    async def work() -> None:
        notice = Letter(text=tr(_TYPING[part], name=name, app=login.app), notify=True)
        agent.outbox.post(context.chat.address, notice)  # first, so that no crash can leave a fill untold
        if part == "password":
            floor.conceal(agent.journal, scene.app, field)
        await keyboard.erase(scene.display, scene.app, field.length)
        await keyboard.write(scene.display, scene.app, text)

    action = scene.action(tr("Fill in"), tr(_PARTS[part], name=name))
    return scene.plan(action, work, "fill_login", {"name": name, "part": part})
