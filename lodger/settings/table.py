"""What /settings offers. Addresses, keys, paths and commands are left to the config file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from agent.core import Agent
from agent.language import LANGUAGES, phrase
from lodger.settings import typed


@dataclass(frozen=True)
class Setting:
    label: str
    about: str
    named: Mapping[object, str] = field(default_factory=dict)  # choices with a `phrase`; None is "unset"
    plain: tuple[object, ...] = ()  # choices that are shown as they are
    read: Callable[[Agent, str], object] | None = None  # set if a value can be typed
    form: str = "{}"
    phone_only: bool = False

    @property
    def choices(self) -> list[object]:
        return [*self.named, *self.plain]


@dataclass(frozen=True)
class Page:
    label: str
    entries: tuple[str, ...]


@dataclass(frozen=True)
class Link:
    """To the menu of another command."""

    label: str
    data: str


OFF, AUTOMATIC, BRIEF, FULL = phrase("Off"), phrase("Automatic"), phrase("Brief"), phrase("Full")
SWITCH: Mapping[object, str] = {True: phrase("On"), False: OFF}
CHATS_OWN: Mapping[object, str] = {None: phrase("The chat's own")}
MODEL_FORM = phrase("Name a model as provider/id. /model lists them.")


def _limit(label: str, read: Callable[[Agent, str], object], *steps: int, form: str = "{:,}") -> Setting:
    about = phrase("At a limit, a run pauses with a Continue button.")
    return Setting(label, about, {0: phrase("No limit")}, steps, read, form)


SETTINGS = {
    "agent.language": Setting(
        phrase("Language"),
        phrase("The language of my menus and messages. Automatic follows your Telegram app."),
        {"auto": AUTOMATIC, **dict(LANGUAGES.items())},
    ),
    "agent.timezone": Setting(
        phrase("Time zone"),
        phrase("For schedules, quiet hours and my clock. Write a zone like Asia/Jakarta."),
        {None: phrase("The device's own")},
        read=typed.zone,
    ),
    "agent.quiet_hours": Setting(
        phrase("Quiet hours"),
        phrase("In these hours every message arrives without a sound, even a request for approval."),
        {"": OFF},
        ("22:00-07:00", "23:00-08:00", "00:00-06:00"),
        typed.words,
    ),
    "agent.style": Setting(
        phrase("Style"),
        phrase("How long my answers are."),
        {"terse": phrase("Terse"), "brief": BRIEF, "full": FULL},
    ),
    "agent.persona": Setting(
        phrase("Persona"),
        phrase("Who I am and how I talk, in every chat. Up to 2,000 characters."),
        {"": OFF},
        read=typed.words,
    ),
    "agent.progress": Setting(
        phrase("Progress"),
        phrase("How much of my work you see. Full adds the model's thinking."),
        {"none": OFF, "brief": BRIEF, "full": FULL},
    ),
    "agent.suggestions": Setting(
        phrase("Follow-ups"), phrase("Up to three suggestions, as buttons under an answer."), SWITCH
    ),
    "telegram.rich_messages": Setting(
        phrase("Rich messages"),
        phrase("Real tables, headings and mathematics. Turn this off if your app cannot show them."),
        SWITCH,
    ),
    "agent.notify_after_seconds": Setting(
        phrase("Sound after"),
        phrase("A run that takes more than this many seconds ends with a sound."),
        plain=(0, 15, 60, 300),
        read=typed.plain_number,
    ),
    "limits.day_dollars": _limit(phrase("Dollars a day"), typed.plain_number, 1, 5, 20, form="${:,}"),
    "limits.run_dollars": _limit(phrase("Dollars a run"), typed.plain_number, 1, 2, 5, form="${:,}"),
    "limits.day_tokens": _limit(phrase("Tokens a day"), typed.number, 1_000_000, 5_000_000, 20_000_000),
    "limits.run_tokens": _limit(phrase("Tokens a run"), typed.number, 100_000, 500_000, 2_000_000),
    "limits.day_minutes": _limit(phrase("Minutes a day"), typed.plain_number, 30, 120, 480),
    "limits.run_minutes": _limit(phrase("Minutes a run"), typed.plain_number, 5, 15, 60),
    "agent.mode": Setting(
        phrase("Mode of all chats"),
        phrase("Sets the mode of every open chat, and of new ones. Only /mode offers full, for one chat."),
        plain=("ask", "edits", "auto"),
    ),
    "agent.plan_model": Setting(phrase("Model for plans"), MODEL_FORM, CHATS_OWN, read=typed.model),
    "subagents.cheap_model": Setting(
        phrase("Model for cheap subagents"), MODEL_FORM, CHATS_OWN, read=typed.model
    ),
    "subagents.at_once": Setting(
        phrase("Subagents at once"), phrase("How many subagents may work side by side."), plain=(1, 2, 4, 8)
    ),
    "agent.compact_at_tokens": Setting(
        phrase("Summarise at"),
        phrase("A chat is summarised when it reaches this many tokens: 1,000 or more."),
        plain=(30_000, 60_000, 120_000, 500_000),
        read=typed.number,
        form="{:,}",
    ),
    "voice.language": Setting(
        phrase("Spoken language"),
        phrase("The language of your voice notes, as a code like de."),
        {None: AUTOMATIC},
        read=typed.words,
    ),
    "telegram.poll_seconds": Setting(
        phrase("Poll length"),
        phrase("Seconds that one poll of Telegram waits. Lower it if your network drops quiet connections."),
        plain=(10, 25, 50),
    ),
    "local.idle_seconds": Setting(
        phrase("Keep a local model"),
        phrase("Seconds that an unused local model stays in memory."),
        plain=(60, 600, 3600),
        read=typed.plain_number,
    ),
    "local.unmetered_only": Setting(
        phrase("Spare mobile data"),
        phrase("A model's download stops on a metered network."),
        SWITCH,
        phone_only=True,
    ),
    "phone.battery_saver_percent": Setting(
        phrase("Battery saver"),
        phrase("At this charge or less, unplugged, I let the phone sleep. Answers can then be late."),
        {0: OFF},
        (10, 20, 30),
        typed.plain_number,
        "{}%",
        phone_only=True,
    ),
}

LINKS = {
    "model": Link(phrase("Model"), "model:home"),
    "thinking": Link(phrase("Thinking"), "model:this"),
    "mode": Link(phrase("Mode"), "mode:show"),
    "grants": Link(phrase("Grants"), "grants:0"),
    "voice": Link(phrase("Voice"), "set:voice"),
    "research": Link(phrase("Research depth"), "depth:"),
}

HOME = ""
PAGES = {
    HOME: Page(
        phrase("Settings"),
        (
            *("model", "thinking", "mode", "grants", "replies", "voice", "limits", "agent.language"),
            *("agent.timezone", "agent.quiet_hours", "work", "device"),
        ),
    ),
    "replies": Page(
        phrase("Replies"),
        (
            *("agent.style", "agent.persona", "agent.progress", "agent.suggestions"),
            *("telegram.rich_messages", "agent.notify_after_seconds"),
        ),
    ),
    "limits": Page(phrase("Limits"), tuple(name for name in SETTINGS if name.startswith("limits."))),
    "work": Page(
        phrase("Work"),
        (
            *("agent.mode", "research", "agent.plan_model", "subagents.cheap_model", "subagents.at_once"),
            "agent.compact_at_tokens",
        ),
    ),
    "device": Page(
        phrase("Device"),
        (
            *("phone.battery_saver_percent", "local.unmetered_only", "local.idle_seconds", "voice.language"),
            "telegram.poll_seconds",
        ),
    ),
}
