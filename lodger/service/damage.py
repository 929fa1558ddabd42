"""Telling the owner of a damaged journal, which may be unable to hold that news itself."""

import asyncio

from agent.language import tr
from agent.store.journal import Journal
from bot.budget import Backoff
from lodger.service.alarm import Alarm

KIND = "damage"


def advice(path: object) -> str:
    return tr(
        "The journal {path} is damaged. Run `lodger service stop`, then `lodger restore FILE` with a "
        "backup, or move the journal away to start afresh. Work that needs the damaged part waits, and "
        "is in no backup.",
        path=path,
    )


async def warn_of_damage(journal: Journal, alarm: Alarm) -> None:
    """Once in each process: after a restart, the owner needs to know whether their repair worked."""
    alarm.reset(KIND)
    await journal.damaged.wait()
    backoff = Backoff()
    while not alarm.has_sounded(KIND):
        await alarm.sound(KIND, advice(journal.path))
        await asyncio.sleep(backoff.next())
