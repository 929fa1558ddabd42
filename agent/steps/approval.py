"""Putting a call before the gate, and before the owner if the gate says so."""

from dataclasses import replace

from agent.actions import Action
from agent.cards import Card
from agent.core import Agent
from agent.gate import Ask, Situation, judge
from agent.language import tr
from agent.steps import lifecycle
from agent.steps.results import close_call, show_outcome
from agent.store.calls import Call, CallState
from agent.store.chats import Chat
from agent.store.outbox import new_key
from agent.store.projects import DEFAULT_ID
from agent.text import sentences

OVERTAKEN = "Not run: the owner sent a message first. Read it, and ask again if you still need this."


def consult_gate(agent: Agent, chat: Chat, call: Call, action: Action) -> Ask | None:
    approved = call.state is CallState.APPROVED
    if approved and call.card and call.card.seal == action.seal:
        return None
    if action.question and action.question.secret:
        return Ask()
    if action.question:
        return Ask(
            tr("Reply to this message to type an answer.")
            if chat.in_background
            else tr("You can type an answer.")
        )
    tool = call.request.name
    rules = agent.grants.rules(tool, call.project, chat.schedule_id)
    marked = agent.log.is_marked(chat)
    situation = Situation(tool, chat.mode, call.run_id, marked, chat.scheduled, rules, chat.stranger)
    ask = judge(action, replace(situation, local=agent.log.holds_local_data(chat)))
    if approved or call.edited:
        ask = ask or Ask()
        why = (
            tr("This changed after you saw it, so look again.")
            if approved
            else tr("This is your correction.")
        )
        return replace(ask, reason=sentences(why, ask.reason))
    return ask


def show_card(agent: Agent, chat: Chat, call: Call, action: Action, ask: Ask, editable: str | None) -> None:
    project = agent.projects.get(chat.project_id)
    where = "" if project.id == DEFAULT_ID or action.question else f" · {project.name}"
    card = Card(
        title=f"{chat.title}\n{action.title}{where}".strip(),
        subject=action.subject,
        detail=action.detail,
        language=action.language,
        seal=action.seal,
        reason=sentences(action.remark, ask.reason),
        always=list(ask.always),
        this_run=ask.this_run,
        schedule_id=chat.schedule_id,
        covers=ask.covers,
        app=action.app,
        editable=editable,
        question=action.question,
    )
    with agent.journal.transaction():
        if call.state is CallState.APPROVED:
            show_outcome(agent, chat, call, tr("Not run: it changed after you saw it."))
        if agent.queue.interjections(chat.id):
            close_call(agent, chat, call, OVERTAKEN, CallState.DENIED)
            return
        key = new_key()
        masked = agent.secrets.mask(card.model_dump_json())
        agent.calls.change(call, state=CallState.WAITING, card=masked, card_key=key, editing_since=None)
        picture = agent.outbox.attach("screen.png", action.picture, photo=True) if action.picture else None
        lifecycle.tell(agent, chat, card.waiting(key, picture), key)
