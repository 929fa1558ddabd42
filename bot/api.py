"""Calls to the Bot API, with its failures sorted by what can be done about them."""

import asyncio
import re
import warnings
from collections.abc import Callable
from datetime import timedelta
from enum import Enum, auto
from pathlib import Path
from typing import Any

import httpx
from telegram import Bot, error
from telegram.request import HTTPXRequest

from agent import network
from agent.config import NetworkConfig
from agent.errors import Problem
from agent.language import tr

TIMEOUT_SECONDS = 20
UPLOAD_SECONDS = 120
MAX_DOWNLOAD = 20 * 2**20

# Raw calls are deliberate: one update that PTB cannot parse would spoil its whole batch, every time.
_PTB_ADVICE = "Please use 'Bot|.*retry_after"


class Cause(Enum):
    OFFLINE = auto()  # surely not done
    LOST = auto()  # no response: it may have been done
    SERVER = auto()  # an error of Telegram's own: it may have been done
    UNCONFIRMED = auto()  # lost so often that it is not tried again
    FLOOD = auto()
    REJECTED = auto()  # this request will never work
    UNSUPPORTED = auto()  # a server from before rich messages
    BAD_TOKEN = auto()
    BLOCKED = auto()
    CONFLICT = auto()


class Trouble(Problem):
    def __init__(self, cause: Cause, text: str, wait: float = 0) -> None:
        super().__init__(text)
        self.cause, self.wait = cause, wait

    @property
    def hopeless(self) -> bool:
        """Trying again will not help. An unknown chat is only an owner who has yet to tap Start."""
        return self.cause in (Cause.REJECTED, Cause.UNCONFIRMED) and not self.says("chat not found")

    def says(self, *phrases: str) -> bool:
        return any(phrase in str(self).lower() for phrase in phrases)


def _predates_rich_messages(failure: Exception) -> bool:
    """An old server has no method to send one, which PTB takes for a bad token, and sees an edit as empty."""
    if isinstance(failure, error.InvalidToken):
        return "not found" in str(failure.__cause__).lower()
    return "message text is empty" in str(failure).lower()


class Api:
    def __init__(self, token: str, url: str, net: NetworkConfig) -> None:
        def pool() -> HTTPXRequest:
            timeout = httpx.Timeout(TIMEOUT_SECONDS)
            return HTTPXRequest(httpx_kwargs={"transport": network.transport(url, net), "timeout": timeout})

        warnings.filterwarnings("ignore", _PTB_ADVICE)
        self.bot_id = token.partition(":")[0]
        self.after_call: Callable[[], object] = lambda: None
        self._token, self._url, self._net = token, url, net
        self._bot = Bot(token, f"{url}/bot", f"{url}/file/bot", request=pool(), get_updates_request=pool())

    async def call(self, method: str, patience: float = TIMEOUT_SECONDS, /, **parameters: Any) -> Any:
        try:
            # The outer deadline also ends a response that trickles for ever.
            async with asyncio.timeout(patience + TIMEOUT_SECONDS + 1):
                return await self._bot.do_api_request(
                    method, parameters, read_timeout=patience, write_timeout=patience
                )
        except (error.TelegramError, TimeoutError, KeyError) as failure:
            if "rich_message" in parameters and _predates_rich_messages(failure):
                raise Trouble(Cause.UNSUPPORTED, "no rich messages") from None
            raise self._sorted(failure) from None
        finally:
            self.after_call()

    async def download(self, file_id: str, path: Path) -> None:
        where = (await self.call("getFile", file_id=file_id)).get("file_path", "")
        client = httpx.AsyncClient(transport=network.transport(self._url, self._net), timeout=TIMEOUT_SECONDS)
        try:
            async with client, client.stream("GET", f"{self._url}/file/bot{self._token}/{where}") as response:
                if not response.is_success:
                    raise Trouble(
                        Cause.SERVER,
                        tr("Telegram answered with status {status}", status=response.status_code),
                    )
                with path.open("wb") as file:
                    async for chunk in response.aiter_bytes():
                        file.write(chunk)
                        if file.tell() > MAX_DOWNLOAD:
                            raise Trouble(Cause.REJECTED, "file is too big")
        except httpx.HTTPError as failure:  # Its text may hold the address, and so the token.
            raise Trouble(
                Cause.LOST, tr("the download broke off ({reason})", reason=type(failure).__name__)
            ) from None

    def _sorted(self, failure: Exception) -> Trouble:
        secret = re.escape(self._token.partition(":")[2])  # PTB changes its case, which defeats the masking.
        text = re.sub(secret, "…", str(failure), flags=re.I)[:300] or tr("no answer")
        match failure:
            case error.RetryAfter(retry_after=wait):
                return Trouble(
                    Cause.FLOOD, text, wait.total_seconds() if isinstance(wait, timedelta) else wait
                )
            case error.BadRequest():
                return Trouble(Cause.REJECTED, text)
            case error.InvalidToken():
                return Trouble(
                    Cause.BAD_TOKEN, tr("Telegram rejects the bot token. Run `lodger setup` to change it.")
                )
            case error.Forbidden():
                return Trouble(Cause.BLOCKED, text)
            case error.Conflict():
                return Trouble(Cause.CONFLICT, text)
        match failure.__cause__:
            case httpx.ConnectError() | httpx.ConnectTimeout() | httpx.PoolTimeout() | httpx.ProxyError():
                return Trouble(Cause.OFFLINE, tr("Telegram cannot be reached ({reason})", reason=text))
            case httpx.HTTPError() | asyncio.CancelledError():
                return Trouble(Cause.LOST, tr("Telegram did not answer ({reason})", reason=text))
        return Trouble(Cause.REJECTED if "too large" in text.lower() else Cause.SERVER, text)
