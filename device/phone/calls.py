"""Phone calls."""

from agent.language import phrase, tr
from agent.toolbox import Context, Plan, Tool
from device import termux
from device.phone import history
from device.phone.contacts import Contact
from device.phone.plans import Limit, Line, Moment, personal
from device.phone.reaching import reach


async def call_log(
    context: Context,
    party: Line = "",
    since: Moment = "",
    before: Moment = "",
    missed_only: bool = False,
    limit: Limit = 20,
) -> Plan:
    """The newest calls that match. party is a number or part of a name."""
    period = history.Period.of(context, since, before)

    def show(call: history.Entry) -> str | None:
        caller = Contact(call["name"].replace("UNKNOWN_CALLER", "unknown"), call.get("phone_number") or "")
        if (party and not caller.matches(party)) or (missed_only and call["type"] != "MISSED"):
            return None
        return f"{call['type'].lower()} {caller}, lasted {call['duration']}"

    async def perform() -> str:
        return await history.search(("call-log",), "date", period, limit, show)

    return Plan(
        personal(phrase("Read your call log"), party, since and tr("since {when}", when=since)), perform
    )


async def dial(context: Context, to: Line) -> Plan:
    """Call a number or a contact's name. If the result is the owner's choice between contacts, nobody was
    called yet: call again with that number."""

    async def place(number: str) -> str:
        await termux.act("telephony-call", number)
        return "Android was asked to dial."

    return await reach(context, "call", to, "", place)


TOOLS = (Tool(call_log, untrusted=True), Tool(dial))
