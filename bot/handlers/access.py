"""/access, /shizuku and /adb"""

import re

from agent.errors import Problem
from agent.language import phrase, tr
from agent.letters import Button, Letter
from bot.handlers.visit import Visit, number
from device.shizuku import Setting, of

NAMES = {
    Setting.AUTO: phrase("Auto"),
    Setting.NORMAL: phrase("Normal"),
    Setting.SHIZUKU: "Shizuku",
    Setting.ROOT: "Root",
    Setting.BOTH: phrase("Both"),
}
MEANINGS = {
    Setting.AUTO: phrase("phone tools use Shizuku or adb; a command may ask for root too"),
    Setting.NORMAL: phrase("only what Termux itself can do"),
    Setting.SHIZUKU: phrase("Shizuku or adb, never su"),
    Setting.ROOT: phrase("su only, for phone tools too, in projects that allow root"),
    Setting.BOTH: phrase("as Auto, but phone tools use su when Shizuku is down"),
}

PAIRING = phrase("""\
This needs Android 11 or later, Wi-Fi, and `pkg install android-tools` in Termux.

1. Put Telegram and Settings in split screen: leaving Settings changes the code.
2. In Developer options, switch on Wireless debugging, and tap “Pair device with pairing code”.
3. Send the port and the code that it shows, like this: /adb 37123 482913""")

_PORT_AND_CODE = re.compile(r"(?:\S*:)?(\d{4,5})[\s,]+(\d{3} ?\d{3})", re.ASCII)


def _choices(visit: Visit) -> Letter:
    shell, project = of(visit.agent), visit.agent.workspace_for(visit.chat).project
    settings = [
        Button(label=f"{'● ' * (each is shell.setting)}{tr(NAMES[each])}", data=f"access:{each}")
        for each in Setting
    ]
    verb = "forbid" if project.root_allowed else "allow"
    label = phrase("Forbid root in {name}") if project.root_allowed else phrase("Allow root in {name}")
    root = Button(label=tr(label, name=project.name), data=f"root:{verb}:{project.id}")
    working = ", ".join(f"{backend} (uid {uid})" for backend, uid in shell.known.items())
    return Letter(
        title=tr("Access: {setting}", setting=tr(NAMES[shell.setting])),
        text="\n".join(f"{tr(NAMES[each])}: {tr(meaning)}" for each, meaning in MEANINGS.items()),
        note=tr(
            "Worked when last tried: {shells}. /shizuku checks and sets up.", shells=working or tr("nothing")
        ),
        buttons=[settings[:3], settings[3:], [root]],
    )


def _choose(visit: Visit, name: str) -> None:
    try:
        of(visit.agent).setting = Setting(name.lower())
    except ValueError:
        raise Problem(
            tr(
                'There is no access "{name}". The choices are {choices}.',
                name=name,
                choices=", ".join(Setting),
            )
        ) from None


def access(visit: Visit, name: str) -> None:
    if name:
        _choose(visit, name)
    visit.reply(_choices(visit))


def pick_access(visit: Visit, name: str) -> None:
    _choose(visit, name)
    visit.redraw(_choices(visit))


def switch_root(visit: Visit, argument: str) -> str:
    verb, _, project_id = argument.partition(":")
    projects = visit.agent.projects
    project = projects.change(projects.get(number(project_id)), root_allowed=verb == "allow")
    visit.redraw(_choices(visit))
    if project.root_allowed:
        return tr("Root is allowed in {name}.", name=project.name)
    return tr("Root is forbidden in {name}.", name=project.name)


def shizuku(visit: Visit, _: str) -> None:
    visit.errand(tr("Privileged shell"), ("check_shells", {}))


def next_step(visit: Visit, step: str) -> None:
    if step == "check":
        shizuku(visit, "")
    elif step == "lift":
        visit.errand(tr("Android's limits"), ("lift_limits", {}))
    else:
        install = ("install_rish", {"digest": step})
        visit.errand(tr("Privileged shell"), install, ("check_shells", {}))


def adb(visit: Visit, typed: str) -> None:
    if not typed:
        visit.reply(Letter(title=tr("Pair adb"), text=tr(PAIRING)))
    elif (found := _PORT_AND_CODE.fullmatch(typed)) and int(found[1]) < 2**16:
        pair = ("pair_adb", {"port": int(found[1]), "code": found[2].replace(" ", "")})
        visit.errand(tr("Pair adb"), pair, ("check_shells", {}))
    else:
        raise Problem(tr("Send the pairing port and then the six-digit code, like this: /adb 37123 482913"))
