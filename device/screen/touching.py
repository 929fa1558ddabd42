"""The tools that send input to the app in front."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import phrase, tr
from agent.toolbox import Context, Plan
from device.screen import floor, keyboard
from device.screen.display import Differs, Display
from device.screen.outline import Box
from device.screen.scene import describe, enter, planned, wait_for_turn

LONG_PRESS_MS, SCROLL_MS = 800, 500
MOST_SCROLLS = 25
SHORTEST_SCROLL = 100  # pixels; a shorter stroke could count as a tap

Direction = Literal["down", "up", "left", "right"]
Key = Literal["back", "home", "recents", "enter", "tab", "delete", "escape", "up", "down", "left", "right"]

_WAYS = {"down": phrase("down"), "up": phrase("up"), "left": phrase("left"), "right": phrase("right")}
_KEY_NAMES = {"recents": "APP_SWITCH", "delete": "DEL"} | {way: f"DPAD_{way.upper()}" for way in _WAYS}


async def tap(
    context: Context, id: str | None = None, x: int | None = None, y: int | None = None, long: bool = False
) -> Plan:
    """Tap or long-press an item by its id. Use x and y only for what has no id."""
    scene = await enter(context)
    outline = scene.outline
    if id:
        item = scene.item(id)
        point, meant, subject = item.box.centre, [item], item.name
    elif x is not None and y is not None:
        scene.check_point(x, y)
        point, meant = (x, y), outline.under(x, y)[:1]
        subject = tr("{x},{y}, on {control},", x=x, y=y, control=meant[0].name) if meant else f"{x},{y}"
    else:
        raise Problem("Give an id, or both x and y.")

    async def work() -> None:
        before = await scene.display.digest(outline, pixels=not id)
        floor.count_tap(context.agent.journal, context.call.run_id, *point, before)
        await scene.display.send(
            scene.app, *(("swipe", *point, *point, LONG_PRESS_MS) if long else ("tap", *point))
        )

    action = replace(
        scene.action(tr("Long-press") if long else tr("Tap"), subject), unseen="".join(i.id for i in meant)
    )
    action = await scene.guarded(action, meant + outline.pressed_at(*point))
    return scene.plan(action, work, "tap", {"id": id, "long": long} if id else None)


async def type_text(
    context: Context,
    text: Annotated[str, Field(max_length=20_000)],
    id: str | None = None,
    clear: bool = False,
) -> Plan:
    """Type any text into the field with this id, or the focused one. clear empties the field first."""
    scene = await enter(context)
    outline, display = scene.outline, scene.display
    item = scene.item(id) if id else outline.focused
    field = item if item and item.editable else None
    if not field and (id or any(each.editable for each in outline.items)):
        raise Differs("That is not a text field." if id else "No field has the focus. Give a field's id.")
    to_focus = field if field and "focused" not in field.states else None

    async def work() -> None:
        if to_focus:
            await display.send(scene.app, "tap", *to_focus.box.centre)
            focused = (now := await display.look()).focused
            if not (focused and focused.editable):
                raise Differs(
                    f"The field did not take the focus, so nothing was typed.\n{describe(context, now)}"
                )
        if clear and field:
            await keyboard.erase(display, scene.app, field.length)
        await keyboard.write(display, scene.app, text)

    action = scene.action(
        tr("Replace the text") if clear else tr("Type"),
        tr("into {field}", field=field.name) if field else tr("into the app"),
    )
    pressed = outline.pressed_at(*to_focus.box.centre) if to_focus else []
    action = await scene.guarded(
        replace(action, detail=text, outgoing=True), pressed if field else outline.buttons
    )
    return scene.plan(action, work, "type_text", {"text": text, "id": id, "clear": clear})


async def swipe(
    context: Context, x: int, y: int, to_x: int, to_y: int, ms: Annotated[int, Field(ge=20, le=5000)] = 300
) -> Plan:
    """Drag a finger between two points. For lists, use scroll."""
    scene = await enter(context)
    scene.check_point(x, y)
    scene.check_point(to_x, to_y)

    async def work() -> None:
        if max(abs(to_x - x), abs(to_y - y)) <= floor.SAME_SPOT:
            before = await scene.display.digest(scene.outline, pixels=True)
            floor.count_tap(context.agent.journal, context.call.run_id, x, y, before)
        await scene.display.send(scene.app, "swipe", x, y, to_x, to_y, ms)

    pressed = scene.outline.pressed_at(x, y) + scene.outline.pressed_at(to_x, to_y)
    action = await scene.guarded(
        scene.action(tr("Swipe"), tr("from {start} to {end}", start=f"{x},{y}", end=f"{to_x},{to_y}")),
        pressed,
    )
    return scene.plan(action, work, "swipe", None)


async def scroll(
    context: Context, direction: Direction = "down", until: str | None = None, id: str | None = None
) -> Plan:
    """Scroll one page, or on until some text shows. id picks the list; the default is the largest."""
    scene = await enter(context)
    lists = [item.box for item in scene.outline.items if "scrollable" in item.states]
    box = scene.item(id).box if id else max(lists, key=lambda box: box.area, default=scene.outline.box)
    if not box:
        raise Differs("Android cannot describe this screen. Use swipe.")
    stroke = _stroke(box, direction)

    async def work() -> None:
        now = scene.outline
        if not until:
            return await scene.display.send(scene.app, "swipe", *stroke, SCROLL_MS)
        for _ in range(MOST_SCROLLS):
            unasked = now.pressed_at(*stroke[:2]) if sideways and now is not scene.outline else []
            if now.shows(until) or floor.costly(now, unasked):
                break
            await scene.display.send(scene.app, "swipe", *stroke, SCROLL_MS)
            before, now = now, await scene.display.look()
            if now == before:
                break
        if not now.shows(until):
            raise Differs(f"Scrolled {direction} without finding {until!r}.\n{describe(context, now)}")
        return None

    sideways = direction in ("left", "right")  # as a "slide to pay" control is worked
    way = tr(_WAYS[direction])
    action = scene.action(
        tr("Scroll"), tr("{direction} to “{text}”", direction=way, text=until) if until else way
    )
    action = await scene.guarded(action, scene.outline.pressed_at(*stroke[:2]) if sideways else [])
    return scene.plan(action, work, "scroll", {"direction": direction, "until": until, "id": id})


def _stroke(box: Box, direction: Direction) -> tuple[int, int, int, int]:
    """Over the middle half, clear of the edges, where a stroke is one of the system's gestures."""
    (x, y), sign = box.centre, 1 if direction in ("down", "right") else -1
    dx = sign * (box.right - box.left) // 4 if direction in ("left", "right") else 0
    dy = sign * (box.bottom - box.top) // 4 if direction in ("up", "down") else 0
    if 2 * abs(dx + dy) < SHORTEST_SCROLL:
        raise Problem(f"That is too small to scroll {direction}.")
    return x + dx, y + dy, x - dx, y - dy


async def press_key(context: Context, key: Key) -> Plan:
    """Press one of the phone's keys."""
    if key == "home":  # It goes to the system, whatever app is in front.
        wait_for_turn(context)
        display = Display(context)
        app = display.unless_held((await display.unlocked()).front)
        action = Action(tr("Press"), Effect.DEVICE, "home", app=app)
        return planned(context, action, display.home, "press_key", {"key": key})
    scene = await enter(context)

    async def work() -> None:
        await scene.display.send(scene.app, "keyevent", _KEY_NAMES.get(key, key.upper()))

    action = await scene.guarded(
        scene.action(tr("Press"), key), scene.outline.buttons if key == "enter" else []
    )
    return scene.plan(action, work, "press_key", {"key": key})
