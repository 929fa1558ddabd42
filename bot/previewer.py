"""Draws what is live, with the part of the budget that the outbox leaves."""

import time
from collections.abc import Callable

from bot.api import Cause, Trouble
from bot.budget import Budget
from bot.display import Display, draw
from bot.live import Live, Preview, Typing


class Previewer:
    def __init__(self, live: Live, display: Display, budget: Budget, on_success: Callable[[], None]) -> None:
        self._live, self._display, self._budget, self._note_success = live, display, budget, on_success

    def next_item(self) -> tuple[float | None, Preview | Typing | None]:
        """What is to be shown first, and in how many seconds."""
        now, live = time.monotonic(), self._live
        waits: list[tuple[float, Preview | Typing]] = [
            *(
                (max(p.due - now, self._budget.wait_for(p.tokens_needed)), p)
                for p in live.previews.values()
                if p.changed
            ),
            *((max(t.due - now, self._budget.wait_for(0)), t) for t in live.typing.values() if t.left),
        ]
        return min(waits, key=lambda pair: pair[0], default=(None, None))

    async def work(self, owner: int) -> float | None:
        """Make at most one change. Returns the seconds until the next; None if there is none."""
        wait, item = self.next_item()
        if item is None or wait:
            return wait
        await (
            self._show_typing(owner, item) if isinstance(item, Typing) else self._show_preview(owner, item)
        )
        return 0

    async def _show_preview(self, owner: int, preview: Preview) -> None:
        topic, preview.changed = preview.chat.topic, False
        try:
            parts = await draw(self._live.letter(preview), self._display.forms(preview.key))
        except Trouble:
            self._live.note_update(preview)
            return
        parts = {index: part for index, part in parts.items() if index >= 0}  # A preview uploads nothing.
        if parts and (change := self._display.next_change(topic, preview.key, parts)):
            self._budget.spend()
            try:
                await self._display.apply(owner, change)
            except Trouble as trouble:
                if trouble.hopeless:  # Backing off for a preview would only hold up the outbox.
                    return
                preview.changed = True
                raise
            finally:
                self._live.note_update(preview)
            self._note_success()
            preview.changed |= self._display.next_change(topic, preview.key, parts) is not None

    async def _show_typing(self, owner: int, typing: Typing) -> None:
        self._live.note_typing(typing)
        try:
            await self._display.typing(owner, typing.chat.topic)
        except Trouble as trouble:
            if trouble.cause is Cause.FLOOD:
                raise
