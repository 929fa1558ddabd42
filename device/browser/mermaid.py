"""Mermaid's script, which is fetched on first use, and a diagram drawn with it."""

import asyncio
import hashlib
import io
import json
import tarfile
from pathlib import Path

import httpx

from agent.config import NetworkConfig
from agent.errors import Problem
from agent.files import save
from agent.language import tr
from agent.network import transport
from device.browser.page import Page

# Of the tarball of @mermaid-js/tiny that `WebConfig.mermaid_url` names.
SHA256 = "3cdf7c097d6c27ff134023e2ee41289663f35382a1b5591295d82df43bcce97b"
MOST_BYTES, SECONDS = 2_000_000, 60
LONGEST_SIDE, SHARPEST = 2560, 3  # Telegram shrinks a photo that is larger.

_SETTINGS = {"startOnLoad": False, "securityLevel": "strict", "htmlLabels": False, "layout": "dagre"}
_SETUP = """
document.write(`<!doctype html><meta http-equiv="Content-Security-Policy"
    content="default-src 'none'; style-src 'unsafe-inline'"><body style="margin: 0">`);
document.close();
async function draw(source) {
    document.body.replaceChildren();
    const frame = document.createElement("div");
    try {
        frame.innerHTML = (await mermaid.render("diagram", source)).svg;
    } catch {
        return null;
    }
    document.body.replaceChildren(frame);
    const svg = frame.firstElementChild, {width, height} = svg.viewBox.baseVal;
    svg.style = `width: ${width}px; height: ${height}px; flex: none`;
    // Telegram takes no photo that is a thin strip.
    frame.style = `display: flex; align-items: center; justify-content: center;
        width: ${Math.max(width, height / 8) + 32}px; height: ${Math.max(height, width / 8) + 32}px`;
    return width && height ? [frame.offsetWidth, frame.offsetHeight] : null;
}
"""


async def script(folder: Path, url: str, network: NetworkConfig) -> str:
    if not (cached := folder / f"{SHA256[:16]}.js").exists():
        await asyncio.to_thread(_unpack, await _download(url, network), cached)
    return await asyncio.to_thread(cached.read_text, "utf-8")


async def _download(url: str, network: NetworkConfig) -> bytes:
    client, body = httpx.AsyncClient(transport=transport(url, network), timeout=None), b""
    try:
        async with (
            asyncio.timeout(SECONDS),
            client,
            client.stream("GET", url, follow_redirects=True) as reply,
        ):
            async for piece in reply.raise_for_status().aiter_bytes():
                if len(body := body + piece) > MOST_BYTES:
                    break
    except (httpx.HTTPError, TimeoutError):
        raise Problem(tr("Mermaid could not be fetched. Check the network and web.mermaid_url.")) from None
    if hashlib.sha256(body).hexdigest() != SHA256:
        raise Problem(tr("The file at web.mermaid_url is not the expected Mermaid, so it was not used."))
    return body


def _unpack(tarball: bytes, path: Path) -> None:
    with tarfile.open(fileobj=io.BytesIO(tarball)) as archive:
        member = archive.extractfile("package/dist/mermaid.tiny.js")
        assert member
        save(path, member.read())


async def load(page: Page, script: str) -> None:
    # What `secure` names, no directive in a diagram can change.
    settings = {**_SETTINGS, "secure": ["secure", "maxTextSize", "maxEdges", "dompurifyConfig", *_SETTINGS]}
    settings["gantt"] = {"useWidth": 640}  # It would take the window's.
    await page.run(_SETUP)
    await page.run(f"{script};mermaid.initialize({json.dumps(settings)})")


async def picture(page: Page, source: str) -> bytes | None:
    """None if it does not parse."""
    if not (size := await page.run(f"draw({json.dumps(source)})")):
        return None
    width, height = size
    clip = {
        "x": 0,
        "y": 0,
        "width": width,
        "height": height,
        "scale": min(SHARPEST, LONGEST_SIDE / max(size)),
    }
    return await page.picture(clip=clip, captureBeyondViewport=True)
