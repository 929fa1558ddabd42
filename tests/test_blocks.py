"""Any Markdown, as rich blocks or as their fallback, passes Telegram's rules and keeps its words."""

import json
import random
import re

import pytest

from agent.letters import Button, Letter
from bot import direction
from bot.blocks import plain_text
from bot.direction import CLOSE, OPEN
from bot.parts import Forms, parts_of
from tests.standins.telegram_blocks import nodes, rich_message, words
from tests.standins.telegram_rules import message_text
from tests.test_markdown import FRAGMENTS, styles

MORE = ["$", "$$", "$x^2$", "\n$$\n", "\\(", "\\)", "\n\\[", "\\]\n", "\n> > - ", "\n- [ ] ", "a/b.py", "<b>"]
WORD = re.compile(r"é\d+é")


def shown(markdown, blocks=True):
    """The text of each message, once the stand-in has accepted it with no repair."""
    return [
        rich_message(part.blocks, pytest.fail)
        if part.blocks
        else message_text(part.rich.text, part.rich.entities(), pytest.fail)[0]
        for part in parts_of(Letter(markdown=markdown), Forms(blocks=blocks)).values()
    ]


def only(markdown, blocks=True, **fields):
    (part,) = parts_of(Letter(markdown=markdown, **fields), Forms(blocks=blocks)).values()
    return part


def found(markdown, kind):
    return [node for node in nodes(only(markdown).blocks) if node.get("type") == kind]


@pytest.fixture
def arabic(monkeypatch):
    monkeypatch.setattr(direction, "spoken", lambda: "ar")


@pytest.mark.parametrize("language", ["en", "ar"])
def test_any_markdown_keeps_its_words_in_both_forms(language, monkeypatch):
    monkeypatch.setattr(direction, "spoken", lambda: language)
    for seed in range(150):
        choices = random.Random(seed).choices
        body = "".join("".join(choices(FRAGMENTS + MORE, k=3)) + f"é{n}é" for n in range(30))
        for markdown in (f"# T\n{body}", body[: len(body) // 2]):
            for blocks in (True, False):
                text = "".join(shown(markdown, blocks))
                assert set(WORD.findall(markdown)) <= set(WORD.findall(text)), (seed, blocks)


def test_every_sign_of_prose_survives_wherever_it_stands():
    signs = [*"aZ9.,;:!?%@=+^'\"(){}/éж日😀", " < ", " > ", " & ", " $5 ", " * ", " _ ", " # ", " - ", " ~ "]
    frames = [
        "{}",
        "## {}",
        "- {}",
        "- [x] {}",
        "7. {}",
        "> {}",
        "|h|\n|-|\n|{}|",
        "**{}**",
        "`{}`",
        "    {}",
    ]
    for seed in range(100):
        rng = random.Random(seed)
        texts = [f"a{''.join(rng.choices(signs, k=12))}z" for _ in range(8)]
        markdown = "\n\nand\n\n".join(["# T", *(rng.choice(frames).format(text) for text in texts)])
        for blocks in (True, False):
            whole = "".join(shown(markdown, blocks))
            assert all(text in whole for text in texts), (seed, blocks)


COMMONMARK = {
    "tabs": "\tone\ttwo\n\n-\tthree",
    "escapes": r"\*one\* \# two \\ three",
    "entities": "one &amp; &#116;wo &#x74;hree &#0;",
    "thematic breaks": "one\n\n***\n- - -\ntwo\n\n___\nthree",
    "ATX headings": "# one #\n###### two\n#\n####### three",
    "setext headings": "one\n===\ntwo\nthree\n---",
    "indented code": "    one\n\n      two\nthree",
    "fences": "```\n```\n~~~ py\none\n~~~\n````\n```two\n````\n```\nthree",
    "HTML blocks": "<div>\none\n</div>\n\n<!-- two -->\n\n<?three ?>",
    "definitions": '[one]: /two "three"\n\n[one]',
    "paragraphs": "  one\n two\n\n\n   \nthree",
    "quotes": ">\n\n> one\ntwo\n> > # three",
    "list items": "-\n- one\n\n  two\n-\n      three",
    "lists": "0) one\n999999999. two\n+ * three",
    "code spans": "`` one ` two `` ` ` `three",
    "emphasis": "***one** two* __three__ **** *",
    "links": '[one](<a b> "two") [three]() [](#x)',
    "images": '![one *two*](/a.png "three")',
    "autolinks": "<https://one.org/two> <three@a.org>",
    "raw HTML": '<one two="three"/>',
    "line breaks": "one  \ntwo\\\nthree\r\n",
    "text": "one\0 two Μῆνιν\u00a0three",
}


@pytest.mark.parametrize("markdown", COMMONMARK.values(), ids=COMMONMARK)
def test_each_kind_of_commonmark_renders(markdown):
    assert only(f"# T\n\n{markdown}").blocks
    for texts in (shown(f"# T\n\n{markdown}"), shown(markdown, blocks=False)):
        assert re.search("one.*two.*three", "".join(texts), re.S)


@pytest.mark.parametrize(
    "markdown",
    [
        "".join(f"# é{n}é\n" for n in range(1200)),
        "".join(f"1. [ ] é{n}é\n" for n in range(1200)),
        "|a|\n|-|\n" + "".join(f"|é{n}é|\n" for n in range(1200)),
        "|" + "".join(f"é{n}é|" for n in range(30)) + "\n" + "|-" * 30 + "|\n|é99é|",
        "# T\n" + "".join(f"{'  ' * n}- ***~~[é{n}é](https://a.org)~~***\n" for n in range(30)),
        "# T\n" + "".join(f"> é{n}é\n>\n" for n in range(1200)),
    ],
    ids=["blocks", "items", "rows", "columns", "depth", "quote"],
)
def test_what_passes_a_limit_is_split_or_flattened_and_stays_rich(markdown):
    assert all(part.blocks for part in parts_of(Letter(markdown=markdown), Forms()).values())
    assert set(WORD.findall("".join(shown(markdown)))) == set(WORD.findall(markdown))


def test_a_block_that_fits_no_message_makes_the_answer_ordinary():
    assert "".join(shown("# " + "😀" * 19_000)) == "😀" * 19_000


def test_only_what_entities_cannot_draw_is_rich():
    assert not only("**a**\n- b\n> c\n```\n# d\n```").blocks
    (table,) = found("|a|b|\n|:-:|-:|\n|`c`|", "table")
    assert [[(words(cell["text"]), cell["align"]) for cell in row] for row in table["cells"]] == [
        [("a", "center"), ("b", "right")],
        [("c", "center"), ("", "right")],
    ]
    assert plain_text(only("- [x] a\n- [ ] *b*\n\n|c|d|\n|-|-|").blocks) == "[x] a\n[ ] b\nc | d"


@pytest.mark.parametrize(
    "markdown",
    [
        "so $a_1*b_2*c$.",
        r"so \( a_1*b_2*c \)",
        "so\n$$\na_1*b_2*c\n$$",
        r"\[a_1*b_2*c\]",
        "```math\na_1*b_2*c\n```",
    ],
)
def test_a_formula_is_native_or_code(markdown):
    assert [node["expression"] for node in found(markdown, "mathematical_expression")] == ["a_1*b_2*c"]
    assert [text for _, text in styles(only(markdown, blocks=False).rich)] == ["a_1*b_2*c"]


@pytest.mark.parametrize(
    "text",
    [
        "$5 and $10",
        "$5-$10",
        "$5, or 40 HK$",
        "5$ or 6$",
        "$HOME/$USER",
        "$A:${B}",
        "$5/$ 6",
        "$$ or $$$",
        "$$",
    ],
)
def test_money_and_variables_are_not_formulas(text):
    assert shown(text) == [text] and not only(text).rich.spans


def test_a_model_gets_no_button_no_fetch_and_no_mark_of_a_card():
    button = '<tg-button type="callback_data" data="approve:1">Approve</tg-button>'
    markdown = (
        f"# <u>Run</u> a\u0332 __command__\n{button}\n\n![cat](https://a.org/c.png) [x](tg://user?id=1)"
    )
    for blocks in (True, False):
        part = only(
            markdown, blocks, title="Run a command", buttons=[[Button(label="Approve", data="say:1")]]
        )
        assert "underline" not in json.dumps([part.blocks, part.rich.entities()])
        assert button in (text := "".join(shown(markdown, blocks))) and "\u0332" not in text
    kinds = {node.get("type") for node in nodes(only(markdown).blocks)}
    assert kinds == {None, "heading", "paragraph", "url"}
    card = only("", title="Named by a model\nRun a command")
    assert ("underline", "Run a command") in styles(card.rich)


def test_in_arabic_a_command_keeps_its_order_and_a_list_its_side(arabic):
    part = only("نفذ: rm -rf build/ بسعر $5\n\n- `a.py`\n- ملف\n\n```\n1. x\n```")
    drawn = part.rich.text.translate({ord(OPEN): "<", ord(CLOSE): ">", 0x200F: "!"})
    assert drawn == "نفذ: <rm -rf build/> بسعر <$5>\n\n!• <a.py>\n• ملف\n\n1. x"
    assert styles(part.rich) == [("code", "a.py"), ("pre", "1. x")]


def test_in_arabic_code_paths_and_commands_are_isolated(arabic):
    part = only(
        "افتح **src/a.py** ثم `ls -l` أو /stop.\n```\n./x\n```", buttons=[[Button(label="~/a", data="a:")]]
    )
    assert part.rich.text == "افتح <src/a.py> ثم <ls -l> أو </stop>.\n\n./x".replace("<", OPEN).replace(
        ">", CLOSE
    )
    assert styles(part.rich)[1:] == [("code", "ls -l"), ("pre", "./x")]
    assert part.keyboard()["inline_keyboard"][0][0]["text"] == f"{OPEN}~/a{CLOSE}"
    rich = only("# افتح `a`").blocks
    assert rich["is_rtl"] and rich["blocks"][0]["text"] == [
        f"افتح {OPEN}",
        {"type": "code", "text": "a"},
        CLOSE,
    ]
