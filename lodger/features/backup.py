"""The service's small part in backing up and restoring."""

from lodger.app import App


async def vouch() -> None:
    """The socket refuses this to lodger's descendants, which is all that the caller wants to know."""


def attach(app: App) -> None:
    app.offer(vouch)
