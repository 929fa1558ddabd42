"""Keeps the notifications true, in a task of its own so that no turn waits for Android."""

import asyncio
import contextlib
import logging
import sqlite3
import time
from dataclasses import replace

from agent.core import Agent
from agent.errors import Problem
from agent.hosts.programs import Missing
from agent.language import phrase, tr
from agent.letters import Address, Letter
from device.notification import views
from device.notification.actions import Actions
from device.notification.shade import Shade, Slot

logger = logging.getLogger(__name__)

STATUS = Slot("lodger", phrase("lodger: state and approvals"), ongoing=True)
UNSENT = Slot("lodger-unsent", phrase("lodger: answers while offline"))

SETTLE_SECONDS = 2  # Changes within this time cost one redraw.
BRIEF_SECONDS = 1.5  # A run is not shown until it is this old.
RETRY_SECONDS = 300
GOODBYE_SECONDS = 1

_WARNED = "told that the notification fails"


class Notifier:
    def __init__(self, agent: Agent, actions: Actions, address: Address, link: views.Link) -> None:
        self._agent, self._actions, self._address, self._link = agent, actions, address, link
        self._shade = Shade()
        self._stale = asyncio.Event()
        self._failure: str | None = None
        self._failed_at = 0.0
        self._attempted: object = None

    def refresh(self, *_: object) -> None:
        self._stale.set()

    def redraw(self) -> None:
        """After a typed reply, the app posts the notification again without its text."""
        self._shade.forget(STATUS)
        self.refresh()

    def retry_if_due(self) -> None:
        if self._failure and time.time() - self._failed_at > RETRY_SECONDS:
            self._attempted = None
            self.refresh()

    def status(self) -> str:
        return tr("Notification: {failure}", failure=self._failure) if self._failure else ""

    async def run(self) -> None:
        self._agent.listeners.append(self.refresh)
        try:
            while True:
                await asyncio.sleep(SETTLE_SECONDS)
                self._stale.clear()
                with contextlib.suppress(sqlite3.Error):  # A full disk is reported elsewhere.
                    await self._update()
                await self._stale.wait()
        finally:
            with contextlib.suppress(Problem, OSError):
                await self._shade.remove(STATUS, GOODBYE_SECONDS)

    async def _update(self) -> None:
        agent = self._agent
        runs = [run for chat in agent.chats.unfinished() if (run := agent.runs.unfinished(chat.id))]
        lasting = [run for run in runs if abs(run.age) > BRIEF_SECONDS]  # The clock can be set back.
        if lasting != runs:
            self.refresh()
        status = views.status(agent, lasting, self._link, self._actions)
        unsent = views.unsent(agent, self._address.channel) if self._link.trouble else None
        if not agent.may_sound():
            status, unsent = replace(status, rings=False), unsent and replace(unsent, rings=False)
        if self._failure and self._attempted == (status, unsent):
            return
        self._attempted = (status, unsent)
        try:
            await self._shade.show(STATUS, status)
            await (self._shade.show(UNSENT, unsent) if unsent else self._shade.remove(UNSENT))
        except (Problem, OSError) as problem:
            self._note_failure(problem)
        else:
            self._failure = None
            if agent.journal.recall(_WARNED):
                agent.journal.note(_WARNED, False)

    def _note_failure(self, problem: Exception) -> None:
        """Without Termux:API's package the owner has chosen to do without, so only /status mentions it."""
        if str(problem) != self._failure:
            logger.warning("The notification cannot be shown: %s", problem)
        self._failure, self._failed_at = str(problem), time.time()
        journal = self._agent.journal
        if not isinstance(problem, Missing) and not journal.recall(_WARNED):
            with journal.transaction():
                journal.note(_WARNED, True)
                text = tr("⚠️ The phone's notification cannot be shown. {problem}", problem=problem)
                self._agent.outbox.post(self._address, Letter(text=text))
