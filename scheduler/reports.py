"""What the owner hears of a scheduled run, and what their own chat learns of it."""

import hashlib
import time

from agent.core import Agent
from agent.language import tr
from agent.letters import Button, Letter
from agent.messages import Message
from agent.quiet import is_quiet
from agent.store.chats import Chat
from agent.store.outbox import new_key
from agent.store.runs import Outcome
from agent.text import cut_middle, lines
from scheduler.store import Occurrence, Schedule, Schedules

NOTHING = "NOTHING_TO_REPORT"
RESULTS_RECALLED, RESULT_LIMIT, RECALL_SECONDS = 3, 4000, 86400


def tell(
    agent: Agent, schedule: Schedule, letter: Letter, result_of: Occurrence | None = None, key: str = ""
) -> None:
    key = key or new_key()
    agent.outbox.post(schedule.address, _hushed(schedule, letter), key)
    if result_of:
        _note_sent(agent, result_of, letter, key)


def review(agent: Agent, chat: Chat, letter: Letter, key: str, outcome: Outcome | None) -> Letter | None:
    """A letter from a run, as its schedule wants it sent. `outcome` is set on the one that ends the run."""
    schedules = Schedules(agent.journal)
    if not chat.schedule_id or not (schedule := schedules.find(chat.schedule_id)):
        return letter
    run = agent.runs.unfinished(chat.id)
    for occurrence in schedules.occurrences("run_id = ?", run.id) if run and outcome else []:
        news = failure if outcome is Outcome.FAILED else _success
        if not (wanted := news(agent, schedule, occurrence, letter)):
            return None
        _note_sent(agent, occurrence, letter := wanted, key)
    return _hushed(schedule, letter)


def failure(agent: Agent, schedule: Schedule, occurrence: Occurrence, letter: Letter) -> Letter | None:
    if schedule.failing and not occurrence.by_owner:
        return None
    Schedules(agent.journal).change(schedule, failing=True)
    others = [row for row in letter.buttons if not row[0].data.startswith("retry:")]
    buttons = [*others, [Button(label=tr("Retry"), data=f"rerun:{occurrence.id}")]]
    note = lines(letter.note, tr("I report no more of its failures until it has worked again."))
    return letter.model_copy(update={"buttons": buttons, "note": note})


def _success(agent: Agent, schedule: Schedule, occurrence: Occurrence, letter: Letter) -> Letter | None:
    digest = hashlib.sha256(_words(letter).encode()).hexdigest()
    Schedules(agent.journal).change(schedule, failing=False, last_digest=digest)
    if schedule.report == "news" and _words(letter).strip(" \n\t*_`'\".[]").upper() in (NOTHING, ""):
        nothing = letter.model_copy(update={"markdown": "", "text": tr("Nothing to report.")})
        return nothing if occurrence.by_owner else None
    if schedule.failing:
        return letter.model_copy(update={"note": lines(letter.note, tr("It works again."))})
    dull = schedule.report == "failure" or (schedule.report == "change" and digest == schedule.last_digest)
    return None if dull and not occurrence.by_owner else letter


def _words(letter: Letter) -> str:
    return lines(letter.text, letter.code, letter.markdown)


def _note_sent(agent: Agent, occurrence: Occurrence, letter: Letter, key: str) -> None:
    unseen = cut_middle(agent.secrets.mask(_words(letter)), RESULT_LIMIT)
    Schedules(agent.journal).mark(occurrence, letter_key=key, unseen=unseen)


def _hushed(schedule: Schedule, letter: Letter) -> Letter:
    quiet = is_quiet(schedule.quiet, schedule.timing.local(time.time()))
    return letter.model_copy(update={"notify": False}) if quiet else letter


def recall(agent: Agent, chat: Chat) -> None:
    """Put the latest results into the owner's chat, with their marks, so that a follow-up makes sense."""
    schedules = Schedules(agent.journal)
    here = "unseen IS NOT NULL AND (SELECT channel = ? AND topic = ? FROM schedules WHERE id = schedule_id)"
    if chat.scheduled or chat.parent_id:
        return
    for age, each in reversed([*enumerate(schedules.occurrences(f"{here} ORDER BY id DESC", *chat.address))]):
        schedules.mark(each, unseen=None)
        recent = age < RESULTS_RECALLED and time.time() - (each.started_at or 0) < RECALL_SECONDS
        if recent and each.chat_id and each.chat_id != chat.id:
            source = agent.chats.get(each.chat_id)
            message = Message(
                role="user", text=f"[Schedule {each.schedule_id} told the owner:]\n{each.unseen}"
            )
            theirs = bool(each.stranger_text)
            marked, local = agent.log.is_marked(source), agent.log.holds_local_data(source)
            agent.log.append(chat.id, message, "lodger", theirs or marked, theirs or local)
