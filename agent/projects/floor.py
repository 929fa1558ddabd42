"""Which projects a call would change, and the rule that a read-only one stays so in every mode."""

from agent.actions import Action, Effect
from agent.commands import classify
from agent.errors import Problem
from agent.language import phrase, tr
from agent.toolbox import Context
from agent.workspace import View

PLANNING = phrase("This chat is planning, so nothing may be changed. /plan off ends that.")
NOT_WHILE_PLANNING = Effect.SCHEDULE | Effect.DEVICE | Effect.SEND


def changed_by(context: Context, action: Action) -> set[View]:
    """A command counts as changing the project that it starts in, and every one that it names."""
    if context.housekeeping or not action.effects & (Effect.EDIT | Effect.RUN) or _only_reads(action):
        return set()
    workspace = context.workspace
    if action.effects & Effect.RUN or not workspace.reached:
        return {workspace.primary, *workspace.reached}
    return set(workspace.reached)


def _only_reads(action: Action) -> bool:
    """A command that reads outside the workspace needs a card, but changes nothing."""
    return action.effects == Effect.RUN and action.language == "bash" and _is_reading(action.detail)


def _is_reading(text: str) -> bool:
    command = classify(text)
    return command.understood and bool(command.parts) and all(part.reads_only for part in command.parts)


def guard(context: Context, action: Action) -> None:
    changed = changed_by(context, action)
    if context.chat.planning and context.chat.errand and changed:
        raise Problem(tr(PLANNING))
    if context.chat.planning and not context.chat.errand and (changed or action.effects & NOT_WHILE_PLANNING):
        raise Problem("This chat is planning, so it is read-only. Put this step in the plan instead.")
    if project := min((view.project.name for view in changed if view.read_only), default=None):
        raise Problem(
            tr(
                "The project {project} is read-only, and this could change it. "
                "Only the owner can lift that, with /project.",
                project=project,
            )
        )
