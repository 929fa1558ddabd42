"""The tools behind /diff, /undo and /versions. A model gets all but undo."""

import asyncio
from dataclasses import replace

from agent.actions import Action, Effect
from agent.checkpoints import diffs, news, restoring, versions, work
from agent.checkpoints.keeper import Keeper
from agent.checkpoints.shadow import ABSENT
from agent.checkpoints.store import UNDO_UNDER_WAY
from agent.errors import Problem
from agent.language import phrase, tr, trn
from agent.letters import Button, Letter, in_rows
from agent.projects.floor import PLANNING
from agent.store.chats import Access
from agent.text import cut_middle, lines
from agent.toolbox import Context, Plan, Result, Tool
from agent.tools.entries import locate_entry
from agent.tools.places import action_on

INLINE_CHARACTERS, INLINE_LINES = 3000, 60
MODEL_CHARACTERS = 20_000
VERSIONS_SHOWN = 20
COMMITS_STAY = phrase("Commits and pushes stay. If the change was pushed, /push sends its reversal.")


class CheckpointTools:
    def __init__(self, keeper: Keeper) -> None:
        self._keeper = keeper

    def all(self) -> list[Tool]:
        return [
            Tool(self.file_versions),
            Tool(self.restore_version),
            Tool(self.show_changes, errands_only=True),
            # It works on the projects that a run changed, which need not be the chat's, and checks those.
            Tool(self.undo_changes, errands_only=True, housekeeping=True),
        ]

    async def show_changes(self, context: Context, path: str = "") -> Plan:
        agent = context.agent

        async def perform() -> Result:
            works = await work.find(self._keeper, context.chat, path=path)
            found, latest = await diffs.compare(works, agent.secrets.mask), works[0].checkpoints[-1]
            files = sum(len(each.changes) for each in works)
            title = trn(
                "The run of {time} changed {n} file",
                "The run of {time} changed {n} files",
                files,
                time=work.moment(agent, latest.at),
            )
            button = Button(label=tr("Undo this run"), data=f"undo:{latest.run_id}", style="danger")
            letter = Letter(
                title=title,
                note=work.caveats(self._keeper, works),
                buttons=[[button]] * (not path),
            )
            text = diffs.as_text(found)
            if len(text) <= INLINE_CHARACTERS and text.count("\n") < INLINE_LINES:
                return Result(title, [letter.model_copy(update={"code": text, "language": "diff"})])
            page = await asyncio.to_thread(lambda: agent.outbox.attach("changes.html", diffs.as_page(found)))
            summary = work.listing([each.heading for each in found])
            return Result(title, [letter.model_copy(update={"attachment": page, "text": summary})])

        return Plan(Action(tr("Show changes"), Effect.READ, subject=path), perform)

    async def undo_changes(
        self, context: Context, run: int | None = None, path: str = "", keep_edited: bool = False
    ) -> Plan:
        agent, works = context.agent, await work.find(self._keeper, context.chat, run, path)
        latest = works[0].checkpoints[-1]
        names = {
            each.name(file): phrase("Removed {name}")
            if change.before == ABSENT
            else phrase("Restored {name}")
            for each in works
            for file, change in each.changes.items()
        }
        _check_editable(context, works)
        in_git = any([await each.shadow.run("[ ! -e .git ] || echo yes") for each in works])

        async def perform() -> Result:
            agent.journal.note(UNDO_UNDER_WAY, context.chat.id)
            try:
                kept = await restoring.undo(self._keeper, works, keep_edited)
            except restoring.EditedSince as refusal:
                text = lines(
                    tr("Nothing was undone, because of later edits to:"), work.listing(refusal.names)
                )
                label = (
                    tr("Keep those, undo the rest")
                    if len(refusal.names) < len(names)
                    else tr("Skip this run")
                )
                button = Button(label=label, data=f"undorest:{latest.run_id}")
                note = tr("/versions FILE can bring back any earlier version.")
                letter = Letter(text=text, note=note, buttons=[[button]] * (not path), notify=True)
                return Result(text, [letter], failed=True)
            finally:
                agent.journal.note(UNDO_UNDER_WAY, None)
            done = names | dict.fromkeys(kept, phrase("Kept {name}"))
            text = work.listing([tr(fate, name=name) for name, fate in done.items()])
            news.leave(agent, context.chat, f"The owner undid earlier changes to files:\n{text}")
            when = work.moment(agent, latest.at)
            title = (
                tr("Undid part of the run of {time}", time=when)
                if path or kept
                else tr("Undid the run of {time}", time=when)
            )
            note = lines(tr(COMMITS_STAY) * in_git, work.caveats(self._keeper, works))
            return Result(text, [Letter(title=title, text=text, note=note, notify=True)])

        late = work.is_late(works)
        action = Action(
            tr("Undo"),
            Effect.EDIT,
            path,
            work.listing(list(names)),
            remark=tr(work.LATE) * late,
            always_asks=late,
        )
        return Plan(action, perform)

    async def file_versions(self, context: Context, path: str) -> Plan:
        """List a file's earlier versions, from the checkpoints of past runs."""
        place, _ = await locate_entry(context.workspace, path)

        async def perform() -> Result:
            found = await versions.of_file(self._keeper, context.workspace, place)
            rows = [f"{each.id}: {each.label}" for each in found]
            if not context.chat.errand:
                return Result(cut_middle(lines(*rows), MODEL_CHARACTERS))
            buttons = [
                Button(label=tr("Restore {id}", id=each.id), data=f"version:{context.call.id}:{each.id}")
                for each in found[:VERSIONS_SHOWN]
            ]
            letter = Letter(
                title=tr("Versions of {name}", name=place.name),
                text=lines(*rows[:VERSIONS_SHOWN]),
                note=tr("Ask me for older ones.") * (len(rows) > VERSIONS_SHOWN),
                buttons=in_rows(buttons, 2),
            )
            return Result(place.name, [letter])

        return Plan(action_on(tr("List versions"), Effect.READ, context.workspace, place), perform)

    async def restore_version(self, context: Context, path: str, version: str) -> Plan:
        """Put back a version that file_versions listed."""
        place, _ = await locate_entry(context.workspace, path)
        found = await versions.of_file(self._keeper, context.workspace, place)
        if not (chosen := next((each for each in found if each.id == version.strip().lower()), None)):
            raise Problem(
                tr(
                    "{name} has no version {version}. List its versions again.",
                    name=place.name,
                    version=version,
                )
            )

        async def perform() -> str:
            await versions.restore(self._keeper, chosen)
            text = tr("Restored {name} as it was {when}.", name=place.name, when=chosen.label)
            if context.chat.errand:
                news.leave(context.agent, context.chat, f"The owner put back an earlier {place.name}.")
            return text

        action = action_on(tr("Restore a version"), Effect.EDIT, context.workspace, place)
        return Plan(replace(action, detail=f"{chosen.id}: {chosen.label}"), perform)


def _check_editable(context: Context, works: list[work.Work]) -> None:
    if context.chat.planning:
        raise Problem(tr(PLANNING))
    for project in filter(None, (context.agent.projects.at(*each.site) for each in works)):
        if project.read_only or context.chat.also_sees.get(project.id) is Access.READ:
            raise Problem(
                tr("The project {project} is read-only. Lift that with /project first.", project=project.name)
            )
