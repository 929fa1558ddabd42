"""Starting a subagent, and holding a read-only one to that."""

import time

from agent.actions import Action, Effect
from agent.core import Agent
from agent.errors import Problem
from agent.events import Stirred
from agent.hooks import LookAgain
from agent.language import tr
from agent.messages import Message
from agent.projects.floor import changed_by
from agent.steps import lifecycle
from agent.store.calls import CallState
from agent.store.chats import Chat
from agent.subagents.config import SubagentsConfig
from agent.text import lines, one_line
from agent.toolbox import Context, Plan

MAX_DEPTH = 2
MAX_IN_A_RUN = 12

ROLE = (
    "You are a subagent. This task comes from another agent, which sees only your final answer: "
    "make that a complete, short report."
)
READ_ONLY = "You may only read. Put any change that is needed in your report."


class Delegator:
    def __init__(self, config: SubagentsConfig) -> None:
        self._config = config

    async def subagent(
        self, context: Context, name: str, task: str, may_change: bool = False, cheap: bool = False
    ) -> Plan:
        """Have a subagent do a task and report. It sees nothing of this chat, so say all that it needs.
        Several calls in one reply run side by side. It only reads unless may_change. cheap: a lesser model.
        """
        agent, name = context.agent, one_line(name, 40)
        if not (name and task.strip()):
            raise Problem("A subagent needs a short name and a task.")
        if may_change and context.chat.read_only:
            raise Problem("You may only read, so your subagents may too. Leave may_change out.")
        model = self._config.cheap_model if cheap and self._config.cheap_model else context.chat.model
        agent.providers.resolve(model)

        async def perform() -> str:
            self._check_room(context)
            with agent.journal.transaction():
                _start(context, name, task, model, read_only=not may_change)
            raise LookAgain  # The result comes when the subagent's run ends.

        # Starting one has no effect of its own: each of its calls passes the gate.
        return Plan(Action(tr("Start a subagent"), Effect.NONE, subject=name), perform)

    def _check_room(self, context: Context) -> None:
        agent = context.agent
        if _depth(agent, context.chat) >= MAX_DEPTH:
            raise Problem(f"Subagents go only {MAX_DEPTH} deep. Do this yourself.")
        if sum(bool(chat.serves_call) for chat in agent.chats.unfinished()) >= self._config.at_once:
            raise Problem(f"Only {self._config.at_once} subagents may work at once. Wait, or do it yourself.")
        sql = "SELECT count(*) FROM calls JOIN chats ON serves_call = calls.id WHERE run_id = ?"
        if agent.journal.value(sql, context.call.run_id) >= MAX_IN_A_RUN:
            raise Problem(f"A run may start only {MAX_IN_A_RUN} subagents. Do the rest yourself.")


def _depth(agent: Agent, chat: Chat) -> int:
    return 1 + _depth(agent, agent.chats.get(chat.parent_id)) if chat.serves_call and chat.parent_id else 0


def _start(context: Context, name: str, task: str, model: str, read_only: bool) -> None:
    agent, parent = context.agent, context.chat
    child = agent.chats.add(
        parent.address,
        parent_id=parent.id,
        serves_call=context.call.id,
        title=" › ".join(
            filter(None, [parent.title, tr("Subagent “{name}”", name=agent.secrets.mask(name))])
        ),
        model=model,
        read_only=read_only,
        instructions=parent.instructions,
        **parent.scope,
    )
    briefing = lines(lifecycle.clock_line(agent, time.time()), f"[{lines(ROLE, READ_ONLY * read_only)}]")
    message = Message(role="user", text=task, context=briefing)
    agent.log.append(child.id, message, "parent", *agent.log.marks(parent))
    agent.runs.start(child.id)
    agent.calls.change(context.call, state=CallState.DELEGATED)
    agent.emit(Stirred(child.id))


def keep_read_only(context: Context, action: Action) -> None:
    reading = Effect.READ | Effect.PERSONAL
    if context.call.request.name == "shell" and not changed_by(context, action):
        reading |= Effect.RUN  # It reads outside the workspace, which the gate asks about.
    if action.effects not in reading or action.outgoing:
        raise Problem(f"Refused. {READ_ONLY}")
