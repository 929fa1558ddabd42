"""What every model call goes through: consent, the limits, and what to do when it fails."""

import asyncio

from agent.core import Agent
from agent.errors import Problem
from agent.language import tr
from agent.letters import Letter
from agent.models.fallback import Chain, forgive
from agent.models.meter import Meter
from agent.providers.errors import Fault, ProviderError
from agent.providers.provider import Provider
from agent.steps import lifecycle
from agent.store.chats import Chat
from agent.store.runs import Run
from agent.text import lines

MAX_RETRIES = 2
LONGEST_WAIT = 120
LONGEST_OFFLINE_WAIT = 30


class NoAnswer(Problem):
    """Every try is used up."""


def needs_clearance(agent: Agent, provider: Provider) -> bool:
    """Whether the owner has yet to allow their own data to go to a provider that may log it."""
    return provider.may_log and not agent.journal.recall(provider.clearance)


def may_ask(agent: Agent, meter: Meter, chat: Chat, run: Run, chain: Chain) -> bool:
    """If not, the run is now parked, with the button that lets it go on."""
    provider = chain.model.provider
    if needs_clearance(agent, provider) and agent.log.holds_local_data(chat):
        reason = tr(
            "The next step sends your own data (file contents, command output, phone data, "
            "memories or skills) to {provider}, which may log them and train on them. "
            "Allow that from now on? If not, pick another model with /model and /resume.",
            provider=provider.name,
        )
        lifecycle.park(agent, chat, run, reason, clearing=provider)
    elif reached := [excess.text for excess in meter.excesses(chat, run, chain.model)]:
        lifecycle.park(agent, chat, run, lines(tr("Paused at a limit."), *reached), at_limit=True)
    else:
        return True
    return False


async def cope(agent: Agent, chat: Chat, run: Run, chain: Chain, error: ProviderError) -> None:
    """Prepare another attempt, by this model or the next, or raise `NoAnswer` for the owner to read."""
    offline, on_probation = error.fault is Fault.UNREACHABLE, chain.on_probation
    curable = (offline or error.fault is Fault.PASSING) and error.wait <= LONGEST_WAIT
    if not curable and error.fault is not Fault.QUOTA and chain.model is chain.own:
        raise NoAnswer(str(error))  # A stand-in would only hide what the owner has to fix.
    # Only an outage counts past the limit, and it must not use up the tries for what comes after it.
    retries = 0 if run.retries > MAX_RETRIES and not (offline or on_probation) else run.retries
    spent = not curable or on_probation or retries >= MAX_RETRIES
    with agent.journal.transaction():
        if spent and chain.step_aside(error):
            agent.runs.change(run, retries=retries if on_probation else 0)
            return
        if spent and not (chain.await_network() or offline):
            forgive(agent)
        else:
            agent.runs.change(run, retries=retries + 1)
            if retries == MAX_RETRIES:
                advice = tr("I will keep trying. /model picks another model, and /stop gives up.")
                letter = Letter(title=chat.title, text=f"{chain.account_of(error)} {advice}", notify=True)
                agent.outbox.post(chat.address, letter)
            spent = False
    if spent:
        raise NoAnswer(chain.account_of(error))
    await asyncio.sleep(error.wait * curable or min(0.25 * 4 ** min(retries, 5), LONGEST_OFFLINE_WAIT))
