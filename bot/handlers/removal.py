"""The question before something is removed."""

from agent.language import tr
from agent.letters import Button, Letter


def card(name: str, consequences: str, yes: str, no: str) -> Letter:
    """`yes` and `no` are the data of its two buttons."""
    buttons = [Button(label=tr("Yes, remove"), data=yes, style="danger"), Button(label=tr("Keep"), data=no)]
    return Letter(title=tr("Remove {name}?", name=name), text=consequences, buttons=[buttons])
