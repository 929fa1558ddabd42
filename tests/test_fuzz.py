"""The first seeds of each fuzzer, and the smallest case of each fault that they found."""

import re
import shutil
from collections import Counter

import pytest

from agent.commands import classify
from agent.commands.risks import UNCHECKABLE
from agent.commands.syntax import MAX_WORDS
from agent.letters import Letter
from agent.mcp import definitions
from agent.providers.sse import EventReader
from agent.tools.patch import patched
from agent.tools.patch_formats import parse
from bot.parts import MOST_MESSAGES, Forms, parts_of
from device.screen import outline
from scripts.prove import fuzz
from tests.test_outline import node, page

SEEDS = {"commands": 3, "patches": 15, "streams": 15, "markdown": 30, "screens": 200}


@pytest.mark.slow
@pytest.mark.parametrize("name", fuzz.FUZZERS)
def test_a_parser_satisfies_its_oracles(name):
    if name == "commands" and not shutil.which("strace"):
        pytest.skip("needs strace")
    counts = Counter()
    for seed in range(SEEDS[name]):
        fuzz.check(name, seed, counts)
    assert counts and all(counts.values())


def test_the_folders_that_a_wildcard_lists_count_as_read():
    assert classify("ls -d ../*/../work").parts[0].paths == ("../*/../work", "../")
    assert classify("cd a && cat */x*").parts[1].paths == ("a/*/x*", "a/*/")


def test_a_time_zone_that_is_a_path_is_not_read_unasked():
    assert classify("""date -d 'TZ="America/New_York" 9:00'""").parts[0].reads_only
    for zone in ("/a/secret", "../secret", ":secret", "Asia/../../secret"):
        assert not classify(f"""date --date='TZ="{zone}" 9:00'""").parts[0].reads_only


def test_a_command_of_too_many_words_asks_but_a_long_document_does_not():
    assert classify("true;" * MAX_WORDS).understood
    assert classify("true;" * MAX_WORDS + "true").risk == UNCHECKABLE
    assert classify("cat > f <<'END'\n" + "word\n" * 2 * MAX_WORDS + "END").risk is None


@pytest.mark.parametrize("row", ["a", "|" * 22])
def test_a_table_that_would_flood_the_chat_comes_as_a_file(row):
    table = f"{'h' * 80}|" * 21 + "\n" + "-|" * 21 + f"\n{row}" * (16_000 // (len(row) + 1))
    file, *texts = parts_of(Letter(markdown=table), Forms(blocks=False)).values()
    assert file.file == table.encode() and len(texts) <= MOST_MESSAGES


def test_a_hunk_with_an_absurd_line_number_is_placed_by_its_lines():
    (file,) = parse(f"--- f\n+++ f\n@@ -{'9' * 5000} +1 @@\n-b\n+c\n")
    assert patched("a\nb\n", file.hunks) == "a\nc\n"


def test_events_may_follow_a_byte_order_mark_and_end_in_any_way():
    data, reader = b"\xef\xbb\xbfdata: a\r\ndata: b\r\n\r\ndata: c\r\rdata: d\n\n", EventReader()
    assert [event for byte in data for event in reader.feed(bytes([byte]))] == ["a\nb", "c", "d"]


def test_no_line_break_in_an_apps_text_starts_a_line_of_the_outline():
    (line,) = page(node("a\u2028b\x85c\u2029d")).lines
    assert line.splitlines() == [line]


def test_text_inside_a_control_of_no_size_still_shows():
    sizeless = f'<node clickable="true">{node("Total")}</node>'
    assert page(node(children=node("Row") + sizeless, clickable="true")).shows("Total")


def test_a_dump_is_read_up_to_its_limits_and_refused_past_them():
    def nested(levels):
        return "<node>" * levels + node("OK", clickable="true") + "</node>" * levels

    assert page(nested(outline.MAX_DEPTH - 2)).shows("OK")
    assert len({item.id for item in page(node("twin") * 5000).items}) == 5000
    with pytest.raises(ValueError, match="levels"):
        page(nested(outline.MAX_DEPTH - 1))
    with pytest.raises(ValueError, match="elements"):
        page("<node/>" * outline.MAX_NODES)


def test_lines_of_spaces_after_a_patch_are_not_its_context():
    (file,) = parse("--- f\n+++ f\n@@ -1 +1 @@\n-a\n+b\n   \n\t\n")
    assert patched("a\nc\n", file.hunks) == "b\nc\n"


def test_pasted_server_json_may_have_comments_and_trailing_commas():
    pasted = """// .vscode/mcp.json
    {"servers": { /* mine */ "a": {"command": "x", "args": ["https://a.org/*,]*/",], // "why"
    },},}"""
    assert definitions.parse(pasted)["a"].args == ["https://a.org/*,]*/"]


@pytest.mark.parametrize("lines", [3, 200])
def test_a_quote_with_lazy_lines_loses_none_of_them(lines):
    for line in ("w{}\n", "w{}\n> ", "w{}\n> > - \n"):
        markdown = "> " + "".join(map(line.format, range(lines)))
        shown = " ".join(part.rich.text for part in parts_of(Letter(markdown=markdown), Forms()).values())
        assert re.findall(r"w\d+", shown) == [f"w{number}" for number in range(lines)]
