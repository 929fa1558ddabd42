"""The one way that commits leave: shown first, scanned, never forced, and verified."""

import contextlib
from dataclasses import dataclass

from agent.errors import Problem
from agent.git.program import encoded, without_password
from agent.git.remotes import Refused
from agent.git.repository import Repository, word
from agent.git.scan import Scanner
from agent.language import phrase, tr, trn
from agent.text import lines, one_line, printable, sentences

HEADS = "refs/heads/"
FETCH_OBJECTS = ["fetch", "--refmap=", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"]


@dataclass(frozen=True)
class Push:
    """What would go where, as far as is known without asking the remote."""

    branch: str
    remote: str
    url: str  # without any password
    tip: str  # empty before the first commit
    commits: list[str]  # each an id and a subject, newest first

    @property
    def destination(self) -> str:
        return printable(f"{self.branch} → {self.remote} ({self.url})")

    def same_route(self, other: "Push") -> bool:
        return (self.branch, self.remote, self.url) == (other.branch, other.remote, other.url)

    def listing(self, limit: int) -> str:
        rows = [printable(one_line(f"{each[:7]} {each.partition(' ')[2]}")) for each in self.commits[:limit]]
        rest = len(self.commits) - limit
        return lines(
            *rows, trn("… and {n} earlier commit", "… and {n} earlier commits", rest) if rest > 0 else ""
        )


async def prepare(repository: Repository, remote: str | None = None, branch: str | None = None) -> Push:
    """Only reads. A branch goes to the branch of the same name, whatever it tracks."""
    tip = await repository.find(HEADS + (name := word(branch) if branch else await repository.branch()))
    if branch and not tip:
        raise Problem(tr("There is no branch named {name}.", name=name))
    remote = remote or await repository.push_remote_for(name)
    url = without_password(await repository.url_of(remote := word(remote), push=True))
    unsent = (tip, "--not", f"--remotes={remote}", "--")
    listing = await repository.ask("log", "--format=%H %s", *unsent) if tip else ""
    return Push(name, remote, url, tip, listing.split("\n") if listing else [])


async def send(repository: Repository, push: Push, scanner: Scanner) -> str:
    """Send `push.tip`, and no commit that `push` does not list. Safe to repeat after any failure."""
    if not push.tip:
        raise Problem(tr("{branch} has no commits yet.", branch=push.branch))
    heads = await _remote_heads(repository, push)
    if heads.get(push.branch) == push.tip:
        await _remember(repository, push, {push.branch: push.tip})
        return tr(
            "{remote} already has {branch} at {tip}.",
            remote=push.remote,
            branch=push.branch,
            tip=push.tip[:7],
        )
    known = await _known(repository, push, heads)
    await scanner.check(repository, push.tip, known, committed=True)

    options = ("--porcelain", "--no-follow-tags", "--recurse-submodules=no")
    refspec = f"{push.tip}:{HEADS}{push.branch}"
    output = await repository.contact(push.url, "push", *options, "--", push.remote, refspec)
    refusal = (
        Refused(output, phrase("git did not push; a pre-push hook may have refused."))
        if output.status
        else None
    )
    try:  # Even after a failure: the link may have dropped once the server had it all.
        landed = (await _remote_heads(repository, push)).get(push.branch)
    except Problem as problem:
        unverified = tr(
            "git says that it pushed, but the remote could not be read to verify it. {problem}",
            problem=problem,
        )
        raise refusal or Problem(unverified) from None
    if landed != push.tip:
        found = (
            tr("The remote branch is at {landed}.", landed=landed[:7])
            if landed
            else tr("The remote branch does not exist.")
        )
        raise refusal or Problem(
            sentences(tr("git says that it pushed {tip}, but it did not arrive.", tip=push.tip[:7]), found)
        )
    await _remember(repository, push, {push.branch: push.tip})
    if not await repository.setting(f"branch.{push.branch}.remote"):
        with contextlib.suppress(Problem):  # A single-branch clone cannot track it.
            await repository.act(
                "branch", f"--set-upstream-to={push.remote}/{push.branch}", "--", push.branch
            )
    return trn(
        "Pushed {n} commit: {destination}. Verified: the remote is at {tip}.",
        "Pushed {n} commits: {destination}. Verified: the remote is at {tip}.",
        len(push.commits),
        destination=push.destination,
        tip=push.tip[:7],
    )


async def _ask_remote(repository: Repository, push: Push, command: list[str], *refs: str) -> str:
    """Asks at the address that pushes go to, which may not be the one that fetches come from."""
    same = without_password(await repository.url_of(push.remote)) == push.url
    output = await repository.contact(push.url, *command, "--", push.remote if same else push.url, *refs)
    if output.status:
        raise Refused(output, phrase("The remote could not be read."))
    return output.text


async def _remote_heads(repository: Repository, push: Push) -> dict[str, str]:
    listing = await _ask_remote(repository, push, ["ls-remote", "--heads"])
    rows = (row.partition(f"\t{HEADS}") for row in listing.split("\n"))
    return {name: commit for commit, _, name in rows if name}


async def _known(repository: Repository, push: Push, heads: dict[str, str]) -> list[str]:
    """Commits here that the remote has, this branch's first. Refuses if more would go than was shown."""
    held = await _held_here(repository, heads)
    if await _unseen(repository, push, held):
        # The remote's branches may have moved on since the last fetch, or have been rewritten.
        prefix = f"refs/remotes/{push.remote}/"
        refs = (await repository.ask("for-each-ref", "--format=%(refname)", prefix)).split()
        tracked = {ref.removeprefix(prefix) for ref in refs} - {"HEAD"}
        if moved := tracked & heads.keys() - held.keys():
            await _ask_remote(repository, push, FETCH_OBJECTS, *(HEADS + name for name in moved))
            held = await _held_here(repository, heads)
        if unseen := await _unseen(repository, push, held):
            await _remember(repository, push, dict.fromkeys(tracked, "") | held)
            raise Problem(
                trn(
                    "Nothing was pushed: {remote} lacks {n} commit that it was thought to have, "
                    "so more would go than was shown. Push again to see the full list.",
                    "Nothing was pushed: {remote} lacks {n} commits that it was thought to have, "
                    "so more would go than was shown. Push again to see the full list.",
                    len(unseen),
                    remote=push.remote,
                )
            )
    return [held[name] for name in (push.branch, "main", "master", *held) if name in held]


async def _held_here(repository: Repository, heads: dict[str, str]) -> dict[str, str]:
    wanted = encoded(list(heads.values()), "\n")
    here = set((await repository.ask("cat-file", "--batch-check=%(objectname)", stdin=wanted)).split("\n"))
    return {name: commit for name, commit in heads.items() if commit in here}


async def _unseen(repository: Repository, push: Push, held: dict[str, str]) -> set[str]:
    revisions = encoded([push.tip, *(f"^{each}" for each in held.values())], "\n")
    leaving = (await repository.ask("rev-list", "--stdin", stdin=revisions)).split()
    return set(leaving) - {each.partition(" ")[0] for each in push.commits}


async def _remember(repository: Repository, push: Push, heads: dict[str, str]) -> None:
    """Set the remote-tracking branches. An empty commit deletes one."""
    refs = {f"refs/remotes/{push.remote}/{name}": commit for name, commit in heads.items()}
    orders = [f"update {ref} {commit}" if commit else f"delete {ref}" for ref, commit in refs.items()]
    await repository.act("update-ref", "--stdin", stdin=encoded(orders, "\n"))
