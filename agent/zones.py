"""Time zones: by name, and the device's own."""

import difflib
import shutil
import subprocess
from zoneinfo import ZoneInfo, available_timezones

from agent.errors import Problem
from agent.language import tr


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        known = {zone.lower(): zone for zone in available_timezones()}
    typed = name.strip().lower().replace(" ", "_")
    if typed in known:
        return ZoneInfo(known[typed])
    ending_alike = [zone for zone in known if zone.endswith(f"/{typed}")]
    nearest = ending_alike or difflib.get_close_matches(typed, known, 1) or ["europe/berlin"]
    raise Problem(
        tr('"{name}" is not a time zone. Did you mean "{known}"?', name=name, known=known[nearest[0]])
    )


def device_zone() -> ZoneInfo:
    if shutil.which("getprop"):
        asked = ["getprop", "persist.sys.timezone"]
        name = subprocess.run(asked, capture_output=True, text=True, timeout=10).stdout.strip()
    else:
        import tzlocal

        # A Linux system that names no zone runs on UTC.
        name = tzlocal.get_localzone_name() or "UTC"
    if not name:
        raise Problem(tr("The phone did not say which time zone it is in. Set agent.timezone in the config."))
    return zone_named(name)
