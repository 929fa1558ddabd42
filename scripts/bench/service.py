"""Starting, stopping, recovering from a kill, and lying idle."""

import os
import signal
import sys
import time

from scripts.bench.bench import Row
from tests.harness import ROOT
from tests.runit import Runit
from tests.standins import Reply, call, wait_for
from tests.standins.web import Site
from tests.tasks import Task, shell

ROUNDS, IDLE_SECONDS, MAX_MEGABYTES, MAX_START = 5, 300, 70, 400
ARTICLE = f'<div class="sidebar">Menu</div><article>{"<p>Of tides, boats and weather.</p>" * 400}</article>'


def start(bench):
    rows = []
    for _ in range(ROUNDS):
        bench.stop()
        rows.append(bench.time("Start-up, to the first poll", bench.lodger.start))
    row = sorted(rows, key=lambda row: row.cpu)[ROUNDS // 2]
    row.missed = False  # Nothing is served yet, so a stall delays nobody.
    yield row.judge(row.cpu, MAX_START, "{:.0f} ms").judge(bench.megabytes(), MAX_MEGABYTES, "{:.0f} MB")


def recovery(bench):
    def kill():
        os.kill(runit.pid, signal.SIGKILL)
        bench.telegram.wait("The answer")

    lodger = bench.lodger
    bench.start()
    yield Row("SIGTERM to exit", bench.time("", bench.stop).wall)
    bench.start()
    Task(lodger, shell("trap '' TERM; touch ready; sleep 100"))
    wait_for((lodger.workspace / "ready").exists)
    yield Row("The same, while a command ignores it", bench.time("", bench.stop).wall)

    bench.start()
    bench.stop()
    with Runit(lodger, bench.phone()) as runit:
        runit.command("install")
        runit.command("start")
        time.sleep(1.5)  # runit holds back a service that dies within a second of its start.
        asked = len(bench.model.requests)
        bench.model.first(Reply(stall=True), "The answer")
        bench.telegram.say("A question")
        wait_for(lambda: len(bench.model.requests) > asked)
        yield Row("SIGKILL in a run to the answer, under runit", bench.time("", kill).wall)


def idle(bench):
    """It needs Chromium on PATH, and the `all` extra."""
    site = bench.enter_context(Site())
    site.pages["/"], page = ARTICLE, site.at("127.0.0.1")
    server = ["-P", str(ROOT / "tests/standins/mcp_server.py"), str(bench.lodger.folder)]
    bench.lodger.configure(
        web={"allowed_hosts": [f"127.0.0.1:{site.port}"]},
        mcp={"notes": {"command": sys.executable, "args": server}},
    )
    bench.start()
    bench.model.on("count the boats", "Seven boats")
    for expected, each in {
        "tides": call("web_fetch", url=page),
        "Menu": call("browser_open", url=page),
        "echoed": call("mcp__notes__say", text="echoed"),
        "emember": call("remember", text="The owner sails."),
        "git": call("use_skill", name="git"),
        "Seven": call("subagent", name="counter", task="count the boats"),
    }.items():
        yield bench.use(f"`{each.name}`", each, expect=expected)
    switches = bench.status("voluntary_ctxt_switches")
    row = bench.time(f"{IDLE_SECONDS} idle seconds after those", lambda: time.sleep(IDLE_SECONDS))
    row.note = f"{bench.status('voluntary_ctxt_switches') - switches} wake-ups"
    yield row.judge(bench.megabytes(), MAX_MEGABYTES, "{:.0f} MB in all processes")
