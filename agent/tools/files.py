"""Reading, writing and editing text files."""

import asyncio

from pydantic import PositiveInt

from agent.actions import Effect
from agent.errors import Problem
from agent.language import tr
from agent.store.seen import Seen
from agent.text import count
from agent.toolbox import Context, Plan, Result
from agent.tools.changes import Change, current_text, plan_changes
from agent.tools.matching import BOM, ending_like, replaced
from agent.tools.places import action_on, existing_text, missing

PAGE_CHARACTERS = 30_000


async def read_file(context: Context, path: str, line: PositiveInt = 1) -> Plan:
    """Read a text file or PDF, from the given line on. A long file comes in pages."""
    place = await context.workspace.locate_file(path)

    async def perform() -> Result:
        from agent import received

        if place.path.lower().endswith(".pdf"):
            text = await received.pdf_text(context, place)
        else:
            text = await existing_text(context.workspace, place)
        return Result(page_of(text))

    def page_of(text: str) -> str:
        *skipped, rest = context.agent.secrets.mask(text).removeprefix(BOM).split("\n", line - 1)
        if len(skipped) < line - 1:
            raise Problem(f"{place.name} has only {count(len(skipped) + 1, 'line')}.")
        Seen(context.agent.journal, context.chat).note(place.path, text.encode())
        if len(rest) <= PAGE_CHARACTERS:
            return rest or "[Empty]"
        page, newline, _ = rest[:PAGE_CHARACTERS].rpartition("\n")
        if not newline:
            page = f"{rest[:PAGE_CHARACTERS]} [… the rest of this line is cut]"
        next_line = line + page.count("\n") + 1
        return f"{page}\n[More follows: read on from line {next_line}.]"

    return Plan(action_on(tr("Read a file"), Effect.READ, context.workspace, place), perform)


async def write_file(context: Context, path: str, content: str) -> Plan:
    """Create a text file, or replace all of one."""
    place = await context.workspace.locate_file(path)
    before = await current_text(context, place)
    if before is None:
        return plan_changes(tr("Create a file"), context, Change(place, None, content))
    after = BOM * before.startswith(BOM) + ending_like(before, content.removeprefix(BOM))
    return plan_changes(tr("Replace a file"), context, Change(place, before, after))


async def edit_file(
    context: Context, path: str, old: str, new: str, more: list[list[str]] | None = None
) -> Plan:
    """Change a file's text: replace old, which must occur once, with new. more: further [old, new] pairs."""
    if old == new and not more:
        raise Problem("old and new are the same, so there is nothing to change.")
    place = await context.workspace.locate_file(path)
    if (before := await current_text(context, place)) is None:
        raise missing(context.workspace, place)
    edits, text = [[old, new], *(more or [])], before.removeprefix(BOM)
    for number, edit in enumerate(edits, 1):
        try:
            if len(edit) != 2:
                raise Problem("each item of more must be [old, new].")
            text = await asyncio.to_thread(replaced, text, *edit)
        except Problem as problem:
            raise Problem(f"{place.name} is unchanged{f', edit {number}' * bool(more)}: {problem}") from None
    return plan_changes(
        tr("Edit a file"), context, Change(place, before, BOM * before.startswith(BOM) + text)
    )
