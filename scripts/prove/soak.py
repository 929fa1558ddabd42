"""Many turns while Telegram and the provider misbehave: is each one answered once, and does anything leak?

Run it from the checkout: python -m scripts.prove.soak [--turns 10000] [--seed 1]
"""

import argparse
import random
import re
import signal
import sys
import time
from pathlib import Path

from tests.harness import descendants
from tests.scenario import SUMMARISE, Owner, Tally, approval, chat, question
from tests.standins import BadGateway, Drop, Error, Hang, LoseResponse, Refuse, Reply, wait_for
from tests.standins.server import Disconnect
from tests.tasks import read

TOPICS = 10  # each has one turn of a round
MOST_GROWTH_MB = 5
SPARE = {"descriptors": TOPICS + 2, "threads": 2}  # Pools keep idle connections and workers for a while.

COUNT_TASKS = """
import asyncio, pathlib, signal
signal.signal(signal.SIGUSR1, lambda *_: pathlib.Path("tasks").write_text(str(len(asyncio.all_tasks()))))
"""


def reading(owner, turn):
    return [Reply(calls=[read("notes")]), turn.answer]


def _hang_up(request):
    raise Disconnect


MIX = {chat: 85, reading: 9, approval: 4, question: 2}
PROVIDER_FAULTS = {
    "provider dropped": _hang_up,
    "provider stalled": Reply("Half an ans", stall=True),
    "provider cut a stream": Reply("Half an ans", cut=True),
    "provider rate-limited": Error(429, "Rate limit reached.", "rate_limit_exceeded", {"Retry-After": 1}),
    "provider failed": Error(503, "Overloaded."),
}
TELEGRAM_FAULTS = {
    "Telegram dropped": Drop,
    "Telegram lost a response": LoseResponse,
    "Telegram failed": BadGateway,
    "Telegram rate-limited": Refuse(429, "Too Many Requests: retry after 1", 1),
}
FAULTY_ROUNDS = 0.15  # for each of the two
STALL_EVERY = 250  # rounds; a call that Telegram never answers holds lodger up for 15 to 20 s


def _misbehave(owner, chance, round_number):
    """Each fault is counted when it strikes."""
    tally = owner.tally
    if chance.random() < FAULTY_ROUNDS:
        label, reply = chance.choice([*PROVIDER_FAULTS.items()])
        owner.model.first(lambda r: tally.update([label]) or (reply(r) if callable(reply) else reply))
    if round_number % STALL_EVERY == STALL_EVERY // 5:
        name, fault = "Telegram stalled", Hang
        method = "getUpdates" if round_number // STALL_EVERY % 2 else "sendMessage"
    elif chance.random() < FAULTY_ROUNDS:
        name, fault = chance.choice([*TELEGRAM_FAULTS.items()])
        method = chance.choice(["getUpdates", "sendMessage", "sendMessage", "editMessageText"])
    else:
        return
    owner.telegram.heal()  # Faults that piled up would make lodger give a message up, and say so.
    owner.telegram.fail(method, fault, when=lambda _: not tally.update([name]))


def census(lodger):
    lodger.telegram.heal()
    lodger.telegram.wait_polling(60)
    time.sleep(1)  # What follows an answer, such as a checkpoint, is no leak.
    (tasks := lodger.folder / "tasks").write_text("")
    lodger.process.send_signal(signal.SIGUSR1)
    status = Path(f"/proc/{lodger.process.pid}/status").read_text()
    return {
        "memory, MB": round(int(re.search(r"VmRSS:\s*(\d+)", status)[1]) * 1024 / 1e6, 1),
        "descriptors": len(lodger.descriptors()),
        "threads": int(re.search(r"Threads:\s*(\d+)", status)[1]),
        "asyncio tasks": int(wait_for(tasks.read_text)),
        "children": len(descendants(lodger.process.pid)),
    }


def soak(turns, seed, tally):
    """Returns a census after the first tenth of the turns, and one at the end."""
    chance, rounds, censuses = random.Random(seed), turns // TOPICS, []
    with Owner.at_a_new_home(tally) as owner:
        lodger = owner.lodger
        (lodger.workspace / "notes").write_text("A line of notes.\n" * 20)
        owner.model.on(SUMMARISE, lambda _: tally.update(["compactions"]) or "They talked.")
        owner.on_start = lambda: tally.update(["starts"])
        lodger.plant(COUNT_TASKS).configure(
            telegram={"poll_seconds": 5},
            provider={"between_outputs_seconds": 1},
            agent={"compact_at_tokens": 4000},
            limits={"day_dollars": 0},
        )
        for number in range(1, rounds + 1):
            _misbehave(owner, chance, number)
            batch = [owner.prepare(act) for act in chance.choices([*MIX], [*MIX.values()], k=TOPICS)]
            for topic, turn in enumerate(batch, 1):
                owner.telegram.say(turn.ask, message_thread_id=topic)
            owner.wait_for_rest()
            owner.account(*batch)
            tally["turns"] += TOPICS
            if number in (rounds // 10, rounds):
                censuses.append(census(lodger))
    return censuses


def leaks(early, late):
    allowed = SPARE | {"memory, MB": MOST_GROWTH_MB - 0.1}
    return [name for name in late if round(late[name] - early[name], 1) > allowed.get(name, 0)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    options, tally, began = parser.parse_args(), Tally(), time.monotonic()
    if options.turns < 10 * TOPICS:
        parser.error(f"It takes at least {10 * TOPICS} turns.")
    censuses = soak(options.turns, options.seed, tally)
    print(f"Seed {options.seed}, in {time.monotonic() - began:.0f} s:\n{tally}")
    if len(censuses) < 2:
        sys.exit("It did not get to the end.")
    early, late = censuses
    print(f"After {options.turns // 10:,} turns, and at the end:")
    for name in late:
        print(f"  {name}: {early[name]}, {late[name]} ({late[name] - early[name]:+.3g})")
    print(f"Leaks: {', '.join(leaks(early, late)) or 'none'}")
    sys.exit(bool(tally.faults or leaks(early, late) or tally["starts"] > 1))


if __name__ == "__main__":
    main()
