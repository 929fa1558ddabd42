"""Changing text files: the diff for the card, and then all of the changes or none."""

import asyncio
import difflib
import itertools
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, replace

from agent.actions import Effect
from agent.errors import Problem
from agent.language import tr
from agent.secrets import MASK
from agent.store.seen import Seen
from agent.toolbox import Context, Plan
from agent.tools.places import action_on, script, text_at
from agent.workspace import Place, Workspace

DIFF_CONTEXT = 3
MOVE = 'mkdir -p -- "${2%/*}/" && mv -- "$1" "$2"'


@dataclass(frozen=True)
class Change:
    place: Place
    before: str | None  # None: there is no such file
    after: str | None
    destination: Place | None = None  # where the file moves to

    @property
    def places(self) -> list[Place]:
        return [self.place, self.destination] if self.destination else [self.place]

    @property
    def summary(self) -> str:
        if self.destination:
            return f"Moved {self.place.name} to {self.destination.name}."
        return f"{'Deleted' if self.after is None else 'Saved'} {self.place.name}."

    @property
    def heading(self) -> str:
        names = " → ".join(place.name for place in self.places)
        state = tr("new") if self.before is None else tr("deleted") if self.after is None else ""
        return f"=== {names} ({state})" if state else f"=== {names}"


def check_unchanged(context: Context, place: Place, content: bytes) -> None:
    if Seen(context.agent.journal, context.chat).differs(place.path, content):
        raise Problem(f"{place.name} has changed since you read it. Read it again first.")


async def current_text(context: Context, place: Place) -> str | None:
    """The text that a change starts from, which must be what the model last saw."""
    if (text := await text_at(context.workspace, place)) is not None:
        check_unchanged(context, place, text.encode())
    return text


def plan_changes(title: str, context: Context, *changes: Change, headings: bool = False) -> Plan:
    workspace, seen = context.workspace, Seen(context.agent.journal, context.chat)
    if any((each.after or "").count(MASK) > (each.before or "").count(MASK) for each in changes):
        raise Problem(f"{MASK} stands for a value you cannot see; writing it would destroy that value.")
    mask = context.agent.secrets.mask  # first, because a diff's signs would break up a secret of many lines
    detail = "\n".join(
        f"{each.heading}\n" * headings + diff(mask(each.before or ""), mask(each.after or ""))
        for each in changes
    )
    action = action_on(title, Effect.EDIT, workspace, *(place for each in changes for place in each.places))

    async def perform() -> str:
        for change in changes:  # The call may have waited for its turn since it was planned.
            if [await text_at(workspace, place) for place in change.places] not in (
                [change.before],
                [change.before, None],
            ):
                raise Problem(f"{change.place.name} has changed just now. Read it again first.")
        await to_the_end(_apply(workspace, changes, seen))
        return "\n".join(change.summary for change in changes)

    return Plan(replace(action, detail=detail, language="diff"), perform)


async def to_the_end(step: Awaitable[None]) -> None:
    """/stop must not leave half of the files changed."""
    task = asyncio.ensure_future(step)
    try:
        await asyncio.shield(task)
    except asyncio.CancelledError:
        await asyncio.gather(task, return_exceptions=True)
        raise


async def _apply(workspace: Workspace, changes: Sequence[Change], seen: Seen) -> None:
    done: list[Change] = []
    steps = [step for change in changes for step in _steps(change)]
    try:
        # Deletions go last: putting a file back would lose its mode.
        for step in sorted(steps, key=lambda step: step.after is None):
            await _make(workspace, step)
            done.append(step)
    except (Problem, OSError) as error:
        stuck = await _take_back(workspace, done)
        left = f"These could not be put back: {', '.join(stuck)}." if stuck else "Nothing was changed."
        raise Problem(f"{error}\n{left}" if done else str(error)) from None
    for change in changes:
        if change.after is not None:
            seen.note(change.places[-1].path, change.after.encode())


def _steps(change: Change) -> list[Change]:
    if not change.destination:
        return [change]
    rewrite = Change(change.destination, change.before, change.after)
    return [change, *[rewrite] * (change.before != change.after)]


async def _make(workspace: Workspace, step: Change) -> None:
    if step.destination:
        await script(workspace, MOVE, step.place.path, step.destination.path)
    elif step.after is None:
        await script(workspace, 'rm -f -- "$1"', step.place.path)
    else:
        await workspace.host.write(step.place.path, step.after.encode())


async def _take_back(workspace: Workspace, done: Sequence[Change]) -> list[str]:
    stuck = []
    for step in reversed(done):
        try:
            await _make(
                workspace, Change(step.places[-1], step.after, step.before, step.destination and step.place)
            )
        except (Problem, OSError):
            stuck.append(step.place.name)
    return stuck


def diff(before: str, after: str) -> str:
    """Without line numbers, which crowd a phone and shift when another part of the file changes."""
    if before.count("\r\n") == before.count("\n") > 0 and after.count("\r\n") == after.count("\n"):
        before, after = before.replace("\r\n", "\n"), after.replace("\r\n", "\n")
    old, new = (text.split("\n") if text else [] for text in (before, after))
    if not any(old[-1:] + new[-1:]):  # A final newline shows only if it comes or goes.
        old, new = old[:-1], new[:-1]

    def shared(first: list[str], second: list[str]) -> int:
        return max(sum(itertools.takewhile(bool, map(str.__eq__, first, second))) - DIFF_CONTEXT, 0)

    # difflib is quadratic at worst, so it gets only the part that differs.
    head = shared(old, new)
    tail = shared(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    lines = list(difflib.unified_diff(old, new, n=DIFF_CONTEXT, lineterm=""))[3:]
    return "\n".join("⋯" if line.startswith("@@") else line for line in lines) or tr("(no text changes)")
