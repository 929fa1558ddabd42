"""/agent: handing a chat to an outside agent, and back."""

import shlex
from collections.abc import Mapping

from agent import controls
from agent.acp.config import OutsideAgentConfig, secret_name
from agent.actions import Action, Effect
from agent.core import Agent
from agent.errors import Problem
from agent.events import Stirred
from agent.language import phrase, tr
from agent.letters import Button, Letter
from agent.messages import Message
from agent.store.chats import Chat
from agent.toolbox import Context, Plan
from bot.handlers.visit import Visit

Configs = Mapping[str, OutsideAgentConfig]

WARNING = phrase(
    "What it asks permission for passes lodger's gate. But asking is up to the agent: it can read, "
    "change and send whatever its account there can, in any mode, and lodger's limits do not count its "
    "cost. Approve only if you trust it with that."
)


def _require_ready(agent: Agent, chat: Chat) -> None:
    controls.require_idle(agent, chat)
    if chat.talk_only:
        raise Problem(tr("An outside agent cannot be held to chat mode. /chat off ends that."))


async def hand_over(configs: Configs, context: Context, name: str) -> Plan:
    agent = context.agent
    chat = agent.chats.current(context.chat.address)
    if (chat.id, chat.project_id) != (context.chat.parent_id, context.chat.project_id):
        raise Problem(tr("The chat or its project has changed since. Send /agent again."))

    async def perform() -> str:
        _require_ready(agent, agent.chats.get(chat.id))
        with agent.journal.transaction():
            agent.chats.change(chat, handed_to=name)
            note = Message(role="user", text=f"[The owner handed this chat to the outside agent {name}.]")
            agent.log.append(chat.id, note, "lodger", untrusted=True)
        return tr(
            "{name} now answers here. It has not read the chat so far. /agent off hands it back.", name=name
        )

    command = shlex.join([configs[name].command, *configs[name].args])
    title, where = tr("Hand this chat to {name}", name=name), context.workspace.project.location
    return Plan(Action(title, Effect.NONE, where, command, remark=tr(WARNING), always_asks=True), perform)


def choose(configs: Configs, visit: Visit, name: str) -> None:
    agent, chat, name = visit.agent, visit.chat, name.lower()
    if not name:
        names = [*configs, *["off"] * bool(chat.handed_to)]
        buttons = [
            [Button(label=tr("off") if each == "off" else each, data=f"agent:{each}")] for each in names
        ]
        text = tr(
            "{name} answers here. Tap an agent to hand this chat to it.", name=chat.handed_to or "lodger"
        )
        visit.reply(Letter(text=text, buttons=buttons))
    elif name == "off":
        controls.require_idle(agent, chat)
        if not chat.handed_to:
            raise Problem(tr("No outside agent has this chat."))
        agent.chats.change(chat, handed_to="")
        controls.note(agent, chat, f"The answers since the handover were {chat.handed_to}'s. Now you answer.")
        agent.emit(Stirred(chat.id))  # When it rests again, the agent's process is ended.
        visit.reply(tr("lodger answers here again, with {model}.", model=chat.model))
    elif name in configs:
        _require_ready(agent, chat)
        asking = [
            (
                "ask_secret",
                {"name": stored, "request": tr("{variable}, for {name}", variable=variable, name=name)},
            )
            for variable in configs[name].secrets
            if not agent.secrets.get(stored := secret_name(name, variable))
        ]
        visit.errand(tr("Outside agent"), *asking, ("hand_over", {"name": name}))
    else:
        raise Problem(
            tr('There is no agent "{name}". These are set up: {names}.', name=name, names=", ".join(configs))
        )
