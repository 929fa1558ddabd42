"""Push presets: chosen files go to one branch of one remote, through /push's code, with no model."""

from dataclasses import asdict, dataclass
from typing import Literal

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.git import commits, push
from agent.git.program import Login
from agent.git.repository import Repository, pathspecs, relative
from agent.git.scan import Scanner
from agent.language import tr, trn
from agent.letters import Letter
from agent.text import lines, printable
from agent.toolbox import Context, Plan, Result
from scheduler import reports, wording
from scheduler.steps import asker, redo_after_a_crash
from scheduler.store import Task
from scheduler.timer import Scheduler
from scheduler.timing import Timing

CRON = {"hourly": "0 * * * *", "daily": "0 3 * * *"}
COMMITS_SHOWN = 20


@dataclass(frozen=True)
class Preset:
    location: str  # the project's
    folder: str  # the repository's top
    branch: str
    remote: str
    url: str
    paths: list[str]  # none: all changes

    @classmethod
    def of(cls, context: Context, repository: Repository, planned: push.Push, paths: list[str]) -> "Preset":
        location = context.workspace.project.location
        return cls(location, repository.folder, planned.branch, planned.remote, planned.url, paths)

    @property
    def files(self) -> str:
        return printable(", ".join(self.paths)) or tr("all changes")

    def __str__(self) -> str:
        return printable(
            tr(
                "{branch} of {folder} to {remote} ({url})",
                branch=self.branch,
                folder=self.folder,
                remote=self.remote,
                url=self.url,
            )
        )

    async def prepare(self, context: Context, repository: Repository) -> push.Push:
        """Refuses whatever the owner did not agree to."""
        planned = await push.prepare(repository, self.remote)
        if (now := Preset.of(context, repository, planned, self.paths)) != self:
            raise Problem(
                tr(
                    "Nothing was pushed: the preset is for {preset}, and this would be {now}. Change that "
                    "back, or make a new preset.",
                    preset=self,
                    now=now,
                )
            )
        if self.paths and planned.commits:
            unsent = ("--full-history", planned.tip, "--not", f"--remotes={self.remote}")
            elsewhere = [f":(exclude,literal){path}" for path in self.paths]
            if others := (await repository.ask("rev-list", *unsent, "--", ".", *elsewhere)).split():
                raise Problem(
                    trn(
                        "{n} unpushed commit would carry files that are not in the preset, "
                        "so nothing was pushed. /push shows them.",
                        "{n} unpushed commits would carry files that are not in the preset, "
                        "so nothing was pushed. /push shows them.",
                        len(others),
                    )
                )
        return planned


class PresetTools:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    async def add_push_preset(
        self,
        context: Context,
        when: Literal["manual", "hourly", "daily"],
        paths: list[str] | None = None,
        all_changes: bool = False,
        remote: str = "",
    ) -> Plan:
        """Commit and push this project's current branch from now on, with no model. Give paths (files or
        folders, from the repository's top), or all_changes if the owner says so. daily is at 03:00."""
        chosen = sorted({relative(path) for path in paths or []})
        if bool(chosen) == all_changes or "." in chosen:
            raise Problem(tr("Either name the files and folders to push, or ask for all changes."))
        repository = await Repository.open(context.workspace)
        for path in chosen:
            known = ("--cached", "--others", "--exclude-standard", "--", *pathspecs([path]))
            if not await repository.ask("ls-files", *known):
                raise Problem(
                    tr(
                        "{path} is not in {folder}, or git ignores it.",
                        path=printable(path),
                        folder=repository.folder,
                    )
                )
        preset = Preset.of(context, repository, await push.prepare(repository, remote), chosen)
        planned, zone = await preset.prepare(context, repository), context.agent.zone
        timing = Timing.cron(zone, CRON[when]) if when in CRON else Timing.manual(zone)

        async def perform() -> str:
            task = Task(
                "push",
                tr(
                    "Push {files} to {remote}/{branch}",
                    files=preset.files,
                    remote=preset.remote,
                    branch=preset.branch,
                ),
                asdict(preset),
            )
            made = self._scheduler.add(task, timing, asker(context), report="news")
            return wording.summary(context.agent, made)

        action = Action(
            tr("Add a push preset"),
            Effect.SCHEDULE | Effect.SEND,
            f"{preset}\n{timing}",
            lines(
                tr("Files: {files}", files=preset.files)
                if chosen
                else tr("All future changes and commits, new files included."),
                lines(tr("These commits go too:"), planned.listing(COMMITS_SHOWN)) if planned.commits else "",
            ),
            risk=tr("It pushes in your name from now on, without asking."),
        )
        return Plan(action, perform)


def run(context: Context, preset: Preset, login: Login | None) -> Plan:
    async def perform() -> Result:
        redo_after_a_crash(context)
        repository = await Repository.open(context.workspace, login=login)
        scanner, said = Scanner(context.agent.secrets), []

        async def send_what_waits() -> None:
            if (planned := await preset.prepare(context, repository)).commits:
                said.append(await push.send(repository, planned, scanner))

        await send_what_waits()  # First, so that no commits pile up behind a push that fails.
        if changes := await repository.changes(preset.paths):
            await commits.commit_only(repository, changes, commits.default_message(changes), scanner)
            await send_what_waits()
        if not said:
            return Result(reports.NOTHING)
        return Result(lines(*said), [Letter(title=context.chat.title, text=f"✅ {lines(*said)}")])

    return Plan(Action(tr("Push"), Effect.RUN | Effect.SEND, str(preset)), perform)
