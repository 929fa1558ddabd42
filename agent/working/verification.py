"""The record of edits and checks, and the lines that end a run. The model has no say in either."""

import re
from enum import StrEnum

from pydantic import BaseModel

from agent.actions import Action, Effect
from agent.core import Agent
from agent.language import phrase, tr
from agent.projects.floor import changed_by
from agent.store.runs import Run
from agent.text import lines, one_line, printable
from agent.toolbox import Context, Result
from agent.working import recognition
from agent.working.languages import SUFFIXES
from agent.working.recognition import Check, Edit
from agent.working.saved import SavedChecks

UNCHECKED = phrase("⚠️ Code was edited, and no build, test or lint ran.")
# Tools that count as changing a project, but leave its files as they are.
LEAVE_FILES = ("git_commit", "git_push", "git_branch", "stop_job")

_CODE = re.compile(rf"\.(?:{'|'.join(SUFFIXES)})$", re.IGNORECASE)
_EXIT_STATUS = re.compile(r"(?m)^\[Exit status -?\d+\]\Z")


class Finding(StrEnum):
    EDIT = "edit"
    CODE_EDIT = "code edit"
    PASSED = "passed"
    FAILED = "failed"
    SUSPECT = "suspect"
    HIDDEN = "hidden"
    UNFINISHED = "unfinished"
    BACKGROUND = "background"


WORDING = {
    Finding.PASSED: phrase("✅ Passed: {check}"),
    Finding.FAILED: phrase("❌ Failed: {check}"),
    Finding.SUSPECT: phrase("❌ Failed, or another part of its command did: {check}"),
    Finding.HIDDEN: phrase("❔ Unknown, its exit status was hidden: {check}"),
    Finding.UNFINISHED: phrase("❌ Did not finish: {check}"),
    Finding.BACKGROUND: phrase("❔ Run in the background, see /jobs: {check}"),
}
STALE = {
    Finding.PASSED: phrase("⚠️ Stale, passed before a later change: {check}"),
    Finding.FAILED: phrase("⚠️ Stale, failed before a later change: {check}"),
}


class Evidence(BaseModel):
    id: int
    project: str
    finding: Finding
    label: str  # a check's; empty for an edit
    request_id: str


class Verification:
    def __init__(self, agent: Agent) -> None:
        self._agent, self._journal = agent, agent.journal

    async def before_call(self, context: Context, action: Action) -> None:
        """Noted ahead, because a call that is stopped or killed has no result but may have had effects."""
        if not (steps := self._steps(context, action)):
            return
        call, primary = context.call, context.workspace.project
        changed = {view.project for view in changed_by(context, action)}
        pending = Finding.BACKGROUND if call.request.name == "start_job" else Finding.UNFINISHED
        with self._journal.transaction(durable=False):
            self._forget_ended()
            self._journal.write("DELETE FROM evidence WHERE call_id = ?", call.id)
            for step in steps:
                if isinstance(step, Check):
                    label = self._agent.secrets.mask(step.label)
                    self._add(context, primary.location, pending, Check(label, step.decides, step.alone))
                    continue
                finding = Finding.CODE_EDIT if any(map(_CODE.search, step.paths)) else Finding.EDIT
                for project in changed:
                    self._add(context, project.location, finding)

    def _steps(self, context: Context, action: Action) -> list[Check | Edit]:
        if context.housekeeping or context.call.request.name in LEAVE_FILES:
            return []
        if action.language == "bash":
            saved = SavedChecks(self._journal, context.workspace.project).commands()
            return recognition.read(action.detail, saved)
        if not changed_by(context, action) or (action.outside and not context.workspace.reached):
            return []
        return [Edit(action.paths)]

    def _add(self, context: Context, project: str, finding: Finding, check: Check | None = None) -> None:
        columns = vars(check or Check("", decides=False, alone=False))
        call = context.call
        self._journal.insert(
            "evidence", call_id=call.id, run_id=call.run_id, project=project, finding=finding, **columns
        )

    def _forget_ended(self) -> None:
        """An ended run's edit stays for as long as it could make an open run's check stale."""
        self._journal.write(
            "DELETE FROM evidence WHERE id < coalesce((SELECT min(evidence.id) FROM evidence"
            " CROSS JOIN runs ON runs.id = run_id WHERE state != 'ended'), id + 1)"
        )

    def after_call(self, context: Context, action: Action, result: Result) -> None:
        if context.call.request.name == "shell":
            self.settle(context, result)
        elif result.failed and action.effects == Effect.EDIT:  # File tools change all or nothing.
            self._journal.write("DELETE FROM evidence WHERE call_id = ?", context.call.id)

    def settle(self, context: Context, result: Result) -> None:
        """`result` is the shell tool's, whose last line is lodger's own if the command failed."""
        if not result.failed:
            column, proven, otherwise = "decides", Finding.PASSED, Finding.HIDDEN
        elif _EXIT_STATUS.search(result.text):
            column, proven, otherwise = "alone", Finding.FAILED, Finding.SUSPECT
        else:
            return
        sql = f"UPDATE evidence SET finding = iif({column}, ?, ?) WHERE call_id = ? AND label != ''"
        self._journal.write(sql, proven, otherwise, context.call.id)

    def _started(self, condition: str, *values: object) -> list[Evidence]:
        sql = (
            "SELECT evidence.*, json_extract(request, '$.id') AS request_id FROM evidence CROSS JOIN calls"
            f" ON calls.id = call_id WHERE calls.label != '' AND {condition} ORDER BY evidence.id"
        )
        return self._journal.rows(Evidence, sql, *values)

    def failures(self, run_id: int) -> list[Evidence]:
        bad = (Finding.FAILED, Finding.SUSPECT, Finding.UNFINISHED)
        return [each for each in self._started("evidence.run_id = ?", run_id) if each.finding in bad]

    def closing(self, run: Run) -> str:
        record = self._started("evidence.run_id = ?", run.id)
        latest = {(each.project, each.label): each for each in record if each.label}
        unchecked = not latest and any(each.finding is Finding.CODE_EDIT for each in record)
        return tr(UNCHECKED) if unchecked else lines(*map(self._line, latest.values()))

    def _line(self, check: Evidence) -> str:
        later = "evidence.id > ? AND evidence.project = ? AND evidence.label = ''"
        stale = check.finding in STALE and self._started(later, check.id, check.project)
        return tr((STALE if stale else WORDING)[check.finding], check=printable(one_line(check.label)))
