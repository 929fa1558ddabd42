"""The menus of /settings. A button says all that it means, so it outlives a restart.

set:NAME         opens a page or a setting
set:NAME=VALUE   picks one of a setting's choices
set:NAME=?       waits for a typed value
"""

from dataclasses import replace

from agent.config import Mode
from agent.errors import Problem
from agent.language import tr
from agent.letters import Button, Letter, in_rows
from agent.store.outbox import new_key
from agent.text import lines, one_line
from bot.handlers.settings import announcement
from bot.handlers.visit import SETTINGS_KEY, Visit, back
from device.termux import on_phone
from lodger.app import App
from lodger.features.voice import settings_of
from lodger.settings.changes import change, current
from lodger.settings.table import HOME, LINKS, PAGES, SETTINGS, Setting

TYPED = "?"
LABEL_WIDTH = 24


def command(app: App, visit: Visit, _: str) -> None:
    visit.agent.outbox.post(visit.address, _page(app, visit, HOME), SETTINGS_KEY + new_key())


def tap(app: App, visit: Visit, data: str) -> str | None:
    name, picking, picked = data.partition("=")
    visit = replace(visit, key=visit.key or SETTINGS_KEY + new_key())
    if name == "voice":
        from voice.choices import for_speaking

        visit.redraw(for_speaking(app.agent, settings_of(app)))
    elif name in PAGES:
        visit.redraw(_page(app, visit, name))
    elif name not in SETTINGS:
        raise Problem(tr("This button no longer works."))
    elif not picking:
        visit.redraw(_card(app, name))
    elif picked == TYPED:
        return _type(app, visit, name)
    else:
        return _pick(app, visit, name, picked)
    return None


def _pick(app: App, visit: Visit, name: str, picked: str) -> str | None:
    choices, mode = {str(each): each for each in SETTINGS[name].choices}, visit.chat.mode
    if picked not in choices:
        raise Problem(tr("This button no longer works."))
    lowest = min(mode, app.agent.config.mode, key=list(Mode).index)
    try:
        change(app, name, choices[picked])
    except Problem as problem:  # A fault in the file is too long for a toast.
        visit.redraw(_card(app, name, f"⚠️ {problem}"))
        return None
    if name == "agent.mode":
        visit.reply(announcement(lowest, Mode(picked)))
    visit.redraw(_card(app, name))
    return tr("Saved")


def _type(app: App, visit: Visit, name: str) -> str | None:
    setting = SETTINGS[name]
    if not setting.read:
        raise Problem(tr("This button no longer works."))
    if not visit.typed:
        request = {"note": tr("Send the new value."), "buttons": [[back(f"set:{name}")]]}
        visit.redraw(_card(app, name).model_copy(update=request))
        visit.await_text(f"set:{name}={TYPED}")
        return tr("Send the new value.")
    try:
        change(app, name, setting.read(app.agent, visit.typed.literal.strip()))
        outcome = f"✓ {_with_value(app, name)}"
    except Problem as problem:  # The wait ends, so that messages meant for the model are not all held up.
        outcome = lines(f"⚠️ {problem}", tr("To try again, tap the button above first."))
    visit.redraw(_card(app, name))
    visit.reply(outcome)
    return None


def _shown(setting: Setting, value: object) -> str:
    if value in setting.named or (not value and None in setting.named):
        return tr(setting.named.get(value) or setting.named[None])
    return setting.form.format(int(value) if isinstance(value, float) and value.is_integer() else value)


def _with_value(app: App, name: str) -> str:
    setting = SETTINGS[name]
    value = one_line(_shown(setting, current(app, name)), LABEL_WIDTH)
    return tr("{setting}: {value}", setting=tr(setting.label), value=value)


def _back_from(name: str) -> list[Button]:
    return [back(f"set:{next(key for key, page in PAGES.items() if name in page.entries)}")]


def _page(app: App, visit: Visit, name: str) -> Letter:
    def button(entry: str) -> Button:
        if entry in LINKS:
            return Button(label=tr(LINKS[entry].label), data=LINKS[entry].data)
        bare = entry in PAGES or name == HOME
        label = tr((PAGES.get(entry) or SETTINGS[entry]).label) if bare else _with_value(app, entry)
        # The globe leads back from a language that one cannot read.
        return Button(label="🌐 " * (entry == "agent.language") + label, data=f"set:{entry}")

    page, chat = PAGES[name], visit.chat
    here = [
        each for each in page.entries if not (each in SETTINGS and SETTINGS[each].phone_only) or on_phone()
    ]
    buttons = [*map(button, here)]
    if name != HOME:
        return Letter(title=tr(page.label), buttons=[*in_rows(buttons, 1), _back_from(name)])
    text = lines(
        tr("Model: {model}", model=chat.model),
        tr("Mode: {mode}", mode=chat.mode),
        tr("Time zone: {zone}", zone=app.agent.zone.key),
        _with_value(app, "agent.quiet_hours"),
    )
    return Letter(title=tr(page.label), text=text, buttons=in_rows(buttons, 2))


def _card(app: App, name: str, trouble: str = "") -> Letter:
    setting, value = SETTINGS[name], current(app, name)
    now = _shown(setting, value)
    choices = [
        Button(label="● " * (_shown(setting, each) == now) + _shown(setting, each), data=f"set:{name}={each}")
        for each in setting.choices
    ]
    typing = [Button(label=tr("Type a value"), data=f"set:{name}={TYPED}")] if setting.read else []
    return Letter(
        title=tr(setting.label),
        text=lines(tr(setting.about), tr("Now: {value}", value=now)),
        note=trouble,
        buttons=[*in_rows(choices + typing, 3 if len(choices + typing) == 3 else 2), _back_from(name)],
    )
