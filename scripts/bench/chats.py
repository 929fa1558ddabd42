"""/chats and its kin with 1,000 chats stored, one of 10,000 messages; and a turn in that one.

Run it from the repository: python -m scripts.bench.chats
"""

import asyncio
import gc
import statistics
import tempfile
import time
from pathlib import Path

from agent.letters import Address
from agent.messages import Message
from agent.store.chats import Shelf
from agent.store.queue import Prompt
from bot.handlers.visit import Typed
from lodger import config
from lodger.app import App
from lodger.features import assemble
from lodger.paths import Paths
from tests.harness import Lodger
from tests.standins import Model, Telegram

HERE = Address("telegram")
CHATS, LONG, TURNS = 1000, 10_000, 9
ORDERS = (
    *("/chats", "chats:list:60", "chats:archived:0", "chats:show:1", "chats:pin:1", "chats:answers:1:0"),
    *("chats:export:1", "chats:delete:1", "chats:enter:1", "/title Long", "/queue", "/status", "/memory"),
    *(
        "/btw why?",
        "/btw why?",
        "/chats word7",
        "/chats word7",
        "chats:export:1:markdown",
        "chats:export:1:json",
    ),
    *(f"chats:fork:1:{LONG}", "erase"),
)


def fill(app: App) -> None:
    agent = app.agent
    with agent.journal.transaction():
        for number in range(CHATS):
            chat = agent.chats.add(HERE, name=f"Chat {number}", current=not number)
            for turn in range(10 if number else LONG // 2):
                agent.log.append(chat.id, Message(role="user", text=f"word{turn} " * 10), "owner")
                agent.log.append(chat.id, Message(role="assistant", text=f"word{turn} " * 50), "model")
        agent.log.start_at(agent.chats.get(1), LONG - 899)


def give(app: App, order: str) -> None:
    with app.agent.journal.transaction(durable=False):
        if order == "erase":
            app.agent.chats.change(app.agent.chats.get(1), shelf=Shelf.ERASING, current=False)
        elif order.startswith("/"):
            app.desk.read(HERE, Typed(Prompt(text=order, at=time.time()), order, order))
        else:
            app.desk.tap(HERE, order, "menu")


async def orders(app: App) -> None:
    from agent.memory.purge import purge_chat

    app.driver.resume(after_crash=False)
    print("order: ms in the handler; ms until done; longest stall in ms of CPU, and by the clock")
    for order in ORDERS:
        began, cpu = time.monotonic(), time.thread_time()
        give(app, order)
        handler, stalls = time.thread_time() - cpu, [(0.0, 0.0)]
        work = purge_chat(app.agent, app.agent.chats.get(1)) if order == "erase" else asyncio.sleep(0)
        task = asyncio.create_task(work)
        while not task.done() or app.agent.chats.unfinished():
            cpu, clock = time.thread_time(), time.monotonic()
            await asyncio.sleep(0)
            stalls.append((time.thread_time() - cpu, time.monotonic() - clock))
        figures = handler, time.monotonic() - began, *map(max, zip(*stalls, strict=True))
        print(f"{order:28}", *(f"{each * 1000:7.1f}" for each in figures))


def turn(lodger: Lodger) -> float:
    """Milliseconds of lodger's CPU time, as a median."""

    def used() -> int:
        return int(Path(f"/proc/{lodger.process.pid}/schedstat").read_text().split()[0])

    costs = []
    for _ in range(TURNS):
        before = used()
        lodger.telegram.say("hello")
        lodger.settle()
        costs.append((used() - before) / 1e6)
    assert not lodger.query("SELECT 1 FROM runs WHERE state != 'ended'"), "A run was parked."
    return statistics.median(costs)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Telegram() as telegram, Model() as model:
        lodger = Lodger(Path(folder), telegram, model)
        (paths := Paths.within(lodger.home)).prepare()
        fill(app := assemble(paths, config.load(lodger.config)))
        try:
            lodger.start()
            for seen in (100, 500, 900):
                newest = app.agent.log.ids(long := app.agent.chats.get(1))
                app.agent.log.start_at(long, newest[-seen])
                print(f"A turn in the long chat, {seen} messages in view: {turn(lodger):.1f} ms")
            telegram.say("/new")
            print(f"A turn in a new chat: {turn(lodger):.1f} ms")
        finally:
            lodger.kill()
        gc.freeze()  # as the service does
        asyncio.run(orders(app))


if __name__ == "__main__":
    main()
