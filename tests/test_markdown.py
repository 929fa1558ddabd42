"""Markdown reaches Telegram whole: rendered, split, and accepted without repairs."""

import random
import re

import pytest

from bot import markdown as renderer
from bot.rich import Rich, utf16_length, visible
from bot.split import INDENT_GUARD, split
from tests.standins.telegram_rules import message_text


def render(markdown):
    return renderer.render(renderer.parse(markdown))


def styles(rich):
    return [(span.kind, rich.text[span.start : span.end]) for span in rich.spans]


def ink(text):
    return "".join(text.replace(INDENT_GUARD, "").split())


def deliver(rich, limit=4000):
    """Split `rich`, and check that Telegram shows every part unchanged and that none is missing."""
    parts = split(rich, limit)
    for part in parts:
        text, entities = message_text(part.text, part.entities(), pytest.fail)
        assert text == part.text
        assert all(entity in entities for entity in part.entities())
        assert utf16_length(text) <= limit
    assert "".join(ink(part.text) for part in parts) == ink(rich.text)
    return parts


def test_entities_count_utf16_units():
    rich = Rich.join("😀", [Rich("a"), Rich(), Rich.styled("b😀", "pre", "sh")])
    assert rich.text == "a😀b😀"
    assert rich.entities() == [{"type": "pre", "offset": 3, "length": 3, "language": "sh"}]
    assert len({rich, Rich(rich.text, rich.spans)}) == 1


def test_styled_text_is_cleaned_before_it_is_measured():
    rich = Rich.styled("a\tb\r\n\x1b\u202e\ud800a\u030a", "code")
    assert styles(rich) == [("code", "a   b\n \ufffdå")]
    assert Rich.styled("\r", "bold") == Rich()


def test_visible_leaves_ordinary_text():
    text = "ls  -l\nпривет 日本語 مرحبا नमस्ते e\u0301 😀 ‹oui›"
    assert visible(text) == text


@pytest.mark.parametrize(
    "char", "\r\0\x7f\x85\xa0\xad\u030a\u0333\u200b\u2028\u202e\u3164\ufe0f\ud800⇥", ids=ord
)
def test_visible_names_what_cannot_be_seen(char):
    assert visible(f"a\t{char}") == f"a⇥‹U+{ord(char):04X}›"


def test_visible_tells_a_stand_in_from_its_imitation():
    assert visible(visible("\r")) != visible("\r")


@pytest.mark.parametrize(
    "text",
    [
        "a < b & c",
        "my_file_name, __init__.py and pkg/_private_/x",
        "https://example.com/_a_/*b*/~~c~~?d=1&copy;e",
        "2*3*4 and x**2 + y**2 and (a)*b*c",
        "*.py,*.js and src/**/a or lib/**/b",
        r"C:\_me\.config\*.txt and \\server\share\_x and .\.venv",
        "C:\\temp\\\nnext",
        r"s/\(x\)/ and \d+\.\d+",
        "<div class='a'>std::vector<std::string></div> <!-- note -->",
        "[unused]: https://example.com 'title'",
        "handlers[name](event)",
        "**half [way](https://exa",
    ],
)
def test_literal_text_is_left_alone(text):
    assert render(text) == Rich(text)


@pytest.mark.parametrize(
    ("markdown", "text", "expected"),
    [
        ("# Title\ntext", "Title\n\ntext", [("bold", "Title")]),
        ("**a *b*** ~~c~~", "a b c", [("bold", "a b"), ("italic", "b"), ("strikethrough", "c")]),
        ("**a `b` c**", "a b c", [("bold", "a "), ("code", "b"), ("bold", " c")]),
        ("**https://a.org/x_y**", "https://a.org/x_y", [("bold", "https://a.org/x_y")]),
        ("**/start** or **A**pp", "/start or App", [("bold", "/start"), ("bold", "A")]),
        (r"my\_file \*a\* &lt;", "my_file *a* <", []),
        ("- a\n  - b\n- [x] c\n- [ ] *d*", "• a\n    ◦ b\n☑ c\n☐ d", [("italic", "d")]),
        ("1. a\n1. b\n7. c", "1. a\n2. b\n7. c", []),
        ("- ```\n  x\n  ```", "•\nx", [("pre", "x")]),
        ("> a\n> > `b`", "a\n\nb", [("blockquote", "a\n\nb"), ("code", "b")]),
        ("a\n\n---", "a\n\n────────────", []),
        ("```py\n\tx", "    x", [("pre", "    x")]),
        ("~~~done", "done", []),
        ("```py title=a\nx\n```", "py title=a\nx", [("pre", "x")]),
        ("[`a`](https://a.org 'tip')", "a (tip)", [("text_link", "a")]),
        ("![cat](https://a.org/c.png)", "cat", [("text_link", "cat")]),
        (
            "[![ci](https://b.org)](https://a.org)",
            "ci (https://b.org)",
            [("text_link", "ci (https://b.org)")],
        ),
        ("![](https://a.org)", "https://a.org", []),
    ],
)
def test_formatting(markdown, text, expected):
    rich = render(markdown)
    assert (rich.text, styles(rich)) == (text, expected)
    deliver(rich)


@pytest.mark.parametrize("url", ["main.py", "http://localhost:8000", "file:///é", "http://a.org:99999"])
def test_an_address_that_cannot_be_a_link_is_shown(url):
    assert render(f"[here]({url})") == Rich(f"here ({url})")


@pytest.mark.parametrize("nesting", ["> ", "- ", "1. > ", "[", "![", "*a "])
def test_deep_nesting_loses_nothing(nesting):
    assert re.search("deep.*after", render(f"{nesting * 1200}deep{' b*' * 1200}\n\nafter").text, re.DOTALL)


def test_a_narrow_table_is_a_grid():
    rich = render("| a | n |\n|---|--:|\n| 日本 | 1 | x |\n| `b|c` | 22 |")
    assert styles(rich) == [("pre", "a      n\n----  --  -\n日本   1  x\nb|c   22")]


def test_a_wide_table_is_a_record_for_each_row():
    rich = render(f"| a | b |\n|---|---|\n| {'日' * 20} | 1 | surplus |\n| c\\|d | 2 |")
    assert rich.text == f"a: {'日' * 20}\nb: 1\nsurplus\n\na: c|d\nb: 2"


def test_a_table_keeps_its_links():
    rich = render("| [a](https://a.org) |\n|---|\n| [b](https://b.org) |")
    assert [span.value for span in rich.spans if span.value] == ["https://a.org", "https://b.org"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        (" \n\u200b", []),
        ("aaaa\n\nb\nc ddddd", ["aaaa", "b\nc ddddd"]),
        ("aaaa\nb c ddddd", ["aaaa", "b c ddddd"]),
        ("aaaa bbbbb c", ["aaaa bbbbb", "c"]),
        ("a" + "😀" * 6, ["a😀😀😀😀", "😀😀"]),
    ],
)
def test_where_text_is_cut(text, expected):
    assert [part.text for part in split(Rich(text), 10)] == expected


def test_code_stays_code_and_stays_indented():
    code = "    x = 1\n" * 500 + "y" * 5000
    parts = deliver(render(f"```python\n{code}\n```"))
    assert all([(span.kind, span.value) for span in part.spans] == [("pre", "python")] for part in parts)
    first, second, third, *rest = (styles(part)[0][1] for part in parts)
    assert "\n".join([first, second, third + "".join(rest)]) == code


@pytest.mark.parametrize("markdown", ["`a` ", f"[a](https://a.org/{'x' * 900}) "], ids=["count", "size"])
def test_entities_are_spread_over_parts(markdown):
    assert sum(len(part.spans) for part in deliver(render(markdown * 250))) == 250


FRAGMENTS = [
    *("*", "**", "_", "__", "~~", "`", "\\", "[", "![", "]", "](x)", "](https://a.org)", "<", "&", "|"),
    *("\n", "\n\n", "\n# ", "\n> ", "\n- ", "\n  - ", "\n- [x] ", "\n1. ", "\n```\n", "\n    ", "\n---\n"),
    *("\n\n|a|b|\n|-|-|\n|", " ", " ", " ", "\t", "\r", "\x1b", "\u202e", "\ud800", "&#9;", "😀", "日本"),
]


def random_markdown(seed):
    """Jumbled markup between numbered words."""
    choices = random.Random(seed).choices
    return "".join("".join(choices(FRAGMENTS, k=3)) + f"é{n}é" for n in range(30))


@pytest.mark.parametrize("seed", range(60))
def test_any_markdown_arrives_whole(seed):
    markdown = random_markdown(seed)
    for written in (markdown, markdown[: len(markdown) // 2]):
        rich = render(written)
        assert set(re.findall(r"é\d+é", written)) <= set(re.findall(r"é\d+é", rich.text))
        deliver(rich)
        deliver(rich, limit=20 + seed)


@pytest.mark.parametrize("seed", range(20))
def test_appending_changes_only_the_last_part(seed):
    rich = render(random_markdown(seed))
    final = split(rich, 40)
    for length in range(0, len(rich.text), 7):
        settled = split(Rich(rich.text[:length], rich.spans), 40)[:-1]
        assert settled == final[: len(settled)]
