"""Pictures for the model: made small enough, and kept on disk."""

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from agent.files import save, trim
from agent.workers import Worker

if TYPE_CHECKING:
    from agent.core import Agent

MAX_KEPT_BYTES = 30_000_000
LONGEST_SIDE = 1568  # Providers shrink or refuse what is much larger.

_pillow = Worker("agent.workers.images")


async def scaled(image: bytes, longest_side: int = LONGEST_SIDE) -> bytes:
    """A PNG or JPEG no larger than asked. It needs the `images` extra: see `extras.require`."""
    return bytes(await _pillow.call("scaled", image, longest_side))


def keep(agent: "Agent", images: Sequence[bytes]) -> list[str]:
    """Store PNG or JPEG pictures, and return their names for `Message.images`. Old ones make room."""
    folder, names = agent.log.pictures, []
    for image in images:
        suffix = "png" if image.startswith(b"\x89PNG") else "jpeg"
        names.append(f"{hashlib.sha256(image).hexdigest()[:24]}.{suffix}")
        save(folder / names[-1], image)
    if names:
        trim(folder, MAX_KEPT_BYTES)
    return names
