"""`lodger doctor`"""

import click

from lodger.paths import Paths


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option("--language", default="en", hidden=True)  # for /doctor
def doctor(as_json: bool, language: str) -> None:
    """Try each part of lodger, and say how to fix what fails.

    The report holds no secret, name, path or chat text. The exit status is 1 if a check failed.
    """
    import asyncio
    import json
    import logging

    from agent.language import speak
    from lodger.doctor.report import as_text, examine

    speak(language)

    logging.disable()  # Libraries would print addresses and responses into the report.
    with asyncio.Runner() as runner:  # Closing it waits for threads, so the report comes first.
        report = runner.run(examine(Paths.find()))
        click.echo(json.dumps(report, indent=2) if as_json else as_text(report))
    raise SystemExit(0 if report["ok"] else 1)


COMMANDS: list[click.Command] = [doctor]
