"""Writes docs/command-line.md from the program's own help. A test fails while the page is stale."""

from collections.abc import Iterator
from pathlib import Path

import click

from lodger.cli import lodger

PAGE = Path(__file__).parent.parent / "docs/command-line.md"
OPENING = """\
# The command line

`python -m scripts.reference` writes this page from the program's own help. For what you can type in the chat,
see [commands](commands.md).

| Command | What it does |
|---|---|
"""


def rows(command: click.Command, name: str, parent: click.Context | None = None) -> Iterator[str]:
    context = click.Context(command, parent, name)
    usage = [piece for parameter in command.params for piece in parameter.get_usage_pieces(context)]
    options = [
        f"`{', '.join(option.opts)}`: {option.help}"
        for option in command.params
        if isinstance(option, click.Option) and not option.hidden
    ]
    cells = " ".join([context.command_path, *usage]), "<br>".join([command.help or "", *options])
    yield "| `{}` | {} |\n".format(*(" ".join(cell.split()).replace("|", r"\|") for cell in cells))
    for child_name, child in sorted(getattr(command, "commands", {}).items()):
        if not child.hidden:
            yield from rows(child, child_name, context)


def page() -> str:
    return "".join([OPENING, *rows(lodger, "lodger")])


if __name__ == "__main__":
    PAGE.write_text(page())
