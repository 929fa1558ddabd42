"""The git tool group."""

from collections.abc import Awaitable
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.git import commits, push, remotes
from agent.git.program import Git, said, without_password
from agent.git.repository import PLAIN_DIFF, Repository, pathspecs, relative, word
from agent.git.scan import Scanner
from agent.github.account import Account
from agent.language import tr
from agent.letters import Button, Letter
from agent.projects.changes import switch
from agent.store.projects import Project
from agent.text import lines, printable
from agent.toolbox import Context, Plan, Result, Tool, ToolFunction
from agent.tools.output import shortened
from agent.tools.places import risky
from agent.workspace import Place

COMMITS_ON_A_CARD = 100
IMPORTS = "~/projects"


class GitTools:
    def __init__(self, account: Account) -> None:
        self._account = account

    def all(self) -> list[Tool]:
        reading: list[ToolFunction] = [self.git_status, self.git_diff, self.git_log, self.git_show]
        local: list[ToolFunction] = [self.git_branch, self.git_checkout, self.git_commit]
        remote: list[ToolFunction] = [self.git_pull, self.git_clone, self.git_push]
        importing = Tool(self.import_repository, errands_only=True, housekeeping=True)
        return [*map(Tool, reading + local + remote), importing]

    async def git_status(self, context: Context, folder: str = "") -> Plan:
        """The branch and changed files. In all git tools, folder picks a repository other than the
        workspace's, and paths count from the repository's top."""
        options = ("--porcelain", "--branch", "--ignore-submodules=dirty")
        return _reading(context, await self._open(context, folder), "status", *options)

    async def git_diff(
        self,
        context: Context,
        base: str = "",
        target: str = "",
        staged: bool = False,
        stat: bool = False,
        paths: list[str] | None = None,
        folder: str = "",
    ) -> Plan:
        """Unstaged changes; or staged ones; or those from base to target (default: the files now)."""
        repository = await self._open(context, folder)
        ends = [await repository.resolve(ref) for ref in (base or (target and "HEAD"), target) if ref]
        options = [*PLAIN_DIFF, *["--cached"] * staged, *["--stat"] * stat]
        return _reading(context, repository, "diff", *options, *ends, "--", *pathspecs(paths))

    async def git_log(
        self,
        context: Context,
        ref: str = "HEAD",
        limit: Annotated[int, Field(gt=0, le=1000)] = 20,
        paths: list[str] | None = None,
        folder: str = "",
    ) -> Plan:
        """Commits, newest first. ref may be a range."""
        options = (f"--max-count={limit}", "--format=%h %as %an%d: %s", "--no-color")
        repository = await self._open(context, folder)
        return _reading(context, repository, "log", *options, word(ref), "--", *pathspecs(paths))

    async def git_show(self, context: Context, ref: str = "HEAD", path: str = "", folder: str = "") -> Plan:
        """A commit with its diff; or, with path, that file as it was in the commit."""
        repository = await self._open(context, folder)
        commit = await repository.resolve(ref)
        shown = f"{commit}:{relative(path)}" if path else commit
        return _reading(context, repository, "show", *PLAIN_DIFF, "--format=medium", shown, "--")

    async def git_branch(
        self, context: Context, name: str = "", start: str = "HEAD", delete: bool = False, folder: str = ""
    ) -> Plan:
        """List branches; or make the named one, or delete it if it is merged."""
        repository = await self._open(context, folder)
        if not name and not delete:
            layout = (
                "--format=%(HEAD) %(refname:short) %(objectname:short) %(upstream:short) %(upstream:track)"
            )
            return _reading(context, repository, "branch", "--all", layout)
        if delete:
            return _acting(repository, tr("Delete a branch"), "branch", "--delete", word(name))
        return _acting(repository, tr("Make a branch"), "branch", word(name), await repository.resolve(start))

    async def git_checkout(self, context: Context, ref: str, create: bool = False, folder: str = "") -> Plan:
        """Switch to a branch (a new one if create), tag or commit. Uncommitted work is never overwritten."""
        repository, ref = await self._open(context, folder), word(ref)
        detach = not await repository.find(push.HEADS + ref) and await repository.find(ref)
        how = ["--create"] if create else ["--detach"] if detach else []
        return _acting(repository, tr("Switch branch"), "switch", "--no-overwrite-ignore", *how, ref)

    async def git_commit(
        self, context: Context, message: str, paths: list[str] | None = None, folder: str = ""
    ) -> Plan:
        """Commit only these paths ("." is everything, new files too); without paths, what is staged."""
        repository = await self._open(context, folder)
        changes = [each for each in await repository.changes(paths) if paths or each.code[0] not in " ?"]
        if not changes and not await repository.find("MERGE_HEAD"):
            raise Problem("Those paths have no changes." if paths else "Nothing is staged. Name the paths.")

        async def perform() -> str:
            if not paths:
                await commits.commit_staged(repository, message)
            elif not await commits.commit_only(repository, changes, message):
                return "Nothing to commit: the last commit has these files as they are."
            return f"Committed {await commits.describe_head(repository)}"

        detail = f"{message}\n\n{lines(*map(str, changes))}"
        return Plan(_action(repository, tr("Commit"), Effect.RUN, detail), perform)

    async def git_pull(
        self,
        context: Context,
        remote: str = "",
        branch: str = "",
        how: remotes.Joining = "ff-only",
        folder: str = "",
    ) -> Plan:
        """Fetch a branch (default: the upstream) and join it to the current one."""
        repository = await self._open(context, folder)
        current = await repository.branch()
        remote = word(remote or await repository.remote_for(current))
        upstream = (await repository.setting(f"branch.{current}.merge")).removeprefix(push.HEADS)
        branch = word(branch or upstream or current)
        if (await repository.read("check-ref-format", push.HEADS + branch)).status:
            raise Problem(tr('"{branch}" is not a name that git allows.', branch=branch))
        url = without_password(await repository.url_of(remote))
        detail = tr(
            "{branch} of {url} into {current} ({how})", branch=branch, url=url, current=current, how=how
        )
        action = _action(repository, tr("Pull"), Effect.RUN, detail)
        return Plan(action, lambda: remotes.pull(repository, remote, branch, how))

    async def git_push(self, context: Context, remote: str = "", branch: str = "", folder: str = "") -> Plan:
        """Push a branch's commits (default: the current one's). It scans for secrets, and never forces."""
        repository = await self._open(context, folder)
        planned = await push.prepare(repository, remote, branch)
        action = replace(
            _action(repository, tr("Push"), Effect.RUN | Effect.SEND, planned.listing(COMMITS_ON_A_CARD)),
            subject=f"{printable(repository.folder)}\n{planned.destination}",
            remark="" if planned.commits else tr("It sends no new commits."),
            unseen=repr(planned),
        )
        scanner = Scanner(context.agent.secrets)
        return Plan(
            risky(action, tr("It pushes in your name.")), lambda: push.send(repository, planned, scanner)
        )

    async def git_clone(self, context: Context, url: str, folder: str = "") -> Plan:
        """Clone a URL, or OWNER/NAME from GitHub, into a new folder, which also becomes a project."""
        url = remotes.clone_address(url, self._account.config.web_url)
        return self._cloning(
            context, url, await context.workspace.locate_file(folder or remotes.folder_name(url))
        )

    async def import_repository(self, context: Context, url: str, folder: str = "") -> Plan:
        url = remotes.clone_address(url, self._account.config.web_url)
        imports = await context.workspace.host.resolve(IMPORTS, "/")
        path = await context.workspace.host.resolve(folder or remotes.folder_name(url), imports)
        return self._cloning(context, url, await context.workspace.locate_file(path))

    def _cloning(self, context: Context, url: str, place: Place) -> Plan:
        workspace, projects = context.workspace, context.agent.projects

        async def perform() -> Result:
            await remotes.clone(workspace, Git(workspace.host, "/", self._account.login), url, place.path)
            if known := projects.at(workspace.project.host, place.path):
                here = tr(
                    "It is here already, as the project {name}: {location}",
                    name=known.name,
                    location=known.location,
                )
                return Result(lines(here, _enter(context, known)))
            name = place.path.rpartition("/")[2]
            project = projects.add(name, workspace.project.host, place.path, trusted=False)
            question = Letter(
                title=tr("Trust {project}?", project=project.name),
                text=lines(
                    tr("Cloned {url} into {location}.", url=url, location=project.location),
                    _enter(context, project),
                ),
                note=tr("Until you trust it, its files count as other people's text."),
                buttons=[
                    [
                        Button(label=tr("Trust it"), data=f"project:trust:{project.id}"),
                        Button(label=tr("Not now"), data=f"project:show:{project.id}"),
                    ]
                ],
                notify=True,
            )
            return Result(f"Cloned into {place.name}.", [question])

        action = Action(tr("Clone"), Effect.RUN, f"{url} → {place.name}", outside=not place.inside)
        return Plan(
            risky(action, tr("It writes files that are later obeyed.")) if place.becomes_code else action,
            perform,
        )

    def _open(self, context: Context, folder: str) -> Awaitable[Repository]:
        return Repository.open(context.workspace, folder or ".", self._account.login)


def _action(repository: Repository, title: str, effects: Effect, detail: str) -> Action:
    grant = None if repository.outside else repository.folder
    subject = printable(repository.folder)
    return Action(
        title, effects, subject, detail, outside=repository.outside, prefixes=(grant,) if grant else ()
    )


def _reading(context: Context, repository: Repository, *arguments: str) -> Plan:
    async def perform() -> str:
        return shortened(context, await repository.report(*arguments)) or "Nothing."

    return Plan(_action(repository, tr("Read git {command}", command=arguments[0]), Effect.READ, ""), perform)


def _acting(repository: Repository, title: str, *arguments: str) -> Plan:
    async def perform() -> str:
        return said(await repository.act(*arguments)) or "Done."

    return Plan(_action(repository, title, Effect.RUN, " ".join(["git", *arguments])), perform)


def _enter(context: Context, project: Project) -> str:
    """The owner's next message is about what they have just cloned, unless a run is at work elsewhere."""
    agent = context.agent
    if not context.chat.errand or agent.runs.unfinished(
        (chat := agent.chats.current(context.chat.address)).id
    ):
        return ""
    with agent.journal.transaction():
        switch(agent, chat, project)
    return tr("This chat now works there.")
