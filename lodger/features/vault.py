"""/vault, and the tools that use its logins."""

from collections.abc import Iterable

from agent.language import phrase
from agent.toolbox import Tool
from lodger.app import App
from lodger.lazy import Later

HANDLERS = "bot.handlers.vault"


def attach(app: App) -> None:
    app.agent.toolbox.add_group("vault", "have the owner's logins typed into apps", _tools)
    app.agent.toolbox.add_for_errands(
        Tool(Later(HANDLERS, "check_login_app")), Tool(Later(HANDLERS, "keep_login"))
    )
    app.desk.add_command("vault", phrase("Logins that I can type but not read"), Later(HANDLERS, "vault"))


def _tools() -> Iterable[Tool]:
    from device.vault import fill_login, list_logins

    return Tool(list_logins), Tool(fill_login, untrusted=True)
