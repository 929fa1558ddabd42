"""Moments that cannot be reached from outside, so a little code is planted in the process."""

import pytest

from tests.standins import wait_for
from tests.tasks import Task, reply_to, shell

DEADLY_UPDATE = """
import os, bot.desk
read = bot.desk.Desk.read
bot.desk.Desk.read = lambda *given: os._exit(9) if given[2].literal == "deadly" else read(*given)
"""

SLOW_PREPARATION = """
import asyncio, pathlib, agent.hooks
async def prepare(context, action):
    pathlib.Path("preparing").touch()
    while pathlib.Path("hold").exists():
        await asyncio.sleep(0.01)
start = agent.hooks.Hooks.__init__
agent.hooks.Hooks.__init__ = lambda hooks: start(hooks) or hooks.before_call.append(prepare)
"""


@pytest.mark.slow
def test_an_update_that_kills_the_process_three_times_is_set_aside(lodger, telegram):
    lodger.plant(DEADLY_UPDATE)
    telegram.say("deadly")
    for _ in range(3):
        assert lodger.start(wait=False).process.wait(30) == 9
    lodger.start()
    telegram.wait("set it aside")
    assert "Noted." in reply_to(lodger, "hello")


def test_a_mode_lowered_while_a_call_is_prepared_holds_for_that_call(lodger, telegram):
    lodger.plant(SLOW_PREPARATION)
    (lodger.folder / "hold").touch()
    lodger.start(mode="full")
    task = Task(lodger, shell("touch made"))
    wait_for((lodger.folder / "preparing").exists)
    telegram.say("/mode ask")
    wait_for(lambda: telegram.showing("ask"))
    (lodger.folder / "hold").unlink()
    assert task.asks()
    assert not (lodger.workspace / "made").exists()
