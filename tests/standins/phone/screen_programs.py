"""Android's programs that read and work the screen."""

from .android import system_program
from .programs import Exit, Misuse
from .screen import LAUNCHER, SHADE, screen_of
from .subcommands import subcommand

KEYS = {"3": "HOME", "4": "BACK", "66": "ENTER", "67": "DEL", "112": "FORWARD_DEL", "224": "WAKEUP"}
ARROWS = [f"DPAD_{way}" for way in ("UP", "DOWN", "LEFT", "RIGHT")]
IDLE_KEYS = ["ENTER", "TAB", "ESCAPE", "FORWARD_DEL", "APP_SWITCH", *ARROWS]
CLEAR_TASK = 0x8000


@subcommand("uiautomator dump")
def dump(phone, arguments):
    [path] = arguments or ["/sdcard/window_dump.xml"]
    if screen_of(phone).moving:
        raise Exit(0, stderr="ERROR: could not get idle state.\n")
    phone.android.path(path).write_text(screen_of(phone).xml())
    return f"UI hierchary dumped to: {path}\n"


@system_program("screencap")
def screencap(phone, call):
    call.options("p")
    return screen_of(phone).png()


@system_program("input")
def input_(phone, call):
    screen = screen_of(phone)
    screen.inputs.append((screen.package, *call.arguments))
    match call.arguments:
        case ["tap", _, y]:
            screen.tap(float(y))
        case ["swipe", x, y, to_x, to_y, *_] if (x, y) == (to_x, to_y):
            screen.tap(float(y))
        case ["swipe", _, y, _, to_y, *_]:
            screen.scroll(float(y) - float(to_y))
        case ["text", text] if text.isascii():
            screen.type(text.replace("%s", " "))
        case ["keyevent", *keys] if keys:
            for key in keys:
                _press(phone, screen, KEYS.get(key, key.removeprefix("KEYCODE_")))
        case _:
            raise Misuse(f"input cannot do {call.arguments}")


def _press(phone, screen, key):
    app = screen.app
    match key:
        case "HOME":
            screen.front, screen.shade = LAUNCHER, False
        case "BACK":
            app.go(app.history[:-1])
        case "WAKEUP":
            screen.awake = True
        case "PASTE":
            screen.type(getattr(phone, "clipboard", ""))
        case "DEL" if app.focus:
            app.focus.text = app.focus.text[:-1]
        case _ if key not in ("DEL", *IDLE_KEYS):
            raise Misuse(f"Android would silently ignore the key {key}")


@subcommand("wm dismiss-keyguard")
def dismiss_keyguard(phone, arguments):
    """This phone has a PIN."""


@subcommand("cmd statusbar collapse")
def collapse(phone, arguments):
    screen_of(phone).shade = False


@subcommand("dumpsys power")
def power(phone, arguments):
    lock = "  PARTIAL_WAKE_LOCK              'termux:service-wakelock' ACQ=-2s86ms (uid=10396 pid=23284)\n"
    wakefulness = "Awake" if screen_of(phone).awake else "Dozing"
    return f"  mWakefulness={wakefulness}\nWake Locks: size={phone.wake_lock:d}\n{lock * phone.wake_lock}"


@subcommand("dumpsys input_method")
def input_method(phone, arguments):
    return f"  mInputShown={str(bool(screen_of(phone).app.focus)).lower()}\n"


@subcommand("dumpsys window")
def window(phone, arguments):
    screen = screen_of(phone)
    locked, shown = str(screen.locked).lower(), {screen.package, *screen.also_visible}
    titles = {
        package: "NotificationShade" if package == SHADE else f"{package}/{package}.Main"
        for package in screen.apps
    }
    names = {
        package: f"Window{{{at + 0xA000:x} u0 {title}}}" for at, (package, title) in enumerate(titles.items())
    }
    windows = [(names[package], package, package in shown) for package in names]
    parts = {
        "policy": f"    KeyguardStateMonitor\n      mIsShowing={locked}\n      mInputRestricted={locked}\n",
        "displays": f"  mCurrentFocus={names[screen.package]}\n",
        "windows": "".join(
            f"  Window #{at} {name}:\n    mOwnerUid=10187 package={package} appop=NONE\n"
            f"    isOnScreen={str(visible).lower()}\n"
            for at, (name, package, visible) in enumerate(
                [("Window{1e0a6c0 u0 StatusBar}", SHADE, True), *windows]
            )
        ),
    }
    return "".join(parts[part] for part in arguments or parts)


def _intent(words):
    intent, words = {}, list(words)
    while words:
        flag = words.pop(0)
        if flag in ("-a", "-c", "-d", "-f", "-n", "-p", "-t"):
            intent[flag] = words.pop(0)
        elif flag in ("--es", "--ez", "--ei"):
            name, intent[name], *words = words
        elif flag not in ("-W", "--brief"):
            raise Misuse(f"java.lang.IllegalArgumentException: Unknown option: {flag}")
    return intent


def _takers(phone, intent):
    named = intent.get("-p") or intent.get("-n", "").partition("/")[0]
    scheme = intent.get("-d", "").partition(":")[0]
    launches = intent.get("-c") == "android.intent.category.LAUNCHER" or "-n" in intent
    return [
        package
        for package, app in screen_of(phone).apps.items()
        if named in ("", package) and (scheme in app.schemes if scheme else launches and app.icon)
    ]


def _brief(component):
    return f"priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=true\n{component}\n"


@subcommand("cmd package query-activities")
def query_activities(phone, arguments):
    found = _takers(phone, _intent(arguments))
    entries = (f"  Activity #{at}:\n    {_brief(f'    {package}/.Main')}" for at, package in enumerate(found))
    return f"{len(found)} activities found:\n{''.join(entries)}"


@subcommand("cmd package resolve-activity")
def resolve_activity(phone, arguments):
    match _takers(phone, _intent(arguments)):
        case []:
            return "No activity found\n"
        case [package] if not screen_of(phone).apps[package].second_icon:
            return _brief(f"{package}/.Main")
    return _brief("android/com.android.internal.app.ResolverActivity")


@subcommand("am start")
def start(phone, arguments):
    screen, intent = screen_of(phone), _intent(arguments)
    if not (takers := _takers(phone, intent)):
        return "Starting: Intent { }\nError: Activity not started, unable to resolve Intent { }\n"
    screen.front = takers[0]
    if int(intent.get("-f", "0"), 0) & CLEAR_TASK:
        screen.apps[screen.front].go([])
    if "-d" in intent:
        screen.links.append(intent)
    return "Starting: Intent { }\nStatus: ok\n"


@system_program("monkey")
def monkey(phone, call):
    match call.arguments:
        case ["-p", package, *_, "1"] if package in screen_of(phone).apps:
            screen_of(phone).front = package
            return "Events injected: 1\n"
    raise Exit(252, "** No activities found to run, monkey aborted.\n")
