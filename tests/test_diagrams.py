"""Mermaid and pages in real Chromium."""

import io
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from tests.standins import wait_for
from tests.standins.web import Site
from tests.websites import run, step

TARBALL = os.environ.get("MERMAID_TARBALL")  # what `npm pack` gives for the version in web.mermaid_url
needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")


@pytest.fixture
def site(lodger):
    with Site() as site:
        lodger.configure(web={"mermaid_url": site.at("127.0.0.1", "/m.tgz")})
        yield site


@needs_chromium
@pytest.mark.slow
@pytest.mark.skipif(not TARBALL, reason="needs MERMAID_TARBALL")
def test_a_block_becomes_a_picture_despite_a_kill_with_one_sound_and_no_network(
    lodger, telegram, model, site
):
    site.pages["/m.tgz"] = (200, Path(TARBALL).read_bytes(), {})
    outside = site.at("127.0.0.1", "/picture")
    flow = f'graph TD\n  A["); </script> 你好"] --> B["<img src=\'{outside}\'>"]'
    model.on("Draw", f"Here:\n\n~~~Mermaid\n{flow}\n~~~\n\n```mermaid\nnot a diagram\n```\n[[next: More]]")
    model.on("Again", "- One\n\n  ```mermaid\n  sequenceDiagram\n  A->>B: Hi\n  ```")
    lodger.start()
    telegram.say("Draw")
    answer = telegram.wait("Here:", button="More")
    wait_for(lambda: [*(lodger.state / "mermaid").glob("*.js")])
    lodger.restart()
    telegram.wait("stays as code", timeout=90)
    lodger.settle()
    (photo,) = [each for each in telegram.messages if each.is_photo]
    assert len(Image.open(io.BytesIO(photo.document)).getcolors(10**6)) > 10
    assert "Diagram 1" in answer.text and "graph TD" not in answer.text and "not a diagram" in answer.text
    assert telegram.showing("graph TD")
    assert answer.labels == ["↪ More"] and sum(not each.silent for each in telegram.messages) <= 1

    telegram.say("Again")
    wait_for(lambda: sum(each.is_photo for each in telegram.messages) == 2, 90)
    assert site.targets == ["/m.tgz"]


@needs_chromium
def test_a_block_stays_as_code_if_the_script_is_not_the_pinned_one_or_there_is_no_browser(
    lodger, telegram, model, site
):
    model.on("Draw", "```mermaid\ngraph TD; A-->B\n```")
    lodger.start()
    for cause in ("could not be fetched", "not the expected Mermaid"):
        telegram.say("Draw")
        assert "graph TD; A-->B" in telegram.wait(cause).text
        site.pages["/m.tgz"] = "Something else"
    lodger.settle()
    assert len(telegram.messages) == 2 and not (lodger.state / "mermaid").exists()

    lodger.configure(web={"browser": "no-such-browser"}).restart()
    telegram.say("Draw")
    lodger.settle()
    assert telegram.messages[-1].text == "graph TD; A-->B" and len(site.targets) == 2


@needs_chromium
@pytest.mark.slow
def test_a_page_runs_its_scripts_but_can_neither_load_from_nor_go_to_another_address(lodger, telegram, site):
    url = site.at("127.0.0.1", "/out")
    page = f"""</iframe><link rel="stylesheet" href="{url}"><img src="{url}"><iframe src="{url}"></iframe>
    <script>console.log("It " + "ran"); fetch("{url}");
    try {{ top.location = "{url}" }} catch {{}}; setTimeout(() => location = "{url}", 50)</script>"""
    lodger.start()
    run(lodger, "A page", step("write_page", name="leaky", html=page))
    (file := lodger.folder / "page.html").write_bytes(
        next(m.document for m in telegram.messages if m.filename)
    )
    flags = (
        "--headless",
        "--no-sandbox",
        "--enable-logging=stderr",
        "--virtual-time-budget=3000",
        "--dump-dom",
    )
    sealed = (
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        f"--user-data-dir={lodger.folder}/c",
    )
    shown = subprocess.run(
        ["chromium", *flags, *sealed, file.as_uri()], capture_output=True, text=True, timeout=90
    )
    assert "It ran" in shown.stderr and "frame-src" in shown.stderr and site.targets == []
