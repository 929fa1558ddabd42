"""A schedule's options, from the words of the owner or the model to its columns."""

import re
from collections.abc import Mapping
from typing import Any

from agent.config import Mode
from agent.core import Agent
from agent.errors import Problem
from agent.language import phrase, tr
from agent.quiet import hours_in
from agent.store.chats import Chat
from agent.text import first_word
from agent.zones import zone_named
from scheduler import conditions
from scheduler.store import first_due
from scheduler.timing import Timing

HELP = {
    "when": "at 2030-05-17T08:00 | cron 0 8 * * 1-5 | every 30m | manual",
    "zone": phrase("a zone to pin it to | none"),
    "text": phrase("what it does"),
    "project": phrase("a project's name"),
    "model": "provider/id | default",
    "mode": " | ".join(Mode),
    "limit": phrase("dollars for each run | none"),
    "chat": "fresh | here",
    "missed": "run | report",
    "report": phrase("always | news (a watch: silent when there is none) | change | failure"),
    "needs": phrase("any of unmetered, charging, online, battery>40 | none"),
    "quiet": "22:00-07:00 | none",
}


def columns(
    agent: Agent, chat: Chat, timing: Timing, options: Mapping[str, str], ceiling: Mode
) -> dict[str, Any]:
    """`chat` is where they were given, and `ceiling` the highest mode that their author may set."""
    changes: dict[str, Any] = {}
    for name, value in sorted(options.items()):  # "when" comes before "zone"
        changes |= _column(agent, chat, changes.get("timing", timing), name.lower(), value.strip())
    if "timing" in changes:
        changes["next_due"] = first_due(changes["timing"])
    if changes.get("mode", ceiling).above(ceiling):
        raise Problem(
            tr(
                "From here, a schedule's mode can be at most {mode}. The owner can raise /mode first.",
                mode=ceiling,
            )
        )
    return changes


def _column(agent: Agent, chat: Chat, timing: Timing, name: str, value: str) -> dict[str, Any]:
    word = value.lower()
    unset = word in ("none", "off", "default")
    match name, word:
        case "when", _:
            kind, spec = first_word(" ".join(value.split()))
            if word == "manual" or (spec and kind.lower() in ("at", "cron", "every")):
                return {"timing": timing.model_copy(update={"kind": kind.lower(), "spec": spec})}
        case "zone", _:
            zone = agent.zone if unset else zone_named(value)
            return {"timing": timing.model_copy(update={"zone": zone.key, "pinned": not unset})}
        case "text", _ if value:
            return {"prompt": agent.secrets.mask(value)}
        case "project", _:
            if not (project := agent.projects.named(value)):
                raise Problem(tr('There is no project "{value}". /project lists them.', value=value))
            return {"project_id": project.id, "also_sees": {}}
        case "model", _ if unset:
            return {"model": None}
        case "model", _:
            provider, model_id = agent.providers.resolve(value)
            return {"model": f"{provider.name}/{model_id}"}
        case "mode", _ if word in list(Mode):
            return {"mode": Mode(word)}
        case "limit", _ if unset or re.fullmatch(r"\$?(\d{1,6}|\d{0,6}[.,]\d+)", word):
            return {"dollar_limit": None if unset else float(word.lstrip("$").replace(",", "."))}
        case "chat", "fresh":
            return {"joins_chat": False}
        case "chat", "here":
            return {"joins_chat": True, **chat.address._asdict()}
        case "missed", "run" | "report":
            return {"runs_late": word == "run"}
        case "report", "always" | "news" | "change" | "failure":
            return {"report": word}
        case "needs", _ if value:
            return {"conditions": [] if unset else conditions.parse(value)}
        case "quiet", _ if unset:
            return {"quiet": ""}
        case "quiet", _ if hours := hours_in(word):
            return {"quiet": hours}
    if name not in HELP:
        raise Problem(
            tr('A schedule has no option "{name}". It has: {names}.', name=name, names=", ".join(HELP))
        )
    raise Problem(
        tr(
            '"{value}" does not fit {name}, which takes: {values}.',
            value=value,
            name=name,
            values=tr(HELP[name]),
        )
    )
