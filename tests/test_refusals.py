"""Past a limit, the real process refuses, within a cap on its memory, and then carries on."""

import io
import itertools
import json
import pkgutil
import re
import subprocess
import sys
import zipfile
import zlib
from dataclasses import dataclass

import pytest
from PIL import Image

from agent.tools.patch import MAX_FILES
from agent.tools.shell import MAX_COMMAND
from tests.harness import ROOT
from tests.standins import Reply, call
from tests.tasks import Task, read, reply_to, shell
from tests.test_mcp import use
from tests.test_receiving import pdf

MEMORY = 400_000_000  # bytes, for each process
DEEP = "[" * 100_000

# The constants behind the numbers in each row of the page's table, in their order there.
STATED = {
    "The config file": "lodger.config:MAX_BYTES",
    "A line piped to `lodger chat`": "lodger.commands.outside:MAX_INPUT_BYTES",
    "A model's answer": "agent.providers.provider:MAX_REPLY",
    "The rest of a provider's response": "agent.providers.provider:MAX_OVERHEAD",
    "Tool calls in one answer": "agent.providers.exchange:MAX_CALLS",
    "A tool call's arguments": "agent.providers.exchange:MAX_NESTING",
    "Messages for one answer": "bot.parts:MOST_MESSAGES",
    "A tool's result": "agent.steps.results:RESULT_LIMIT",
    "A command": "agent.tools.shell:MAX_COMMAND",
    "Checking a command": "agent.commands.syntax:MAX_WORDS agent.commands.syntax:MAX_DEPTH",
    "Paths in a command": "agent.tools.shell:MAX_PATHS agent.commands.readers:MOST_STEPS",
    "A patch": "agent.tools.patch:MAX_FILES",
    "A search": "agent.tools.places:SECONDS agent.tools.search:MAX_OUTPUT",
    "A picture": "agent.workers.images:MAX_PIXELS",
    "A PDF": "agent.received:PDF_SECONDS",
    "Pasted MCP servers": "agent.mcp.definitions:MAX_AT_ONCE",
    "An MCP server's result": "agent.mcp.client:MAX_MESSAGE_BYTES",
    "An MCP server's list of tools": "agent.mcp.client:MAX_PAGES",
    "A message from an outside agent": "agent.acp.connection:MAX_LINE_BYTES",
    "An answer from GitHub": "agent.github.account:MAX_BYTES",
    "A screen's description": "device.screen.outline:MAX_NODES device.screen.outline:MAX_DEPTH",
}


def test_the_page_states_the_limits_that_the_code_has():
    rows = re.findall(r"(?m)^\| (.+?) \| (.*\d.*?) \|.*\|$", (ROOT / "docs/limits.md").read_text())
    stated = {
        name: [
            int(number.replace(",", "")) * (10**6 if millions else 1)
            for number, millions in re.findall(r"(\d[\d,]*)( MB| million)?", limit)
        ]
        for name, limit in rows
    }
    assert stated == {name: [*map(pkgutil.resolve_name, names.split())] for name, names in STATED.items()}


@pytest.fixture
def lodger(lodger):
    lodger.program = ["prlimit", f"--data={MEMORY}", *lodger.program]
    return lodger.configure(agent={"mode": "full"})


def assert_carries_on(lodger):
    lodger.model.first(Reply("Still here."))
    assert reply_to(lodger, "still there?") == "Still here."
    assert "Traceback" not in lodger.output + (lodger.state / "lodger.log").read_text()


@dataclass
class Endless:
    piece: bytes
    status: int = 200
    gzip: bool = False

    def play(self, connection, request):
        headers = {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"}
        connection.send_head(self.status, headers | ({"Content-Encoding": "gzip"} if self.gzip else {}))
        packer = zlib.compressobj(wbits=31)
        for piece in itertools.repeat(self.piece * (500_000 // len(self.piece))):
            connection.send_chunk(packer.compress(piece) + packer.flush(2) if self.gzip else piece)


def event(**delta):
    return f"data: {json.dumps({'choices': [{'delta': delta}]})}\n\n".encode()


ENDLESS = {
    "reasoning": Endless(event(reasoning_content="hm " * 1000)),
    "line": Endless(b"data: x"),
    "event": Endless(b"data: " + b"x" * 99 + b"\n"),
    "error": Endless(b"x", status=500),
    "compressed line": Endless(b"x", gzip=True),
}


def test_a_response_that_never_ends_is_cut_off(lodger, model):
    lodger.start()
    for name, response in ENDLESS.items():
        model.first(response)
        assert "ran past" in reply_to(lodger, name), name
    assert_carries_on(lodger)


def test_an_answer_that_could_not_be_stored_is_asked_for_again(lodger, model):
    model.first(Reply(raw=f"data: {DEEP}\n\n".encode()), Reply(calls=[shell("touch x")] * 5000))
    assert_carries_on(lodger.start())
    assert not (lodger.workspace / "x").exists()


def test_oversized_tool_calls_are_refused_and_change_nothing(lodger):
    files = "".join(f"*** Add File: {number}\n+a\n" for number in range(MAX_FILES + 1))
    with (lodger.workspace / "huge").open("wb") as huge:
        huge.truncate(2 * MEMORY)
    (lodger.workspace / "text").write_text("a" * 5000 + "!\n")
    Image.new("1", (9000, 9000)).save(lodger.workspace / "large.png")
    Image.new("1", (14_000, 14_000)).save(lodger.workspace / "vast.png")
    before = set(lodger.workspace.iterdir())
    refusals = [
        (call("shell", raw='{"command": ' + "[" * 250 + "]" * 250 + "}"), "not valid JSON"),
        (call("shell", raw=DEEP), "not valid JSON"),
        (shell("touch " + "x" * MAX_COMMAND), f"{MAX_COMMAND:,} characters"),
        (call("apply_patch", patch=f"*** Begin Patch\n{files}*** End Patch"), f"{MAX_FILES} files"),
        (read("huge"), "20"),
        (call("view_image", path="large.png"), "pixels"),
        (call("view_image", path="vast.png"), "pixels"),
        (call("grep", pattern="(a+)+$", path="text"), "No "),
        (call("grep", pattern="(" * 5000 + ")" * 5000, path="text"), "Error"),
        (call("glob", pattern="{a,b}" * 40), "Error"),
        (shell(f"yes | head -c {2 * MEMORY}"), "cut"),
    ]
    results = Task(lodger.start(), *(each for each, _ in refusals)).results()
    assert [
        result[:200] for result, (_, why) in zip(results, refusals, strict=True) if why not in result
    ] == []
    assert set(lodger.workspace.iterdir()) == before
    assert_carries_on(lodger.restart())


def test_what_the_owner_sends_is_refused_past_its_limit(lodger, telegram):
    lodger.start()
    assert "not valid JSON" in reply_to(lodger, '/mcp add {"a":' + "[" * 4000)
    with zipfile.ZipFile(bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("bomb/SKILL.md", "Expands.")
        archive.writestr("bomb/zeros", bytes(50_000_000))
    (lodger.workspace / "bomb.zip").write_bytes(bomb.getvalue())
    assert "at most" in reply_to(lodger, "/skills install bomb.zip")
    assert_carries_on(lodger)


def test_a_flood_of_messages_all_reaches_the_model_in_order(lodger, telegram, model):
    for number in range(300):
        telegram.say(f"flood {number}.")
    lodger.start().settle()
    assert re.findall(r"flood (\d+)\.", "".join(model.requests[-1].user_texts)) == [*map(str, range(300))]
    assert_carries_on(lodger)


def test_endless_standard_input_is_refused(lodger):
    lodger.start()
    for command in ("notify", "ask", "chat"):
        ran = subprocess.run(
            ["sh", "-c", 'yes | tr -d "\\n" | "$@"', "sh", *lodger.program, command],
            env=lodger.env,
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert ran.returncode and "over 1 MB" in ran.stderr and "Traceback" not in ran.stderr, command
    assert_carries_on(lodger)


def test_an_absurd_config_file_is_refused_and_left_alone(lodger):
    for text, why in [("#" * 2_000_000, "bytes"), (f"a = {DEEP}", "nested"), (f"a = {'9' * 5000}", "TOML")]:
        lodger.config.write_text(text)
        ran = lodger.command("notify", "hello")
        assert ran.returncode and why in ran.stderr and "Traceback" not in ran.stderr
        assert lodger.config.read_text() == text


@pytest.mark.slow
def test_an_oversized_mcp_result_never_reaches_the_service(lodger):
    talkative = (
        "import pathlib, sys, json; from tests.standins import mcp_server as server\n"
        "server._use = lambda tool, arguments, folder: 'x' * arguments['size']\n"
        "for line in sys.stdin:\n"
        "    if reply := server.answer(json.loads(line), pathlib.Path()):\n"
        "        print(json.dumps(reply), flush=True)"
    )
    server = {"command": sys.executable, "args": ["-c", talkative], "env": {"PYTHONPATH": str(ROOT)}}
    lodger.configure(mcp={"notes": server}).start()
    assert "Ask for less" in use(lodger, "mcp__notes__say", size=21_000_000)
    assert use(lodger, "mcp__notes__say", size=3) == "xxx"
    assert_carries_on(lodger)


@pytest.mark.slow
def test_a_pdf_that_would_expand_past_the_memory_is_refused(lodger):
    pypdf = pytest.importorskip("pypdf")
    packer, writer = zlib.compressobj(1), pypdf.PdfWriter(clone_from=io.BytesIO(pdf("Hello")))
    packed = b"".join(packer.compress(b" " * 10**6) for _ in range(MEMORY // 10**6)) + packer.flush()
    contents = writer.pages[0]["/Contents"].get_object()
    contents[pypdf.generic.NameObject("/Filter")] = pypdf.generic.NameObject("/FlateDecode")
    contents._data = packed
    writer.write(lodger.workspace / "bomb.pdf")
    assert "not a whole PDF" in Task(lodger.start(), read("bomb.pdf")).result()
    assert_carries_on(lodger)
