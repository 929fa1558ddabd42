"""What scripts and other apps hand in: `lodger notify`, `ask` and `share`.

Each request has a ticket, because the command line repeats one that the service died on.
"""

import asyncio
import logging
from collections.abc import Callable
from pathlib import Path

from agent import asking
from agent.errors import Problem
from agent.letters import Address, Letter
from agent.shares import Shares
from bot.courier import CHANNEL
from bot.parts import LONGEST_INLINE_CODE
from device import share_hooks
from device.termux import on_phone
from lodger.app import App
from lodger.launching import shell_command

logger = logging.getLogger(__name__)

ADDRESS = Address(CHANNEL)
DELIVERY_SECONDS = 20  # No service can start meanwhile, and other commands wait for only 30.
REMEMBERED_TICKETS = 100

NOT_RUNNING = "lodger is not running"
NOT_PAIRED = "the bot is not paired yet"


def attach(app: App) -> None:
    outside = _Outside(app)
    app.tasks.append(outside.open)
    app.offer(outside.notify, open_to_commands=True)
    app.offer(outside.ask, outside.answer, outside.share)


class _Outside:
    """`notify`, `ask` and `share` return why the request is only queued, or None if it is under way."""

    def __init__(self, app: App) -> None:
        self._app, self._agent = app, app.agent
        self._shares = Shares(app.agent)
        self._serving = False

    async def open(self) -> None:
        self._serving = True
        await self._shares.follow()
        if on_phone():
            try:
                share_hooks.install(shell_command("share"))
            except OSError as error:
                logger.warning("The share hooks could not be written: %s", error)

    async def notify(self, ticket: str, text: str, file: str | None) -> str | None:
        outbox, owner = self._agent.outbox, self._app.require_telegram().pairing.owner()
        letters = {}
        if len(text) > LONGEST_INLINE_CODE:
            whole = await asyncio.to_thread(outbox.attach, "message.txt", text.encode())
            letters[f"{ticket}:text"], text = Letter(attachment=whole, notify=True), ""
        if file:
            path = await self._locate(file)
            copy = await asyncio.to_thread(outbox.attach, Path(file).name, path)
            letters[ticket] = Letter(attachment=copy, text=text, notify=True)
        elif text:
            letters[ticket] = Letter(text=text, notify=True)

        def post() -> None:
            for key, letter in letters.items():
                outbox.post(ADDRESS, letter, key)

        self._once(ticket, post)
        if not owner:
            return NOT_PAIRED
        return None if self._serving else await self._deliver(list(letters))

    async def ask(self, ticket: str, text: str) -> str | None:
        return self._start(ticket, lambda: asking.ask(self._agent, ADDRESS, text, ticket))

    async def answer(self, ticket: str) -> str:
        return await asking.answer(self._agent, ticket)

    async def share(self, ticket: str, kind: str, shared: str) -> str | None:
        if kind == "file":
            await self._locate(shared)
        return self._start(ticket, lambda: self._shares.offer(ADDRESS, kind, shared))

    def _start(self, ticket: str, start: Callable[[], None]) -> str | None:
        owner = self._app.require_telegram().pairing.owner()
        self._once(ticket, start)
        return NOT_RUNNING if not self._serving else None if owner else NOT_PAIRED

    async def _locate(self, file: str) -> Path:
        if (place := await self._agent.workspace.locate(file)).own:
            raise Problem(f"{file} is one of lodger's own files, which it never hands out.")
        return Path(place.path)

    def _once(self, ticket: str, action: Callable[[], None]) -> None:
        journal = self._agent.journal
        with journal.transaction():
            if ticket not in (seen := journal.recall("tickets") or []):
                action()
                journal.note("tickets", [*seen, ticket][-REMEMBERED_TICKETS:])

    async def _deliver(self, keys: list[str]) -> str | None:
        outbox, telegram = self._agent.outbox, self._app.require_telegram()
        try:
            await asyncio.wait_for(telegram.send_without_polling(keys), DELIVERY_SECONDS)
        except TimeoutError:
            return f"sending took over {DELIVERY_SECONDS} s, and {NOT_RUNNING}"
        if any(map(outbox.gave_up_on, keys)):
            raise Problem(
                "Telegram did not take the message. The chat will say why, and offer to send it again."
            )
        return f"{telegram.trouble}, and {NOT_RUNNING}" if any(map(outbox.holds, keys)) else None
