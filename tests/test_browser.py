"""Real Chromium, driven from the chat."""

import asyncio
import os
import re
import shutil
from types import SimpleNamespace

import pytest

from agent.config import NetworkConfig
from agent.errors import Problem
from agent.web.addresses import AddressRule
from device.browser import keeper
from tests.harness import alive, descendants
from tests.standins import wait_for
from tests.websites import begin, decide, run, step, web  # noqa: F401

# ruff: noqa: F811

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")]

FORM = """<title>Guests</title><p hidden>Unseen</p><form method="post" action="/signed">
<label>Name <input name="name" value="old"></label><input type="password" name="pin" value="hunter22">
<label for="room">Room</label><select id="room" name="room"><option>Attic<option value="c">Cellar</select>
<div style="height: 3000px"></div><label><input type="checkbox" name="dog"> Dog</label>
<button>Submit</button></form><script>console.log("ready", 1)</script>"""


def on(tool, label, **arguments):
    """A step that takes its item's id from the outline, as a model does."""

    def reply(request):
        ids = re.findall(rf'(?m)^(?:[+~] )?(\w{{4}}) \w+ "{label}', "\n".join(request.results))
        return step(tool, id=ids[-1] if ids else "none", **arguments)

    return reply


def test_a_form_on_a_dev_server_is_filled_and_submitted_and_chromium_dies_with_lodger(lodger, model, web):
    web.inner.pages |= {"/": FORM, "/signed": "<h1>Welcome</h1>"}
    lodger.start(mode="auto")
    wait = begin(
        lodger,
        "Sign the book",
        step("browser_open", url=web.inner.at("127.0.0.1")),
        on("browser_type", "Name", text="Zoë 李"),
        on("browser_type", "Room", text="cellar"),
        step("browser_scroll"),
        on("browser_click", "Dog"),
        step("browser_console"),
        step("browser_screenshot"),
        on("browser_click", "Submit"),
    )
    decide(lodger, "It reaches 127.0.0.1", "Approve")
    decide(lodger, "Approve covers", "Approve")
    assert "Zoë 李" in decide(lodger, "may act in your name", "Approve")
    opened, typed, _, scrolled, ticked, console, _, submitted = wait()
    assert 'field "Name" = "old"' in opened and "hunter22" not in opened and "Unseen" not in opened
    assert '= "Zoë 李"' in typed and "Done" in scrolled and '"Dog" checked' in ticked
    assert "log: ready 1" in console and model.requests[-1].images[0].startswith(b"\x89PNG")
    assert '"Welcome"' in submitted
    posted = [request.body for request in web.inner.requests if request.method == "POST"]
    assert posted == [b"name=Zo%C3%AB+%E6%9D%8E&pin=hunter22&room=c&dog=on"]

    children = descendants(lodger.process.pid)
    assert len(children) > 1
    lodger.kill(tree=False)
    wait_for(lambda: not any(map(alive, children)), 30, "Chromium to end")


def test_a_public_page_reaches_nothing_private_and_paying_asks_even_in_full(lodger, web):
    inner = f"127.0.0.1:{web.inner.port}"
    web.site.pages |= {
        "/": f"""<img src="http://{inner}/i"><iframe src="{web.inner.at("lan.test")}"></iframe>
            <script>new WebSocket("ws://{inner}/w"); fetch("{web.inner.at("localhost")}")</script>
            <script>alert("Hi")</script>
            <form action="/paid"><input placeholder="Card"><button>Pay €20</button></form>
            <a href="/next" target="_blank">Onward</a>""",
        "/next": "<p>Second page",
        "/away": (302, b"", {"Location": f"http://{inner}/"}),
    }
    lodger.start(mode="full")
    wait = begin(
        lodger,
        "Shop",
        step("browser_open", url=web.site.at("shop.test")),
        step("browser_console"),
        on("browser_click", "Pay"),
        on("browser_type", "Card", text="4", enter=True),
        on("browser_click", "Onward"),
        step("browser_open", url=web.site.at("shop.test", "/away")),
        step("browser_open", url=f"file://{lodger.folder}/output"),
        step("browser_open", url="chrome://version"),
        step("browser_open", url="https://web.telegram.org/"),
    )
    decide(lodger, "Click", "Deny")
    decide(lodger, "press Enter", "Deny")
    _, console, _, _, second, redirected, outside, internal, telegram = wait()
    assert f"{inner} is not a public address" in console and "dismissed alert: Hi" in console
    assert "Second page" in second and "not a public address" in redirected
    assert "outside the workspace" in outside and "not an http" in internal and "Refused" in telegram
    assert web.inner.connections == 0 and not any("paid" in target for target in web.site.targets)


def test_a_workspace_page_sees_only_the_workspace_and_previews_arrive_as_pictures(lodger, telegram, web):
    (secret := lodger.folder / "secret.txt").write_text("far-away")
    (lodger.workspace / "link.txt").symlink_to(secret)
    (lodger.workspace / "app.js").write_text("document.write('From the script'); missing()")
    (lodger.workspace / "my page.html").write_text(
        f'<body><script src="app.js"></script><iframe src="link.txt"></iframe><iframe src="file://{secret}">'
    )
    web.inner.pages["/"] = "<h1>Dev</h1>"
    lodger.start(mode="auto")
    opening = step("browser_open", url="my page.html")
    [shown] = run(lodger, "Show it", opening)
    assert "From the script" in shown and "far-away" not in shown
    wait = begin(lodger, "Again, now marked", opening)
    decide(lodger, "run its scripts", "Deny")
    wait()

    telegram.say("/preview my page.html")
    assert telegram.wait("missing is not defined", timeout=60).is_photo
    telegram.say(f"/preview {web.inner.port}")
    photo = wait_for(lambda: [m for m in telegram.showing("http://localhost") if m.is_photo], 60)[0]
    assert photo.document.startswith(b"\x89PNG") and "/" in web.inner.targets


def test_a_long_page_is_outlined_and_one_that_is_too_deep_says_so(lodger, web):
    web.site.pages |= {"/long": "<h1>Index</h1>" + "<p>entry" * 21_000, "/deep": "<div>" * 400 + "Bottom"}
    lodger.start(mode="full")
    steps = (step("browser_open", url=web.site.at("shop.test", path)) for path in ("/long", "/deep"))
    long, deep = run(lodger, "Look", *steps)
    assert '"Index"' in long and "This page cannot be outlined" in deep


def test_an_idle_browser_closes(tmp_path, monkeypatch):
    monkeypatch.setattr(keeper, "IDLE_SECONDS", 1)
    agent = SimpleNamespace(
        journal=SimpleNamespace(path=tmp_path / "journal.db"),
        secrets=SimpleNamespace(
            child_environment=lambda: {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
        ),
        calls=SimpleNamespace(open=lambda _: []),
    )
    context = SimpleNamespace(agent=agent, chat=SimpleNamespace(id=1), call=SimpleNamespace(run_id=1))

    async def no_names(_):
        raise OSError

    async def use_and_leave():
        browser, before = keeper.Keeper(""), set(descendants(os.getpid()))
        async with browser.page(context, AddressRule(NetworkConfig(), resolve=no_names)):
            started = set(descendants(os.getpid())) - before
        assert started
        await asyncio.to_thread(wait_for, lambda: not any(map(alive, started)), 30, "Chromium to end")
        with pytest.raises(Problem, match="No page is open"):
            async with browser.page(context):
                pass

    asyncio.run(use_and_leave())
