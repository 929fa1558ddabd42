"""Pairing and unpairing, for `lodger setup`."""

from lodger.app import App


def attach(app: App) -> None:
    async def is_paired() -> bool:
        return app.is_paired

    async def unpair() -> None:
        app.require_telegram().pairing.unpair()

    async def pairing_link() -> str:
        return await app.require_telegram().pairing_link()

    app.offer(is_paired, unpair, pairing_link)
