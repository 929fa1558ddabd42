"""Joins the packages into one program, which features then add to. Only the lock's holder builds one."""

from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import agent.store.schema
import bot.shown
import scheduler.store
from agent import tools
from agent.core import Agent
from agent.driver import Driver
from agent.errors import Problem
from agent.hosts.local import LocalHost
from agent.hosts.registry import Hosts
from agent.letters import Address
from agent.providers import Providers
from agent.secrets import Secrets
from agent.store.journal import Journal
from agent.workspace import workspace_folder
from agent.zones import device_zone, zone_named
from bot.api import Api
from bot.channel import TelegramChannel
from bot.config import TOKEN_SECRET
from bot.courier import CHANNEL
from bot.desk import Desk
from lodger import terminal
from lodger.config import Config
from lodger.paths import Paths
from scheduler.timer import Scheduler

SCHEMAS = (agent.store.schema.schema, scheduler.store.schema, bot.shown.schema)


def bot_token(config: Config, secrets: Secrets) -> str:
    return config.telegram.token or secrets.get(TOKEN_SECRET)


@dataclass(frozen=True)
class Operation:
    """Something that the command line can ask of the journal's owner. It takes and returns JSON values."""

    perform: Callable[..., Awaitable[Any]]
    open_to_commands: bool = False  # a command that lodger itself started may ask for it too


class App:
    def __init__(self, paths: Paths, config: Config) -> None:
        self.paths, self.config = paths, config
        secrets = Secrets(paths.state)
        token = bot_token(config, secrets)
        secrets.hide(token, urlsplit(config.network.proxy or "").password or "")

        folder = _make_workspace(config.agent.workspace)
        self.agent = Agent(
            config.agent,
            Journal(paths.journal, SCHEMAS),
            secrets,
            Providers(config.providers, config.network, secrets),
            Hosts(LocalHost(secrets.child_environment())),
            paths.own(folder),
            zone_named(config.agent.timezone) if config.agent.timezone else device_zone(),
        )
        self.agent.projects.set_default(str(folder))
        self.driver = Driver(self.agent)
        self.scheduler = Scheduler(self.agent)
        self.agent.toolbox.add(*tools.CORE)
        self.desk = Desk(self.agent, self.scheduler)

        # What features add to.
        self.operations: dict[str, Operation] = {}
        self.tasks: list[Callable[[], Coroutine[None, None, None]]] = []  # run while the service does
        self.on_wake: list[Callable[[], None]] = []  # called whenever a poll returns
        self.on_settings: list[Callable[[], None]] = []  # called when /settings has changed one
        self.restart: Callable[[], None] = lambda: None  # set while the service runs

        self.telegram: TelegramChannel | None = None
        if token:
            api = Api(token, config.telegram.api_url, config.network)
            self.telegram = TelegramChannel(
                self.agent, self.desk, api, config.telegram, paths.heartbeat, self._wake
            )
            self.desk.reporters.append(self.telegram.status)

    @property
    def address(self) -> Address:
        """Where the owner hears of what belongs to no chat."""
        return Address(CHANNEL) if self.telegram else terminal.ADDRESS

    @property
    def is_paired(self) -> bool:
        return bool(self.telegram and self.telegram.pairing.owner())

    def require_telegram(self) -> TelegramChannel:
        if not self.telegram:
            raise Problem("There is no bot token yet. Run `lodger setup`.")
        return self.telegram

    def offer(self, *functions: Callable[..., Awaitable[Any]], open_to_commands: bool = False) -> None:
        """Each becomes the operation of its name."""
        self.operations |= {each.__name__: Operation(each, open_to_commands) for each in functions}

    def _wake(self) -> None:
        for hook in self.on_wake:
            hook()


def _make_workspace(setting: str) -> Path:
    try:
        folder = workspace_folder(setting)
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError) as error:
        raise Problem(f"agent.workspace: {setting} cannot be used as a folder ({error}).") from None
    return folder
