"""One file for each family of commands and buttons. They write letters, so they serve every channel.

Every desk has these. A feature adds the others, and imports them on first use.
"""

from bot.handlers import approvals, grants, info, runs, schedules, settings, status
from bot.handlers.visit import Routes

ROUTES = Routes.joined(
    *(family.routes for family in (runs, info, status, settings, schedules, grants, approvals))
)
