"""A connection to a numeric address, direct or through the owner's proxy, which is never given a name."""

import asyncio
import base64
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

SOCKS_IPV4, SOCKS_NAME, SOCKS_IPV6 = 1, 3, 4
_PORTS = {"http": 80, "https": 443}


def endpoint(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


async def connect(address: str, port: int, proxy: str | None) -> Streams:
    if not proxy:
        return await asyncio.open_connection(address, port)
    via = urlsplit(proxy)
    login = [unquote(part or "").encode() for part in (via.username, via.password)] if via.username else []
    streams = await asyncio.open_connection(
        via.hostname, via.port or _PORTS.get(via.scheme, 1080), ssl=via.scheme == "https" or None
    )
    try:
        await (_http if via.scheme in _PORTS else _socks)(streams, address, port, login)
    except BaseException:
        streams[1].close()
        raise
    return streams


async def read_socks_target(reader: asyncio.StreamReader) -> tuple[int, str, int]:
    """A request and its reply have one shape: a command or a status, a host and a port."""
    _, code, _, kind = await reader.readexactly(4)
    if kind == SOCKS_NAME:
        host = (await reader.readexactly(ord(await reader.readexactly(1)))).decode(errors="replace")
    else:
        host = str(ip_address(await reader.readexactly(4 if kind == SOCKS_IPV4 else 16)))
    return code, host, int.from_bytes(await reader.readexactly(2))


async def _http(streams: Streams, address: str, port: int, login: list[bytes]) -> None:
    reader, writer = streams
    target = endpoint(address, port)
    proof = f"Proxy-Authorization: Basic {base64.b64encode(b':'.join(login)).decode()}\r\n" * bool(login)
    writer.write(f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{proof}\r\n".encode())
    status = (await reader.readuntil(b"\r\n\r\n"))[9:12].decode(errors="replace")
    if status != "200":
        raise ConnectionError(f"the proxy answered {status}")


async def _socks(streams: Streams, address: str, port: int, login: list[bytes]) -> None:
    reader, writer = streams
    method = 2 if login else 0
    writer.write(bytes([5, 1, method]))
    if await reader.readexactly(2) != bytes([5, method]):
        raise ConnectionError("the SOCKS proxy wants another kind of login")
    if login:
        writer.write(b"\1" + b"".join(bytes([len(part)]) + part for part in login))
        if (await reader.readexactly(2))[1]:
            raise ConnectionError("the SOCKS proxy refused the login")
    kind = SOCKS_IPV6 if ":" in address else SOCKS_IPV4
    writer.write(bytes([5, 1, 0, kind]) + ip_address(address).packed + port.to_bytes(2))
    if (await read_socks_target(reader))[0]:
        raise ConnectionError("the SOCKS proxy could not connect")
