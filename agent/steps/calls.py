"""Taking a tool call through the gate, running it, and accounting for one that was cut short."""

import hashlib
import logging
import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from agent import leftovers
from agent.actions import Action, Effect
from agent.commands import classify
from agent.core import Agent
from agent.errors import Problem, Revealing
from agent.events import Working
from agent.hooks import LookAgain
from agent.language import tr, trn
from agent.letters import Letter
from agent.steps import lifecycle
from agent.steps.approval import consult_gate, show_card
from agent.steps.progress import progress
from agent.steps.results import close_call, show_outcome
from agent.store.calls import Call, CallState
from agent.store.chats import Chat
from agent.store.runs import Outcome, Run, RunState
from agent.text import lines, one_line
from agent.toolbox import Context, Plan, Result
from agent.tools.places import action_on
from agent.tools.shell import for_the_owner

logger = logging.getLogger(__name__)

WARN_AT_REPEAT, END_AT_REPEAT = 3, 5

SWITCHED = "Not run: the workspace was switched after this call was made. Check that it is still wanted."
UNKNOWN = (
    "Outcome unknown: lodger was killed or restarted while this ran. It may have had all, part or none "
    "of its effect, and it was not repeated. Check before you try it again."
)


async def use(agent: Agent, chat: Chat, run: Run, call: Call, in_turn: bool) -> None:
    """The gate looks at a call again right before it runs, so an approval is for what is true now."""
    context: Context | None = None
    plan: Plan | None
    try:
        context = Context(agent, chat, call, agent.workspace_for(chat))
        if context.workspace.project.location != call.project:
            raise Problem(SWITCHED)
        for admit in agent.hooks.admissions:
            admit(context)
        tool = agent.toolbox.find(call.request, context)
        context = replace(context, housekeeping=tool.housekeeping)
        plan = await tool.plan(context, call.request.arguments)
        for guard in agent.hooks.guards:
            guard(context, plan.action)
    except Exception as error:
        failure = _explain(error)
        local = isinstance(error, Revealing) or bool(context and context.workspace.opened)
        plan = _as_a_read(context, failure) if context else None
    if overruled(agent, call):
        return

    if plan and (ask := consult_gate(agent, chat, call, plan.action)):
        show_card(agent, chat, call, plan.action, ask, tool.editable)
    elif not in_turn:
        agent.calls.change(call, state=CallState.READY)
    elif plan and context:
        await _run(context, run, plan, tool.untrusted)
    else:
        with agent.journal.transaction():
            show_outcome(agent, chat, call, tr("Not run. {problem}", problem=failure.text))
            _record(agent, chat, run, call, failure, local=local)


def _as_a_read(context: Context, failure: Result) -> Plan | None:
    """Why an edit does not fit tells what its file holds, so outside the workspace it passes the gate."""

    async def perform() -> Result:
        return failure

    if outside := [place for place in context.workspace.opened if not place.inside]:
        action = action_on(tr("Read a file"), Effect.READ, context.workspace, *outside)
        return Plan(replace(action, exact=None), perform)  # A grant would be the editing tool's.
    return None


async def _run(context: Context, run: Run, plan: Plan, untrusted: bool) -> None:
    assert plan.perform, "a question is answered, never run"
    agent, chat, call, action = context.agent, context.chat, context.call, plan.action
    label = one_line(agent.secrets.mask(f"{call.request.name}: {action.subject or action.detail}"), 60)
    try:
        for prepare in agent.hooks.before_call:
            await prepare(context, action)
        # Meanwhile the owner may also have lowered the mode or revoked a grant.
        if overruled(agent, call) or consult_gate(agent, agent.chats.get(chat.id), call, action):
            return
        agent.calls.change(
            call,
            state=CallState.STARTED,
            label=label,
            only_reads=action.effects in Effect.READ | Effect.PERSONAL,
        )
        if not chat.in_background:
            agent.emit(Working(chat, run.progress_key, progress(agent, run), label))
        outcome = await plan.perform()
    except LookAgain:
        return
    except Exception as error:
        outcome = _explain(error)
    result = Result(outcome) if isinstance(outcome, str) else outcome
    local = bool(action.effects & (Effect.READ | Effect.RUN | Effect.DEVICE | Effect.PERSONAL))
    untrusted |= result.untrusted or _reads_others_text(context, action)
    with agent.journal.transaction():
        for note in agent.hooks.after_call:
            note(context, action, result)
        _record(agent, chat, run, call, result, untrusted, local)


def _reads_others_text(context: Context, action: Action) -> bool:
    if action.language == "bash" and classify(action.detail).downloads:
        return True
    if action.effects & (Effect.READ | Effect.RUN) and any(p.received for p in context.workspace.located):
        return True
    views = {context.workspace.primary, *context.workspace.reached}
    on_files = action.effects & (Effect.READ | Effect.EDIT | Effect.RUN)
    return bool(on_files) and not all(view.project.trusted for view in views)


def overruled(agent: Agent, call: Call) -> bool:
    """Whether the owner stepped in during an await."""
    return (
        call not in agent.calls.open(call.run_id) or agent.runs.get(call.run_id).state is not RunState.RUNNING
    )


def _explain(error: Exception) -> Result:
    if isinstance(error, sqlite3.Error):
        raise error
    if not isinstance(error, Problem | OSError):
        logger.error("A tool failed", exc_info=error)
    return Result(tr("Error: {error}", error=str(error) or type(error).__name__), failed=True)


def _record(
    agent: Agent,
    chat: Chat,
    run: Run,
    call: Call,
    result: Result,
    untrusted: bool = False,
    local: bool = False,
) -> None:
    request = call.request
    digest = hashlib.sha256(repr((request.name, request.arguments, result.text)).encode()).hexdigest()
    repeats = 0 if chat.errand else count_repeats([*agent.calls.digests(run.id), digest])
    advice = f"\n\n[The same call has now had the same result {repeats} times. Change course.]"
    with agent.journal.transaction():
        agent.calls.change(call, digest=digest)
        agent.runs.change(run, crashes=0)
        text = result.text + advice if repeats >= WARN_AT_REPEAT else result.text
        state = CallState.FAILED if result.failed else CallState.DONE
        close_call(agent, chat, call, text, state, untrusted, local, result.images)
        letters, outcome = result.letters, None
        if chat.errand and (result.failed or not agent.calls.open(run.id)):
            letters = letters or [Letter(title=chat.title, text=for_the_owner(result.text), notify=True)]
            outcome = Outcome.FAILED if result.failed else Outcome.DONE
        for letter in letters:
            lifecycle.tell(agent, chat, letter, outcome=outcome if letter is letters[-1] else None)
        if repeats >= END_AT_REPEAT:
            lifecycle.fail(agent, chat, run, _account_of_loop(agent, run, request.name, repeats, result))


def _account_of_loop(agent: Agent, run: Run, tool: str, repeats: int, result: Result) -> str:
    reason = trn(
        "The model made the same {tool} call {n} time, so I ended the run.",
        "The model made the same {tool} call {n} times, so I ended the run.",
        repeats,
        tool=tool,
    )
    last = lines(tr("Its result:"), agent.secrets.mask(result.text)[-600:])
    done = lines(*dict.fromkeys(agent.calls.labels(run.id)[-10:])) or tr("nothing")
    return f"{reason}\n\n{last}\n\n{tr('What was done:')}\n{done}"


def count_repeats(digests: Sequence[str]) -> int:
    """How often the last call has had this result since the model last tried something new."""
    last_novelty = max(digests.index(digest) for digest in set(digests))
    return digests[last_novelty:].count(digests[-1])


async def recover(agent: Agent, chat: Chat, run: Run, call: Call) -> None:
    obstacle = call.process and await leftovers.end(agent, call.process_host, call.process)
    with agent.journal.transaction():
        if obstacle:
            text = tr(
                "⚠️ This may still be running on {host}. I end it when I next work there.",
                host=call.process_host,
            )
            agent.outbox.post(
                chat.address, Letter(title=chat.title, text=text, code=call.label, note=obstacle)
            )
        if agent.runs.get(run.id).state is RunState.STOPPING:
            close_call(
                agent, chat, call, "The owner stopped this while it ran; part of it may have happened."
            )
        elif call.only_reads:
            agent.calls.change(call, state=CallState.APPROVED if call.card else CallState.READY, process=None)
        else:
            text = tr(
                "⚠️ lodger was interrupted during this step. Its outcome is unknown, and it was not repeated."
            )
            notice = Letter(title=chat.title, text=text, code=call.label)
            _record(agent, chat, run, call, Result(UNKNOWN, [notice], failed=True))
