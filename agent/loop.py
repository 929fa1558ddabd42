"""The loop: a pure function from a chat's state to its next step."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.language import tr, trn
from agent.store.calls import Call, CallState
from agent.store.queue import Queued
from agent.store.runs import Run, RunState

MAX_STEPS = 100
MAX_CRASHES = 3


@dataclass(frozen=True)
class State:
    run: Run | None
    calls: Sequence[Call]  # those without a result, in the model's order
    queue: Sequence[Queued]
    errand: bool = False
    went_wrong: bool = False  # an errand's call failed or was denied


@dataclass(frozen=True)
class Listen:
    """Move these messages into the log, starting a run if there is none."""

    prompts: Sequence[Queued]


@dataclass(frozen=True)
class AskModel:
    run: Run


@dataclass(frozen=True)
class Compact:
    run: Run


@dataclass(frozen=True)
class UseTool:
    run: Run
    call: Call
    in_turn: bool = True  # if not, show its card when it needs one, but do not run it


@dataclass(frozen=True)
class Recover:
    """Account for a call that started and has no result."""

    run: Run
    call: Call


@dataclass(frozen=True)
class Park:
    run: Run
    reason: str


@dataclass(frozen=True)
class Stop:
    run: Run


@dataclass(frozen=True)
class EndErrand:
    run: Run
    went_wrong: bool


@dataclass(frozen=True)
class Wait:
    pass


Step = Listen | AskModel | Compact | UseTool | Recover | Park | Stop | EndErrand | Wait


def next_step(state: State) -> Step:
    run = state.run
    interjections = [prompt for prompt in state.queue if prompt.interjects]
    fetching = any(prompt.parcel for prompt in state.queue)  # What is sent with a file is read with it.

    def first(wanted: CallState) -> Call | None:
        return next((call for call in state.calls if call.state is wanted), None)

    if run is None:
        return Listen(interjections or state.queue[:1]) if state.queue and not fetching else Wait()
    if cut_short := first(CallState.STARTED):
        return Recover(run, cut_short)
    if run.state is RunState.STOPPING:
        return Wait() if first(CallState.DELEGATED) else Stop(run)
    if run.state is RunState.PARKED:
        return Wait()
    if run.state is RunState.PAUSING:
        return Park(run, tr("Paused."))
    if run.crashes >= MAX_CRASHES:
        return Park(
            run,
            trn(
                "lodger died {n} time at the same step, so this run is paused.",
                "lodger died {n} times running at the same step, so this run is paused.",
                MAX_CRASHES,
            ),
        )

    if state.errand and (state.went_wrong or not state.calls):
        return EndErrand(run, state.went_wrong)
    own = [call for call in state.calls if call.state is not CallState.DELEGATED]
    if own and own[0].state is not CallState.WAITING:
        return UseTool(run, own[0])
    if approved := first(CallState.APPROVED):  # Only the owner can take a call out of the model's order.
        return UseTool(run, approved)
    if not state.errand and (unseen := first(CallState.NEW)):
        return UseTool(run, unseen, in_turn=False)
    if state.calls:
        return Wait()

    if run.compacting:
        return Compact(run)
    if interjections:
        return Wait() if fetching else Listen(interjections)
    if run.steps >= MAX_STEPS:
        return Park(
            run,
            trn(
                "This run has taken {n} step, so it is paused.",
                "This run has taken {n} steps, so it is paused.",
                MAX_STEPS,
            ),
        )
    return AskModel(run)
