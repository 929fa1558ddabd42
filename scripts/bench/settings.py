"""How long the commands and buttons of /settings, /status and /help take, with their commit.

python -m scripts.bench.settings
"""

import asyncio
import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from agent.letters import Address
from agent.store.queue import Prompt
from bot.handlers.visit import Typed
from lodger import config, features
from lodger.paths import Paths

ADDRESS, CHATS, ROUNDS = Address("telegram"), 1000, 15
TAPS = (
    *(
        "set:replies",
        "set:agent.style",
        "set:agent.style=terse",
        "set:agent.mode=edits",
        "set:agent.language=ru",
    ),
    *(
        "set:agent.language=en",
        "set:agent.timezone=None",
        "set:device",
        "set:voice",
        "model:home",
        "status:details",
    ),
)


async def measure(home: Path) -> None:
    os.environ["HOME"] = str(home)
    paths = Paths.within(home)
    paths.prepare()
    shutil.copy(Path(__file__).parents[2] / "config.example.toml", paths.config)
    app = features.assemble(paths, config.load(paths.config))
    with app.agent.journal.transaction():
        for _ in range(CHATS):
            app.agent.chats.add(ADDRESS)

    def timed(act: Callable[[], object]) -> tuple[float, float]:
        wall, processor = time.perf_counter(), time.process_time()
        with app.agent.journal.transaction(durable=False):
            act()
        return (time.perf_counter() - wall) * 1000, (time.process_time() - processor) * 1000

    acts: dict[str, Callable[[], object]] = {
        text: partial(app.desk.read, ADDRESS, Typed(Prompt(text=text, at=0), text, text))
        for text in ("/settings", "/status", "/help")
    }
    acts |= {data: partial(app.desk.tap, ADDRESS, data, "settings:bench") for data in TAPS}
    print(f"{'ms':26}{'first':>8}{'its CPU':>8}{'median':>8}{'its CPU':>8}")
    for name, act in acts.items():
        first, *later = (timed(act) for _ in range(ROUNDS))
        figures = (*first, *map(statistics.median, zip(*later, strict=True)))
        print(f"{name:26}" + "".join(f"{each:8.1f}" for each in figures))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(Path(folder)))
