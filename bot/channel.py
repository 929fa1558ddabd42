"""The Telegram channel: its parts, joined."""

import asyncio
import contextlib
import functools
from collections.abc import Callable, Collection, Coroutine
from pathlib import Path
from typing import Any

from agent import decisions
from agent.core import Agent
from agent.language import spoken, tr, trn
from agent.letters import Address, Letter
from bot.api import Api, Cause, Trouble
from bot.budget import Backoff
from bot.config import TelegramConfig
from bot.courier import CHANNEL, Courier
from bot.desk import Desk
from bot.endurance import Guard
from bot.pairing import Pairing
from bot.poller import Poller
from bot.reception import Reception
from bot.shown import Shown
from bot.updates import ALLOWED_UPDATES, sender_of


class TelegramChannel:
    def __init__(
        self,
        agent: Agent,
        desk: Desk,
        api: Api,
        config: TelegramConfig,
        heartbeat: Path,
        on_wake: Callable[[], None],
    ) -> None:
        self._agent, self._desk, self.api = agent, desk, api
        self.pairing = Pairing(agent.journal, api.bot_id, config.owner_id)
        self.poller = Poller(api, config, heartbeat, on_wake)
        self._courier = Courier(agent, api, config, self.pairing.owner)
        self._reception = Reception(agent, desk, api.bot_id, self.pairing, self._toast)
        self._tasks = asyncio.TaskGroup()
        self._greeted: int | None = None
        self._menu: tuple[int, str] | None = None  # whom it is published for, and in which language
        self._publishing = asyncio.Lock()
        self.on_language: Callable[[str], None] = lambda _: None  # given the tag of the owner's app
        self.on_change: list[Callable[[], None]] = []  # called when `trouble` changes
        self.on_reconnect: list[Callable[[float], None]] = []  # given the time of the poll before
        self._guard = Guard(self.warn)
        self._known_trouble: str | None = None

    @property
    def trouble(self) -> str | None:
        """Why Telegram cannot be polled or written to right now."""
        trouble = self.poller.trouble or self._courier.trouble
        return str(trouble) if trouble else None

    @property
    def needs_owner(self) -> bool:
        """Whether waiting will not end the trouble."""
        causes = {self.poller.cause, self._courier.trouble.cause if self._courier.trouble else None}
        return bool(causes & {Cause.BAD_TOKEN, Cause.BLOCKED})

    def _check_trouble(self) -> None:
        if self.trouble != self._known_trouble:
            self._known_trouble = self.trouble
            for callback in self.on_change:
                self._guard.call(callback)

    async def run(self, show_link: Callable[[str], None]) -> None:
        # The poller and the courier note how a call went as soon as it returns, so look just after.
        self.api.after_call = lambda: asyncio.get_running_loop().call_soon(self._check_trouble)
        async with self._tasks:
            self._guard.call(self._catch_up)
            self._tasks.create_task(self._guard.keep_running(self._poll))
            self._tasks.create_task(self._guard.keep_running(self._courier.run))
            if not self.pairing.owner():
                self._tasks.create_task(self._guard.keep_running(lambda: self._offer_pairing(show_link)))

    async def send_without_polling(self, keys: Collection[str]) -> None:
        """In place of `run`: work on the outbox until these letters are dealt with, or there is trouble."""
        outbox, sending = self._agent.outbox, asyncio.create_task(self._courier.run())
        try:
            while not self.trouble and any(outbox.holds(key) and not outbox.gave_up_on(key) for key in keys):
                await asyncio.sleep(0.01)
        finally:
            sending.cancel()
            await asyncio.wait([sending])

    async def _poll(self) -> None:
        await self.poller.run(self)

    def _catch_up(self) -> None:
        self._notice_owner()
        self._reception.handle_stored()

    async def pairing_link(self) -> str:
        me = await self.api.call("getMe")
        return f"https://t.me/{me['username']}?start={self.pairing.code()}"

    def status(self) -> str:
        lines = [self.poller.status() if self.pairing.owner() else tr("Telegram: not paired")]
        if trouble := self._courier.trouble:
            n = self._agent.outbox.backlog(CHANNEL)
            lines.append(
                "⚠️ " + trn("{n} message to send: {why}", "{n} messages to send: {why}", n, why=trouble)
            )
        return "\n".join(lines)

    def receive(self, updates: list[dict[str, Any]]) -> None:
        with self._agent.journal.transaction():
            self._reception.store(updates)
            self._notice_language(updates)
        self._catch_up()
        if self._courier.trouble:
            self._courier.retry_now()

    def _notice_language(self, updates: list[dict[str, Any]]) -> None:
        owner = self.pairing.owner()
        for update in (each for each in updates if owner and sender_of(each) == owner):
            sender = next(update[kind]["from"] for kind in ALLOWED_UPDATES if kind in update)
            if code := sender.get("language_code"):
                self.on_language(str(code))

    def reconnected(self, since: float) -> None:
        self._catch_up()
        self._courier.retry_now()
        for callback in self.on_reconnect:
            self._guard.call(functools.partial(callback, since))

    def tell(self, text: str) -> None:
        self._agent.outbox.post(Address(CHANNEL), Letter(text=text))

    def warn(self, text: str) -> None:
        self._agent.outbox.post(Address(CHANNEL), Letter(text=f"⚠️ {text}", notify=True))

    def _notice_owner(self) -> None:
        """Message ids belong to one chat with one bot, so after a change the waiting cards are sent anew."""
        owner, journal = self.pairing.owner(), self._agent.journal
        if not owner or owner == self._greeted:
            return
        if journal.recall("telegram chat") != [self.api.bot_id, owner]:
            with journal.transaction():
                journal.note("telegram chat", [self.api.bot_id, owner])
                Shown(journal).clear()
                for waiting in decisions.on(self._agent, CHANNEL):
                    waiting.show()
        self._greeted = owner
        self._courier.retry_now()
        self.renew_menu()

    def renew_menu(self) -> None:
        if self._greeted and self._menu != (self._greeted, spoken()):
            self._menu = self._greeted, spoken()
            self._tasks.create_task(self._publish_commands(self._greeted))

    async def _publish_commands(self, owner: int) -> None:
        menu = [{"command": name, "description": text} for name, text in self._desk.short_menu().items()]
        scope = {"type": "chat", "chat_id": owner}
        async with self._publishing:  # An earlier one that is being retried must not land last.
            await _persist(lambda: self.api.call("setMyCommands", commands=menu, scope=scope))

    async def _offer_pairing(self, show_link: Callable[[str], None]) -> None:
        show_link(await _persist(self.pairing_link))

    def _toast(self, query_id: str, text: str) -> None:
        async def answer() -> None:
            with contextlib.suppress(Trouble):  # It only stops a spinner.
                await self.api.call(
                    "answerCallbackQuery", callback_query_id=query_id, text=text[:200] or None
                )

        self._tasks.create_task(answer())


async def _persist(attempt: Callable[[], Coroutine[None, None, Any]]) -> Any:
    backoff = Backoff()
    while True:
        try:
            return await attempt()
        except Trouble as trouble:
            await asyncio.sleep(max(backoff.next(), trouble.wait))
