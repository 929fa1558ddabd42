"""What going to an address means for the gate. The web tools and the browser share it."""

from dataclasses import dataclass, replace

import httpx

from agent.actions import Action, Effect
from agent.config import NetworkConfig
from agent.language import tr
from agent.toolbox import Context
from agent.web import depth, fetching, sources
from agent.web.addresses import AddressRule, plainly_private
from agent.web.config import WebConfig
from agent.web.tunnels import endpoint

ASK_FOR_IT = "If the owner wants that address, call again with it and private=true, which asks them."


@dataclass(frozen=True)
class Access:
    config: WebConfig
    network: NetworkConfig

    def rule(self, context: Context) -> AddressRule:
        return AddressRule(self.network, (*self.config.allowed_hosts, *_approved(context)))

    def visit(self, context: Context, title: str, address: str, private: bool) -> "Visit":
        depth.check(context, self.config)
        url = fetching.parse(address)
        host, port = fetching.host_of(url), fetching.port_of(url)
        # What a stranger's run visits tells the stranger something, whoever wrote the address.
        made_up = context.chat.stranger or not sources.was_given(context.agent, context.chat, address)
        # Not READ, which stands for this machine's data.
        action = Action(title, Effect.NONE, host, detail=str(url), exact=host, made_up=made_up)
        if (private or plainly_private(host)) and not self.rule(context).allows(host, port):
            place = endpoint(host, port)
            risk = tr(
                "It reaches {place}, on this device or your own network. Approve allows that for this chat.",
                place=place,
            )
            return Visit(self, context, url, replace(action, risk=risk, always_asks=True), place)
        return Visit(self, context, url, action)


@dataclass(frozen=True)
class Visit:
    access: Access
    context: Context
    url: httpx.URL
    action: Action
    asked_for: str = ""  # the private endpoint that its card names

    def begin(self) -> AddressRule:
        """Call this only once the gate has let the action through."""
        if self.asked_for:
            self.context.agent.journal.note(_fact(self.context), [*_approved(self.context), self.asked_for])
        return self.access.rule(self.context)


def _approved(context: Context) -> list[str]:
    return list(context.agent.journal.recall(_fact(context)) or [])


def _fact(context: Context) -> str:
    return f"private hosts {context.chat.id}"
