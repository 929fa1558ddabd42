"""Checks that exercise each part of lodger, and a report that is safe to publish."""

from agent.language import phrase
from lodger.doctor import links, machine, phone
from lodger.doctor.checks import Check

CHECKS = (
    Check(phrase("config"), machine.settings),
    Check(phrase("keys"), machine.keys),
    Check(phrase("journal"), machine.journal),
    Check(phrase("service"), links.service),
    Check("telegram", links.telegram),
    Check(phrase("model"), links.model, seconds=60),
    Check(phrase("storage"), machine.storage),
    Check(phrase("shell"), machine.shell),
    Check("git", machine.git),
    Check(phrase("clock"), links.clock),
    Check(phrase("time zone"), machine.zone),
    Check(phrase("shared storage"), phone.shared_storage, on_phone=True),
    Check("Termux:API", phone.termux_api, on_phone=True),
    Check(phrase("privileged shell"), phone.privileged_shell, seconds=30, on_phone=True),
    Check(phrase("wake lock"), phone.wake_lock, seconds=30, on_phone=True),
    Check(phrase("battery exemption"), phone.battery_exemption, seconds=30, on_phone=True),
    Check(phrase("child limit"), phone.child_limit, seconds=30, on_phone=True),
    Check(phrase("boot"), phone.boot, seconds=30, on_phone=True),
    Check(phrase("watchdog"), phone.watchdog, on_phone=True),
)
