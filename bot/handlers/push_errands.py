"""The errands behind the /push card."""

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
from agent.language import tr
from agent.letters import Button, Letter
from agent.store.outbox import new_key
from agent.text import cut_middle
from agent.toolbox import Context, Plan, Result, Tool
from bot.handlers.push_card import card

MAX_FILES, MAX_MESSAGE = 2000, 2000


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
