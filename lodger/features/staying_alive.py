"""The wake lock, the report after a gap, and the warnings about the clock, the disk and the journal."""

from bot.channel import TelegramChannel
from device.service.wake_lock import WakeLock
from device.termux import on_phone
from lodger.app import App, Operation
from lodger.service.alarm import Alarm
from lodger.service.clock import ClockWatch
from lodger.service.damage import warn_of_damage
from lodger.service.full_disk import DiskWatch
from lodger.service.gaps import Gaps


def attach(app: App) -> None:
    if not (telegram := app.telegram):
        return
    lock = WakeLock(app.agent.journal, app.config.phone.battery_saver_percent, telegram.tell)

    async def wake_lock() -> dict[str, bool]:
        return {"saving": lock.saving, "taken": bool(lock.held)}

    if on_phone():
        app.offer(wake_lock, open_to_commands=True)
        app.tasks.append(lock.keep)
        app.on_wake.append(lock.check)
        app.on_settings.append(lambda: lock.set_saver(app.config.phone.battery_saver_percent))
        app.desk.reporters.append(lock.status)

    gaps = Gaps(app.agent)
    telegram.on_change.append(lambda: gaps.note_trouble(telegram.poller.plain_trouble))
    telegram.on_reconnect.append(lambda since: gaps.close(since, sleep_is_expected=lock.saving))
    app.desk.reporters.append(gaps.status)
    app.on_wake.append(ClockWatch(telegram).check)

    _watch_the_disk(app, telegram)


def _watch_the_disk(app: App, telegram: TelegramChannel) -> None:
    alarm = Alarm(app.paths.state, telegram.api, telegram.pairing.owner())
    disk = DiskWatch(app.paths.state, telegram, alarm)
    app.on_wake += [lambda: alarm.address(telegram.pairing.owner()), disk.check]
    app.tasks += [disk.warn_when_full, lambda: warn_of_damage(app.agent.journal, alarm)]
    unpair = app.operations["unpair"].perform

    async def unpair_alarm_too() -> None:
        await unpair()
        alarm.address(None)

    app.operations["unpair"] = Operation(unpair_alarm_too)
