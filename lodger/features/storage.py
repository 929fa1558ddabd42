"""/storage"""

import asyncio

from agent import errands
from agent.actions import Action, Effect
from agent.language import phrase, tr, trn
from agent.letters import Button, Letter
from agent.toolbox import Context, Plan, Result, Tool
from bot.handlers.visit import Routes, Visit
from lodger.app import App

NOTHING = phrase("There is nothing to clean up.")


def attach(app: App) -> None:
    routes, state = Routes(), app.paths.state

    async def measure_storage(_: Context) -> Plan:
        from lodger import storage

        async def perform() -> Result:
            text, spare = await asyncio.to_thread(lambda: (storage.sizes(state), storage.spare(state)))
            button = Button(
                label=tr("Preview a clean-up ({size})", size=storage.total(spare)), data="cleanup:"
            )
            offer = {"buttons": [[button]]} if spare else {"note": tr(NOTHING)}
            return Result(text, [Letter(title=tr("Storage"), text=text).model_copy(update=offer)])

        return Plan(Action(tr("Measure"), Effect.READ, subject=tr("storage")), perform)

    async def clean_storage(_: Context) -> Plan:
        from lodger import storage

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

    @routes.command("storage", phrase("Show what takes up room, and clean up"))
    def show(visit: Visit, _: str) -> None:
        errands.start(app.agent, visit.chat, tr("Storage"), (measure_storage.__name__, {}))

    @routes.button("cleanup")
    def preview(visit: Visit, _: str) -> None:
        errands.start(app.agent, visit.chat, tr("Clean-up"), (clean_storage.__name__, {}))

    app.agent.toolbox.add_for_errands(Tool(measure_storage), Tool(clean_storage, housekeeping=True))
    app.desk.add(routes)
