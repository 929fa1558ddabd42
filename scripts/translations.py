"""Brings the catalogues in agent/locales up to date with the source, and compiles them.

python scripts/translations.py [--check] [LANGUAGE ...]

Both forms list what is left to put right. With --check nothing is written, and any fault is a failure.
"""

import argparse
import ast
import gettext
import re
import string
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import PoFileError, read_po, write_po

PACKAGES = ("agent", "bot", "device", "lodger", "scheduler", "voice")
TEXTS_TAKEN = {"tr": 1, "trn": 2, "phrase": 1}
LANGUAGES = ("zh", "ru", "ar", "id")
HEADER = """\
# lodger's own text. These translations were written by a language model; corrections are welcome.
# After a change, run scripts/translations.py."""
COMMAND = re.compile(r"(?<![\w/.~}:>*-])/[a-z][a-z0-9_]*", re.ASCII)


@dataclass
class Entry:
    texts: tuple[str, ...]  # one, or a singular and a plural
    files: list[str] = field(default_factory=list)


class UndatedCatalog(Catalog):
    @property
    def mime_headers(self) -> list[tuple[str, str]]:
        return [
            ("Project-Id-Version", "lodger"),
            ("Language", self.locale_identifier),
            ("MIME-Version", "1.0"),
            ("Content-Type", "text/plain; charset=utf-8"),
            ("Content-Transfer-Encoding", "8bit"),
            ("Plural-Forms", self.plural_forms),
        ]


def marked_calls(node: ast.AST, deferred: bool = False) -> Iterator[tuple[str, ast.Call, bool]]:
    """Each call by its name, and whether it is in a function's body and so waits to be run."""
    if isinstance(node, ast.Call):
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
        if name in TEXTS_TAKEN:
            yield name, node, deferred
    is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
    for part, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST):
                yield from marked_calls(child, deferred or (is_function and part == "body"))


def is_built(node: ast.expr) -> bool:
    """Whether it makes text on the spot, which no catalogue can hold, rather than naming a `phrase`."""
    match node:
        case ast.IfExp(body=one, orelse=other):
            return is_built(one) or is_built(other)
        case ast.BoolOp(values=values):
            return any(map(is_built, values))
        case ast.Call(func=ast.Attribute(attr="format" | "join")):
            return True
    return isinstance(node, ast.JoinedStr | ast.BinOp | ast.Constant)


def fields(text: str) -> set[str]:
    """As they are written, with conversion and format spec."""
    try:
        return {
            "{" + name + (f"!{conversion}" if conversion else "") + (f":{spec}" if spec else "") + "}"
            for _, name, spec, conversion in string.Formatter().parse(text)
            if name is not None
        }
    except ValueError:
        return {"an unpaired brace"}


def name_of(written: str) -> str:
    return re.split(r"[!:}]", written[1:])[0]


def extract(root: Path, faults: list[str]) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    for path in sorted(path for package in PACKAGES for path in (root / package).rglob("*.py")):
        source, file = path.read_text(encoding="utf-8"), path.relative_to(root).as_posix()
        for name, call, deferred in marked_calls(ast.parse(source)) if "language" in source else ():
            place, given = f"{file}:{call.lineno}", call.args[: TEXTS_TAKEN[name]]
            if name != "phrase" and not deferred:
                faults.append(f"{place}: {name} is called at import time; use phrase")
            if not all(isinstance(each, ast.Constant) for each in given):
                if name == "phrase" or any(map(is_built, given)):
                    faults.append(f"{place}: {name} needs a plain literal, not an f-string or built text")
                continue
            texts = tuple(each.value for each in given)
            passed = {keyword.arg for keyword in call.keywords} | ({"n"} if name == "trn" else set())
            unfilled = {name_of(each) for text in texts for each in fields(text)} - passed
            if unfilled and name != "phrase" and None not in passed:
                faults.append(f"{place}: nothing fills {', '.join(sorted(unfilled))}")
            entry = entries.setdefault(texts[0], Entry(texts))
            if entry.texts != texts:
                faults.append(f"{place}: {texts[0]!r} has another plural, or none, in {entry.files[0]}")
            if file not in entry.files:
                entry.files.append(file)
    entries.pop("", None)
    return entries


def as_tuple(texts: str | tuple[str, ...] | list[str] | None) -> tuple[str, ...]:
    return tuple(texts) if isinstance(texts, tuple | list) else (texts or "",)


def updated(language: str, entries: dict[str, Entry], old: dict[tuple[str, ...], Message]) -> Catalog:
    catalogue = UndatedCatalog(language, header_comment=HEADER, fuzzy=False)
    for entry in entries.values():
        known, plural = old.get(entry.texts), len(entry.texts) > 1
        empty = ("",) * catalogue.num_plurals if plural else ""
        message = catalogue.add(
            entry.texts if plural else entry.texts[0],
            known.string if known and not known.fuzzy else empty,
            locations=[(file, None) for file in entry.files],
            user_comments=known.user_comments if known else (),
        )
        message.flags.clear()  # Babel takes any % for a format.
    return catalogue


def mismatches(catalogue: Catalog, message: Message) -> Iterator[str]:
    english, forms = as_tuple(message.id), as_tuple(message.string)
    if not all(form.strip() for form in forms):
        yield "is not translated"
        return
    choose = gettext.c2py(catalogue.plural_expr)
    for index, form in enumerate(forms):
        wanted, found = fields(english[-1]), fields(form)
        if message.pluralizable and sum(choose(n) == index for n in range(200)) == 1:
            counts = {each for each in wanted if name_of(each) == "n"}
            wanted, found = wanted - counts, found - counts
        if wanted != found:
            yield f"differs in its placeholders: {', '.join(sorted(wanted ^ found))}"
        if commands := set(COMMAND.findall(english[-1])) ^ set(COMMAND.findall(form)):
            yield f"differs in its commands: {', '.join(sorted(commands))}"


def process(root: Path, language: str, entries: dict[str, Entry], write: bool) -> Iterator[str]:
    po = root / "agent" / "locales" / language / "LC_MESSAGES" / "lodger.po"
    mo, written = po.with_suffix(".mo"), po.read_bytes() if po.exists() else b""
    try:
        before = read_po(BytesIO(written), language, abort_invalid=True)
    except (PoFileError, ValueError) as error:
        yield f"{po.name} cannot be read: {error}"
        return
    old = {as_tuple(message.id): message for message in before if message.id}
    catalogue = updated(language, entries, old)
    # Babel pads or cuts plural forms as it reads, so they are counted in the text.
    for block in written.decode().replace("\r", "").split("\n\n"):
        if len(re.findall(r"(?m)^msgstr\[", block)) not in (0, catalogue.num_plurals):
            yield f"needs {catalogue.num_plurals} plural forms:\n{block}"
    for message in catalogue:
        for fault in mismatches(catalogue, message) if message.id else ():
            texts = as_tuple(message.id)
            yield f"{texts[0]!r} {fault if write or texts in old else 'is missing'}"
    compiled = BytesIO()
    write_mo(compiled, catalogue)
    if write:
        text = BytesIO()
        write_po(text, catalogue, width=0, include_lineno=False)
        po.parent.mkdir(parents=True, exist_ok=True)
        po.write_bytes(text.getvalue().rstrip() + b"\n")
        mo.write_bytes(compiled.getvalue())
        return
    surplus = old.keys() - {entry.texts for entry in entries.values()}
    for text in sorted([*(texts[0] for texts in surplus), *map(str, before.obsolete)]):
        yield f"{text!r} is no longer used"
    if not mo.exists() or mo.read_bytes() != compiled.getvalue():
        yield f"{mo.name} is stale; run scripts/translations.py"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("languages", nargs="*", metavar="LANGUAGE", help=", ".join(LANGUAGES))
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--root", type=Path, default=Path(__file__).parents[1], help="the source tree")
    options = parser.parse_args()
    if unknown := set(options.languages) - set(LANGUAGES):
        parser.error(f"there is no catalogue for {', '.join(unknown)}")
    faults: list[str] = []
    entries = extract(options.root, faults)
    for language in options.languages or LANGUAGES:
        faults += (
            f"{language}: {each}" for each in process(options.root, language, entries, not options.check)
        )
    print(*faults, f"{len(entries)} entries, {len(faults)} faults", sep="\n")
    sys.exit(options.check and bool(faults))


if __name__ == "__main__":
    main()
