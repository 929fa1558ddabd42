"""Rules for markdown-it that find LaTeX, and leave prices and shell variables alone."""

import re

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from bot.markdown import MATH

MAX_LINES = 40  # Every search for a closing mark is bounded, which keeps parsing linear.
CLOSERS = {"$$": "$$", "\\[": "\\]"}

_INLINE = re.compile(
    r"""
      (?<![A-Za-z0-9$]) \$\$ (?P<wide>[^$`\n]{1,400}) \$\$ (?!\$)
    | (?<![A-Za-z0-9$]) \$ (?![\s,.;:)/]) (?P<dollars>[^$`\n]{1,400}) (?<![\s\\(/:=,"*~-]) \$
      (?![A-Za-z0-9_$({])                               # $5-$10, $HOME/$USER
    | (?<![A-Za-z0-9/\\^]) \\\( (?P<round>(?:(?!\\[()])[^`\n]){1,400}) \\\)
    """,
    re.VERBOSE,
)
_PRICE = re.compile(r"[\d.,]+[^\\^_=]*\s[^\W\d_]{2}[^\\^_=]*")  # $5 or 40 HK$
_FORMULA = re.compile(r"^\s|[\\^_=+]")  # \[1\] is only a pair of escaped brackets.


def inline_rule(state: StateInline, silent: bool) -> bool:
    match = state.src[state.pos] in "$\\" and _INLINE.match(state.src, state.pos, state.posMax)
    if not match or _PRICE.fullmatch(match["dollars"] or ""):
        return False
    if not (formula := (match["wide"] or match["dollars"] or match["round"]).strip()):
        return False
    if not silent:
        token = state.push("code_inline", "", 0)
        token.content, token.info = formula, MATH
    state.pos = match.end()
    return True


def block_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    begin = state.bMarks[start] + state.tShift[start]
    opener = state.src[begin : begin + 2]
    if opener not in CLOSERS or state.is_code_block(start):
        return False
    lines = []
    for number in range(start, min(start + MAX_LINES, end)):
        line = state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()
        body, closer, rest = (line[2:] if number == start else line).partition(CLOSERS[opener])
        if not line or rest or opener in body.replace("\\\\", ""):
            return False
        lines.append(body)
        if closer:
            break
    formula = "\n".join(lines)
    if not (closer and formula.strip() and (opener == "$$" or _FORMULA.search(formula))):
        return False
    if not silent:
        token = state.push("fence", "", 0)
        token.content, token.info = formula.strip(), MATH
        state.line = number + 1
    return True
