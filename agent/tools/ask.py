"""Asking the owner a question."""

from typing import Annotated

from pydantic import Field

from agent.actions import Action, Effect, Question
from agent.errors import Problem
from agent.language import tr
from agent.toolbox import Context, Plan

MAX_OPTIONS = 20
BUTTON_WIDTH = 30  # A phone cuts off longer labels.


async def ask_user(
    context: Context,
    question: str,
    options: Annotated[list[str], Field(max_length=MAX_OPTIONS)] | None = None,
    multiple: bool = False,
) -> Plan:
    """Ask the owner and wait for the answer. They can tap an option (several if multiple) or type."""
    choices = [option.strip() for option in options or [] if option.strip()]
    if not question.strip():
        raise Problem("The question is empty.")
    if any(len(choice) > BUTTON_WIDTH for choice in choices):
        question += "\n" + "".join(f"\n• {choice}" for choice in choices)
    asked = Question(options=choices, several=multiple)
    return Plan(Action(tr("Question"), Effect.NONE, subject=question, question=asked))
