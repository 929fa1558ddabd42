"""Whether an action may go ahead unasked: a pure function, passed by every call."""

from dataclasses import dataclass

from agent.actions import Action, Effect
from agent.config import Mode
from agent.language import phrase, tr
from agent.store.grants import Reach, Rule
from agent.text import sentences

UNASKED = {
    Mode.ASK: Effect.READ,
    Mode.EDITS: Effect.READ | Effect.EDIT,
    Mode.AUTO: Effect.READ | Effect.EDIT | Effect.RUN | Effect.SCHEDULE | Effect.DEVICE,
}

# What could carry data out, or change what lodger does later.
ASKS_WHEN_MARKED = Effect.RUN | Effect.SCHEDULE | Effect.SEND | Effect.STANDING

MARK = phrase("This chat holds other people's text, which could be steering the model.")
MADE_UP = phrase("The model wrote this itself, and it could carry what this chat has read.")
STRANGER = phrase("Somebody else's text started this run, so it asks for everything but reading.")


@dataclass(frozen=True)
class Situation:
    tool: str
    mode: Mode
    run_id: int
    marked: bool = False
    scheduled: bool = False
    rules: frozenset[Rule] = frozenset()
    stranger: bool = False  # other people's text started the run
    local: bool = False  # the chat has read this machine's data


@dataclass(frozen=True)
class Ask:
    reason: str = ""
    always: tuple[Rule, ...] = ()  # what "Always allow" would grant
    this_run: Rule | None = None  # what "Allow for this run" would grant
    covers: Rule | None = None  # what "Approve" itself would grant


def judge(action: Action, situation: Situation) -> Ask | None:
    """None means that the action may go ahead."""
    outgoing = action.outgoing or action.made_up
    if situation.stranger and (action.effects not in Effect.READ or action.app or outgoing):
        return Ask(sentences(action.risk, tr(STRANGER)))
    if situation.scheduled and action.effects & Effect.SCHEDULE:
        return Ask(tr("A scheduled run may not change schedules unasked."))
    if action.always_asks:
        return Ask(action.risk or "")
    if situation.mode is Mode.FULL:
        return None

    steered = situation.marked and bool(action.effects & ASKS_WHEN_MARKED or outgoing)
    leaky = action.made_up and (steered or (situation.local and situation.mode is not Mode.AUTO))
    reason = sentences(
        action.risk,
        tr("It is outside the workspace.") if action.outside else "",
        tr(MADE_UP) if leaky else "",
        tr(MARK) if steered else "",
    )
    effects = action.effects | Effect.DEVICE if action.app else action.effects  # even if it only reads
    if not reason and effects in UNASKED[situation.mode] | Effect.STANDING:
        return None
    if action.app and not action.risk:
        task = Rule.for_app(action.app, situation.run_id)
        return None if task in situation.rules else Ask(reason, covers=task)

    def rules(reach: Reach, *patterns: str) -> tuple[Rule, ...]:
        return tuple(Rule(tool=situation.tool, reach=reach, pattern=pattern) for pattern in patterns)

    exact = rules(Reach.EXACT, action.exact) if action.exact else ()
    wide = () if reason else rules(Reach.PREFIX, *action.prefixes)
    this_run = rules(Reach.RUN, str(situation.run_id)) if (steered or leaky) and not action.risk else ()
    if any(needed and situation.rules.issuperset(needed) for needed in (exact, wide, this_run)):
        return None
    missing = tuple(rule for rule in wide or exact if rule not in situation.rules)
    return Ask(reason, missing, this_run[0] if this_run else None)
