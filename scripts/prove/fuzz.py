"""Feed seeded input to the parsers that we wrote, and count what each oracle checked.

Run it from the checkout: python -m scripts.prove.fuzz [--seconds 30] [--seed 1] [--only NAME]...
The test suite runs the first seeds of the same code.
"""

import argparse
import itertools
import random
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from scripts.prove import fuzz_commands, fuzz_markdown, fuzz_patches, fuzz_screens, fuzz_streams

# Each has `check(rng, folder, counts)`, which raises on a fault, and `strain(rng)`, which returns
# a description and a call that parses a long, repetitive input.
FUZZERS = {
    "commands": fuzz_commands,
    "patches": fuzz_patches,
    "streams": fuzz_streams,
    "markdown": fuzz_markdown,
    "screens": fuzz_screens,
}
SLOW_SECONDS = 2  # of CPU time, for one strained input


def check(name, seed, counts):
    with tempfile.TemporaryDirectory() as folder:
        FUZZERS[name].check(random.Random(seed), Path(folder).resolve(), counts)


def strain(name, seed, counts):
    what, parse = FUZZERS[name].strain(random.Random(seed))
    started = time.process_time()
    parse()
    took = time.process_time() - started
    counts["strained"] += 1
    counts["slowest ms"] = max(counts["slowest ms"], round(took * 1000))
    assert took < SLOW_SECONDS, f"{took:.1f} s for {what!r}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30, help="for each parser")
    parser.add_argument("--seed", type=int, default=1, help="the first one")
    parser.add_argument("--only", choices=FUZZERS, action="append")
    options, faults = parser.parse_args(), 0
    for name in options.only or FUZZERS:
        counts = Counter(faults=0)
        for step in (check, strain):
            end = time.monotonic() + options.seconds / 2
            for seed in itertools.count(options.seed):
                try:
                    step(name, seed, counts)
                except Exception as error:
                    counts["faults"] += 1
                    place = traceback.extract_tb(error.__traceback__)[-1]
                    print(f"{name}, seed {seed}, {place.name}:{place.lineno}: {error!r:.600}", flush=True)
                if time.monotonic() > end:
                    break
        print(f"{name}:", ", ".join(f"{count:,} {what}" for what, count in counts.items()), flush=True)
        faults += counts["faults"]
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
