"""Standing permissions. Each is for one tool in one project."""

from enum import StrEnum

from pydantic import BaseModel

from agent.language import tr
from agent.store.journal import Journal
from agent.text import one_line, printable


class Reach(StrEnum):
    EXACT = "exact"  # this command or this file
    PREFIX = "prefix"  # commands that start so, or files under this folder
    RUN = "run"  # every ordinary use, until the run with this id ends
    APP = "app"  # every tool's ordinary use of one phone app, in any project, until a run ends


class Rule(BaseModel, frozen=True):
    tool: str
    reach: Reach
    pattern: str

    @classmethod
    def for_app(cls, app: str, run_id: int) -> "Rule":
        return cls(tool="screen", reach=Reach.APP, pattern=f"{run_id}:{app}")

    def __str__(self) -> str:
        pattern = one_line(printable(self.pattern), 200)
        match self.reach:
            case Reach.EXACT:
                return tr("{tool}: exactly {pattern}", tool=self.tool, pattern=pattern)
            case Reach.PREFIX:
                return tr("{tool}: anything that starts with {pattern}", tool=self.tool, pattern=pattern)
            case Reach.RUN:
                return tr("{tool}: until this run ends", tool=self.tool)
            case Reach.APP:
                app = pattern.partition(":")[2]
                return tr(
                    "{tool}: reading, taps and typing in {app}, until this run ends", tool=self.tool, app=app
                )


class Grant(Rule, frozen=True):
    id: int
    project: str
    schedule_id: int  # the only schedule that holds it, or 0

    def __str__(self) -> str:
        rule = super().__str__()
        return (
            tr("{rule}, for schedule {number} only", rule=rule, number=self.schedule_id)
            if self.schedule_id
            else rule
        )


class Grants:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def add(self, rule: Rule, project: str, schedule_id: int = 0) -> None:
        sql = "INSERT OR IGNORE INTO grants (tool, reach, pattern, project, schedule_id) VALUES (?,?,?,?,?)"
        self._journal.write(sql, rule.tool, rule.reach, rule.pattern, project, schedule_id)

    def rules(self, tool: str, project: str, schedule_id: int | None = None) -> frozenset[Rule]:
        sql = "SELECT * FROM grants WHERE tool = ? AND project = ? AND schedule_id IN (0, ?) OR reach = ?"
        return frozenset(self._journal.rows(Rule, sql, tool, project, schedule_id, Reach.APP))

    def all(self) -> list[Grant]:
        return self._journal.rows(Grant, "SELECT * FROM grants ORDER BY id")

    def revoke(self, grant_id: int) -> bool:
        return bool(self._journal.write("DELETE FROM grants WHERE id = ?", grant_id).rowcount)

    def end_with_run(self, run_id: int) -> None:
        sql = "DELETE FROM grants WHERE reach = ? AND pattern = ? OR reach = ? AND pattern LIKE ?"
        self._journal.write(sql, Reach.RUN, str(run_id), Reach.APP, f"{run_id}:%")
