"""The command line. Each command imports what it needs, so that none pays for another's start-up."""

import gc
import os
import sys
from collections.abc import Awaitable, Callable

import click

from agent.errors import Problem
from lodger import __version__
from lodger.commands import backup, doctor, notification, outside, schedule, update
from lodger.commands import service as service_commands
from lodger.paths import Paths

NO_TOKEN = 3

# Our libraries import these if they merely are installed, which would cost tens of megabytes for nothing.
UNWANTED = ("cryptography", "numpy", "pandas", "pygments", "rich")


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
@click.pass_context
def lodger(context: click.Context) -> None:
    """An AI agent that answers to you through Telegram.

    With no command, lodger asks for what it lacks and then runs. Without a bot token it opens the chat.
    """
    if context.invoked_subcommand:
        return
    from lodger.setup.questions import Setup

    questions = Setup(Paths.find())
    if not questions.has_token and sys.stdin.isatty():
        questions.first_questions()
    context.invoke(run if questions.has_token else chat)


@lodger.command()
@click.option("--debug", is_flag=True, help="Log more.")
def run(debug: bool) -> None:
    """Run the service in the foreground."""
    _serve(Paths.find(), debug)


@lodger.command()
def chat() -> None:
    """Talk to the agent in this terminal."""
    import asyncio

    from lodger.chat import attach

    paths = Paths.find()
    if not asyncio.run(attach(paths)):
        from lodger.operations import refuse_own_commands

        refuse_own_commands()
        _serve(paths, foreground=lambda: attach(paths))


@lodger.command()
@click.option("--first", is_flag=True, help="Ask only for what is missing. Exits 3 if there is no token.")
def setup(first: bool) -> None:
    """Change the bot token, the pairing, the model or the proxy."""
    from lodger.setup.questions import Setup

    questions = Setup(Paths.find())
    if not first:
        questions.menu()
    elif not questions.fill_in():
        click.echo("There is no bot token yet. Run `lodger setup` when you have one.", err=True)
        sys.exit(NO_TOKEN)


def _serve(
    paths: Paths, debug: bool = False, foreground: Callable[[], Awaitable[object]] | None = None
) -> None:
    gc.disable()  # Start-up makes no garbage worth looking for; the service turns this back on.
    hidden = [name for name in UNWANTED if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None makes an import fail.
    from lodger.service import resident

    for name in hidden:
        del sys.modules[name]
    resident.run(paths, debug, foreground)


for family in (service_commands, outside, notification, doctor, update, backup, schedule):
    for command in family.COMMANDS:
        lodger.add_command(command)


def main() -> None:
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"  # To find any, it would read every package's metadata.
    try:
        lodger(prog_name="lodger")
    except (Problem, OSError) as problem:
        sys.exit(f"lodger: {problem}")
