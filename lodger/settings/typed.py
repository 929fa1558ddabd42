"""A setting's value, from what the owner typed."""

import re

from agent.core import Agent
from agent.errors import Problem
from agent.language import tr
from agent.models import known
from agent.zones import zone_named

_NUMBER = re.compile(r"\$?(\d{1,12}(?:\.\d{1,6})?|\.\d{1,6})([km]?)[$%]?")
_THOUSANDS = re.compile(r"\$?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_FACTORS = {"": 1, "k": 1000, "m": 1_000_000}


def words(agent: Agent, text: str) -> str:
    return agent.secrets.mask(text)


def number(_: Agent, text: str) -> float:
    """A comma that does not group thousands is a decimal comma."""
    bare = "".join(text.lower().split())
    if not (found := _NUMBER.fullmatch(bare.replace(",", "" if _THOUSANDS.fullmatch(bare) else "."))):
        raise Problem(tr("That is not a number."))
    value = round(float(found[1]) * _FACTORS[found[2]], 6)
    return int(value) if value.is_integer() else value


def plain_number(agent: Agent, text: str) -> float:
    """For times and money, where "5m" is no five million."""
    if text.lower().rstrip("$% ").endswith(("k", "m")):
        raise Problem(tr("That is not a number."))
    return number(agent, text)


def zone(_: Agent, text: str) -> str:
    return zone_named(text).key


def model(agent: Agent, text: str) -> str:
    found = known.look_up(agent, text)
    if not found.provider.usable:
        raise Problem(tr("{provider} has no key yet. /key adds one.", provider=found.provider.name))
    return found.name
