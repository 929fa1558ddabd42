"""The privileged shell's framing, over real mksh and toybox."""

import asyncio
import random
import socket
from types import SimpleNamespace

import pytest

from agent.errors import Problem
from agent.hosts.programs import TimedOut
from agent.secrets import Secrets
from agent.store.journal import Journal
from agent.store.schema import schema
from device.shizuku import Access, Privileged, Setting, Unavailable, backends
from device.shizuku.adb import Adb
from tests.harness import alive

pytest_plugins = ["tests.android"]


@pytest.fixture
def agent(android, lodger, monkeypatch):
    for name, value in lodger.env.items():
        monkeypatch.setenv(name, value)
    journal = Journal(lodger.folder / "journal.db", [schema])
    yield SimpleNamespace(journal=journal, secrets=Secrets(lodger.folder))
    journal.close()


@pytest.fixture
def play(agent):
    def play(scene, **options):
        async def main():
            shell = Privileged(agent, **options)
            try:
                await scene(shell)
            finally:
                await shell.close()

        asyncio.run(main())

    return play


async def until(condition):
    async with asyncio.timeout(15):
        while not condition():
            await asyncio.sleep(0.01)


async def sleepers(shell):
    return (await shell.run("pgrep -x sleep", seconds=15)).text.split()


def test_output_and_status_come_out_exactly(android, play):
    blob = random.Random(1).randbytes(5_000_000)
    android.path("/sdcard/blob").write_bytes(blob)
    text = 'it\'s "$(id)" `x` %s \\n\n\n\t😀 مرحبا \\'

    async def scene(shell):
        ran = await shell.run("cat /sdcard/blob", seconds=60)
        assert (ran.output == blob, ran.status, ran.backend, ran.uid) == (True, 0, "rish", 2000)
        for command, status, output in [
            ("echo out; echo err >&2; exit 3", 3, b"out\nerr\n"),
            ("cat; exec >&-; exit 255", 255, b""),
            ("cd /data; x=1; printf 'a\\0b'", 0, b"a\0b"),
            ("echo $PWD$x # comment", 0, b"/\n"),
        ]:
            ran = await shell.run(command, seconds=15)
            assert (ran.status, ran.output) == (status, output)
        assert (await shell.run("echo 'unclosed", seconds=15)).status == 1
        assert (await shell.run("kill -9 $$", seconds=15)).status == 137
        assert await shell.call("printf", "%s", text, seconds=15) == text
        assert await shell.call("getprop", "ro.product.model", seconds=15) == "Pixel 7\n"
        with pytest.raises(Problem, match=r"ls failed with status 1.*nowhere"):
            await shell.call("ls", "/nowhere", seconds=15)
        both = await asyncio.gather(*(shell.call("echo", word, seconds=15) for word in "ab"))
        assert both == ["a\n", "b\n"]
        assert len(android.shells) == 1 and shell.known == {"rish": 2000}

    play(scene)


@pytest.mark.slow
def test_a_hang_a_flood_and_a_cancellation_end_the_command_but_not_the_shell(android, play):
    async def scene(shell):
        seen = bytearray()
        with pytest.raises(TimedOut, match=r"was ended \(rish, uid 2000\)"):
            await shell.run("echo begun; timeout 60 sleep 60 & sleep 60", seconds=1, sink=seen.extend)
        assert seen == b"begun\n" and not await sleepers(shell)
        with pytest.raises(Problem, match="printed over"):
            await shell.run("cat /dev/zero", seconds=60)
        task = asyncio.create_task(shell.run("touch /sdcard/begun; sleep 60", seconds=60))
        await until(android.path("/sdcard/begun").exists)
        task.cancel()
        await asyncio.wait([task])
        assert not await sleepers(shell)
        assert (await shell.run("sleep 60 & echo left", seconds=15)).text == "left\n"
        assert await sleepers(shell) and len(android.shells) == 1

    play(scene)


def test_a_command_that_loses_its_shell_is_ended_and_never_repeated(android, play):
    log = android.path("/data/local/tmp/log")

    async def scene(shell):
        task = asyncio.create_task(shell.run("echo once >> $TMPDIR/log; sleep 60", seconds=60))
        await until(log.exists)
        android.drop("rish")
        with pytest.raises(Problem, match="Outcome unknown"):
            await task
        assert not await sleepers(shell) and log.read_text() == "once\n"

        android.reboot()
        with pytest.raises(Unavailable, match="Open the Shizuku app"):
            await shell.call("true", seconds=15)
        assert shell.known == {}
        android.shizuku = "running"
        assert await shell.call("echo", "back", seconds=15) == "back\n"

    play(scene)


def test_an_idle_shell_is_closed(android, play):
    async def scene(shell):
        await shell.call("true", seconds=15)
        await until(lambda: not alive(android.shells[0].pid))
        await shell.call("true", seconds=15)
        assert len(android.shells) == 2

    play(scene, idle_seconds=0.05)


def test_output_that_rish_deals_between_its_streams_is_right_or_refused(android, play):
    android.always_races = True

    async def scene(shell):
        try:
            ran = await shell.run("seq 100000", seconds=3)
        except Problem as problem:
            assert "damaged" in str(problem) or isinstance(problem, TimedOut)
        else:
            assert ran.text.split() == [str(number + 1) for number in range(100000)]

    play(scene)


def test_a_pinned_access_never_falls_back_and_no_secret_is_inherited(android, agent, play, monkeypatch):
    android.rooted, android.shizuku = True, "stopped"
    agent.secrets.hide("a-stored-secret")
    monkeypatch.setenv("OPENAI_API_KEY", "another-secret")
    monkeypatch.setenv("HARMLESS", "a-stored-secret")

    async def scene(shell):
        for setting, access in [
            (Setting.AUTO, None),
            (Setting.BOTH, Access.SHIZUKU),
            (Setting.ROOT, Access.SHIZUKU),
            (Setting.SHIZUKU, Access.ROOT),
            (Setting.NORMAL, None),
        ]:
            shell.setting = setting
            with pytest.raises(Unavailable):
                await shell.run("true", seconds=15, access=access)
        assert not android.shells
        shell.setting = Setting.BOTH
        ran = await shell.run("env", seconds=15)
        assert (ran.backend, ran.uid) == ("su", 0) and "LANG=" in ran.text and "-secret" not in ran.text

    play(scene)


def test_the_stand_in_shows_a_command_nothing_of_this_machine(android, lodger, play):
    android.rooted = True

    async def scene(shell):
        look = f"test -e {lodger.folder} || test -w /usr || test -e /proc/sys || test -e /old/etc"
        assert (await shell.run(look, seconds=15, access=Access.ROOT)).status == 1

    play(scene)


def test_adb_finds_its_new_port_by_mdns_or_else_on_loopback(android, agent, play, monkeypatch):
    android.shizuku, android.adb_pairing, android.adb_port = "stopped", (40001, "123456"), 40002

    async def scene(shell):
        await adb.pair(40001, "123456")
        assert (await shell.run("exit 4", seconds=15)).backend == "adb"
        for mdns, port in [(True, 40003), (False, ports[1])]:
            android.adb_mdns, android.adb_port = mdns, port
            android.drop("adb")
            await until(lambda: not alive(android.shells[-1].pid))
            assert await shell.call("id", "-u", seconds=15) == "2000\n"
            assert f"127.0.0.1:{port}" in android.shells[-1].arguments
        android.reboot()
        with pytest.raises(Unavailable, match="Wireless debugging is off"):
            await shell.call("true", seconds=15)

    with socket.create_server(("127.0.0.1", 0)) as other, socket.create_server(("127.0.0.1", 0)) as adbd:
        ports = [server.getsockname()[1] for server in (other, adbd)]
        adb = Adb(agent.journal, backends.environment(agent), ports)
        monkeypatch.setattr(backends, "adb", lambda _: adb)
        play(scene)


def test_a_shizuku_that_was_started_as_root_needs_the_opt_in_too(android, play, monkeypatch):
    android.shizuku_uid = 0
    monkeypatch.setattr("os.getuid", lambda: 10396)

    async def scene(shell):
        with pytest.raises(Unavailable, match="not allow root"):
            await shell.run("touch /sdcard/ran", seconds=20, root_allowed=False)

    play(scene)
    assert not android.path("/sdcard/ran").exists()
