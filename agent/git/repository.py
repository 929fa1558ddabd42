"""What can be learned about a repository without changing it."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from agent.errors import Problem
from agent.git.program import MAX_OUTPUT, Git, Login, checked, fields, said
from agent.language import phrase, tr
from agent.text import printable
from agent.workspace import Workspace

# Without these, a diff runs programs that the repository or its submodules name.
PLAIN_DIFF = (
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--submodule=short",
    "--ignore-submodules=dirty",
)


@dataclass(frozen=True)
class Change:
    code: str  # the two letters of `git status --short`
    path: str
    old: str = ""  # its name before a rename

    @property
    def deleted(self) -> bool:
        return "D" in self.code

    @property
    def verb(self) -> str:
        """A `phrase`: a commit message has it in English."""
        if self.deleted:
            return phrase("Delete")
        return (
            phrase("Rename") if self.old else phrase("Add") if {"?", "A"} & {*self.code} else phrase("Update")
        )

    @property
    def name(self) -> str:
        return printable(f"{self.old} → {self.path}" if self.old else self.path)

    def __str__(self) -> str:
        return f"{tr(self.verb)} {self.name}"


class Repository(Git):
    outside = False  # it reaches beyond the workspace, or takes in lodger's own files

    @classmethod
    async def open(cls, workspace: Workspace, folder: str = ".", login: Login | None = None) -> "Repository":
        place = await workspace.locate_file(folder)
        found = await Git(workspace.host, place.path).read("rev-parse", "--show-toplevel")
        if "not a git repository" in found.complaint:
            raise Problem(
                tr(
                    "{path} is not in a git repository. /project switches; /clone fetches one.",
                    path=place.path,
                )
            )
        top = await workspace.locate_file(checked(found).text.removesuffix("\n"))
        repository = cls(workspace.host, top.path, login)
        repository.outside = not top.inside or top.holds_own
        return repository

    async def branch(self) -> str:
        if name := await self.probe("branch", "--show-current"):
            return name
        raise Problem(tr("No branch is checked out (HEAD is detached). Switch to a branch first."))

    async def find(self, ref: str) -> str:
        """The commit's id, or nothing."""
        return await self.probe("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")

    async def resolve(self, ref: str) -> str:
        if commit := await self.find(word(ref)):
            return commit
        raise Problem(tr("There is no commit, branch or tag named {ref}.", ref=printable(ref)))

    async def setting(self, key: str) -> str:
        return await self.probe("config", "--get", key)

    async def changes(self, paths: list[str] | None = None) -> list[Change]:
        options = (
            "--porcelain",
            "-z",
            "--untracked-files=all",
            "--find-renames",
            "--ignore-submodules=dirty",
        )
        entries = iter(fields(await self.ask("status", *options, "--", *pathspecs(paths))))
        found = [Change(each[:2], each[3:], next(entries) if "R" in each[:2] else "") for each in entries]
        return [change for change in found if not change.path.endswith("/")]  # Those are other repositories.

    async def remote_for(self, branch: str, *preferred: str) -> str:
        """`preferred` are the settings that come before the branch's upstream."""
        remotes = (await self.ask("remote")).splitlines()
        for key in (*preferred, f"branch.{branch}.remote"):
            if (name := await self.setting(key)) in remotes:
                return name
        if "origin" in remotes or len(remotes) == 1:
            return "origin" if "origin" in remotes else remotes[0]
        if remotes:
            raise Problem(
                tr(
                    "{branch} has no upstream, and there are several remotes: {names}.",
                    branch=branch,
                    names=", ".join(remotes),
                )
            )
        raise Problem(tr("This repository has no remote. Add one with: git remote add origin URL"))

    async def push_remote_for(self, branch: str) -> str:
        return await self.remote_for(branch, f"branch.{branch}.pushRemote", "remote.pushDefault")

    async def url_of(self, remote: str, push: bool = False) -> str:
        which = ("--push", "--all") if push else ()
        first, *others = (await self.ask("remote", "get-url", *which, "--", word(remote))).split("\n")
        if others:
            raise Problem(
                tr("{remote} pushes to several addresses. Give each one a remote of its own.", remote=remote)
            )
        return first

    async def report(self, *arguments: str) -> str:
        """A reading command's output, for a person or a model."""
        output = await self.read(*arguments)
        if len(output.stdout) >= MAX_OUTPUT:
            return f"{output.text}\n[It ends here, at {MAX_OUTPUT:,} bytes. Ask for fewer paths.]"
        if output.status:
            raise Problem(said(output))
        return output.text


def word(name: str) -> str:
    """A ref or a remote that git cannot take for an option."""
    if not name.strip() or name.strip().startswith("-") or not name.isprintable():
        raise Problem(tr('"{name}" is not a name that git allows.', name=printable(name)))
    return name.strip()


def relative(path: str) -> str:
    if path.startswith("/") or ".." in PurePosixPath(path).parts:
        raise Problem(tr("Give {path} from the top of the repository, without `..`.", path=printable(path)))
    return str(PurePosixPath(path))


def pathspecs(paths: list[str] | None) -> list[str]:
    return [f":(literal){relative(path)}" for path in paths or []]
