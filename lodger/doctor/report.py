"""Running every check side by side, and writing down what they found."""

import asyncio
import platform
import sqlite3
import sys
from typing import Any

from agent.language import phrase, tr
from lodger import __version__
from lodger.doctor import CHECKS
from lodger.doctor.checks import Patient
from lodger.doctor.phone import android_level
from lodger.paths import Paths

STATUSES = (
    phrase("ok"),
    phrase("warn"),
    phrase("fail"),
    phrase("unknown"),
    phrase("skip"),
)  # `as_text` shows them


async def examine(paths: Paths) -> dict[str, Any]:
    patient = Patient(paths)
    level = asyncio.create_task(android_level())
    findings = await asyncio.gather(*(check.run(patient) for check in CHECKS))
    versions = {
        "lodger": __version__,
        "python": platform.python_version(),
        "sqlite": sqlite3.sqlite_version,
        "system": f"{sys.platform} {platform.machine()}",
        "android api": await level,
    }
    return {
        "ok": all(finding.status != "fail" for finding in findings),
        "versions": {name: version for name, version in versions.items() if version},
        "checks": [
            {"name": check.name, "status": finding.status, "detail": finding.says, "fix": finding.fix}
            for check, finding in zip(CHECKS, findings, strict=True)
        ],
    }


def as_text(report: dict[str, Any]) -> str:
    lines = [", ".join(f"{name} {version}" for name, version in report["versions"].items()), ""]
    for check in report["checks"]:
        lines.append(f"[{tr(check['status'])}] {tr(check['name'])}: {check['detail']}")
        if check["fix"]:
            lines.append("    " + tr("Fix: {fix}", fix=check["fix"]))
    return "\n".join(lines)
