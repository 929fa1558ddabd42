"""/preview"""

from agent.actions import Action, Effect
from agent.config import NetworkConfig
from agent.language import tr
from agent.toolbox import Context, Plan
from agent.web.access import Access
from agent.web.config import WebConfig
from bot.handlers.visit import Visit
from device.browser.opening import preview


def command(visit: Visit, target: str) -> None:
    visit.errand(tr("Preview"), ("send_preview", {"target": target or "index.html"}))


async def send_preview(web: WebConfig, network: NetworkConfig, context: Context, target: str) -> Plan:
    access = Access(web, network)
    return Plan(Action(tr("Send a preview"), Effect.READ, target), lambda: preview(context, access, target))
