"""The floor, for `input` and `am` in a command that a model gave to the privileged shell."""

from agent.errors import Problem
from agent.toolbox import Context
from device.screen import floor
from device.screen.display import Display
from device.shizuku.screen_use import ScreenUse

_TO_THE_SYSTEM = {"HOME", "3", "WAKEUP", "224"}
_PRESS_NOTHING = _TO_THE_SYSTEM | {"BACK", "4", "DEL", "67"}
_TOUCHES = {"tap", "swipe", "draganddrop"}
_VERBS = _TOUCHES | {"text", "keyevent", "keycombination", "motionevent", "press", "roll", "scroll"}


async def app_meant(context: Context) -> str:
    """The app in front when the command was written. The owner leaves it to answer the card."""
    if context.call.card:
        return context.call.card.app
    display = Display(context)
    return display.unless_held((await display.state()).front)


async def check(context: Context, use: ScreenUse) -> None:
    journal, display = context.agent.journal, Display(context)
    if use.kind == "launch":
        floor.check_app(journal, use.package)
    if use.kind != "input":
        return
    start = next((at for at, word in enumerate(use.words) if word in _VERBS), 0)  # A source may come first.
    verb, *rest = use.words[start:] or ("",)
    keys = {word.upper().removeprefix("KEYCODE_") for word in rest} if verb == "keyevent" else None
    if keys and keys <= _TO_THE_SYSTEM:
        return
    if (card := context.call.card) and card.app:
        await display.bring_back(card.app)
    outline = await display.look()
    if verb in _TOUCHES:
        try:
            x, y = map(float, rest[:2])
        except ValueError:
            raise Problem(f"input {verb} needs an x and a y.") from None
        if outline.box and not outline.box.holds(x, y):
            raise Problem("Refused: that point is outside the app's window.")
        pressed = outline.pressed_at(x, y)
    else:
        pressed = [] if keys and keys <= _PRESS_NOTHING else outline.buttons
    if floor.costly(outline, pressed):
        raise Problem(
            "Refused: this could pay or delete an account. Use the screen tools, which ask the owner."
        )
    if verb == "tap":
        floor.count_tap(journal, context.call.run_id, x, y, await display.digest(outline, pixels=True))
