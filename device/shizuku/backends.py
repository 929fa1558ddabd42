"""Starting each back end, and saying what the owner can do when it will not start."""

import os
import shutil
from pathlib import Path

from agent.core import Agent
from agent.hosts.processes import MARKER
from agent.language import phrase, tr
from agent.text import one_line
from device.shizuku.access import Unavailable
from device.shizuku.adb import Adb
from device.shizuku.pipes import Pipes
from device.shizuku.session import Session

EXPORT = phrase(
    "In Shizuku, tap “Use Shizuku in terminal apps”, export the files to Download, and send /shizuku."
)
UPDATE = phrase("Shizuku is too old. Update it, and export its files again.")

# What a program says, and what that means for the owner.
_ADVICE = {
    "Cannot find": phrase("rish_shizuku.dex is missing. {export}"),
    "Cannot remove the write permission": phrase("Its files are on shared storage. /shizuku installs them."),
    "Server is not running": phrase(
        "Shizuku is not running; a reboot stops it. Open the Shizuku app and start it."
    ),
    "Request timeout": phrase(
        "Shizuku did not answer. Install it, and exempt it and Termux from battery saving."
    ),
    "Permission denied": phrase("It was refused. Allow Termux in Shizuku, or in your root manager for su."),
    "Class not found": UPDATE,
    "Rish requires server": UPDATE,
    "No su program found": phrase("This phone is not rooted."),
}


def rish_folder() -> Path:
    """Where set-up puts the exported files. rish looks for its dex beside itself."""
    return Path.home() / ".local/share/rish"


def environment(agent: Agent) -> dict[str, str]:
    ours = {"RISH_APPLICATION_ID": "com.termux", "RISH_PRESERVE_ENV": "0", MARKER: "privileged"}
    return agent.secrets.child_environment() | ours


def adb(agent: Agent) -> Adb:
    return Adb(agent.journal, environment(agent))


async def start(agent: Agent, backend: str) -> Session:
    if backend == "adb":
        command = await adb(agent).shell_command()
    elif program := shutil.which(backend, path=os.pathsep.join([str(rish_folder()), *os.get_exec_path()])):
        command = [program]
    else:
        missing = tr("It is not installed.")
        raise Unavailable(f"{missing} {tr(EXPORT)}" if backend == "rish" else missing)
    try:
        # Unless its stderr is a terminal, rish deals its output between the two streams at random.
        pipes = await Pipes.open(command, environment(agent), terminal=backend == "rish")
        session = await Session.start(backend, pipes)
    except (Unavailable, OSError) as error:
        advice = (tr(meaning, export=tr(EXPORT)) for said, meaning in _ADVICE.items() if said in str(error))
        raise Unavailable(next(advice, one_line(str(error), 200))) from None
    if backend == "su" and session.uid != 0:
        await session.close()
        raise Unavailable(tr("It gave uid {uid}, which is not root.", uid=session.uid))
    return session
