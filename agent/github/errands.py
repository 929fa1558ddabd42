"""The steps behind /github, /clone and /checks."""

import asyncio
import time

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.git.repository import Repository
from agent.github import checks
from agent.github.account import Account, ApiError
from agent.language import phrase, tr
from agent.letters import Button, Letter
from agent.toolbox import Context, Plan, Result, Tool

PAGE = 8
GRANT = "urn:ietf:params:oauth:grant-type:device_code"
ENDINGS = {
    "expired_token": phrase("The code has expired. /github gives a new one."),
    "access_denied": phrase("The sign-in was refused on GitHub."),
    "device_flow_disabled": phrase(
        "Enable the device flow in the OAuth app's settings, or sign in with a token."
    ),
}


class GitHubErrands:
    def __init__(self, account: Account) -> None:
        self._account = account

    def all(self) -> list[Tool]:
        steps = (
            self.github_take_token,
            self.github_device_flow,
            self.github_repositories,
            self.follow_checks,
        )
        return [Tool(step, errands_only=True, housekeeping=True) for step in steps]

    async def github_take_token(self, context: Context, secret: str) -> Plan:
        async def perform() -> str:
            secrets = context.agent.secrets
            try:
                return await self._account.sign_in(secrets.get(secret))
            finally:
                secrets.put(secret, "")

        return Plan(Action(tr("Sign in"), Effect.NONE, "GitHub"), perform)

    async def github_device_flow(self, context: Context) -> Plan:
        async def perform() -> str:
            outbox, address, key = context.agent.outbox, context.chat.address, f"device:{context.call.id}"
            grant = await self._account.oauth("/login/device/code", scope="repo workflow")
            if "error" in grant:
                raise _ended(grant["error"])
            text = tr(
                "Open {verification_uri} and enter this code.", verification_uri=grant["verification_uri"]
            )
            outbox.post(
                address, Letter(title=tr("Sign in to GitHub"), text=text, code=grant["user_code"]), key
            )
            try:
                token = await self._await_token(grant["device_code"], grant["interval"], grant["expires_in"])
            finally:
                outbox.revise(address, Letter(), key)
            return await self._account.sign_in(token)

        return Plan(Action(tr("Sign in"), Effect.NONE, "GitHub"), perform)

    async def _await_token(self, code: str, pause: float, seconds: float) -> str:
        deadline = time.time() + seconds
        while time.time() < deadline:
            await asyncio.sleep(pause)
            try:
                answer = await self._account.oauth(
                    "/login/oauth/access_token", device_code=code, grant_type=GRANT
                )
            except ApiError as error:
                if 0 < error.status < 500:
                    raise
                continue
            match answer.get("error"):
                case None:
                    return str(answer["access_token"])
                case "slow_down":
                    pause = answer.get("interval", pause + 5)
                case fault if fault != "authorization_pending":
                    raise _ended(fault)
        raise _ended("expired_token")

    async def github_repositories(self, context: Context, page: int) -> Plan:
        async def perform() -> Result:
            found = await self._account.get("/user/repos", sort="pushed", per_page=PAGE, page=page)
            # A full name can be longer than a button's data.
            rows = [[Button(label=each["full_name"], data=f"clone:{each['id']}")] for each in found]
            rows += [[Button(label=tr("More ›"), data=f"repos:{page + 1}")]] * (len(found) == PAGE)
            text = (
                tr("Pick one, or send /clone URL.")
                if found
                else tr("There are no more. /clone URL takes any.")
            )
            with context.agent.journal.transaction():
                for each in found:
                    context.agent.journal.note(f"github repository {each['id']}", each["full_name"])
            return Result(text, [Letter(title=tr("Your repositories"), text=text, buttons=rows)])

        return Plan(Action(tr("List repositories"), Effect.NONE, "GitHub"), perform)

    async def follow_checks(self, context: Context, ref: str, since: float) -> Plan:
        """It changes nothing, so a restart takes it up again."""
        name = await self._account.repository_for(context.workspace)
        commit = await (await Repository.open(context.workspace)).resolve(ref)
        action = Action(tr("Follow checks"), Effect.NONE, f"{name} {commit[:7]}")
        return Plan(action, lambda: checks.follow(self._account, name, commit, since))


def _ended(fault: str) -> Problem:
    other = phrase("GitHub ended the sign-in: {fault}. Check github.client_id.")
    return Problem(tr(ENDINGS.get(fault, other), fault=fault))
