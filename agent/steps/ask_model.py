"""One model call: the request, the reply, and what to do when the request is too much for the model."""

import time
from collections.abc import Sequence

from agent import planning, talk
from agent.core import Agent
from agent.events import Streamed, Thinking
from agent.language import tr
from agent.letters import Letter
from agent.messages import paired
from agent.models import known
from agent.models.fallback import Chain
from agent.models.meter import Meter
from agent.prompt import system_prompt
from agent.providers.base import Reply, Request
from agent.providers.errors import Fault, ProviderError
from agent.shrinking import KEPT_SHARE, first_to_keep, tokens_in, tokens_of
from agent.steps import lifecycle, progress
from agent.steps.consulting import MAX_RETRIES, cope, may_ask
from agent.store.chats import Chat
from agent.store.log import MOST_ENTRIES, Entry
from agent.store.projects import Project
from agent.store.runs import Compaction, Run
from agent.visuals import follow_ups, marker

SPARED_SHARE = 0.2  # of an overflowing context, for its newest results
FULL_SHARE = 0.75  # of a context; the rest is for the reply and the next results
SMALL_CONTEXT = 8192  # A model with no more than this gets only the core tools.


async def ask_model(agent: Agent, meter: Meter, chat: Chat, run: Run) -> None:
    project = agent.projects.get(chat.project_id)
    sources = agent.hooks.talk_instructions if chat.talk_only else agent.hooks.instructions
    instructions = [await instruct(chat) for instruct in sources]
    chain = Chain(agent, chat)
    if not may_ask(agent, meter, chat, run, chain):
        return
    model = chain.model
    chat = chat.model_copy(update={"model": model.name})
    entries = agent.log.context(chat)
    request = _request(agent, chat, model, project, instructions, entries)
    if not run.compaction and _is_crowded(agent, model, request, entries, meter.last_size(chat)):
        agent.runs.change(run, compaction=Compaction.DUE)
        return

    stream = marker.Stream()

    def show(text: str) -> None:
        if not chat.in_background and (text := stream.feed(text)):
            agent.emit(Streamed(chat, run.answer_key, text))

    if not chat.in_background:
        agent.emit(Thinking(chat, run.answer_key))
    began = time.monotonic()
    try:
        reply = await model.provider.reply(request, show)
        if not (reply.message.requests or marker.split(reply.message.text)[0].strip()):
            raise ProviderError(Fault.PASSING, tr("The model gave an empty answer. /retry tries again."))
    except ProviderError as error:
        if error.fault is Fault.OVERFLOW:
            _shrink(agent, chat, run, error, entries)
        elif error.fault is Fault.NO_VISION and request.has_pictures:
            _withdraw_pictures(agent, chat, run, error)
        else:
            await cope(agent, chat, run, chain, error)
        return
    # Calls alone show the owner nothing, and the card or the start that follows is flushed before any effect.
    with agent.journal.transaction(durable=bool(reply.message.text or not reply.message.requests)):
        run = meter.record(chat, run, model, request, reply, time.monotonic() - began)
        chain.answered()
        _record(agent, chat, run, reply, project)


def _request(
    agent: Agent,
    chat: Chat,
    model: known.Model,
    project: Project,
    instructions: Sequence[str],
    entries: Sequence[Entry],
) -> Request:
    toolbox = agent.toolbox
    if model.info.context and model.info.context <= SMALL_CONTEXT:
        catalogue = ""
        tools = [each for each in toolbox.offered([]) if each.name != toolbox.load_tools.__name__]
    else:
        catalogue, tools = toolbox.catalogue(), toolbox.offered(chat.tool_groups)
    return Request(
        model=model.info.id,
        author=model.name,
        system=talk.system_prompt(instructions)
        if chat.talk_only
        else system_prompt(project, catalogue, instructions),
        history=paired([entry.message for entry in entries]),
        tools=talk.offered(agent) if chat.talk_only else tools,
        effort=known.effort(agent, chat.address, model.name),
        cache_key=f"lodger-{chat.id}",
        thoughts=agent.config.progress == "full" and model.info.thinks is not False,
    )


def _is_crowded(
    agent: Agent, model: known.Model, request: Request, entries: Sequence[Entry], counted: int
) -> bool:
    """Whether the context is nearly full, and a summary would free enough of it to be worth a call."""
    if len(entries) >= MOST_ENTRIES:
        return True
    estimate = tokens_of(request)
    full = min(agent.config.compact_at_tokens, (model.info.context or float("inf")) * FULL_SHARE)
    if max(estimate, counted) < full:
        return False
    return tokens_in(request.history[: first_to_keep(request.history)]) > estimate * KEPT_SHARE


def _record(agent: Agent, chat: Chat, run: Run, reply: Reply, project: Project) -> None:
    text, suggested = marker.split(reply.message.text)
    message = reply.message.model_copy(update={"text": text})
    note = tr("Cut off at the model's output limit.") if reply.cut else ""
    said = Letter(markdown=message.text, folded=progress.thinking(agent, message), note=note)
    if message.requests and message.text.strip():
        progress.withdraw_remarks(agent, chat, run, 1)
    is_plan = chat.planning and not chat.serves_call and message.text.strip()
    agent.log.append(chat.id, message, "model")
    if (run.retries or run.crashes) and not message.text.strip():
        # Else the answer would later overwrite a broken attempt's words, far up the chat and unheard.
        agent.outbox.revise(chat.address, Letter(), run.answer_key)
    run = agent.runs.change(
        run,
        steps=run.steps + 1,
        retries=0,
        crashes=0,
        compaction=run.compaction if run.compaction is Compaction.FAILED else None,
    )
    for request in message.requests:
        agent.calls.add(run.id, request, project.location)
    if not message.requests and not agent.queue.interjections(chat.id):
        said = said.model_copy(update={"buttons": follow_ups.offer(agent, chat, suggested)})
        lifecycle.finish(agent, chat, run, planning.card(agent, chat, run, said) if is_plan else said)
    elif message.text.strip() and (chat.is_left or not chat.in_background):
        heading = chat.title if chat.is_left else ""
        agent.outbox.post(chat.address, said.model_copy(update={"title": heading}), run.answer_key)
        agent.runs.change(run, said=run.said + 1)


def _withdraw_pictures(agent: Agent, chat: Chat, run: Run, error: ProviderError) -> None:
    text = f"{error}\n" + tr("I am going on without it. /model picks a model that can see.")
    with agent.journal.transaction():
        agent.log.withdraw_pictures(chat)
        agent.outbox.post(chat.address, Letter(title=chat.title, text=text), f"no-vision:run:{run.id}")


def _shrink(agent: Agent, chat: Chat, run: Run, error: ProviderError, entries: Sequence[Entry]) -> None:
    """Long results go first, as they can be read again. Then comes a summary, and last, forgetting."""
    from agent.steps.compact import forget_oldest

    retries = 0 if run.retries > MAX_RETRIES else run.retries  # An outage does not use up the tries.
    if retries == MAX_RETRIES:
        raise error
    with agent.journal.transaction():
        agent.runs.change(run, retries=retries + 1)
        if agent.log.stub_results(chat, spared=0 if retries else SPARED_SHARE):
            return
        if run.compaction:
            forget_oldest(agent, chat, entries)
        else:
            agent.runs.change(run, compaction=Compaction.NEEDED)
