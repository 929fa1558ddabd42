"""Kill the real process around every journal commit of a scenario, then at random, and count the harm.

Run it from the checkout: python -m scripts.prove.kills [--kills 1000] [--seed 1] [--only commits|random]
"""

import argparse
import itertools
import json
import random
import sys
import threading
import time

from tests.scenario import ACTS, STUCK, Owner, Tally
from tests.standins import wait_for

AFTERMATH_SECONDS = 0.3  # for commits that follow the answer
SCENARIOS_PER_HOME = 5


def first_start(owner, turn):
    """Unlike the other acts, it finds lodger not yet running."""
    return [turn.answer]


def at_every_commit(acts, tally):
    """Play each act until no commit of it is new, then again in a new home, for what only a first use writes.

    The process that recovers from one kill is the next one's victim, so a kill costs one start and one act.
    """
    spared = {act: [] for act in acts}
    while True:
        kills = tally["kills"]
        with Owner.at_a_new_home(tally) as owner:
            owner.lodger.program = [sys.executable, "-P", "-m", "tests.crashing"]
            for act in acts:
                while point := _play_with_a_fuse(owner, act, spared[act]):
                    spared[act].append(point)
                    tally["kills"] += 1
                    if act is first_start:
                        break
        if tally["kills"] == kills or tally[STUCK]:
            return


def whole_matrix(tally):
    at_every_commit([first_start], tally)  # apart, since each of its kills takes a new home
    at_every_commit(ACTS, tally)


def _play_with_a_fuse(owner, act, spared):
    fuse, struck, draft = (owner.lodger.folder / name for name in ("fuse", "struck", "draft"))
    if act is not first_start:
        owner.wait_for_rest()
    turn, faults = owner.prepare(act), owner.tally.faults
    draft.write_text(json.dumps({"id": turn.name, "spared": spared}))
    draft.replace(fuse)
    owner.see_through(turn)
    if fuse.exists():
        time.sleep(AFTERMATH_SECONDS)
    try:
        fuse.unlink()
        point = None
    except FileNotFoundError:
        point = wait_for(lambda: struck.exists() and struck.read_text())
        struck.unlink()
    owner.wait_for_rest()
    owner.account(turn)
    if owner.tally.faults != faults:
        print(f"That was after a kill {point}")
    return point


class Assassin:
    """Strikes at a random moment of an act, and sometimes again during the recovery.

    Never three times: by design, that pauses a run until the owner resumes it.
    """

    def __init__(self, owner, chance, most):
        self._owner, self._chance, self._most = owner, chance, most
        self._over, self._threads, self._strikes, self._seconds = threading.Event(), [], 0, 0
        owner.on_start = self._aim

    def play(self, act, seconds):
        turn = self._owner.prepare(act)
        self._strikes, self._seconds = self._chance.choice([1, 2]), seconds
        self._over.clear()
        self._aim(starting=False)
        try:
            self._owner.see_through(turn)
        finally:
            self._strikes = 0
            self._over.set()
            while self._threads:
                self._threads.pop().join()
        self._owner.wait_for_rest()
        self._owner.account(turn)

    def _aim(self, starting=True):
        if self._strikes and self._owner.tally["kills"] < self._most:
            self._strikes -= 1
            plan = starting, self._chance.uniform(0, self._seconds), self._chance.random() < 0.5
            self._threads.append(threading.Thread(target=self._strike, args=plan))
            self._threads[-1].start()

    def _strike(self, starting, seconds, tree):
        lodger, tally = self._owner.lodger, self._owner.tally
        while starting and not self._over.wait(0.005):  # A kill among the imports would prove nothing.
            starting = not any(name.endswith("journal.db") for name in lodger.descriptors())
        if not self._over.wait(seconds):
            tally.update(["kills", "  of the whole tree" if tree else "  of the parent alone"])
            lodger.kill_at_once(tree)


def at_random(kills, seed, tally):
    chance, seconds = random.Random(seed), {}
    while tally["kills"] < kills and not tally[STUCK]:
        with Owner.at_a_new_home(tally) as owner:
            owner.wait_for_rest()
            assassin = Assassin(owner, chance, kills)
            for act in itertools.chain(*[ACTS] * SCENARIOS_PER_HOME):
                if act not in seconds:
                    began = time.monotonic()
                    owner.play(act)
                    seconds[act] = time.monotonic() - began
                if tally["kills"] < kills:
                    assassin.play(act, seconds[act])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000, help="how many at random")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=["commits", "random"])
    options, failed = parser.parse_args(), False
    for name, title, run in [
        ("commits", "Before and after every commit", whole_matrix),
        ("random", f"At random, seed {options.seed}", lambda t: at_random(options.kills, options.seed, t)),
    ]:
        if options.only in (None, name):
            tally, began = Tally(), time.monotonic()
            run(tally)
            print(f"{title}, in {time.monotonic() - began:.0f} s:\n{tally}", flush=True)
            failed |= bool(tally.faults)
    sys.exit(failed)


if __name__ == "__main__":
    main()
