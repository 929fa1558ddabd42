"""Follows the owner's language."""

from lodger.app import App


def attach(app: App) -> None:
    pass
