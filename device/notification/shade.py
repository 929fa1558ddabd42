"""Posting Android notifications."""

from dataclasses import dataclass

from agent.errors import Problem
from agent.language import tr
from device import termux


@dataclass(frozen=True)
class Slot:
    """A place in the shade. Each has its own channel, so that the owner can mute or hide it alone."""

    id: str
    name: str
    ongoing: bool = False


@dataclass(frozen=True)
class Notification:
    title: str
    content: str
    buttons: tuple[tuple[str, str], ...] = ()  # at most three labels, each with its shell command
    rings: bool = False


class Shade:
    """Draws only what has changed, since each call starts several processes."""

    def __init__(self) -> None:
        self._shown: dict[Slot, Notification | None] = {}
        self._channels: set[Slot] = set()

    def forget(self, slot: Slot) -> None:
        """For when Android may have changed what the slot shows."""
        if slot in self._shown:
            self._shown[slot] = None

    async def show(self, slot: Slot, notification: Notification) -> None:
        if self._shown.get(slot) == notification:
            return
        await self._open_channel(slot)
        flags = ["--id", slot.id, "--channel", slot.id, "--title", notification.title]
        flags += ["--ongoing"] * slot.ongoing + ["--alert-once"] * (not notification.rings)
        for number, (label, action) in enumerate(notification.buttons, 1):
            flags += [f"--button{number}", label, f"--button{number}-action", action]
        self._shown[slot] = None  # A call that times out may still take effect.
        await termux.call("notification", *flags, stdin=notification.content)
        self._shown[slot] = notification

    async def remove(self, slot: Slot, seconds: float = termux.DEADLINE_SECONDS) -> None:
        if slot in self._shown:
            await termux.call("notification-remove", slot.id, seconds=seconds)
            del self._shown[slot]

    async def _open_channel(self, slot: Slot) -> None:
        """This is also the only one of these calls whose answer shows that the app works."""
        if slot not in self._channels:
            if not await termux.call("notification-channel", slot.id, tr(slot.name)):
                raise Problem(
                    tr(
                        "termux-notification-channel gave no answer. {advice}",
                        advice=tr(termux.CHECK_THE_APP),
                    )
                )
            self._channels.add(slot)
