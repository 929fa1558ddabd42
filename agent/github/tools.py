"""The github tool group. All that it reads is other people's text."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal
from urllib.parse import quote

from pydantic import PositiveInt

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.git.repository import Repository, relative, word
from agent.github import checks
from agent.github.account import Account
from agent.language import tr
from agent.text import lines
from agent.toolbox import Context, Plan, Tool
from agent.tools.output import shortened

PAGE = 30
State = Literal["open", "closed", "all"]


class GitHubTools:
    def __init__(self, account: Account) -> None:
        self._account = account

    def all(self) -> list[Tool]:
        reading = (
            self.github_list,
            self.github_read,
            self.github_file,
            self.github_search,
            self.github_checks,
        )
        return [*(Tool(each, untrusted=True) for each in reading), Tool(self.open_pull_request)]

    async def github_list(
        self,
        context: Context,
        kind: Literal["issues", "pulls"] = "issues",
        state: State = "open",
        page: PositiveInt = 1,
        repo: str = "",
    ) -> Plan:
        """List issues or pull requests. Everywhere, repo is OWNER/NAME (default: the workspace's)."""
        repo = await self._account.repository_for(context.workspace, repo)

        async def read() -> str:
            found = await self._account.get(f"/repos/{repo}/{kind}", state=state, per_page=PAGE, page=page)
            return lines(*map(_headline, found), _more(page, found))

        return _reading(context, f"{repo} {kind}", read)

    async def github_read(
        self, context: Context, number: PositiveInt, diff: bool = False, page: PositiveInt = 1, repo: str = ""
    ) -> Plan:
        """An issue or pull request with its comments and reviews; or a pull request's diff."""
        repo = await self._account.repository_for(context.workspace, repo)
        issue, pull = f"/repos/{repo}/issues/{number}", f"/repos/{repo}/pulls/{number}"

        async def read() -> str:
            if diff:
                return (await self._account.get_as("application/vnd.github.diff", pull)).decode(
                    errors="replace"
                )
            item = await self._account.get(issue)
            parts, threads = [_headline(item), item["body"]], [f"{issue}/comments"]
            if "pull_request" in item:
                ends = await self._account.get(pull)
                parts.insert(1, f"{ends['head']['label']} ({ends['head']['sha']}) into {ends['base']['ref']}")
                threads += [f"{pull}/reviews", f"{pull}/comments"]
            for thread in threads:
                remarks = await self._account.get(thread, per_page=PAGE, page=page)
                parts += [*map(_remark, remarks), _more(page, remarks)]
            return lines(*parts)

        return _reading(context, f"{repo}#{number}", read)

    async def github_file(self, context: Context, path: str = "", ref: str = "", repo: str = "") -> Plan:
        """Read a file, or list a folder, without cloning."""
        repo = await self._account.repository_for(context.workspace, repo)
        inner = relative(path.strip("/"))
        address = f"/repos/{repo}/contents" + ("" if inner == "." else f"/{quote(inner)}")

        async def read() -> str:
            found = await self._account.get(address, ref=ref)
            if isinstance(found, list):
                return lines(*(each["name"] + "/" * (each["type"] == "dir") for each in found))
            content = await self._account.get_as("application/vnd.github.raw+json", address, ref=ref)
            if b"\0" in content:
                raise Problem(f"{path} is not text.")
            return content.decode(errors="replace")

        return _reading(context, f"{repo} {path}", read)

    async def github_search(self, context: Context, kind: Literal["code", "issues"], query: str) -> Plan:
        """Search with GitHub's syntax, such as `repo:OWNER/NAME is:issue crash`."""

        async def read() -> str:
            found = await self._account.get(f"/search/{kind}", q=query, per_page=PAGE)
            rows = (f"{each['html_url']} {each.get('title', '')}".strip() for each in found["items"])
            return lines(f"{found['total_count']} found.", *rows)

        return _reading(context, query, read)

    async def github_checks(self, context: Context, commit: str = "HEAD", repo: str = "") -> Plan:
        """The state of a commit's checks. With repo, commit is a full id."""
        name = await self._account.repository_for(context.workspace, repo)
        if not repo:
            commit = await (await Repository.open(context.workspace)).resolve(commit)
        elif not (commit.isascii() and commit.isalnum() and len(commit) >= 40):
            raise Problem("With repo, give the commit's full id.")

        async def read() -> str:
            return checks.summary(await checks.read(self._account, name, commit), commit)

        return _reading(context, f"{name} {commit[:7]}", read)

    async def open_pull_request(
        self,
        context: Context,
        title: str,
        body: str = "",
        head: str = "",
        base: str = "",
        draft: bool = False,
        repo: str = "",
    ) -> Plan:
        """Propose a pushed branch (default: the current one; OWNER:BRANCH from a fork) for base."""
        if not self._account.user:
            raise Problem("This needs a GitHub account. The owner signs in with /github.")
        repo = await self._account.repository_for(context.workspace, repo)
        head = word(head or await (await Repository.open(context.workspace)).branch())
        base = word(base or (await self._account.get(f"/repos/{repo}"))["default_branch"])
        if head == base:
            raise Problem(f"{head} cannot be merged into itself. Push another branch first.")
        title, body = map(context.agent.secrets.mask, (title, body))

        async def perform() -> str:
            fields = {"title": title, "body": body, "head": head, "base": base, "draft": draft}
            return f"Opened {(await self._account.post(f'/repos/{repo}/pulls', **fields))['html_url']}"

        action = Action(
            tr("Open a draft pull request") if draft else tr("Open a pull request"),
            Effect.SEND,
            subject=f"{repo}: {head} → {base}",
            detail=f"{title}\n\n{body}".strip(),
            risk=tr("It posts in your name."),
        )
        return Plan(action, perform)


def _reading(context: Context, subject: str, read: Callable[[], Awaitable[str]]) -> Plan:
    async def perform() -> str:
        return shortened(context, await read()) or "Nothing."

    return Plan(Action(tr("Read from GitHub"), Effect.READ, subject, made_up=context.chat.stranger), perform)


def _author(item: dict[str, Any]) -> str:
    return str(item["user"]["login"]) if item["user"] else "a deleted account"


def _headline(item: dict[str, Any]) -> str:
    marks = [
        item["state"],
        *["pull request"] * ("pull_request" in item),
        *(e["name"] for e in item["labels"]),
    ]
    return f"#{item['number']} {item['title']} ({', '.join(marks)}) by {_author(item)}"


def _remark(item: dict[str, Any]) -> str:
    about = " ".join(str(item[key]) for key in ("state", "path", "line") if item.get(key))
    return f"\n{_author(item)}{f' ({about})' if about else ''}: {item['body']}"


def _more(page: int, found: list[Any]) -> str:
    return f"[More may follow on page {page + 1}.]" if len(found) == PAGE else ""
