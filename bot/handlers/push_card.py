"""The /push card: how it is drawn, and what its buttons do."""

from dataclasses import replace

from agent.errors import Problem
from agent.git.draft import Draft
from agent.language import tr, trn
from agent.letters import Letter
from agent.store.outbox import new_key
from bot.handlers.paging import page_of
from bot.handlers.visit import Visit, number

LABEL_WIDTH = 48


def card(draft: Draft, page: int = 0) -> Letter:
    indexes, page, turners = page_of(range(len(draft.changes)), page, f"push:{draft.key}:page:0")
    rows = [[draft.button(_label(draft, index), f"tick:{index}:{page}")] for index in indexes]
    if draft.changes:
        label, verb = (tr("Untick all"), "none") if draft.ticked else (tr("Tick all"), "all")
        rows += [*turners, [draft.button(label, f"{verb}:0:{page}"), draft.button(tr("Message"), "message")]]
    if draft.ticked:
        label = trn("Commit and push {n} file", "Commit and push {n} files", len(draft.ticked))
        rows.append([draft.button(label, "commit")])
    elif draft.push.commits or (draft.push.tip and not draft.changes):
        rows.append([draft.button(tr("Push existing commits"), "existing")])
    note = "" if draft.changes else tr("No file has changed.")
    return draft.letter([*rows, [draft.button(tr("Cancel"), "cancel")]], note)


def _label(draft: Draft, index: int) -> str:
    change = draft.changes[index]
    name = change.name if len(change.name) <= LABEL_WIDTH else f"…{change.name[-LABEL_WIDTH:]}"
    return f"{'☑' if index in draft.ticked else '☐'} {tr(change.verb)} {name}"


def tap(visit: Visit, argument: str) -> None:
    key, verb, index, page = [*argument.split(":"), "0", "0", "0"][:4]
    agent, draft = visit.agent, Draft.load(visit.agent, visit.address, key)
    if verb == "cancel":
        replace(draft, key=new_key()).save(agent, visit.address)
        return visit.redraw(Letter(text=tr("Push cancelled.")))
    if draft.busy:
        raise Problem(tr("This push has been started. /push shows where things stand."))
    if agent.projects.get(visit.chat.project_id).location != draft.location:
        raise Problem(tr("This chat has switched projects. /push shows a new card."))
    match verb:
        case "tick" if number(index) < len(draft.changes):
            draft.ticked = sorted({*draft.ticked} ^ {number(index)})
        case "all" | "none":
            draft.ticked = list(range(len(draft.changes))) if verb == "all" else []
        case "message":
            asking = ("ask_for_text", {"request": tr("Send the commit message.")})
            visit.errand(tr("Push"), asking, ("set_push_message", {"key": key}))
        case "pull":
            source = {"remote": draft.push.remote, "branch": draft.push.branch, "how": "merge"}
            visit.errand(tr("Push"), ("git_pull", source), ("open_push", {}))
            return visit.redraw(draft.letter([], tr("Pulling first.")))
        case "commit" | "existing" | "anyway":
            draft.busy = True
            draft.ticked = [] if verb == "existing" else draft.ticked
            draft.excused += draft.suspected if verb == "anyway" else []
            visit.errand(tr("Push"), ("run_push", {"key": key}))
    draft.save(agent, visit.address)
    started = tr("Started. If it is cut short, /push offers whatever is left to do.")
    return visit.redraw(draft.letter([], started) if draft.busy else card(draft, number(page)))
