"""Triggers that fire for each new message, notification, file or boot."""

from agent.language import phrase
from scheduler.triggers import readings
from scheduler.triggers.readings import Kind

KINDS = {
    "sms": Kind(readings.SMS, phrase("When an SMS arrives"), phrase("sms"), filters=("sender", "contains")),
    "notification": Kind(
        readings.NOTIFICATIONS,
        phrase("When a notification appears"),
        phrase("notification"),
        filters=("app", "sender", "contains"),
    ),
    "file": Kind(
        readings.FILES,
        phrase("When a file appears in {folder}"),
        phrase("file"),
        needs="folder",
        filters=("glob",),
    ),
    "boot": Kind(readings.BOOT, phrase("When the phone has restarted"), phrase("boot")),
}
