"""Reaching a person in the owner's name: the right person, and at most once."""

import hashlib
from collections.abc import Awaitable, Callable
from typing import Literal

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.hosts.programs import TimedOut
from agent.language import phrase, tr
from agent.letters import Letter
from agent.toolbox import Context, Plan, Result
from agent.tools.ask import MAX_OPTIONS, ask_user
from device.phone.contacts import candidates

UNCONFIRMED = "unconfirmed_sms_and_calls"
KEPT = 20
_TITLES = {"text": phrase("Text someone"), "call": phrase("Call someone")}
_WHO = {"text": phrase("Who is “{name}”, to text?"), "call": phrase("Who is “{name}”, to call?")}
_UNKNOWN = {
    "text": phrase("⚠️ Outcome unknown: I tried to text {contact}, and Android gave no answer."),
    "call": phrase("⚠️ Outcome unknown: I tried to call {contact}, and Android gave no answer."),
}


async def reach(
    context: Context,
    verb: Literal["text", "call"],
    to: str,
    text: str,
    act: Callable[[str], Awaitable[str]],
    remark: str = "",
) -> Plan:
    """`act` is given the number."""
    found, certain = await candidates(to)
    if len(found) > MAX_OPTIONS:
        raise Problem(f"{len(found)} contacts match {to!r}. Give more of the name.")
    if not certain:
        return await ask_user(context, tr(_WHO[verb], name=to), [str(each) for each in found])
    contact, journal = found[0], context.agent.journal
    attempt = hashlib.sha256(repr((verb, contact.number, text)).encode()).hexdigest()[:16]
    repeats = attempt in (journal.recall(UNCONFIRMED) or [])

    def mark(unconfirmed: bool) -> None:
        others = [each for each in journal.recall(UNCONFIRMED) or [] if each != attempt]
        journal.note(UNCONFIRMED, [*others, *[attempt] * unconfirmed][-KEPT:])

    async def perform() -> Result:
        mark(True)  # It stays so after a kill or /stop as well.
        try:
            outcome = await act(contact.number)
        except TimedOut as late:
            warning = tr(_UNKNOWN[verb], contact=contact)
            advice = tr("It may still happen, so I did not try again.")
            letter = Letter(text=f"{warning} {advice}", notify=True)
            return Result(str(late), [letter], failed=True)
        except Problem:
            mark(repeats)
            raise
        mark(False)
        return Result(f"{contact}: {outcome}")

    action = Action(
        tr(_TITLES[verb]),
        Effect.PERSONAL | Effect.SEND,
        subject=str(contact),
        detail=text,
        remark=remark,
        risk=tr("It repeats an attempt that may have gone through.")
        if repeats
        else tr("It acts in your name."),
        always_asks=repeats,
        exact=f"{contact.number} {text}".strip(),
    )
    return Plan(action, perform)
