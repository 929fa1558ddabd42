"""Charts, diagrams, pages and follow-ups."""

from lodger.app import App


def attach(app: App) -> None:
    pass
