"""/automations, /preset and /triage. Their cards are imported when one is first wanted."""

from agent.language import phrase
from bot.handlers.visit import Routes, Visit

routes = Routes()


@routes.command("automations", phrase("Ready-made automations, and triggers"))
def automations(visit: Visit, _: str) -> None:
    from bot.handlers.automation_cards import overview

    visit.reply(overview(visit))


@routes.command("preset", phrase("Push chosen files by hand, hourly or daily"))
def preset(visit: Visit, argument: str) -> None:
    from bot.handlers.automation_cards import add_preset

    add_preset(visit, argument)


@routes.command("triage", phrase("Sort notifications: on, off, or the log"))
def triage(visit: Visit, argument: str) -> None:
    from bot.handlers.triage_card import switch_triage

    switch_triage(visit, argument)


@routes.button("automation")
def button(visit: Visit, argument: str) -> None:
    from bot.handlers.automation_cards import tap

    tap(visit, argument)
