"""/chats and /btw"""

from lodger.app import App


def attach(app: App) -> None:
    pass
