"""Apps whose pages change when they are tapped. `screen_of(phone)` is what the owner would see."""

import struct
import zlib
from dataclasses import dataclass, field
from xml.sax.saxutils import quoteattr

WIDTH, HEIGHT, TOP, ROW = 1080, 2400, 200, 200
ROWS = 10  # that fit on the screen
LAUNCHER, TELEGRAM, SHADE = "com.android.launcher3", "org.telegram.messenger", "com.android.systemui"


@dataclass
class View:
    """A row of a page. `kind` is TextView, Button, Switch or EditText."""

    text: str
    kind: str = "TextView"
    id: str = ""
    to: str | None = None  # the page that a tap leads to
    on_tap: object = None
    hint: str = ""
    password: bool = False
    checked: bool = False

    def xml(self, package, row, focused):
        shown = "•" * len(self.text) if self.password else self.text
        return _node(
            package,
            (0, TOP + row * ROW, WIDTH, TOP + (row + 1) * ROW),
            text=shown or self.hint,
            hint=self.hint,
            focused=focused,
            password=self.password,
            checked=self.checked,
            checkable=self.kind == "Switch",
            clickable=self.kind != "TextView",
            **{"class": f"android.widget.{self.kind}", "resource-id": self.id and f"{package}:id/{self.id}"},
        )


def button(text, to=None, **more):
    return View(text, "Button", to=to, **more)


def text_field(id, **more):
    return View("", "EditText", id, **more)


@dataclass
class App:
    pages: dict  # by name, each a list of views; the first is where it starts
    schemes: tuple = ()  # of the links that it takes
    icon: bool = True
    second_icon: bool = False
    history: list = field(default_factory=list)
    scrolled: int = 0
    focus: View | None = None

    @property
    def page(self):
        return self.history[-1] if self.history else next(iter(self.pages))

    @property
    def views(self):
        return self.pages[self.page][self.scrolled : self.scrolled + ROWS]

    def go(self, history):
        self.history, self.scrolled, self.focus = history, 0, None


class Screen:
    def __init__(self):
        self.apps = {
            LAUNCHER: App({"home": [View("Home")]}, icon=False),
            SHADE: App({"shade": [button("Approve")]}, icon=False),
            TELEGRAM: App({"chat": [button("Approve")]}, schemes=("tg",)),
            "com.termux": App({"terminal": [View("$")]}),
        }
        self.front, self.shade = LAUNCHER, False
        self.also_visible = []  # packages in a split screen, or SHADE while a notification pops up
        self.awake, self.locked, self.moving = True, False, False
        self.inputs = []  # each with the package that got it
        self.tapped, self.links = [], []

    @property
    def package(self):
        return SHADE if self.shade or self.locked else self.front

    @property
    def app(self):
        return self.apps[self.package]

    def tap(self, y):
        app, row = self.app, int(y - TOP) // ROW
        if not 0 <= row < len(app.views) or (view := app.views[row]).kind == "TextView":
            return
        self.tapped.append(view.text or view.id)
        view.checked ^= view.kind == "Switch"
        if view.kind == "EditText":
            app.focus = view
        if view.on_tap:
            view.on_tap()
        if view.to:
            app.go([*app.history, view.to])

    def scroll(self, pixels):
        app = self.app
        app.scrolled = max(0, min(app.scrolled + round(pixels / ROW), len(app.pages[app.page]) - ROWS))

    def type(self, text):
        if self.app.focus:
            self.app.focus.text += text

    def xml(self):
        app, package = self.app, self.package
        rows = "".join(view.xml(package, row, view is app.focus) for row, view in enumerate(app.views))
        long = len(app.pages[app.page]) > ROWS
        content = _node(package, (0, TOP, WIDTH, TOP + ROWS * ROW), rows, scrollable=long)
        window = _node(package, (0, 0, WIDTH, HEIGHT), content)
        declaration = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>"
        return f'{declaration}<hierarchy rotation="0">{window}</hierarchy>'

    def png(self):
        """All one grey, which depends on what shows."""

        def chunk(kind, data):
            return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

        line = b"\0" + bytes([zlib.crc32(self.xml().encode()) % 256]) * WIDTH
        header = chunk(b"IHDR", struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8, 0, 0, 0, 0))
        return (
            b"\x89PNG\r\n\x1a\n"
            + header
            + chunk(b"IDAT", zlib.compress(line * HEIGHT, 1))
            + chunk(b"IEND", b"")
        )


def screen_of(phone):
    return vars(phone).setdefault("screen", Screen())


def _node(package, box, children="", **given):
    flags = dict.fromkeys(
        ["checkable", "checked", "clickable", "focused", "scrollable", "long-clickable", "password"], False
    )
    texts = {"text": "", "resource-id": "", "class": "android.widget.FrameLayout", "content-desc": ""}
    values = (
        texts | flags | {"package": package, "enabled": True, "bounds": "[{},{}][{},{}]".format(*box)} | given
    )
    spelled = {
        name: value if isinstance(value, str) else str(value).lower() for name, value in values.items()
    }
    return (
        f"<node {' '.join(f'{name}={quoteattr(value)}' for name, value in spelled.items())}>{children}</node>"
    )
