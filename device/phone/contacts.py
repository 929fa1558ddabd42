"""The address book, and finding who is meant."""

import re
import unicodedata
from dataclasses import dataclass

from agent.errors import Problem
from agent.language import phrase, tr
from agent.text import printable
from agent.toolbox import Context, Plan, Tool
from device import termux
from device.phone.plans import Limit, Line, listing, personal


@dataclass(frozen=True)
class Contact:
    name: str
    number: str

    def __str__(self) -> str:
        return printable(f"{self.name}, {self.number}")

    def matches(self, wanted: str) -> bool:
        if number := dialable(wanted):
            return same_number(number, self.number)
        name = " ".join(words(self.name))
        return bool(words(wanted)) and all(word in name for word in words(wanted))


def words(name: str) -> list[str]:
    """Without case or accents. An emoji counts, since some contacts have no other name."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    return "".join(" " if unicodedata.category(c)[0] == "P" else c for c in plain).split()


def dialable(text: str) -> str | None:
    """One plain number. A list of them, or a code with * or #, is none."""
    text = text.replace("(0)", "") if "+" in text else text  # as in +44 (0)20
    bare = re.sub(r"[\s().\-\u2010-\u2015\u200e\u200f\u202a-\u202e]", "", text)
    if re.fullmatch(r"\+?\d{3,17}", bare):
        return "".join(c if c == "+" else str(int(c)) for c in bare)
    return None


def same_number(one: str, other: str) -> bool:
    """One of them may lack the country code."""
    first, second = (re.sub(r"^00", "+", dialable(each) or each) for each in (one, other))
    national, full = sorted((first, second), key=lambda number: number.startswith("+"))
    if national.startswith("+") or not full.startswith("+"):
        return first == second
    national = national.removeprefix("0")
    return len(national) >= 7 and full.endswith(national) and len(full) - len(national) <= 4


async def address_book() -> list[Contact]:
    listed = await termux.read("contact-list")
    found = (Contact(each["name"], dialable(each["number"]) or each["number"]) for each in listed)
    return list(dict.fromkeys(found))


async def candidates(to: str) -> tuple[list[Contact], bool]:
    """Who `to` could be, and whether that is certain."""
    if number := dialable(to):
        try:
            names = [each.name for each in await address_book() if each.matches(number)]
        except Problem:
            names = [tr("Contacts could not be read")]
        return [Contact(" / ".join(names) or tr("Not in your contacts"), number)], True
    found = [each for each in await address_book() if each.matches(to) and dialable(each.number)]
    if not found:
        raise Problem(f"{to!r} is neither one plain phone number nor the name of a contact who has one.")
    exact = [each for each in found if words(each.name) == words(to)]
    whole = exact or [each for each in found if {*words(to)} <= {*words(each.name)}]
    if whole and all(same_number(each.number, whole[0].number) for each in whole):
        return whole[:1], True
    return found, False


async def search_contacts(context: Context, query: Line = "", limit: Limit = 30) -> Plan:
    """Find contacts by name or number."""

    async def perform() -> str:
        found = [str(each) for each in await address_book() if not query.strip() or each.matches(query)]
        return listing(sorted(found), limit, "No contact matches.")

    return Plan(personal(phrase("Read your contacts"), query), perform)


TOOLS = (Tool(search_contacts),)
