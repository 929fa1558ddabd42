"""Pulling and cloning, and putting a remote's refusal into plain words."""

import re
from pathlib import PurePosixPath
from typing import Literal

from agent.errors import Problem
from agent.git.commits import identity
from agent.git.program import Git, said
from agent.git.repository import Repository
from agent.hosts.programs import Output
from agent.language import phrase, tr
from agent.tools.places import kind_of, script
from agent.workspace import Workspace

Joining = Literal["ff-only", "merge", "rebase"]

BEHIND = phrase(
    "The remote branch has commits that this one lacks. Pull them first: lodger never forces a push."
)

# The first that matches what git said.
_REASONS = {
    r"\[rejected\] \((fetch first|non-fast-forward)": BEHIND,
    r"GH013[\s\S]*secret": phrase("GitHub found a secret in these commits. Rewrite the commit that adds it."),
    r"GH006|GH013|protected branch": phrase(
        "The branch is protected. Push another one, and open a pull request."
    ),
    r"\[remote rejected\]": phrase("The server refused it."),
    r"Authentication failed|could not read (Username|Password)": (
        phrase(
            "The server wants a sign-in that works. "
            "For GitHub, use /github; elsewhere, a git credential helper."
        )
    ),
    r"Permission denied \(": phrase("The server accepted no SSH key. Add this machine's public key there."),
    r"Host key verification failed": phrase(
        "The server's SSH key is unknown or has changed. Check it with `ssh`."
    ),
    r"error: 403|Permission to .* denied": phrase("This account or token lacks the permission."),
    r"repository .*not found|does not appear to be a git repo": (
        phrase("There is no such repository, or this account may not see it.")
    ),
    r"Could not resolve|Failed to connect|Connection refused|timed out": phrase(
        "The server cannot be reached."
    ),
    r"hung up|unexpected disconnect|RPC failed|closed by remote|Empty reply": phrase(
        "The connection was cut off."
    ),
    r"CONFLICT": phrase("Both sides changed the same lines. Resolve the conflicts and commit, or abort."),
    r"Not possible to fast-forward": phrase("Both sides have new commits. Pull with a merge or a rebase."),
}

_ADDRESS = re.compile(r"(https?|ssh|git|file)://\S+|\w[\w.@-]*:(?!:)\S+|/.+", re.I)


class Refused(Problem):
    def __init__(self, output: Output, otherwise: str) -> None:
        """`otherwise` and `reason` are phrases, so that they compare alike in every language."""
        words = said(output)
        self.reason = next((why for sign, why in _REASONS.items() if re.search(sign, words, re.I)), otherwise)
        super().__init__(f"{tr(self.reason)}\n\n{words}")


async def pull(repository: Repository, remote: str, branch: str, joining: Joining) -> str:
    how = {"ff-only": ["--ff-only"], "merge": ["--no-rebase", "--ff"], "rebase": ["--rebase"]}[joining]
    url, env = await repository.url_of(remote), await identity(repository)
    output = await repository.contact(url, "pull", *how, "--", remote, f"refs/heads/{branch}", env=env)
    if output.status:
        raise Refused(output, phrase("The pull failed."))
    return said(output)


def clone_address(text: str, github: str) -> str:
    """`text` is a URL, OWNER/NAME on GitHub, or the address of any page of a repository there."""
    text = text.strip().strip("<>\"'“”")
    if re.match(r"https?://[^/]*@|\w+://[^/]*:[^/]*@", text, re.I):
        raise Problem(tr("Leave the name and password out of the address: git would keep them. See /github."))
    site = re.escape(github.partition("://")[2])
    if named := re.fullmatch(rf"(?:https?://)?(?:www\.)?{site}/([\w-]+/[\w.-]+)(?:[/?#].*)?", text, re.I):
        text = named[1]
    if re.fullmatch(r"\w[\w-]*/[\w.-]+", text, re.ASCII):
        return f"{github}/{text.removesuffix('.git')}.git"
    if not (_ADDRESS.fullmatch(text) and text.isprintable()):
        raise Problem(tr("Give a repository as OWNER/NAME, or as an https or SSH address."))
    return text


def folder_name(url: str) -> str:
    return (
        re.split(r"[/:]", url.rstrip("/").removesuffix(".git").rstrip("/"))[-1].lstrip(".~") or "repository"
    )


async def clone(workspace: Workspace, git: Git, url: str, path: str) -> None:
    """The folder appears only once it is whole. One that is a clone of `url` already is left as it is."""
    if await kind_of(workspace, path) != "absent":
        if await git.probe("config", "--file", f"{path}/.git/config", "remote.origin.url") == url:
            return
        raise Problem(
            tr("{path} exists already, and is not a clone of {url}. Name another folder.", path=path, url=url)
        )
    partial = str(PurePosixPath(path).with_name(f".{PurePosixPath(path).name}.lodger-partial"))
    await script(workspace, 'rm -rf "$1"', partial)
    output = await git.contact(url, "clone", "--quiet", "--", url, partial)
    if output.status:
        raise Refused(output, phrase("The clone failed."))
    await script(workspace, 'mv "$1" "$2"', partial, path)
