"""A commit's checks, and waiting for them."""

import asyncio
import time
from dataclasses import dataclass
from typing import Any

from agent.errors import Problem
from agent.github.account import Account, ApiError
from agent.language import phrase, tr
from agent.text import duration, lines, one_line, sentences

FIRST_PAUSE, LONGEST_PAUSE = 1, 60
APPEAR_SECONDS, FINISH_SECONDS = 180, 2 * 3600
PAGE, MAX_PAGES, LISTED = 100, 10, 20
PENDING, FINE = "pending", ("success", "neutral", "skipped")


@dataclass(frozen=True)
class Check:
    name: str
    outcome: str
    url: str


async def read(account: Account, repository: str, commit: str) -> list[Check]:
    base = f"/repos/{repository}"
    try:
        runs = await _every(account, f"{base}/commits/{commit}/check-runs", "check_runs")
    except ApiError as error:  # A fine-grained token cannot be given the Checks permission.
        if error.status != 403:
            raise
        runs = await _every(account, f"{base}/actions/runs", "workflow_runs", head_sha=commit)
    statuses = await _every(account, f"{base}/commits/{commit}/status", "statuses")
    return [
        *(
            Check(run["name"] or "workflow", run["conclusion"] or PENDING, run["html_url"] or "")
            for run in runs
        ),
        *(Check(each["context"], each["state"], each["target_url"] or "") for each in statuses),
    ]


def summary(checks: list[Check], commit: str) -> str:
    failed = [each for each in checks if each.outcome not in (*FINE, PENDING)]
    pending = [each for each in checks if each.outcome == PENDING]
    if not checks:
        return tr("No checks have been reported for {commit}.", commit=commit[:7])
    mark = "❌" if failed else "⏳" if pending else "✅"
    passed = sum(each.outcome == "success" for each in checks)
    skipped = len(checks) - passed - len(failed) - len(pending)
    counts = {
        phrase("{n} failed"): len(failed),
        phrase("{n} running"): len(pending),
        phrase("{n} passed"): passed,
        phrase("{n} skipped"): skipped,
    }
    tally = ", ".join(tr(how, n=n) for how, n in counts.items() if n)
    return lines(
        sentences(mark, tr("Checks of {commit}: {tally}", commit=commit[:7], tally=tally)),
        *(f"{one_line(each.name)}: {each.outcome} {each.url}" for each in [*failed, *pending][:LISTED]),
    )


async def follow(account: Account, repository: str, commit: str, since: float) -> str:
    """Ends once two looks in a row agree that all is done: a quick check can end before a slow one shows."""
    pause: float = FIRST_PAUSE
    earlier: list[Check] = []
    while True:
        waited = time.time() - since
        try:
            checks = await read(account, repository, commit)
        except ApiError as error:
            if waited > FINISH_SECONDS or not (error.status in (0, 429) or error.status >= 500):
                raise
        else:
            done = all(each.outcome != PENDING for each in checks)
            if done and (checks == earlier if checks else waited > APPEAR_SECONDS):
                return summary(checks, commit)
            if not done and waited > FINISH_SECONDS:
                return lines(
                    summary(checks, commit), tr("I stopped following after {time}.", time=duration(waited))
                )
            earlier = checks
        await asyncio.sleep(pause)
        pause = min(pause * 2, LONGEST_PAUSE)


async def _every(account: Account, path: str, key: str, **query: str) -> list[Any]:
    found: list[Any] = []
    for page in range(1, MAX_PAGES + 1):
        answer = await account.get(path, per_page=PAGE, page=page, **query)
        found += answer[key]
        if len(found) >= answer["total_count"] or not answer[key]:
            return found
    raise Problem(tr("This commit has over {limit:,} checks. See them on GitHub.", limit=PAGE * MAX_PAGES))
