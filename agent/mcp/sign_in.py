"""The worker's side of OAuth. The request that needs a sign-in waits for it."""

import asyncio
import contextlib
import socket
from urllib.parse import parse_qsl, urlsplit

from mcp.client.auth import OAuthClientProvider
from mcp.shared.auth import (
    AuthorizationCodeResult,
    OAuthClientInformationFull,
    OAuthClientMetadata,
    OAuthToken,
)

from agent import redirects
from agent.errors import Problem
from agent.language import tr
from agent.mcp.launch import Emit, Launch

WAIT_MINUTES = 10


class SignIn:
    """It is also the library's token storage. Credentials go to lodger, which keeps them encrypted."""

    emit: Emit

    def __init__(self, launch: Launch) -> None:
        self._server, self._kept = launch.server, dict(launch.credentials)
        self._state = ""
        self._answers: asyncio.Queue[dict[str, str]] = asyncio.Queue()

    @property
    def waiting(self) -> bool:
        return bool(self._state)

    def provider(self) -> OAuthClientProvider:
        # The port is part of the registration, so it stays the same from one sign-in to the next.
        port = self._kept["port"] = self._server.callback_port or self._kept.get("port") or _free_port()
        metadata = OAuthClientMetadata.model_validate(
            {"client_name": "lodger", "redirect_uris": [f"http://127.0.0.1:{port}/mcp-callback"]}
        )
        document = self._server.client_id if self._server.client_id.startswith("https://") else None
        return OAuthClientProvider(self._server.url, metadata, self, self._show, self._wait, document)

    async def save(self) -> None:
        if self._kept.keys() - {"port"}:
            await self.emit(self._kept)

    async def get_tokens(self) -> OAuthToken | None:
        return OAuthToken.model_validate(self._kept["tokens"]) if "tokens" in self._kept else None

    async def set_tokens(self, tokens: OAuthToken) -> None:
        self._kept["tokens"] = tokens.model_dump(mode="json")
        await self.save()

    async def get_client_info(self) -> OAuthClientInformationFull | None:
        client, secret = self._server.client_id, self._server.client_secret
        if client and not client.startswith("https://"):
            return OAuthClientInformationFull(
                client_id=client,
                client_secret=secret or None,
                token_endpoint_auth_method="client_secret_basic" if secret else "none",
            )
        kept = self._kept.get("client")
        return OAuthClientInformationFull.model_validate(kept) if kept else None

    async def set_client_info(self, client_info: OAuthClientInformationFull) -> None:
        self._kept["client"] = client_info.model_dump(mode="json")
        await self.save()

    def accept(self, address: str) -> bool:
        answer = dict(parse_qsl(urlsplit(address).query))
        if expected := self.waiting and answer.get("state") == self._state:
            self._state = ""
            self._answers.put_nowait(answer)
        return expected

    async def _show(self, link: str) -> None:
        parts = urlsplit(link)
        if parts.scheme != "https" and parts.hostname not in ("127.0.0.1", "localhost", "::1"):
            raise Problem(tr("its sign-in page is not on https"))
        self._link, self._state = link, dict(parse_qsl(parts.query))["state"]

    async def _wait(self) -> AuthorizationCodeResult:
        with contextlib.ExitStack() as stack:
            with contextlib.suppress(OSError):  # With the port taken, the address can still be pasted.
                listener = await redirects.catch(self.accept, self._kept["port"])
                stack.callback(listener.close)
            await self.emit(self._link)
            try:
                answer = await asyncio.wait_for(self._answers.get(), WAIT_MINUTES * 60)
            except TimeoutError:
                raise Problem(tr("nobody signed in within {minutes} min", minutes=WAIT_MINUTES)) from None
        if "code" not in answer:
            raise Problem(tr("the sign-in was refused ({reason})", reason=answer.get("error", "no code")))
        return AuthorizationCodeResult.model_validate(answer)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])
