"""/storage, and its clean-up."""

import asyncio
from pathlib import Path

from agent.actions import Action, Effect
from agent.language import phrase, tr, trn
from agent.letters import Button, Letter
from agent.toolbox import Context, Plan, Result
from bot.handlers.visit import Visit
from lodger import storage

NOTHING = phrase("There is nothing to clean up.")


async def measure_storage(state: Path, _: Context) -> Plan:

    async def perform() -> Result:
        text, spare = await asyncio.to_thread(lambda: (storage.sizes(state), storage.spare(state)))
        button = Button(label=tr("Preview a clean-up ({size})", size=storage.total(spare)), data="cleanup:")
        offer = {"buttons": [[button]]} if spare else {"note": tr(NOTHING)}
        return Result(text, [Letter(title=tr("Storage"), text=text).model_copy(update=offer)])

    return Plan(Action(tr("Measure"), Effect.READ, subject=tr("storage")), perform)


async def clean_storage(state: Path, _: Context) -> Plan:

    spare = await asyncio.to_thread(storage.spare, state)

    async def perform() -> str:
        gone = await asyncio.to_thread(storage.delete, spare)
        if not gone:
            return tr(NOTHING)
        return trn(
            "Deleted {n} item and freed {size}.",
            "Deleted {n} items and freed {size}.",
            len(gone),
            size=storage.total(gone),
        )

    action = Action(
        tr("Delete for good"),
        Effect.EDIT,
        subject=trn("{n} item, {size}", "{n} items, {size}", len(spare), size=storage.total(spare)),
        detail=storage.listing(spare, state),
        always_asks=bool(spare),
        unseen=repr(spare),  # If the list has changed by the time of the tap, the gate asks again.
    )
    return Plan(action, perform)


def show(visit: Visit, _: str) -> None:
    visit.errand(tr("Storage"), (measure_storage.__name__, {}))


def preview(visit: Visit, _: str) -> None:
    visit.errand(tr("Clean-up"), (clean_storage.__name__, {}))
