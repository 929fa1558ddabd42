"""Commands and buttons that start, hold and end runs."""

from agent import controls
from agent.errors import Problem
from agent.language import phrase, tr
from agent.store.queue import Prompt
from agent.store.runs import Outcome, Run, RunState
from bot.handlers.visit import Routes, Visit, number

routes = Routes()


def _runs(visit: Visit, *states: RunState) -> list[Run]:
    runs = (visit.agent.runs.unfinished(chat.id) for chat in visit.agent.chats.unfinished_at(visit.address))
    return [run for run in runs if run and run.state in states]


def parked(visit: Visit, key: str) -> Run:
    if run := visit.agent.runs.parked_under(key):
        return run
    raise Problem(tr("That run is no longer paused."))


def held_argument(visit: Visit, argument: str) -> Prompt:
    """A prompt for a run of its own: whatever the message quotes, and then the command's argument."""
    assert visit.typed and visit.typed.own_words
    prompt = visit.typed.prompt
    text = prompt.text.removesuffix(visit.typed.own_words) + argument
    return prompt.model_copy(update={"text": text, "held": True})


@routes.command("new", phrase("Start a fresh chat"))
def new(visit: Visit, _: str) -> None:
    controls.stop(visit.agent, visit.chat)
    visit.agent.chats.succeed(visit.chat)
    visit.reply(tr("New chat. The model starts with a clean slate."))


@routes.command("stop", phrase("Stop what is running"))
def stop(visit: Visit, _: str) -> None:
    if not (chats := visit.agent.chats.unfinished_at(visit.address)):
        raise Problem(tr("Nothing is running."))
    for chat in chats:
        controls.stop(visit.agent, chat)


@routes.button("stop")
def stop_one(visit: Visit, run_id: str) -> str:
    run = visit.agent.runs.find(number(run_id))
    if not run or run.state is RunState.ENDED:
        raise Problem(tr("That run is already over."))
    controls.stop(visit.agent, visit.agent.chats.get(run.chat_id))
    return tr("Stopping")


@routes.command("queue", phrase("Hold a message until this run ends"))
def queue(visit: Visit, text: str) -> None:
    if text:
        visit.say(held_argument(visit, text))
    else:
        from bot.handlers.queue import listing

        visit.reply(listing(visit.agent, visit.chat))


@routes.button("queue")
def rearrange(visit: Visit, argument: str) -> str | None:
    from bot.handlers.queue import tap

    return tap(visit, argument)


@routes.command("pause", phrase("Park the run at its next step"))
def pause(visit: Visit, _: str) -> None:
    if not (runs := _runs(visit, RunState.RUNNING)):
        raise Problem(tr("Nothing is running."))
    for run in runs:
        controls.pause(visit.agent, run)
    visit.reply(tr("Pausing at the next step. /stop does not wait for it."))


@routes.command("resume", phrase("Go on with a paused run"))
def resume(visit: Visit, _: str) -> None:
    if not (runs := _runs(visit, RunState.PAUSING, RunState.PARKED)):
        raise Problem(tr("Nothing is paused."))
    for run in runs:
        controls.resume(visit.agent, run)
    visit.reply(tr("Going on."))


@routes.button("resume")
def resume_one(visit: Visit, key: str) -> None:
    controls.resume(visit.agent, parked(visit, key))


@routes.button("clear")
def clear_provider(visit: Visit, key: str) -> None:
    agent, run = visit.agent, parked(visit, key)
    provider, _ = agent.providers.resolve(agent.chats.get(run.chat_id).model)
    if key.startswith(provider.tag):  # If the model has changed since, the run asks about the new one.
        agent.journal.note(provider.clearance, True)
    controls.resume(agent, run)


@routes.command("retry", phrase("Ask the model again"))
def retry(visit: Visit, _: str) -> None:
    controls.retry(visit.agent, visit.chat)


@routes.button("retry")
def retry_failed(visit: Visit, run_id: str) -> str:
    agent = visit.agent
    run = agent.runs.find(number(run_id))
    if not run or run.outcome is not Outcome.FAILED or agent.runs.latest(run.chat_id) != run:
        raise Problem(tr("The chat has moved on since then."))
    chat = agent.chats.get(run.chat_id)
    if chat.aside:
        raise Problem(tr("Send the side question again, with /btw."))
    if not (chat.scheduled or chat.current):
        raise Problem(tr("That was before /new or a switch. Send the message again, or go back with /chats."))
    controls.retry(agent, chat)
    return tr("Trying again")


@routes.button("resend")
def resend(visit: Visit, key: str) -> str:
    return tr("Sending") if visit.agent.outbox.try_again(key) else tr("Already sent again")
