"""What the screen's tools share: a look before the gate, and a report of what the action changed."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import tr
from agent.store.calls import CallState
from agent.text import sentences
from agent.toolbox import Context, Plan
from device.screen import floor, trail
from device.screen.display import Differs, Display
from device.screen.outline import Item, Outline, changes

Work = Callable[[], Awaitable[None]]

UNREADABLE = "It keeps moving, so Android cannot describe it. Take a screenshot."


@dataclass(frozen=True)
class Scene:
    context: Context
    display: Display
    outline: Outline
    actions_before: int

    @property
    def app(self) -> str:
        return self.outline.package

    def item(self, id: str) -> Item:
        if not (item := self.outline.find(id)):
            # No outline here: the gate has not seen this call, and a refusal does not mark the chat.
            raise Differs(f"Nothing on the screen has the id {id} now, so nothing was done. Read it again.")
        if "disabled" in item.states:
            raise Differs(f"{item.name} is disabled.")
        return item

    def check_point(self, x: int, y: int) -> None:
        """Beyond the app's own window lie the system's bars and other apps."""
        box = self.outline.box
        if min(x, y) < 0 or (box and not box.holds(x, y)):
            raise Problem(f"{x},{y} is outside the app's window{f', {tuple(box)}' if box else ''}.")

    def action(self, title: str, subject: str, effects: Effect = Effect.DEVICE) -> Action:
        return Action(title, effects, tr("{subject} in {app}", subject=subject, app=self.app), app=self.app)

    async def guarded(self, action: Action, pressed: list[Item]) -> Action:
        if not (action := floor.weighed(action, self.outline, pressed)).always_asks:
            return action
        try:
            return replace(action, picture=await self.picture())
        except Problem as problem:
            return replace(
                action, detail=f"{action.detail}\n{self.outline.words}".strip(), remark=str(problem)
            )

    async def picture(self) -> bytes:
        if any("revealed" in item.states for item in self.outline.items):
            raise Problem(tr("There is no screenshot, because the screen shows a password from the vault."))
        picture = await self.display.picture()
        await self.display.front()
        return picture

    def plan(self, action: Action, work: Work, tool: str, replay: dict[str, Any] | None) -> Plan:
        async def unless_overtaken() -> None:
            if self.display.shared.actions != self.actions_before:
                raise Differs("Another run used the screen just now, so nothing was done. Read it again.")
            await work()

        return planned(self.context, action, unless_overtaken, tool, replay)


def wait_for_turn(context: Context) -> None:
    """The loop plans later calls while a card waits. This spares them a card: they are planned in turn."""
    first = context.agent.calls.open(context.call.run_id)[:1]
    if context.call.state is CallState.NEW and first and first[0].id != context.call.id:
        raise Problem("An earlier call comes first.")


async def enter(context: Context) -> Scene:
    """After a card, the app that it named is brought back, so that the plan is not made for Telegram."""
    wait_for_turn(context)
    display, card = Display(context), context.call.card
    async with display.shared.turn:
        if card and card.app and context.call.state is CallState.APPROVED:
            await display.bring_back(card.app)
        return Scene(context, display, await display.look(), display.shared.actions)


def planned(context: Context, action: Action, work: Work, tool: str, replay: dict[str, Any] | None) -> Plan:
    """`replay`: the arguments with which `tool` would do the same again."""
    display = Display(context)

    async def perform() -> str:
        async with display.shared.turn:
            try:
                await work()
            finally:
                display.shared.actions += 1
            summary = sentences(action.title, action.subject, action.detail)
            trail.extend(context, trail.Step(tool=tool, arguments=replay, app=action.app, summary=summary))
            if context.chat.errand:  # No model reads the result, and a look takes seconds.
                return "Done."
            try:
                return describe(context, await display.look())
            except floor.Held:
                return "Done. What is on the screen now is out of bounds; the owner may have to act on it."
            except Problem as problem:
                return f"Done, but the screen could not be read afterwards. {problem}"

    return Plan(action, perform)


def describe(context: Context, outline: Outline, whole: bool = False) -> str:
    shared, now = Display(context).shared, outline.lines
    (reader, before), shared.shown = shared.shown, (context.call.run_id, now)
    heading = outline.package + ", keyboard up" * shared.keyboard
    if not outline.box:
        return f"{heading}\n{UNREADABLE}"
    changed = None if whole or reader != context.call.run_id else changes(before, now)
    if changed is None:
        return "\n".join([heading, *(now or ["It has no text or controls. Take a screenshot."])])
    return (
        f"{heading}, changes (+ new, ~ changed, - gone):\n{changed}" if changed else f"{heading}: no change."
    )
