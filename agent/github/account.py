"""The owner's GitHub account, and requests in its name."""

import json
import re
from typing import Any
from urllib.parse import urlsplit

import httpx

from agent import network
from agent.config import NetworkConfig
from agent.core import Agent
from agent.errors import Problem
from agent.git.program import Login, without_password
from agent.git.repository import Repository
from agent.github.config import GitHubConfig
from agent.language import tr
from agent.text import one_line, sentences
from agent.workspace import Workspace

SECONDS = 30
MAX_BYTES = 5_000_000
JSON = "application/vnd.github+json"
NAME = r"\w[\w-]*/(?!\.+(?:/|$))[\w.-]+?"


class ApiError(Problem):
    def __init__(self, status: int, text: str) -> None:
        super().__init__(text)
        self.status = status  # 0 if there was no answer; 429 for either kind of rate limit


class Account:
    def __init__(self, agent: Agent, config: GitHubConfig, net: NetworkConfig) -> None:
        self._agent, self.config, self._net = agent, config, net
        self._entry = f"github {config.web_url} {config.api_url}"  # Another server never gets this token.

    @property
    def user(self) -> dict[str, Any] | None:
        return self._agent.journal.recall(self._entry) if self._agent.secrets.get(self._entry) else None

    @property
    def login(self) -> Login | None:
        if not (user := self.user):
            return None
        email = f"{user['id']}+{user['login']}@users.noreply.{urlsplit(self.config.web_url).hostname}"
        name = user["name"] or user["login"]
        return Login(self.config.web_url, name, email, self._agent.secrets.get(self._entry))

    async def sign_in(self, token: str) -> str:
        """The token is kept only if GitHub accepts it."""
        if not re.fullmatch(r"[!-~]+", token):
            raise Problem(
                tr("That is not a token: it holds a space or an unusual character. Try /github again.")
            )
        self._agent.secrets.hide(token)
        user = _parsed(await self._send("GET", f"{self.config.api_url}/user", token, JSON))
        self._agent.journal.note(self._entry, {key: user[key] for key in ("id", "login", "name")})
        self._agent.secrets.put(self._entry, token)
        return tr("Signed in to GitHub as {login}. /clone lists your repositories.", login=user["login"])

    def sign_out(self) -> None:
        self._agent.secrets.put(self._entry, "")

    def repository_at(self, url: str) -> str | None:
        """OWNER/NAME, if this remote is on the configured GitHub."""
        web = urlsplit(self.config.web_url)
        host = re.escape(web.hostname or "")
        starts = rf"{re.escape(self.config.web_url)}/|ssh://(?:\w+@)?{host}(?::\d+)?/|\w+@{host}:"
        found = re.fullmatch(rf"(?:{starts})({NAME})(?:\.git)?/?", url, re.I | re.ASCII)
        return found[1] if found else None

    async def repository_for(self, workspace: Workspace, name: str = "") -> str:
        """`name` once checked, or else the workspace's own."""
        if name := name.strip():
            if found := self.repository_at(name) or self.repository_at(f"{self.config.web_url}/{name}"):
                return found
            raise Problem(tr('Give the repository as OWNER/NAME, not "{name}".', name=one_line(name)))
        repository = await Repository.open(workspace)
        remote = await repository.push_remote_for(await repository.probe("branch", "--show-current"))
        if found := self.repository_at(without_password(await repository.url_of(remote, push=True))):
            return found
        raise Problem(
            tr("The remote {remote} is not on {web_url}.", remote=remote, web_url=self.config.web_url)
        )

    async def get(self, path: str, **query: str | int) -> Any:
        return _parsed(await self.get_as(JSON, path, **query))

    async def get_as(self, accept: str, path: str, **query: str | int) -> bytes:
        given = {name: value for name, value in query.items() if value != ""}
        token = self._agent.secrets.get(self._entry)
        return await self._send("GET", self.config.api_url + path, token, accept, params=given)

    async def post(self, path: str, **body: object) -> Any:
        token = self._agent.secrets.get(self._entry)
        return _parsed(await self._send("POST", self.config.api_url + path, token, JSON, json=body))

    async def oauth(self, path: str, **form: str) -> Any:
        form["client_id"] = self.config.client_id
        return _parsed(
            await self._send("POST", self.config.web_url + path, "", "application/json", data=form)
        )

    async def _send(self, method: str, url: str, token: str, accept: str, **request: Any) -> bytes:
        headers = {"Accept": accept, "User-Agent": "lodger", "X-GitHub-Api-Version": "2022-11-28"}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        # A renamed repository redirects. httpx drops the token if that leads to another server.
        client = network.client(url, self._net, timeout=SECONDS, follow_redirects=True)
        try:
            async with client, client.stream(method, url, headers=headers, **request) as response:
                body = await network.body_within(MAX_BYTES, response)
        except httpx.HTTPError as error:
            raise ApiError(
                0, tr("GitHub did not answer ({error}).", error=str(error) or type(error).__name__)
            ) from None
        if body is None:
            raise Problem(
                tr("GitHub's answer is over {limit:,} bytes. Clone the repository.", limit=MAX_BYTES)
            )
        if response.is_error:
            raise _refusal(response, body, signed_in=bool(token))
        return body


def _parsed(body: bytes) -> Any:
    try:
        return json.loads(body)
    except ValueError:
        raise ApiError(0, tr("The answer is not GitHub's. Check the network, and github.api_url.")) from None


def _refusal(response: httpx.Response, body: bytes, signed_in: bool) -> ApiError:
    status = response.status_code
    try:
        fault = json.loads(body)
        details = [
            each.get("message") or f"{each['field']} is {each['code']}" for each in fault.get("errors", [])
        ]
        words = one_line("; ".join([fault["message"], *details]), 400)
    except (ValueError, KeyError, AttributeError):
        words = response.reason_phrase
    if status == 403 and "rate limit" in words.lower():
        status = 429
    advice = {
        401: tr("Sign in with /github."),
        403: tr("The token may lack a permission."),
        404: tr("It does not exist, or the token may not see it.")
        if signed_in
        else tr("It does not exist, or needs /github."),
        429: tr("Try again later."),
    }.get(status, "")
    answer = tr(
        "GitHub answered {status}: {message}.", status=response.status_code, message=words.rstrip(".")
    )
    return ApiError(status, sentences(answer, advice))
