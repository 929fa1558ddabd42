"""The address rule: public addresses only, unless the owner has allowed the host.

A name is resolved once, and the connection goes to the very address that was judged.
"""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Network, ip_address

from agent.config import NetworkConfig
from agent.errors import Problem
from agent.language import tr
from agent.network import proxy_for
from agent.web.tunnels import Streams, connect, endpoint

CONNECT_SECONDS = 8  # for each address

_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")  # how mobile networks without IPv4 reach it


class NotPublic(Problem):
    pass


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast
    inner = (
        IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
    )
    return is_public(str(inner)) if inner else address in _UNICAST and address.is_global


def plainly_private(host: str) -> bool:
    """What can be told without a look-up, which would itself carry the name off the device."""
    try:
        return not is_public(host)
    except ValueError:
        return host.rpartition(".")[2] in ("localhost", "local")


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


@dataclass(frozen=True)
class AddressRule:
    network: NetworkConfig
    allowed: Collection[str] = ()  # hosts, and hosts with a port
    resolve: Callable[[str], Awaitable[list[str]]] = resolve
    connect: Callable[[str, int, str | None], Awaitable[Streams]] = connect

    def allows(self, host: str, port: int) -> bool:
        place = endpoint(host.lower(), port)
        return place in self.allowed or place.rpartition(":")[0] in self.allowed

    async def open(self, host: str, port: int) -> Streams:
        try:
            addresses = await self.resolve(host)
        except (OSError, UnicodeError):
            raise Problem(
                tr("The name {host} was not found. Check it, and the network.", host=host)
            ) from None
        if not self.allows(host, port) and not all(map(is_public, addresses)):
            raise NotPublic(tr("Refused: {host} is not a public address.", host=endpoint(host, port)))
        proxy = proxy_for(f"{'http' if port == 80 else 'https'}://{endpoint(host, port)}", self.network)
        reason = tr("it has no address")
        for address in addresses:
            try:
                async with asyncio.timeout(CONNECT_SECONDS):
                    return await self.connect(address, port, proxy if is_public(address) else None)
            except (OSError, EOFError) as error:
                reason = str(error) or tr("no answer in time")
        raise Problem(tr("{host} cannot be reached: {reason}.", host=endpoint(host, port), reason=reason))
