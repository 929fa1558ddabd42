"""Goes once bot/handlers/automation_cards.py calls `Scheduler.add` itself."""

from scheduler.timer import Scheduler

adopt = Scheduler.add
