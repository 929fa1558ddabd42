"""Signing in with a ChatGPT plan: OAuth with PKCE, and a refresh token that works only once."""

import asyncio
import base64
import hashlib
import json
import time
import uuid
from secrets import token_urlsafe
from typing import Any
from urllib.parse import parse_qsl, urlencode

import httpx

from agent import network
from agent.config import NetworkConfig
from agent.core import Agent
from agent.errors import Problem
from agent.language import tr
from agent.providers.base import Json
from agent.providers.errors import Fault, ProviderError, Rejected
from agent.providers.provider import CONNECT_SECONDS, Provider
from agent.text import one_line
from agent.workers import Worker

RESOURCE = "https://api.openai.com/v1"
PLAN_SCOPE = "chatgpt.tokens.use.direct"
SCOPES = f"openid profile email offline_access resource.invoke {PLAN_SCOPE}"
CALLBACK = "/auth/callback"
FIRST_CLIENT = "dynamic_agent_client"  # The first sign-in answers with a client id of our own.
EARLY_SECONDS = 60

_identity = Worker("agent.providers.identity", idle_seconds=0)


class SignIn:
    """The access token is the provider's key. Only the process that holds the journal may refresh it."""

    def __init__(self, agent: Agent, provider: Provider, net: NetworkConfig) -> None:
        self._journal, self._secrets, self._provider, self._net = agent.journal, agent.secrets, provider, net
        self._url = provider.config.sign_in_url or ""
        self._entry = f"sign-in {provider.name} {self._url}"  # Another server never gets these tokens.
        self._lock = asyncio.Lock()

    @property
    def _again(self) -> str:
        return tr("Send /key {provider} to sign in again.", provider=self._provider.name)

    def _fact(self, name: str) -> Any:
        return self._journal.recall(f"{self._entry} {name}")

    def _note(self, name: str, value: object) -> None:
        self._journal.note(f"{self._entry} {name}", value)

    def begin(self, port: int) -> str:
        """The address for the owner to open. What `finish` needs is saved, so a restart does not spoil it."""
        if not self._fact("host"):
            self._note("host", uuid.uuid4().urn)
        verifier = token_urlsafe(48)
        query = {
            "client_id": self._fact("client") or FIRST_CLIENT,
            "redirect_uri": f"http://127.0.0.1:{port}{CALLBACK}",
            "state": token_urlsafe(16),
            "nonce": token_urlsafe(16),
        }
        self._secrets.put(f"{self._entry} attempt", json.dumps(query | {"verifier": verifier}))
        query |= {
            "response_type": "code",
            "scope": SCOPES,
            "resource": RESOURCE,
            "code_challenge": base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest())
            .decode()
            .rstrip("="),
            "code_challenge_method": "S256",
            "ext_agent_host_id": self._fact("host"),
        }
        if query["client_id"] == FIRST_CLIENT:
            query["agent_name_hint"] = "lodger"
        return f"{self._url}/api/accounts/authorize?{urlencode(query)}"

    @property
    def _attempt(self) -> Json:
        return dict(json.loads(self._secrets.get(f"{self._entry} attempt") or "{}"))

    def expects(self, redirect: str) -> bool:
        return _query(redirect).get("state", "") == self._attempt.get("state")

    async def finish(self, redirect: str) -> None:
        if not self.expects(redirect):
            raise Problem(tr("That is not the address that this sign-in led to. {again}", again=self._again))
        attempt, answer = self._attempt, _query(redirect)
        self._secrets.put(f"{self._entry} attempt", "")
        if "code" not in answer:
            error = one_line(answer.get("error", "no code"))
            raise Problem(tr("The sign-in was refused ({error}). {again}", error=error, again=self._again))
        client: str = answer.get("client_id") or attempt["client_id"]
        form = {
            "code": answer["code"],
            "code_verifier": attempt["verifier"],
            "redirect_uri": attempt["redirect_uri"],
        }
        if not (tokens := await self._grant("authorization_code", client, **form)):
            raise Problem(
                tr("OpenAI refused the sign-in. It needs a Plus or Pro plan. {again}", again=self._again)
            )
        if PLAN_SCOPE not in tokens.get("scope", "").split():
            raise Problem(tr("The sign-in did not allow the use of your plan. {again}", again=self._again))
        keys = await self._send("GET", "/.well-known/jwks.json")
        identity = tokens.get("id_token", ""), keys.text, self._url, client, attempt["nonce"]
        if not await _identity.call("is_genuine", *identity):
            raise Problem(
                tr("The sign-in's identity token is not valid. Check the clock. {again}", again=self._again)
            )
        async with self._lock:
            self._note("client", client)
            self._save(tokens)

    async def renew(self, rejected: str) -> None:
        """A /stop must not come between a refresh and its saving: the old token is spent by then."""
        await asyncio.shield(self._renew(rejected))

    async def _renew(self, rejected: str) -> None:
        async with self._lock:
            key, refresh = self._secrets.get(self._provider.secret), self._secrets.get(self._entry)
            if key and key != rejected and time.time() < (self._fact("expires") or 0):
                return
            if refresh and (
                tokens := await self._grant("refresh_token", self._fact("client"), refresh_token=refresh)
            ):
                self._save(tokens)
                return
            self._forget()
            text = tr("The ChatGPT sign-in has ended. {again}", again=self._again)
            raise ProviderError(Fault.LASTING, text, rejected=Rejected.KEY)

    async def sign_out(self) -> None:
        async with self._lock:
            refresh = self._secrets.get(self._entry)
            self._forget()
        if refresh:
            await self._send(
                "POST", "/api/accounts/oauth/revoke", token=refresh, client_id=self._fact("client")
            )

    def _save(self, tokens: Json) -> None:
        """In this order, a crash half-way costs only another refresh."""
        if refresh := tokens.get("refresh_token"):
            self._secrets.put(self._entry, refresh)
        self._provider.store_key(tokens["access_token"])
        self._note("expires", time.time() + tokens.get("expires_in", 3600) - EARLY_SECONDS)

    def _forget(self) -> None:
        self._provider.store_key("")
        self._secrets.put(self._entry, "")

    async def _grant(self, kind: str, client: str, **form: str) -> Json | None:
        """None if it is refused."""
        form |= {"grant_type": kind, "client_id": client, "resource": RESOURCE}
        response = await self._send("POST", "/api/accounts/oauth/token", **form)
        if response.status_code in (400, 401):
            return None
        try:
            tokens = dict(response.json())
        except (ValueError, TypeError):
            tokens = {}
        if "access_token" not in tokens:
            raise ProviderError(
                Fault.PASSING,
                tr(
                    "ChatGPT's sign-in failed (HTTP {status_code}). Try later.",
                    status_code=response.status_code,
                ),
            )
        return tokens

    async def _send(self, method: str, path: str, **form: str) -> httpx.Response:
        try:
            async with network.client(self._url, self._net, timeout=CONNECT_SECONDS) as client:
                return await client.request(method, self._url + path, data=form or None)
        except httpx.HTTPError as error:
            text = tr("ChatGPT's sign-in cannot be reached ({error}).", error=str(error) or tr("no answer"))
            raise ProviderError(Fault.UNREACHABLE, text) from None


def _query(address: str) -> dict[str, str]:
    return dict(parse_qsl(address.partition("?")[2].partition("#")[0]))
