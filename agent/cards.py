"""An approval or a question as the owner sees it."""

from pydantic import BaseModel

from agent.actions import Question
from agent.language import tr
from agent.letters import Attachment, Button, Letter
from agent.store.grants import Rule
from agent.text import lines, one_line


class Card(BaseModel, frozen=True):
    title: str
    subject: str
    detail: str
    language: str
    seal: str
    reason: str = ""
    always: list[Rule] = []
    this_run: Rule | None = None
    schedule_id: int | None = None  # `always` can be granted to this schedule alone
    covers: Rule | None = None  # granted by Approve itself
    app: str = ""  # to bring back after the tap
    editable: str | None = None  # the argument that Edit replaces
    question: Question | None = None

    @property
    def summary(self) -> str:
        return one_line(f"{self.title}: {self.subject or self.detail}", 120)

    def waiting(self, key: str, picture: Attachment | None = None) -> Letter:
        notes = [self.reason]
        if self.question:
            buttons = _choices(self.question, key)
        else:
            buttons = self._decisions(key)
            if self.covers:
                notes.append(tr("Approve covers {rule}.", rule=self.covers))
            if self.always:
                rules = "; ".join(map(str, self.always))
                notes.append(tr("Always allow covers, in this workspace: {rules}", rules=rules))
        letter = self.decided(lines(*notes))
        return letter.model_copy(update={"buttons": buttons, "notify": True, "attachment": picture})

    def decided(self, outcome: str) -> Letter:
        return Letter(
            title=self.title, text=self.subject, code=self.detail, language=self.language, note=outcome
        )

    def _decisions(self, key: str) -> list[list[Button]]:
        def offered(condition: object, label: str, verb: str) -> list[Button]:
            return [Button(label=label, data=f"{verb}:{key}")] if condition else []

        rows = [
            [
                Button(label=tr("Approve"), data=f"approve:{key}", style="success"),
                Button(label=tr("Deny"), data=f"deny:{key}", style="danger"),
            ],
            offered(self.always, tr("Always allow"), "always") + offered(self.editable, tr("Edit"), "edit"),
            offered(self.this_run, tr("Allow for this run"), "thisrun"),
            offered(self.always and self.schedule_id, tr("Allow for this schedule"), "thisschedule"),
        ]
        return [row for row in rows if row]


def _choices(question: Question, key: str) -> list[list[Button]]:
    def label(index: int, option: str) -> str:
        box = ("☑ " if index in question.picked else "☐ ") if question.several else ""
        return box + one_line(option, 60)

    rows = [
        [Button(label=label(index, option), data=f"pick:{key}:{index}")]
        for index, option in enumerate(question.options)
    ]
    if question.several and rows:
        rows.append([Button(label=tr("Done"), data=f"picked:{key}", style="success")])
    return rows
