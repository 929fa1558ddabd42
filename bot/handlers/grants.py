"""/grants"""

from agent.language import phrase, tr
from agent.letters import Button, Letter
from bot.handlers.paging import page_of
from bot.handlers.visit import Routes, Visit, number

routes = Routes()


def _listing(visit: Visit, page: int = 0) -> Letter:
    grants, page, turners = page_of(visit.agent.grants.all(), page, "grants")
    if not grants:
        return Letter(text=tr("Nothing is always allowed."))
    lines = [f"{grant.id}. {grant}\n   " + tr("in {project}", project=grant.project) for grant in grants]
    buttons = [
        [Button(label=tr("Revoke {number}", number=grant.id), data=f"revoke:{grant.id}:{page}")]
        for grant in grants
    ]
    return Letter(title=tr("Always allowed"), code="\n".join(lines), buttons=buttons + turners)


@routes.command("grants", phrase("List and revoke what is always allowed"))
def grants(visit: Visit, _: str) -> None:
    visit.reply(_listing(visit))


@routes.button("grants")
def turn_page(visit: Visit, page: str) -> None:
    visit.redraw(_listing(visit, number(page)))


@routes.button("revoke")
def revoke(visit: Visit, argument: str) -> str:
    grant_id, _, page = argument.partition(":")
    revoked = visit.agent.grants.revoke(number(grant_id))
    turn_page(visit, page)
    return tr("Revoked") if revoked else tr("Already revoked")
