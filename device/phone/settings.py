"""Each kind of setting: what it takes, and how it is read and written. Values are text."""

import re
from dataclasses import dataclass, field
from typing import Protocol

from agent.errors import Problem
from agent.language import phrase, tr
from agent.toolbox import Context
from device import shizuku, termux
from device.phone import android

STREAMS = ("music", "ring", "alarm", "notification", "system", "call")
UNSET = "null"

CUTS_THE_LINK = phrase("It can cut the link to Telegram, and then only someone at the phone can undo it.")
_HARMLESS = re.compile(
    r"system/(screen_off_timeout|font_scale|accelerometer_rotation|user_rotation|time_12_24"
    r"|haptic_feedback_enabled|sound_effects_enabled|vibrate_when_ringing)|global/\w+_(animation|duration)_scale"
)
# These stop Shizuku, or let an app read and press what the owner approves with.
_GUARDED = re.compile(r"/.*(adb_|development_|accessibility|notification_(listener|assist)|input_method)")


class Setting(Protocol):
    def check(self, value: str) -> str:
        """The value as `read` would give it. Raises `Problem` for one that this setting does not take."""

    async def read(self, context: Context) -> str: ...

    async def write(self, context: Context, value: str) -> None: ...


@dataclass(frozen=True)
class Stored:
    """A row in one of Android's three tables of settings."""

    table: str
    key: str

    def check(self, value: str) -> str:
        return value

    async def read(self, context: Context) -> str:
        return (await android.read(context, "settings", "get", self.table, self.key)).removesuffix("\n")

    async def write(self, context: Context, value: str) -> None:
        verb, values = ("delete", ()) if value == UNSET else ("put", (value,))
        await android.act(context, "settings", verb, self.table, self.key, *values)


@dataclass(frozen=True)
class Switch:
    """Android mirrors it in a global setting, but only a command changes it."""

    key: str
    command: str
    words: dict[str, str]
    states: dict[str, str] = field(default_factory=lambda: {"1": "on"})

    def check(self, value: str) -> str:
        word = value.strip().lower()
        word = {"true": "on", "1": "on", "false": "off", "0": "off"}.get(word, word)
        if word not in self.words:
            raise Problem(f"The value must be one of: {', '.join(self.words)}.")
        return word

    async def read(self, context: Context) -> str:
        return self.states.get(await Stored("global", self.key).read(context), "off")

    async def write(self, context: Context, value: str) -> None:
        await android.act(context, *self.command.split(), self.words[value])


@dataclass(frozen=True)
class Volume:
    stream: str

    def check(self, value: str) -> str:
        if not (level := re.fullmatch(r"(\d{1,3}) ?(%?)", value.strip())) or int(level[1]) > 100:
            raise Problem("A volume is a step, such as 7, or a percentage, such as 50%.")
        return f"{int(level[1])}{level[2]}"

    async def step(self, value: str) -> str:
        highest = (await self._levels())["max_volume"]
        if value.endswith("%"):
            return str(-(-int(value[:-1]) * highest // 100))  # Rounded up, so that only 0% is silent.
        if int(value) > highest:
            raise Problem(f"The {self.stream} volume goes up to {highest}. For a percentage, add %.")
        return value

    async def read(self, context: Context) -> str:
        return str((await self._levels())["volume"])

    async def write(self, context: Context, value: str) -> None:
        await termux.act("volume", self.stream, value)

    async def _levels(self) -> dict[str, int]:
        for levels in await termux.read("volume"):
            if levels["stream"] == self.stream:
                return dict(levels)
        raise Problem(tr("termux-volume lists no {stream} volume.", stream=self.stream))


class Brightness:
    _automatic, _level = Stored("system", "screen_brightness_mode"), Stored("system", "screen_brightness")

    def check(self, value: str) -> str:
        value = value.strip().lower()
        if value == "auto":
            return value
        if level := re.fullmatch(r"(\d{1,3}) ?(%?)", value):
            number = round(int(level[1]) * 255 / 100) if level[2] else int(level[1])
            if number <= 255:
                return str(number)
        raise Problem("Brightness is auto, 0 to 255, or a percentage, such as 50%.")

    async def read(self, context: Context) -> str:
        return "auto" if await self._automatic.read(context) == "1" else await self._level.read(context)

    async def write(self, context: Context, value: str) -> None:
        try:
            await self._automatic.write(context, "1" if value == "auto" else "0")
        except shizuku.Unavailable:
            await termux.act("brightness", value)
        else:
            if value != "auto":
                await self._level.write(context, value)


_ABLE = {"on": "enable", "off": "disable"}
_RADIO = {"1": "on", "2": "on"}  # 2 is on in spite of airplane mode.

NAMED: dict[str, Setting] = {
    "battery_saver": Switch("low_power", "cmd power set-mode", {"on": "1", "off": "0"}),
    "wifi": Switch("wifi_on", "cmd wifi set-wifi-enabled", {"on": "enabled", "off": "disabled"}, _RADIO),
    "mobile_data": Switch("mobile_data", "svc data", _ABLE),
    "airplane_mode": Switch("airplane_mode_on", "cmd connectivity airplane-mode", _ABLE),
    "bluetooth": Switch("bluetooth_on", "svc bluetooth", _ABLE, _RADIO),
    "do_not_disturb": Switch(
        "zen_mode",
        "cmd notification set_dnd",
        {"on": "priority", "off": "off", "alarms": "alarms", "silence": "none"},
        {"1": "on", "2": "silence", "3": "alarms"},
    ),
    "brightness": Brightness(),
    **{f"{stream}_volume": Volume(stream) for stream in STREAMS},
}


def named(name: str) -> Setting:
    if stored := re.fullmatch(r"(system|secure|global)/(\w[\w.:-]*)", name):
        return Stored(stored[1], stored[2])
    if name not in NAMED:
        raise Problem(
            f"There is no setting {name}. Use system/KEY, secure/KEY, global/KEY, {', '.join(NAMED)}."
        )
    return NAMED[name]


def risk_of(name: str, value: str) -> str | None:
    if (name, value) in (("wifi", "off"), ("mobile_data", "off"), ("airplane_mode", "on")):
        return CUTS_THE_LINK
    if is_guarded(name):
        return phrase("It can stop Shizuku, or give an app control of the screen or the notifications.")
    if name not in NAMED and not _HARMLESS.fullmatch(name):
        return phrase(
            "It changes one of Android's inner settings, which can weaken the phone or cut the link "
            "to Telegram."
        )
    return None


def is_guarded(name: str) -> bool:
    return bool(_GUARDED.search(name))
