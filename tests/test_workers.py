import asyncio

import pytest

from agent.errors import Problem
from agent.hosts.programs import run_program
from agent.language import speak, tr
from agent.workers import Worker, WorkerDied
from tests.harness import ROOT, alive


def test_a_worker_answers_streams_cancels_survives_death_and_leaves_when_idle(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))

    async def scenario():
        worker, items, begun = Worker("tests.chores", idle_seconds=0.2), [], asyncio.Event()
        hanging = asyncio.create_task(worker.call("hang", tmp_path / "file", on_item=lambda _: begun.set()))
        await begun.wait()
        assert await worker.call("count_to", 3, on_item=items.append) == "counted"
        assert items == [0, 1, 2]
        with pytest.raises(Problem, match="no such thing"):
            await worker.call("fail")
        hanging.cancel()
        await asyncio.wait([hanging])
        assert (tmp_path / "file").read_text() == "tidied"

        with pytest.raises(WorkerDied):
            await worker.call("die")
        pid = await worker.call("pid")
        async with asyncio.timeout(15):
            while alive(pid):
                await asyncio.sleep(0.05)
        await asyncio.sleep(0.1)

    asyncio.run(scenario())


def test_a_running_worker_follows_the_owners_language(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))

    async def scenario():
        worker = Worker("tests.chores", idle_seconds=0.2)
        try:
            speak("ru")
            assert await worker.call("back") == tr("Back") != "Back"
        finally:
            speak("en")
        assert await worker.call("back") == "Back"
        await asyncio.sleep(0.5)

    asyncio.run(scenario())


def test_helpers_do_not_inherit_exported_keys(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("OPENAI_API_KEY", "sk-exported")

    async def scenario():
        worker = Worker("tests.chores", idle_seconds=0)
        assert await worker.call("variable", "OPENAI_API_KEY") is None
        inherited = (await run_program("env", seconds=10)).text
        assert "PYTHONPATH" in inherited and "sk-exported" not in inherited
        await asyncio.sleep(0.3)

    asyncio.run(scenario())
