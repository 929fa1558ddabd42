"""Which rights a command may have, and which back ends give them."""

from enum import StrEnum

from agent.errors import Problem
from agent.language import phrase, tr


class Unavailable(Problem):
    """There is no shell with those rights, so the command did not start."""


class Access(StrEnum):
    NORMAL = "normal"
    SHIZUKU = "shizuku"
    ROOT = "root"


class Setting(StrEnum):
    AUTO = "auto"
    NORMAL = "normal"
    SHIZUKU = "shizuku"
    ROOT = "root"
    BOTH = "both"


# rish and adb give the same rights, those of Android's shell user.
BACKENDS = {Access.SHIZUKU: ("rish", "adb"), Access.ROOT: ("su",)}

PERMITTED = {
    Setting.AUTO: (Access.SHIZUKU, Access.ROOT),
    Setting.NORMAL: (),
    Setting.SHIZUKU: (Access.SHIZUKU,),
    Setting.ROOT: (Access.ROOT,),
    Setting.BOTH: (Access.SHIZUKU, Access.ROOT),
}


def backends_for(access: Access | None, setting: Setting) -> list[str]:
    """In the order to try them. With no `access` the setting chooses, and Auto never chooses root."""
    permitted = PERMITTED[setting]
    if not permitted or (access and access not in permitted):
        refusal = (
            phrase(
                "The owner has set access to {setting}, which rules out {access} commands. "
                "/access changes that."
            )
            if access
            else phrase(
                "The owner has set access to {setting}, which rules out privileged commands. "
                "/access changes that."
            )
        )
        raise Unavailable(tr(refusal, setting=setting.title(), access=access))
    chosen = [access] if access else permitted[:1] if setting is Setting.AUTO else permitted
    return [backend for each in chosen for backend in BACKENDS[each]]
