"""Everything that a step, a tool or a channel needs, in one place."""

from collections.abc import Callable
from datetime import datetime
from zoneinfo import ZoneInfo

from agent.config import AgentConfig
from agent.events import Event
from agent.hooks import Hooks
from agent.hosts.registry import Hosts, file_system
from agent.providers import Providers
from agent.quiet import is_quiet
from agent.secrets import Secrets
from agent.store.calls import Calls
from agent.store.chats import Access, Chat, Chats
from agent.store.grants import Grants
from agent.store.inbox import Inbox
from agent.store.journal import Journal
from agent.store.log import Log
from agent.store.outbox import Outbox
from agent.store.projects import LOCAL, Projects
from agent.store.queue import Queue
from agent.store.runs import Runs
from agent.toolbox import Toolbox
from agent.workspace import View, Workspace


class Agent:
    def __init__(
        self,
        config: AgentConfig,
        journal: Journal,
        secrets: Secrets,
        providers: Providers,
        hosts: Hosts,
        own: tuple[str, ...],
        zone: ZoneInfo,
    ) -> None:
        self.config, self.journal, self.secrets = config, journal, secrets
        self.providers, self.hosts, self.zone = providers, hosts, zone
        self.own = own  # lodger's config, keys and journal
        self.toolbox = Toolbox()
        self.hooks = Hooks()
        self.listeners: list[Callable[[Event], None]] = []

        self.inbox = Inbox(journal)
        self.projects = Projects(journal)
        self.chats = Chats(journal, config)
        self.queue = Queue(journal)
        self.runs = Runs(journal)
        self.log = Log(journal, secrets)
        self.calls = Calls(journal)
        self.grants = Grants(journal)
        self.outbox = Outbox(journal, secrets, self.emit)

    @property
    def workspace(self) -> Workspace:
        """The default project's, for what belongs to no chat."""
        project = self.projects.default
        return Workspace(self.hosts.get(LOCAL), project.root, self.own, project, project.read_only)

    def may_sound(self) -> bool:
        return not is_quiet(self.config.quiet_hours, datetime.now(self.zone))

    def workspace_for(self, chat: Chat) -> Workspace:
        project = self.projects.get(chat.project_id)
        files = file_system(project.host)
        others = tuple(
            View(
                other,
                visible=other.id in chat.also_sees and other.host == project.host,
                read_only=other.read_only or chat.also_sees.get(other.id) is Access.READ,
            )
            for other in self.projects.all()
            if other.id != project.id and file_system(other.host) == files
        )
        own, read_only = self.own if files == LOCAL else (), project.read_only or chat.planning
        return Workspace(self.hosts.get(project.host), project.root, own, project, read_only, others)

    def emit(self, event: Event) -> None:
        """Tell the listeners, once the transaction under way (if any) has been committed."""

        def tell() -> None:
            for listener in self.listeners:
                listener(event)

        self.journal.after_commit(tell)
