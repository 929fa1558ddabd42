"""Performs each chat's next step until it has none. A restart just drives every unfinished chat."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Coroutine

from agent.core import Agent
from agent.errors import Problem
from agent.events import Event, Resting, Stirred
from agent.language import tr
from agent.loop import (
    AskModel,
    Compact,
    EndErrand,
    Listen,
    Park,
    Recover,
    State,
    Step,
    Stop,
    UseTool,
    Wait,
    next_step,
)
from agent.models.meter import Meter
from agent.steps import calls, lifecycle
from agent.steps.ask_model import ask_model
from agent.store.chats import Chat

logger = logging.getLogger(__name__)

JOURNAL_RETRY_SECONDS = 5


def next_step_of(agent: Agent, chat: Chat) -> Step:
    run = agent.runs.unfinished(chat.id)
    calls = agent.calls.open(run.id) if run else ()
    went_wrong = bool(run and chat.errand and agent.calls.any_went_wrong(run.id))
    return next_step(State(run, calls, agent.queue.waiting(chat.id), chat.errand, went_wrong))


class Driver:
    def __init__(self, agent: Agent) -> None:
        self._agent, self.meter = agent, Meter(agent)
        self._driving: dict[int, asyncio.Task[None]] = {}
        self._step: dict[int, asyncio.Task[None]] = {}
        self._not_before: dict[int, float] = {}

    def resume(self, after_crash: bool) -> None:
        """Drive what was left unfinished, and from now on every chat that is stirred."""
        agent = self._agent
        agent.listeners.append(self._hear)
        for chat in agent.chats.unfinished():
            run = agent.runs.unfinished(chat.id)
            if after_crash and run and not isinstance(next_step_of(agent, chat), Wait):
                agent.runs.change(run, crashes=run.crashes + 1)
            self._hear(Stirred(chat.id))

    async def halt(self) -> None:
        """Abandon the steps under way. The next start picks them up."""
        self._agent.listeners.remove(self._hear)
        for task in self._driving.values():
            task.cancel()
        await asyncio.gather(*self._driving.values(), return_exceptions=True)

    def is_busy(self, chat: Chat) -> bool:
        return chat.id in self._driving

    def _hear(self, event: Event) -> None:
        if not isinstance(event, Stirred):
            return
        self._not_before[event.chat_id] = asyncio.get_running_loop().time() + event.delay
        step = self._step.get(event.chat_id)
        if event.interrupt and step and not step.cancelling():
            step.cancel()
        if event.chat_id not in self._driving:
            self._driving[event.chat_id] = asyncio.create_task(self._drive(event.chat_id))

    async def _drive(self, chat_id: int) -> None:
        clock = asyncio.get_running_loop().time
        try:
            while True:
                while (early := self._not_before.pop(chat_id, 0) - clock()) > 0:
                    await asyncio.sleep(early)
                try:
                    chat = self._agent.chats.get(chat_id)
                    if not await self._advance(chat):
                        break
                except sqlite3.Error as error:
                    self._agent.journal.notice(error)
                    logger.error("The journal failed, so the run waits: %s", error)
                    await asyncio.sleep(JOURNAL_RETRY_SECONDS)
        finally:
            del self._driving[chat_id]
        self._agent.emit(Resting(chat))

    async def _advance(self, chat: Chat) -> bool:
        """Perform one step; False if there was none."""
        agent = self._agent
        try:
            match next_step_of(agent, chat):
                case Wait():
                    return False
                case Listen(prompts):
                    lifecycle.listen(agent, chat, prompts)
                case AskModel(run) if chat.handed_to and not chat.schedule_id and agent.hooks.outside_step:
                    await self._interruptible(chat, agent.hooks.outside_step(chat, run))
                case AskModel(run):
                    await self._interruptible(chat, ask_model(agent, self.meter, chat, run))
                case Compact(run):
                    from agent.steps.compact import compact

                    await self._interruptible(chat, compact(agent, self.meter, chat, run))
                case UseTool(run, call, in_turn):
                    began = time.monotonic()
                    await self._interruptible(chat, calls.use(agent, chat, run, call, in_turn))
                    if not chat.errand:
                        self.meter.unrecorded[run.id] += time.monotonic() - began
                case Recover(run, call):
                    await calls.recover(agent, chat, run, call)
                case Park(run, reason):
                    lifecycle.park(agent, chat, run, reason)
                case Stop(run):
                    for halt in agent.hooks.stopping:
                        await halt(chat)
                    lifecycle.stop(agent, chat, run)
                case EndErrand(run, went_wrong):
                    lifecycle.end_errand(agent, chat, run, went_wrong)
        except sqlite3.Error:
            raise
        except Exception as error:
            if not (failed := agent.runs.unfinished(chat.id)):
                raise
            if not isinstance(error, Problem):
                logger.exception("A step failed")
                error = Problem(
                    tr("lodger hit a bug ({error}). The details are in its log.", error=repr(error))
                )
            lifecycle.fail(agent, chat, failed, str(error))
        return True

    async def _interruptible(self, chat: Chat, step: Coroutine[None, None, None]) -> None:
        """Returns only when the step has really ended, even if it was interrupted."""
        task = self._step[chat.id] = asyncio.create_task(step)
        try:
            await task
        except asyncio.CancelledError:
            if self._driving[chat.id].cancelling():
                raise
        finally:
            del self._step[chat.id]
