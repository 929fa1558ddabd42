"""adb to the phone itself, over wireless debugging, whose port changes whenever it is switched on."""

import asyncio
import re
import socket
import tempfile
from collections.abc import AsyncIterator, Iterable, Mapping

from agent.errors import Problem
from agent.hosts.programs import Missing, run_program
from agent.language import tr
from agent.store.journal import Journal
from agent.text import one_line
from device.shizuku.access import Unavailable

LOOPBACK = "127.0.0.1"
PORTS = range(32768, 61000)  # Android lets the kernel pick from these.
MAX_TRIES = 12
SECONDS = 10
PORT_FACT = "adb_port"  # None until paired; then the last port that worked, or 0


def listening(ports: Iterable[int]) -> list[int]:
    def accepts(port: int) -> bool:
        with socket.socket() as probe:
            probe.settimeout(0.2)
            return probe.connect_ex((LOOPBACK, port)) == 0

    return list(filter(accepts, ports))


class Adb:
    def __init__(
        self, journal: Journal, environment: Mapping[str, str], ports: Iterable[int] = PORTS
    ) -> None:
        self._journal, self._environment, self._ports = journal, environment, ports
        # On its usual TCP port, adb's server would lend the pairing to every app on the phone.
        self._program = ("adb", "-L", f"localfilesystem:{tempfile.gettempdir()}/lodger-adb")

    async def pair(self, port: int, code: str) -> None:
        said = await self._ask("pair", f"{LOOPBACK}:{port}", stdin=f"{code}\n")
        if "Successfully paired" not in said:
            raise Problem(
                tr(
                    "Pairing failed ({reason}). The code and the port change when you leave Settings, so "
                    "keep it open in split screen.",
                    reason=one_line(said.rpartition("code: ")[2], 120),
                )
            )
        self._journal.note(PORT_FACT, 0)

    async def shell_command(self) -> list[str]:
        if (last := self._journal.recall(PORT_FACT)) is None:
            raise Unavailable(tr("It is not paired. /adb does that."))
        async for port in self._candidates(last):
            if await self._connects(port):
                if port != last:
                    self._journal.note(PORT_FACT, port)
                return [*self._program, "-s", f"{LOOPBACK}:{port}", "shell", "-T", "sh"]
        raise Unavailable(
            tr(
                "Wireless debugging is off, or has forgotten the pairing. Join a Wi-Fi network and switch "
                "it on in Developer options, or pair again with /adb."
            )
        )

    async def _candidates(self, last: int) -> AsyncIterator[int]:
        """Only ports are taken from mDNS: the address is always this phone's own."""
        if last:
            yield last
        announced = re.findall(r"_adb-tls-connect\S*\s+\S+:(\d+)", await self._ask("mdns", "services"))
        for port in announced[:MAX_TRIES]:
            yield int(port)
        for found in (await asyncio.to_thread(listening, self._ports))[:MAX_TRIES]:
            yield found

    async def _connects(self, port: int) -> bool:
        """`adb connect` exits 0 when it fails, and says "already connected" of a dead connection."""
        address = f"{LOOPBACK}:{port}"
        await self._ask("connect", address)
        if (await self._ask("-s", address, "get-state")).strip() == "device":
            return True
        await self._ask("disconnect", address)
        return False

    async def _ask(self, *arguments: str, stdin: str = "") -> str:
        try:
            output = await run_program(
                *self._program, *arguments, seconds=SECONDS, stdin=stdin.encode(), env=self._environment
            )
        except Missing:
            raise Unavailable(
                tr("adb is not installed. Run `pkg install android-tools` in Termux.")
            ) from None
        except Problem as problem:
            return str(problem)
        return output.text or output.complaint
