"""One HTTP exchange under the address rule, with limits on its time, redirects and size."""

import asyncio
import zlib
from collections.abc import Mapping

import httpx

from agent.errors import Problem
from agent.language import tr
from agent.network import tls
from agent.web.addresses import AddressRule
from agent.web.sieve import Sieve

SECONDS = 90
MOST_REDIRECTS = 10
LONGEST_URL = 4000
MAX_BYTES, MAX_PDF_BYTES = 5_000_000, 20_000_000

HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; lodger)", "Accept-Encoding": "gzip"}


def parse(text: str) -> httpx.URL:
    text = text.strip()
    try:
        url = httpx.URL(text if "://" in text else f"https://{text}")
        valid = url.scheme in ("http", "https") and url.host and 0 < port_of(url) < 65536
    except (httpx.InvalidURL, UnicodeError):
        valid = False
    if not valid or len(text) > LONGEST_URL:
        raise Problem(
            tr("That is not an http or https address of at most {limit:,} characters.", limit=LONGEST_URL)
        )
    if url.userinfo:  # It makes one host look like another.
        raise Problem(tr("An address may not hold a user name or a password."))
    return url


def host_of(url: httpx.URL) -> str:
    """In ASCII, as it is looked up, so that no name can pass for another."""
    return url.raw_host.decode().lower()


def port_of(url: httpx.URL) -> int:
    return url.port if url.port is not None else 443 if url.scheme == "https" else 80


async def exchange(
    rule: AddressRule,
    url: httpx.URL,
    method: str = "GET",
    headers: Mapping[str, str] | None = None,
    body: str | None = None,
) -> tuple[httpx.Response, bytes]:
    """Only a plain GET follows redirects: what else was sent was meant for one host."""
    follows = method == "GET" and not headers and body is None
    async with Sieve(rule) as sieve:
        client = httpx.AsyncClient(
            proxy=sieve.url, verify=tls(), trust_env=False, timeout=None, headers=HEADERS
        )
        try:
            async with client, asyncio.timeout(SECONDS):
                for _ in range(MOST_REDIRECTS + 1):
                    async with client.stream(method, url, headers=headers, content=body) as response:
                        if not (follows and response.next_request):
                            return response, await body_of(response)
                        url = parse(str(response.next_request.url))
        except TimeoutError:
            raise Problem(f"{host_of(url)} did not finish answering in {SECONDS} s.") from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            failure = Problem(f"The request to {host_of(url)} failed: {str(error) or 'it hung up'}")
            raise next(iter(sieve.failures.values()), failure) from None
    raise Problem(f"That address redirects more than {MOST_REDIRECTS} times.")


async def body_of(response: httpx.Response) -> bytes:
    """httpx would inflate each piece whole, however large it turned out."""
    encoding = response.headers.get("Content-Encoding", "").lower()
    if encoding not in ("", "identity", "gzip", "x-gzip", "deflate"):
        raise Problem("The answer is compressed in a way that was not asked for.")
    inflater = None if encoding in ("", "identity") else zlib.decompressobj(zlib.MAX_WBITS | 32)
    body, received = bytearray(), 0
    async for piece in response.aiter_raw():
        received += len(piece)
        try:
            body += inflater.decompress(piece, MAX_PDF_BYTES + 1 - len(body)) if inflater else piece
        except zlib.error:
            raise Problem("The answer's compression is damaged.") from None
        limit = MAX_PDF_BYTES if is_pdf(bytes(body[:5])) else MAX_BYTES
        if max(len(body), received) > limit:
            raise Problem(f"The answer is larger than {limit // 1_000_000} MB, so it was not read.")
    return bytes(body)


def is_pdf(content: bytes) -> bool:
    return content.startswith(b"%PDF-")
