"""Text messages."""

from typing import Annotated, Literal

from pydantic import Field

from agent.errors import Problem
from agent.language import phrase, tr
from agent.text import printable
from agent.toolbox import Context, Plan, Tool
from device import termux
from device.phone import history
from device.phone.contacts import Contact, address_book, same_number
from device.phone.plans import Limit, Line, Moment, Text, has, personal, quoted
from device.phone.reaching import reach

MAX_CHARACTERS = 1600


async def search_sms(
    context: Context,
    party: Line = "",
    text: Line = "",
    since: Moment = "",
    before: Moment = "",
    box: Literal["all", "inbox", "sent"] = "all",
    limit: Limit = 20,
) -> Plan:
    """The newest SMS that match. party is a number, or part of a contact's or sender's name."""
    period = history.Period.of(context, since, before)

    async def perform() -> str:
        known = [each for each in await address_book() if each.matches(party)] if party else []

        def show(message: history.Entry) -> str | None:
            number, incoming = message.get("number") or "", message["type"] == "inbox"
            name = message.get("sender", "") if incoming else ""
            name = next((each.name for each in known if same_number(each.number, number)), name)
            body = message.get("body") or ""
            if (party and not Contact(f"{name} {number}", number).matches(party)) or not has(body, text):
                return None
            way = "from" if incoming else "to" if message["type"] == "sent" else f"({message['type']}) to"
            unread = " (unread)" if incoming and not message["read"] else ""
            return f"{way} {printable(f'{name} {number}'.strip())}{unread}: {quoted(body)}"

        return await history.search(("sms-list", "-t", box), "received", period, limit, show)

    return Plan(
        personal(phrase("Read your SMS"), party, text, since and tr("since {when}", when=since)), perform
    )


async def send_sms(
    context: Context, to: Line, text: Text, sim: Annotated[int, Field(ge=1, le=4)] | None = None
) -> Plan:
    """Send an SMS to a number or a contact's name. If the result is the owner's choice between contacts,
    nothing was sent yet: call again with that number."""
    if not text.strip() or len(text) > MAX_CHARACTERS:
        raise Problem(f"An SMS needs 1 to {MAX_CHARACTERS} characters.")

    async def send(number: str) -> str:
        await termux.act("sms-send", "-n", number, *(["-s", str(sim - 1)] if sim else []), stdin=text)
        return "handed to Android, which does not report delivery."

    return await reach(context, "text", to, text, send, remark=tr("With SIM {sim}.", sim=sim) if sim else "")


TOOLS = (Tool(search_sms, untrusted=True), Tool(send_sms, editable="text"))
