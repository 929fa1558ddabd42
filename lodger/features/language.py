"""Speaks the language of the owner's Telegram app, unless they have set another."""

from agent.language import speak
from lodger.app import App

FACT = "language of the owner's app"


def attach(app: App) -> None:
    journal = app.agent.journal

    def follow() -> None:
        chosen = app.agent.config.language
        speak((journal.recall(FACT) or "en") if chosen == "auto" else chosen)
        if app.telegram:
            journal.after_commit(app.telegram.renew_menu)

    def hear(code: str) -> None:
        if code != journal.recall(FACT):
            journal.note(FACT, code)
        follow()

    follow()
    app.on_settings.append(follow)
    if app.telegram:
        app.telegram.on_language = hear
