"""A project's saved checks, and those suggested for it."""

from pydantic import BaseModel

from agent.errors import Problem
from agent.language import tr
from agent.store.journal import Journal
from agent.store.projects import Project

MAX_CHECKS = 10
MAX_LENGTH = 300


class SavedCheck(BaseModel, defer_build=True):
    id: int
    command: str


class SavedChecks:
    """They belong to a location, as grants do: another folder under the same name has none."""

    def __init__(self, journal: Journal, project: Project) -> None:
        self._journal, self._location = journal, project.location

    def all(self, saved: bool = True) -> list[SavedCheck]:
        sql = "SELECT * FROM checks WHERE project = ? AND saved = ? ORDER BY id"
        return self._journal.rows(SavedCheck, sql, self._location, saved)

    def commands(self) -> list[str]:
        return [check.command for check in self.all()]

    def add(self, command: str) -> None:
        if not 0 < len(command) <= MAX_LENGTH or not command.isprintable():
            raise Problem(
                tr(
                    "A check is one line of up to {limit} characters, such as: /check add pytest -q",
                    limit=MAX_LENGTH,
                )
            )
        if len({*self.commands(), command}) > MAX_CHECKS:
            raise Problem(
                tr("A project has at most {limit} checks. Remove one with /check list.", limit=MAX_CHECKS)
            )
        sql = (
            "INSERT INTO checks VALUES (NULL, ?, ?, 1) ON CONFLICT (project, command) DO UPDATE SET saved = 1"
        )
        self._journal.write(sql, self._location, command)

    def suggest(self, commands: list[str]) -> None:
        """A row's command never changes, so a button that names one saves what its card showed."""
        with self._journal.transaction():
            self._journal.write("DELETE FROM checks WHERE project = ? AND NOT saved", self._location)
            for command in commands:
                self._journal.write(
                    "INSERT OR IGNORE INTO checks VALUES (NULL, ?, ?, 0)", self._location, command
                )

    def get(self, check_id: int) -> SavedCheck:
        sql = "SELECT * FROM checks WHERE project = ? AND id = ?"
        if check := self._journal.row(SavedCheck, sql, self._location, check_id):
            return check
        raise Problem(tr("That list is out of date, or another project's. Send /check list."))

    def remove(self, check_id: int) -> None:
        self._journal.write("DELETE FROM checks WHERE id = ?", self.get(check_id).id)
