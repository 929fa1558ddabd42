"""The /push card: how it is drawn, what its buttons do, and the errands behind them."""

from dataclasses import replace

from agent import errands
from agent.actions import Action, Effect
from agent.errors import Problem
from agent.git import commits, push
from agent.git.draft import Draft
from agent.git.remotes import BEHIND, Refused
from agent.git.repository import Repository
from agent.git.scan import Scanner, SecretsFound
from agent.github.account import Account
from agent.language import tr, trn
from agent.letters import Button, Letter
from agent.store.outbox import new_key
from agent.text import cut_middle
from agent.toolbox import Context, Plan, Result, Tool
from bot.handlers.paging import page_of
from bot.handlers.visit import Visit, number

MAX_FILES, MAX_MESSAGE = 2000, 2000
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
            errands.start(agent, visit.chat, tr("Push"), asking, ("set_push_message", {"key": key}))
        case "pull":
            source = {"remote": draft.push.remote, "branch": draft.push.branch, "how": "merge"}
            errands.start(agent, visit.chat, tr("Push"), ("git_pull", source), ("open_push", {}))
            return visit.redraw(draft.letter([], tr("Pulling first.")))
        case "commit" | "existing" | "anyway":
            draft.busy = True
            draft.ticked = [] if verb == "existing" else draft.ticked
            draft.excused += draft.suspected if verb == "anyway" else []
            errands.start(agent, visit.chat, tr("Push"), ("run_push", {"key": key}))
    draft.save(agent, visit.address)
    started = tr("Started. If it is cut short, /push offers whatever is left to do.")
    return visit.redraw(draft.letter([], started) if draft.busy else card(draft, number(page)))


class PushErrands:
    def __init__(self, account: Account) -> None:
        self._account = account

    def all(self) -> list[Tool]:
        return [
            Tool(each, errands_only=True) for each in (self.open_push, self.set_push_message, self.run_push)
        ]

    async def open_push(self, context: Context, message: str = "") -> Plan:
        async def perform() -> Result:
            repository = await Repository.open(context.workspace)
            planned, changes = await push.prepare(repository), await repository.changes()
            if len(changes) > MAX_FILES:
                raise Problem(
                    tr(
                        "{changed:,} files have changed, and the card takes {most:,}. Add what is "
                        "generated to .gitignore, or ask me to commit them.",
                        changed=len(changes),
                        most=MAX_FILES,
                    )
                )
            draft = Draft(
                context.workspace.project.location, repository.folder, planned, changes, _fit(message)
            )
            draft.save(context.agent, context.chat.address)
            return Result("Shown.", [card(draft)])

        return Plan(Action(tr("Look at the repository"), Effect.READ, tr("changes")), perform)

    async def set_push_message(self, context: Context, key: str) -> Plan:
        async def perform() -> Result:
            draft = Draft.load(context.agent, context.chat.address, key)
            if draft.busy:
                raise Problem(tr("That came too late: the push has been started."))
            draft = replace(draft, typed=_fit(errands.answer(context)), key=new_key())
            draft.save(context.agent, context.chat.address)
            return Result("Shown.", [card(draft)])

        return Plan(Action(tr("Set the commit message"), Effect.NONE), perform)

    async def run_push(self, context: Context, key: str) -> Plan:
        draft = Draft.load(context.agent, context.chat.address, key)

        async def perform() -> Result:
            repository = await Repository.open(context.workspace, login=self._account.login)
            if (repository.folder, await push.prepare(repository)) != (draft.folder, draft.push):
                raise Problem(
                    tr("The branch, its commits or the remote changed after you saw it. /push again.")
                )
            try:
                outcome = await _commit_and_send(
                    repository, draft, Scanner(context.agent.secrets, draft.excused)
                )
            except Problem as problem:
                draft.push = await push.prepare(repository)
                return _failure(context, draft, problem)
            follow = Button(label=tr("Follow checks"), data=f"checks:{draft.push.tip[:40]}")
            buttons = [[follow]] if self._account.repository_at(draft.push.url) else []
            return Result(outcome, [Letter(text=f"✅ {outcome}", buttons=buttons, notify=True)])

        return Plan(Action(tr("Push"), Effect.RUN | Effect.SEND, draft.push.destination), perform)


async def _commit_and_send(repository: Repository, draft: Draft, scanner: Scanner) -> str:
    if draft.ticked:
        await commits.commit_only(repository, draft.chosen, draft.message, scanner)
        draft.changes, draft.ticked, draft.typed = [], [], ""
        if not draft.push.same_route(planned := await push.prepare(repository)):
            raise Problem(tr("The branch or the remote changed during the commit, so nothing was pushed."))
        draft.push = planned
    return await push.send(repository, draft.push, scanner)


def _failure(context: Context, draft: Draft, problem: Problem) -> Result:
    draft = replace(draft, key=new_key(), busy=False)
    rows = [
        [
            draft.button(tr("Choose again"), "page")
            if draft.ticked
            else draft.button(tr("Push existing commits"), "existing")
        ]
    ]
    if isinstance(problem, Refused) and problem.reason == BEHIND:
        rows.insert(0, [draft.button(tr("Pull and merge"), "pull")])
    if isinstance(problem, SecretsFound) and problem.excusable:
        draft.suspected = [finding.digest for finding in problem.findings]
        rows.append([draft.button(tr("Not secret: push anyway"), "anyway")])
    draft.save(context.agent, context.chat.address)
    letter = draft.letter(rows, f"⚠️ {cut_middle(str(problem), 1500)}")
    return Result(str(problem), [letter.model_copy(update={"notify": True})], failed=True)


def _fit(message: str) -> str:
    if len(message) > MAX_MESSAGE:
        raise Problem(tr("A commit message here has at most {most:,} characters.", most=MAX_MESSAGE))
    return message.strip()
