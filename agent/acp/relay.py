"""The step that an outside agent takes in the model's place.

A step lasts until the agent's turn ends or it asks for permission. That request becomes a call like any
other, and the next step tells the agent what came of it.
"""

import asyncio
from collections.abc import Mapping

from agent.acp import permissions
from agent.acp.config import OutsideAgentConfig, secret_name
from agent.acp.session import Permission, Session, Turn
from agent.core import Agent
from agent.errors import Problem
from agent.events import Event, Resting, Streamed, Thinking, Working
from agent.hosts.dialogue import Conversing
from agent.language import phrase, tr
from agent.letters import Letter
from agent.messages import Message, ToolRequest
from agent.steps import lifecycle
from agent.steps.progress import progress
from agent.store.calls import CallState
from agent.store.chats import Chat
from agent.store.log import SUMMARY
from agent.store.outbox import new_key
from agent.store.runs import Run
from agent.text import one_line, sentences
from agent.toolbox import Context, Plan

PROGRESS_LINES = 5
CARD_SECONDS = 3600  # for which an agent is kept running while it waits for the owner

INTERRUPTED = phrase(
    "It was ended in the middle of its work, by a restart or a long wait, and may have done part of it. "
    "I did not repeat your message."
)
ENDINGS = {
    "max_tokens": phrase("Cut off at its output limit."),
    "max_turn_requests": phrase("It reached its limit of steps."),
    "refusal": phrase("It refused to go on."),
    "cancelled": phrase("It cancelled its work."),
}


class Relay:
    def __init__(self, agent: Agent, configs: Mapping[str, OutsideAgentConfig]) -> None:
        self._agent, self._configs = agent, configs
        self._sessions: dict[int, Session] = {}  # by chat
        self._idle: dict[int, asyncio.TimerHandle] = {}
        agent.listeners.append(self._hear)

    async def step(self, chat: Chat, run: Run) -> None:
        self._keep_awake(chat.id)
        try:
            session = self._sessions.get(chat.id)
            if session and (turn := session.turn_of(run.id)):
                await self._pass_on_decision(chat, session, turn)
            elif not session and self._recall(chat).get("run") == run.id:
                if not self._unsent(chat):
                    raise Problem(sentences(tr(INTERRUPTED), tr("Send another to go on.")))
                self._agent.outbox.post(chat.address, Letter(text=f"{chat.handed_to}: {tr(INTERRUPTED)}"))
            if not (session and session.turn_of(run.id)):
                session = await self._prompt(chat, run)
            await self._follow(chat, run, session)
        except Problem as problem:
            await self._close(chat.id)
            raise Problem(
                tr("{name}: {problem}\n/agent off hands the chat back.", name=chat.handed_to, problem=problem)
            ) from None

    async def stop(self, chat: Chat) -> None:
        self._mark_sent(chat)  # What was stopped is not to be sent with the next message.
        if session := self._sessions.get(chat.id):
            await session.cancel()

    async def plan(self, context: Context) -> Plan:
        session = self._sessions.get(context.chat.id)
        turn = session.turn if session else None
        if not turn or turn.ended.done() or [context.call.id] != [p.call_id for p in turn.permissions[:1]]:
            raise Problem(tr("The agent that asked for this is no longer running."))
        if "allow_once" not in turn.permissions[0].options:
            raise Problem(tr("The agent offered no way to allow this just once."))

        async def perform() -> str:
            return "Allowed."

        asked = turn.permissions[0].tool_call
        return Plan(await permissions.describe(context.chat.handed_to, asked, context.workspace), perform)

    async def _prompt(self, chat: Chat, run: Run) -> Session:
        if self._agent.workspace_for(chat).read_only:
            raise Problem(
                tr("It cannot be held to reading, so it does not work on a plan or a read-only project.")
            )
        if not self._unsent(chat):
            raise Problem(tr("A message is never sent to it twice. Send it again yourself if you want that."))
        session = await self._session(chat)
        text = "\n\n".join(self._unsent(chat))
        self._mark_sent(chat, run=run.id)  # Before it goes: a kill may lose it, but never repeats it.
        session.prompt(run.id, text)
        return session

    async def _session(self, chat: Chat) -> Session:
        agent, name = self._agent, chat.handed_to
        workspace = agent.workspace_for(chat)
        place, session = f"{name} in {workspace.project.location}", self._sessions.get(chat.id)
        if session and session.place == place and session.ready:
            return session
        await self._close(chat.id)
        if not (config := self._configs.get(name)):
            raise Problem(tr("The config no longer has [agents.{name}].", name=name))
        if not isinstance(workspace.host, Conversing):
            raise Problem(tr("It cannot run on {host}.", host=workspace.project.host))
        env = config.env | {each: agent.secrets.get(secret_name(name, each)) for each in config.secrets}
        session = self._sessions[chat.id] = Session(place, config, workspace.host, workspace.root, env)
        agent.emit(Thinking(chat, ""))
        earlier = self._recall(chat).get(place)
        try:
            resumed = await session.open(str(earlier) if earlier else None)
        except Problem as problem:
            advice = tr(
                "Check that {command} is installed and signed in on the project's host.",
                command=config.command,
            )
            raise Problem(
                tr("It did not start. {problem}\n{advice}", problem=problem, advice=advice)
            ) from None
        with agent.journal.transaction():
            self._keep(chat, **{place: session.id})
            if earlier and not resumed:
                text = tr(
                    "{name} could not resume its session, so it has forgotten this chat so far.", name=name
                )
                agent.outbox.post(chat.address, Letter(text=text))
        return session

    async def _pass_on_decision(self, chat: Chat, session: Session, turn: Turn) -> None:
        if turn.permissions and (call := self._agent.calls.find(turn.permissions[0].call_id)):
            allowed = call.state is CallState.DONE
            if not allowed and self._unsent(chat):  # The owner wrote instead of tapping.
                await session.cancel()
            else:
                session.decide(turn.permissions.pop(0), allowed)

    async def _follow(self, chat: Chat, run: Run, session: Session) -> None:
        agent, turn, streamed, reported = self._agent, session.turn, 0, 0
        assert turn
        agent.emit(Thinking(chat, run.answer_key))
        while not (turn.ended.done() or turn.permissions):
            if len(turn.text) > streamed:
                agent.emit(Streamed(chat, run.answer_key, turn.text[streamed:]))
            if len(turn.activity) > reported:
                latest = turn.activity[-PROGRESS_LINES:]
                labels = [one_line(agent.secrets.mask(each), 60) for each in latest]
                shown = {"title": tr("Working: {name}", name=chat.handed_to), "code": "\n".join(labels)}
                card = progress(agent, run).model_copy(update=shown)
                agent.emit(Working(chat, run.progress_key, card, labels[-1]))
            streamed, reported = len(turn.text), len(turn.activity)
            session.news.clear()
            await session.news.wait()
        with agent.journal.transaction():
            self._record(chat, run, turn)
        if turn.ended.done():
            session.turn = None
            turn.ended.result()

    def _record(self, chat: Chat, run: Run, turn: Turn) -> None:
        agent, text = self._agent, turn.text.strip()
        turn.text = ""
        if text:  # There is no telling what the agent has read.
            message = Message(role="assistant", text=text)
            agent.log.append(chat.id, message, chat.handed_to, untrusted=True, local=True)
        finished = turn.ended.done() and not turn.ended.exception()
        if finished and not (self._unsent(chat) or agent.queue.interjections(chat.id)):
            note = tr(ENDINGS.get(str(turn.ended.result().get("stopReason")), ""))
            answer = Letter(markdown=text or tr("{name} has finished.", name=chat.handed_to), note=note)
            lifecycle.finish(agent, chat, run, answer)
            return
        if text:
            agent.outbox.post(chat.address, Letter(markdown=text), run.answer_key)
        agent.runs.change(run, said=run.said + bool(text), crashes=0)
        if not turn.ended.done():
            self._add_call(chat, run, turn.permissions[0])

    def _add_call(self, chat: Chat, run: Run, permission: Permission) -> None:
        key = new_key()  # Two like requests are not a model's loop.
        request = ToolRequest(id=key, name="outside_agent", arguments={"request": key})
        location = self._agent.projects.get(chat.project_id).location
        permission.call_id = self._agent.calls.add(run.id, request, location)

    def _unsent(self, chat: Chat) -> list[str]:
        """The owner's messages that neither the agent nor the model has had."""
        sql = (
            "SELECT json_extract(message, '$.text') FROM log WHERE chat_id = ?1 AND id > ?2"
            " AND id > (SELECT coalesce(max(id), 0) FROM log WHERE chat_id = ?1 AND source = 'model')"
            " AND json_extract(message, '$.role') = 'user' AND source NOT IN ('lodger', ?3) ORDER BY id"
        )
        texts = self._agent.journal.column(sql, chat.id, self._recall(chat).get("sent", 0), SUMMARY)
        return [text for text in texts if text]

    def _mark_sent(self, chat: Chat, **facts: object) -> None:
        self._keep(chat, sent=self._agent.journal.value("SELECT max(id) FROM log") or 0, **facts)

    def _recall(self, chat: Chat) -> dict[str, object]:
        return self._agent.journal.recall(f"outside agent {chat.id}") or {}

    def _keep(self, chat: Chat, **facts: object) -> None:
        self._agent.journal.note(f"outside agent {chat.id}", self._recall(chat) | facts)

    def _hear(self, event: Event) -> None:
        if not (isinstance(event, Resting) and (session := self._sessions.get(event.chat.id))):
            return
        chat = event.chat
        self._keep_awake(chat.id)
        if self._agent.runs.unfinished(chat.id):
            seconds = CARD_SECONDS
        else:
            wanted = chat.handed_to and chat.id == self._agent.chats.current(chat.address).id
            seconds = session.config.idle_seconds if wanted and not session.turn else 0
            self._tidy_progress(chat)
        self._idle[chat.id] = asyncio.get_running_loop().call_later(seconds, self._drop, chat.id)

    def _tidy_progress(self, chat: Chat) -> None:
        """The end of a run replaces its progress card only if it had calls, and the agent's own are none."""
        run = self._agent.runs.latest(chat.id)
        if run and not self._agent.calls.labels(run.id):
            self._agent.outbox.revise(chat.address, Letter(), run.progress_key)

    def _keep_awake(self, chat_id: int) -> None:
        if timer := self._idle.pop(chat_id, None):
            timer.cancel()

    def _drop(self, chat_id: int) -> Session | None:
        self._keep_awake(chat_id)
        if session := self._sessions.pop(chat_id, None):
            session.connection.end()
        return session

    async def _close(self, chat_id: int) -> None:
        if session := self._drop(chat_id):
            await session.connection.close()
