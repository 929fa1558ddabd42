"""Split bash text into simple commands, and say how much of it was more than that."""

import glob
import re
from dataclasses import dataclass, field

MAX_DEPTH = 8  # of commands inside commands; the cap keeps the work linear
MAX_WORDS = 10_000  # outside here-documents; more would hold up the event loop
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*(\[[^]]*\])?\+?=")

_KEYWORD_BEFORE_A_COMMAND = re.compile(r"[!{}]|if|then|elif|else|fi|while|until|do|done|coproc")
_KEYWORDS_BEFORE_WORDS = ("for", "select", "function", "[[")
_BLANKS = re.compile(r"(?:[ \t]|\\\n)*(?:#[^\n]*)?")
_OPERATOR = re.compile(r"&&|\|\||\|&|[;&|\n()]|\Z")
_REDIRECTION = re.compile(r"&>>?|[0-9]?(?:<<<|<<-?|<[>&]|>[>&|]|[<>](?!\())")
_ARITHMETIC = r"\(\((?:[^()`]|(?<!\$)\([^()`]*\))*\)\)"
_ARITHMETIC_COMMAND = re.compile(_ARITHMETIC)
_EXPANSIONS = rf"""
    (?P<home>\$HOME\b|\$\{{HOME\}}) | (?P<variable>\${_ARITHMETIC}|\$\{{[^{{}}`(]*\}}|\$[\w@*\#?$!{{\[-])
    | (?P<substitution>\$\() | `(?P<backticks>(?:[^`\\]|\\.)*)` | (?P<continuation>\\\n)"""
_QUOTED_PIECE = re.compile(
    _EXPANSIONS + r'| \\(?P<escaped>[$`"\\]) | (?P<literal>[^$`"\\]+|[$\\])', re.X | re.S
)
_BARE_PIECE = re.compile(
    _EXPANSIONS
    + r"""| (?P<process>[<>]\() | (?P<dollar_quote>\$'(?:[^'\\]|\\.)*'|\$(?=")) | \\(?P<escaped>.)
    | '(?P<literal>[^']*)' | (?P<bare>[^ \t\n;&|()<>$`"'\\]+|\$(?!'))""",
    re.X | re.S,
)
_ODD_TILDE = re.compile(r"~[^/]|\w+\+?=(.*:)?~", re.S)  # bash expands ~user and name=~/x too


class UnparsableError(ValueError):
    """The text is not bash, or not bash that can be split with any confidence."""


@dataclass(frozen=True)
class Word:
    text: str  # with quotes removed
    pattern: str  # the same as a `glob` pattern
    shape: str  # only what bash may interpret: each quoted stretch is reduced to one quotation mark
    computed: bool = False  # its value is only known when it runs

    @property
    def wild(self) -> bool:
        return _is_wild(self.shape)

    @property
    def may_become_option(self) -> bool:
        return self.wild and self.pattern[0] in "*?[-"


@dataclass
class Simple:
    """One simple command, with the operators on either side of it."""

    before: str = ";"
    after: str = ";"
    text: str = ""
    assignments: list[Word] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)
    redirections: list[tuple[str, Word]] = field(default_factory=list)  # those to and from files only


@dataclass
class Parsed:
    commands: list[Simple] = field(default_factory=list)
    plain: bool = True  # nothing but lists and pipelines of literal words
    words: int = 0
    broken: bool = False  # `commands` stops where the parser gave up


def parse(text: str) -> Parsed:
    parsed = Parsed()
    try:
        _Parser(text, parsed).read_list(depth=0)
    except UnparsableError:
        parsed.broken = True
    parsed.broken |= "\0" in text
    parsed.plain &= not parsed.broken
    return parsed


def _is_wild(shape: str) -> bool:
    return "*" in shape or "?" in shape or "]" in shape.partition("[")[2]


class _Parser:
    def __init__(self, text: str, parsed: Parsed) -> None:
        self.text, self.parsed, self.at = text, parsed, 0
        self.documents: list[Word] = []  # delimiters of the here-documents that start on the next line

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def read_list(self, depth: int, *, in_parentheses: bool = False) -> None:
        if depth > MAX_DEPTH:
            raise UnparsableError
        before = ";"
        while True:
            command = Simple(before)
            try:
                self.read_simple(command, depth)
            finally:
                if command.text:
                    self.parsed.commands.append(command)
            operator = command.after
            if not command.text and operator != "(":
                unfinished = before in ("&&", "||", "|", "|&")
                if operator != "\n" and (unfinished or (operator not in ("", ")") and before != "(")):
                    raise UnparsableError
            if operator in ("", ")"):
                if (operator == ")") != in_parentheses:
                    raise UnparsableError
                return
            if operator == "(":
                self.parsed.plain = False
                self.read_list(depth + 1, in_parentheses=True)
            if operator == "\n":
                self.skip_documents(depth)
            if command.text or operator != "\n":
                before = operator

    def read_simple(self, command: Simple, depth: int) -> None:
        self.take(_BLANKS)
        start = end = self.at
        closer = None  # inside [[ ... ]] and name=( ... ), operators separate nothing
        try:
            while True:
                if self.take(_ARITHMETIC_COMMAND):
                    self.parsed.plain = False
                elif redirection := self.take(_REDIRECTION):
                    self.read_redirection(command, redirection[0].lstrip("0123456789"), depth)
                elif operator := self.take(_OPERATOR):
                    if operator[0] == "(" and self.text[self.at - 2 : self.at] == "=(":
                        self.parsed.plain, closer = False, ")"
                    elif not (closer and operator[0]):
                        command.after = operator[0]
                        return
                    elif operator[0] == closer:
                        closer = None
                else:
                    word = self.read_word(depth)
                    if closer == ")" or (not command.words and ASSIGNMENT.match(word.shape)):
                        command.assignments.append(word)
                    else:
                        self.add_word(command.words, word)
                    if word.shape == "[[" and len(command.words) == 1:
                        closer = "]]"
                    elif word.shape == closer:
                        closer = None
                end = self.at
                self.take(_BLANKS)
        finally:
            command.text = self.text[start:end]

    def add_word(self, words: list[Word], word: Word) -> None:
        if words and words[0].shape == "function":
            words.clear()  # this word is its name, and its body follows with no operator in between
        elif words:
            words.append(word)
        elif word.shape == "case":
            raise UnparsableError  # its lone closing parentheses would end substitutions early
        elif _KEYWORD_BEFORE_A_COMMAND.fullmatch(word.shape):
            self.parsed.plain = False
        else:
            self.parsed.plain &= word.shape not in _KEYWORDS_BEFORE_WORDS
            words.append(word)
        if len(words) == 3 and (words[0].shape, word.shape) == ("for", "do"):
            words.clear()  # "for name do" needs no operator either

    def read_redirection(self, command: Simple, operator: str, depth: int) -> None:
        self.take(_BLANKS)
        target = self.read_word(depth)
        if operator.startswith("<<"):
            self.parsed.plain = False
            if operator != "<<<":
                self.documents.append(target)
        elif target.text != "/dev/null" and not (operator[-1] == "&" and target.text in ("0", "1", "2", "-")):
            command.redirections.append((operator, target))

    def skip_documents(self, depth: int) -> None:
        for delimiter in self.documents:
            start = end = self.at
            while self.at < len(self.text):
                end = self.text.find("\n", self.at) + 1 or len(self.text)
                line, self.at = self.text[self.at : end], end
                if line.strip("\t\n") == delimiter.text:
                    break
            if '"' not in delimiter.shape:  # with a bare delimiter, substitutions in the body run
                _Parser('"' + self.text[start:end].replace('"', "") + '"', self.parsed).read_word(depth + 1)
        self.documents.clear()

    def read_word(self, depth: int) -> Word:
        self.parsed.words += 1
        if self.parsed.words > MAX_WORDS:
            raise UnparsableError
        pieces: list[Word] = []
        quoted = False
        while True:
            if self.text.startswith('"', self.at):
                self.at, quoted = self.at + 1, not quoted
                pieces.append(Word("", "", '"'))
            elif match := self.take(_QUOTED_PIECE if quoted else _BARE_PIECE):
                pieces.append(self.read_piece(match, depth))
            elif quoted or not pieces:
                raise UnparsableError
            else:
                break
        text, shape = "".join(p.text for p in pieces), "".join(p.shape for p in pieces)
        braced = shape.partition("{")[2].rpartition("}")[0]
        rewritten = "," in braced or ".." in braced or bool(_ODD_TILDE.match(shape))
        computed = rewritten or any(p.computed for p in pieces)
        pattern = "".join(p.pattern for p in pieces) if computed or _is_wild(shape) else glob.escape(text)
        if text.startswith("~") and not shape.startswith("~"):
            pattern = "./" + pattern
        # In 10>x and {name}>x the word belongs to the redirection, and the second form sets a variable.
        descriptor = self.text.startswith(("<", ">"), self.at) and (shape.isdigit() or shape.endswith("}"))
        self.parsed.plain &= not (computed or descriptor)
        return Word(text, pattern, shape, computed)

    def read_piece(self, match: re.Match[str], depth: int) -> Word:
        kind = match.lastgroup or ""
        text = match[kind]
        match kind:
            case "bare":
                return Word(text, re.sub(r"\*+", "*", text), text)  # to bash, ** is just *
            case "literal" | "escaped":
                return Word(text, glob.escape(text), '"')
            case "continuation":
                self.parsed.plain = False  # it could be splitting an operator or a variable in two
                return Word("", "", "")
            case "home":
                return Word(text, "~", "$", computed=True)
            case "substitution" | "process":
                self.read_list(depth + 1, in_parentheses=True)
                text = "$_"
            case "backticks":
                _Parser(re.sub(r"\\([$`\\])", r"\1", text), self.parsed).read_list(depth + 1)
                text = "$_"
        return Word(text, glob.escape(text), "$", computed=True)
