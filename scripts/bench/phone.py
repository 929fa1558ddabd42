"""What only a phone has, on the stand-in phone."""

import os
import timeit

from device.screen.outline import parse
from scripts.bench.bench import Row
from scripts.bench.chat import order
from tests.harness import SHARED
from tests.standins.phone.android import Android
from tests.tasks import shell

COMMANDS = ("/access", "/adb", "/routine", "/screen", "/shizuku", "/vault")
MAX_PERCENT = 10


def phone(bench):
    android = bench.enter_context(Android(bench.phone()))
    bench.callback(bench.lodger.kill)
    android.path("/sdcard/blob").write_bytes(os.urandom(5_000_000))
    bench.start()
    yield bench.say("hello", "A turn on a phone", rounds=5)
    for name, command in {"empty": "true", "with 5 MB of output": "cat /sdcard/blob"}.items():
        yield bench.use(
            f"A run with a privileged command, {name}", shell(command, access="shizuku"), rounds=3
        )
    for command in COMMANDS:
        for row in order(bench, command):
            row.family = "The phone's commands and buttons"
            yield row
    if dumps := [file.read_text() for file in (SHARED / "android").glob("*.xml")]:
        slowest = 1000 * max(min(timeit.repeat(lambda xml=xml: parse(xml), number=1)) for xml in dumps)
        size = sum(len("\n".join(parse(xml).lines).encode()) for xml in dumps)
        row = Row(f"The slowest outline of {len(dumps)} real screens", slowest)
        yield row.judge(100 * size / len("".join(dumps).encode()), MAX_PERCENT, "{:.1f}% of the XML's bytes")
