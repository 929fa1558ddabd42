"""The buttons on approval and question cards."""

from agent import decisions
from agent.decisions import Waiting
from agent.errors import Problem
from agent.language import tr
from bot.handlers.visit import Routes, Visit, number

routes = Routes()


def _waiting(visit: Visit, key: str) -> Waiting:
    if waiting := decisions.under(visit.agent, key):
        return waiting
    raise Problem(tr("Already decided or expired. Nothing ran because of this tap."))


@routes.button("approve")
def approve(visit: Visit, key: str) -> str:
    _waiting(visit, key).approve()
    return tr("Approved")


@routes.button("always")
def always_allow(visit: Visit, key: str) -> str:
    waiting = _waiting(visit, key)
    waiting.approve(waiting.card.always)
    return tr("Approved. /grants lists and revokes.")


@routes.button("thisrun")
def allow_for_this_run(visit: Visit, key: str) -> str:
    waiting = _waiting(visit, key)
    waiting.approve([waiting.card.this_run] if waiting.card.this_run else [])
    return tr("Approved for this run")


@routes.button("thisschedule")
def allow_for_this_schedule(visit: Visit, key: str) -> str:
    waiting = _waiting(visit, key)
    if not waiting.card.schedule_id:
        raise Problem(tr("This button no longer works."))
    waiting.approve(waiting.card.always, waiting.card.schedule_id)
    return tr("Approved. /grants lists and revokes.")


@routes.button("deny")
def deny(visit: Visit, key: str) -> str:
    _waiting(visit, key).deny()
    return tr("Denied")


@routes.button("edit")
def edit(visit: Visit, key: str) -> None:
    _waiting(visit, key).begin_edit()


@routes.button("pick")
def pick(visit: Visit, argument: str) -> None:
    key, _, index = argument.partition(":")
    _waiting(visit, key).pick(number(index))


@routes.button("picked")
def done_picking(visit: Visit, key: str) -> None:
    _waiting(visit, key).answer()
