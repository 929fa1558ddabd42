"""Making commits."""

import contextlib
from collections.abc import Sequence
from secrets import token_hex

from agent.errors import Problem
from agent.git.program import READ_SECONDS, encoded
from agent.git.repository import Change, Repository, pathspecs
from agent.git.scan import Scanner
from agent.language import tr
from agent.text import count, one_line


def default_message(changes: Sequence[Change]) -> str:
    verbs = {change.verb for change in changes}
    verb = verbs.pop() if len(verbs) == 1 else "Update"
    named = f"{verb} {', '.join(change.name for change in changes[:4])}"
    return named if len(changes) <= 3 and len(named) <= 72 else f"{verb} {count(len(changes), 'file')}"


async def commit_staged(repository: Repository, message: str, env: dict[str, str] | None = None) -> None:
    if not message.strip():
        raise Problem(tr("The commit message is empty."))
    env = (env or {}) | await identity(repository)
    try:
        await repository.act("commit", "--quiet", "--file=-", stdin=encoded([message], "\n"), env=env)
    except Problem as problem:
        if "tell me who you are" not in str(problem):
            raise Problem(tr("git did not make the commit.\n{problem}", problem=problem)) from None
        raise Problem(
            tr(
                "git does not know who you are. "
                "Sign in with /github, or set user.name and user.email with `git config --global`."
            )
        ) from None


async def commit_only(
    repository: Repository, changes: Sequence[Change], message: str, scanner: Scanner | None = None
) -> bool:
    """Commit these files as they are now, and no other staged one. False if HEAD has them already.

    It uses an index of its own: `git commit --only` would put back a file that `git rm --cached` took out.
    """
    await _refuse_mid_merge(repository)
    head = await repository.find("HEAD")
    index = f"{await repository.ask('rev-parse', '--absolute-git-dir')}/lodger-index-{token_hex(4)}"
    apart = {"GIT_INDEX_FILE": index}
    try:
        if head:
            await repository.act("read-tree", "--reset", f"--index-output={index}", head)
        await _stage(repository, changes, apart)
        tree = (await repository.act("write-tree", env=apart)).text.strip()
        before = [await repository.ask("rev-parse", f"{head}^{{tree}}")] if head else []
        if scanner:
            scanner.check_message(message)
            await scanner.check(repository, tree, before, committed=False)
        await _stage(repository, changes, {})  # First, so that a kill leaves no index that undoes the commit.
        if tree in before:
            return False
        await commit_staged(repository, message, apart)
    finally:
        with contextlib.suppress(Problem, OSError):
            await repository.host.execute("rm", "-f", index, folder="/", seconds=READ_SECONDS)
    paths = encoded(pathspecs([change.path for change in changes]))  # A hook may have reformatted them.
    await repository.act("reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=paths)
    return True


async def describe_head(repository: Repository) -> str:
    return one_line(await repository.ask("log", "-1", "--format=%h %s"))


async def identity(repository: Repository) -> dict[str, str]:
    """The GitHub account's, where git has been given none."""
    if not (login := repository.login) or await repository.setting("user.email"):
        return {}
    known = {"NAME": await repository.setting("user.name") or login.name, "EMAIL": login.email}
    return {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in known.items()}


async def _stage(repository: Repository, changes: Sequence[Change], env: dict[str, str]) -> None:
    gone = [each.path for each in changes if each.deleted] + [each.old for each in changes if each.old]
    kept = [each.path for each in changes if not each.deleted]
    for options, paths in ((["--force-remove"], gone), (["--add", "--remove", "--replace"], kept)):
        if paths:
            await repository.act("update-index", *options, "-z", "--stdin", stdin=encoded(paths), env=env)


async def _refuse_mid_merge(repository: Repository) -> None:
    unfinished = [await repository.find(f"{each}_HEAD") for each in ("MERGE", "CHERRY_PICK", "REVERT")]
    if any(unfinished) or await repository.ask("ls-files", "--unmerged"):
        raise Problem(
            tr("A merge or the like is unfinished here. Resolve and commit it, or abort it, first.")
        )
