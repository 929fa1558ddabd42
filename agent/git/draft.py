"""The /push card, and what the owner has chosen on it. Each address has one."""

from dataclasses import asdict, dataclass, field

from agent.core import Agent
from agent.errors import Problem
from agent.git.commits import default_message
from agent.git.push import Push
from agent.git.repository import Change
from agent.language import tr, trn
from agent.letters import Address, Button, Letter
from agent.store.outbox import new_key
from agent.text import lines

COMMITS_SHOWN = 20


@dataclass
class Draft:
    location: str  # the project's
    folder: str  # the repository's top
    push: Push
    changes: list[Change]
    typed: str = ""  # the owner's commit message
    ticked: list[int] = field(default_factory=list)
    suspected: list[str] = field(default_factory=list)  # the digests of what the last scan found
    excused: list[str] = field(default_factory=list)
    busy: bool = False
    key: str = field(default_factory=new_key)  # in its buttons, so that an older card's do nothing

    @classmethod
    def load(cls, agent: Agent, address: Address, key: str) -> "Draft":
        saved = agent.journal.recall(_name(address))
        if not saved or saved["key"] != key:
            raise Problem(tr("This card is out of date. /push shows a new one."))
        return cls(
            **saved | {"push": Push(**saved["push"]), "changes": [Change(**c) for c in saved["changes"]]}
        )

    def save(self, agent: Agent, address: Address) -> None:
        agent.journal.note(_name(address), asdict(self))

    @property
    def chosen(self) -> list[Change]:
        return [self.changes[index] for index in self.ticked]

    @property
    def message(self) -> str:
        return self.typed or default_message(self.chosen)

    def button(self, label: str, verb: str) -> Button:
        return Button(label=label, data=f"push:{self.key}:{verb}")

    def letter(self, buttons: list[list[Button]], note: str = "") -> Letter:
        waiting = len(self.push.commits)
        ticked = trn(
            "Ticked: {ticked} of {n} changed file",
            "Ticked: {ticked} of {n} changed files",
            len(self.changes),
            ticked=len(self.ticked),
        )
        text = lines(
            self.folder,
            self.push.destination,
            ticked if self.changes else "",
            tr("Message: {message}", message=self.message) if self.ticked or self.typed else "",
            trn("{n} existing commit will go:", "{n} existing commits will go:", waiting) if waiting else "",
        )
        rows = [row for row in buttons if row]
        return Letter(
            title=tr("Push"), text=text, code=self.push.listing(COMMITS_SHOWN), note=note, buttons=rows
        )


def _name(address: Address) -> str:
    return f"push draft {address.channel} {address.topic}"
