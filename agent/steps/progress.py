"""The card that shows a run's work, and that takes in its passing remarks once it has many steps."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from agent.core import Agent
from agent.language import tr, trn
from agent.letters import Button, Letter
from agent.messages import Message
from agent.store.chats import Chat
from agent.store.runs import Run
from agent.text import cut_middle, lines, one_line

MANY_CALLS = 10
LONGEST_REMARK = 300  # A longer text between calls is content, and keeps its message.
FOLD_ROOM = 1500  # characters for each of the two folds, so that the card stays one message
LONGEST_DETAIL = 200


def progress(agent: Agent, run: Run) -> Letter:
    stop = [[Button(label=tr("Stop"), data=f"stop:{run.id}")]]
    if agent.config.progress == "none":
        return Letter(title=tr("Working"), buttons=stop)
    labels = agent.calls.labels(run.id)
    latest = _replies(agent, run, 1) if agent.config.progress == "full" and run.steps else []
    return Letter(
        title=trn("Working: {n} tool", "Working: {n} tools", len(labels)) if labels else "",
        text=_reports(agent, run),
        code=lines(*labels[-1:]),
        folded=lines(*(thinking(agent, message) for message in latest)),
        folded_code=_steps(agent, run, labels[:-1]),
        buttons=stop,
    )


def close_progress(agent: Agent, chat: Chat, run: Run) -> None:
    if not (labels := agent.calls.labels(run.id)):
        return
    card = Letter()
    # An errand's result says it all, and its tools' names would mean nothing to the owner.
    if not chat.errand and agent.config.progress != "none":
        title = trn("Used {n} tool", "Used {n} tools", len(labels))
        card = Letter(title=title, text=_reports(agent, run), folded_code=_steps(agent, run, labels))
    if remarks := withdraw_remarks(agent, chat, run, run.said):
        card = card.model_copy(update={"folded": _newest(remarks)})
        agent.outbox.post(chat.address, card, run.progress_key)
    else:
        agent.outbox.revise(chat.address, card, run.progress_key)


def is_busy(agent: Agent, run: Run) -> bool:
    return len(agent.calls.labels(run.id)) >= MANY_CALLS


def withdraw_remarks(agent: Agent, chat: Chat, run: Run, most: int) -> list[str]:
    """Take the remarks among a busy run's latest texts off the chat. Returns them, oldest first."""
    if not (run.said and is_busy(agent, run)) or chat.handed_to:
        return []
    texts = [reply for reply in _replies(agent, run, run.said + 1, with_text=True) if reply.text.strip()]
    if texts and not texts[0].requests and len(texts) > run.said:
        del texts[0]  # the answer, which `said` does not count
    remarks = []
    for number, reply in zip(reversed(range(run.said)), texts[:most], strict=False):
        if reply.requests and len(reply.text) <= LONGEST_REMARK:
            agent.outbox.withdraw(chat.address, run.model_copy(update={"said": number}).answer_key)
            remarks.append(one_line(reply.text, LONGEST_REMARK))
    return remarks[::-1]


def thinking(agent: Agent, message: Message) -> str:
    """As much of it as the provider discloses, for an owner who wants to see it."""
    if agent.config.progress != "full":
        return ""
    thoughts = dict.fromkeys(thought.strip() for thought in _thoughts(message.replay))
    return cut_middle(agent.secrets.mask(lines(*thoughts)), FOLD_ROOM)


def _thoughts(replay: Any) -> Iterator[str]:
    match replay:
        case (
            {"type": "thinking", "thinking": str(text)}
            | {"type": "reasoning.text" | "reasoning_text" | "summary_text", "text": str(text)}
            | {"type": "reasoning.summary", "summary": str(text)}
            | {"thought": True, "text": str(text)}
            | {"reasoning_content": str(text)}
        ):
            yield text
        case dict() | list():
            for each in replay.values() if isinstance(replay, dict) else replay:
                yield from _thoughts(each)


def _replies(agent: Agent, run: Run, most: int, with_text: bool = False) -> list[Message]:
    """The model's messages in this run, newest first."""
    sql = (
        "SELECT message FROM log WHERE chat_id = ? AND at >= ? AND source = 'model'"
        " AND (NOT ? OR trim(json_extract(message, '$.text'), char(9, 10, 13, 32)) != '')"
        " ORDER BY id DESC LIMIT ?"
    )
    rows = agent.journal.column(sql, run.chat_id, run.started_at, with_text, most)
    return [Message.model_validate_json(row) for row in rows]


def _reports(agent: Agent, run: Run) -> str:
    return lines(*(report(run) for report in agent.hooks.progress))


def _steps(agent: Agent, run: Run, labels: Sequence[str]) -> str:
    if agent.config.progress != "full":
        return _newest(labels)
    sql = "SELECT request FROM calls WHERE run_id = ? AND label != '' ORDER BY id DESC LIMIT 30"
    steps = []
    for request in map(json.loads, reversed(agent.journal.column(sql, run.id))):
        arguments = agent.secrets.mask(json.dumps(request.get("arguments"), ensure_ascii=False))
        steps.append(one_line(f"{request['name']} {arguments}", LONGEST_DETAIL))
    return _newest(steps)


def _newest(rows: Sequence[str]) -> str:
    text = lines(*rows)
    return text if len(text) <= FOLD_ROOM else lines("…", text[-FOLD_ROOM:].partition("\n")[2])
