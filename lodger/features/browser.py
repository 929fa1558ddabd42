"""The browser group and /preview."""

from agent import errands
from agent.actions import Action, Effect
from agent.language import phrase, tr
from agent.toolbox import Context, Plan, Tool
from bot.handlers.visit import Routes, Visit
from lodger.app import App

routes = Routes()


def attach(app: App) -> None:
    def tools() -> list[Tool]:
        from agent.web.access import Access
        from device.browser.tools import BrowserTools

        return BrowserTools(Access(app.config.web, app.config.network)).all()

    async def send_preview(context: Context, target: str) -> Plan:
        from agent.web.access import Access
        from device.browser.opening import preview

        access = Access(app.config.web, app.config.network)
        return Plan(
            Action(tr("Send a preview"), Effect.READ, target), lambda: preview(context, access, target)
        )

    app.agent.toolbox.add_group("browser", "click and type on sites", tools)
    app.agent.toolbox.add_for_errands(Tool(send_preview))
    app.desk.add(routes)


@routes.command("preview", phrase("Send a picture of a workspace page or a local port"))
def show(visit: Visit, target: str) -> None:
    errands.start(
        visit.agent, visit.chat, tr("Preview"), ("send_preview", {"target": target or "index.html"})
    )
