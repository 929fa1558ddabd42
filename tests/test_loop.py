"""What holds for the loop's next step, whatever the state."""

import random
from types import SimpleNamespace as Row

from agent import loop
from agent.store.calls import CallState
from agent.store.queue import Queued
from agent.store.runs import RunState

OPEN = [state for state in CallState if state not in (CallState.DONE, CallState.DENIED)]
UNFINISHED = [state for state in RunState if state is not RunState.ENDED] + [RunState.RUNNING] * 4


def states():
    pick = random.Random(1)
    for _ in range(20_000):
        queue = [
            Queued(id=n, text="", at=0, held=pick.random() < 0.5, parcel="file" * (pick.random() < 0.1))
            for n in range(pick.randrange(4))
        ]
        calls = [Row(id=n, state=pick.choice(OPEN)) for n in range(pick.randrange(5))]
        steps, crashes = pick.choice([0, 99, 100]), pick.choice([0, 0, 2, 3])
        run = Row(state=pick.choice(UNFINISHED), steps=steps, crashes=crashes, compacting=pick.random() < 0.2)
        errand = pick.random() < 0.2
        state = loop.State(run, calls, queue, errand, went_wrong=errand and pick.random() < 0.5)
        yield state if pick.random() < 0.9 else loop.State(None, [], queue)


def test_every_step_is_safe_and_nothing_waits_without_cause():
    kinds = set()
    for state in states():
        step, run, calls = loop.next_step(state), state.run, [call.state for call in state.calls]
        interjections = [prompt for prompt in state.queue if not (prompt.held or prompt.parcel)]
        fetching = any(prompt.parcel for prompt in state.queue)
        own = [call for call in state.calls if call.state is not CallState.DELEGATED]
        kinds.add(type(step))
        assert isinstance(step, loop.Recover) == (CallState.STARTED in calls)
        if isinstance(step, loop.AskModel | loop.Compact | loop.UseTool):
            assert run.state is RunState.RUNNING and run.crashes < loop.MAX_CRASHES
        match step:
            case loop.AskModel():
                assert not state.errand and not calls and not interjections and run.steps < loop.MAX_STEPS
                assert not run.compacting
            case loop.Compact():
                assert run.compacting and not calls and not state.errand
            case loop.UseTool(_, call, in_turn):
                assert call.state is not CallState.WAITING and not state.went_wrong
                if call is not own[0]:
                    assert own[0].state is CallState.WAITING, "a call overtook one that could run"
                    assert call.state is (CallState.APPROVED if in_turn else CallState.NEW)
            case loop.Listen(prompts):
                assert not calls and prompts and not fetching
                assert prompts == (interjections if run or interjections else state.queue[:1])
            case loop.Wait() if not run:
                assert fetching or not state.queue
            case loop.Wait() if fetching and interjections and not calls:
                pass
            case loop.Wait() if run.state is RunState.STOPPING:
                assert CallState.DELEGATED in calls
            case loop.Wait() if run.state is not RunState.PARKED:
                assert run.state is RunState.RUNNING and calls
                assert not own or own[0].state is CallState.WAITING
                assert CallState.APPROVED not in calls and (state.errand or CallState.NEW not in calls)
    assert kinds == set(loop.Step.__args__)
