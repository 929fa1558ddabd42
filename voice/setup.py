"""The last step of the errand that sets transcription up."""

from collections.abc import Awaitable, Callable

from agent.actions import Action, Effect
from agent.errors import Problem
from agent.language import tr
from agent.local.hub import Hub
from agent.providers import keys
from agent.toolbox import Context, Plan
from voice import choices, whisper
from voice.config import Settings


def use_transcriber(
    context: Context, settings: Settings, choice: str, hub: Hub, check_network: Callable[[], Awaitable[None]]
) -> Plan:
    agent = context.agent

    async def prepare() -> None:
        if model := whisper.model_file(agent, choice):
            whisper.check_programs()
            if not model.exists():
                await whisper.fetch(model, hub, check_network)
        elif not (provider := agent.providers.resolve(choice)[0]).usable:
            typed = choices.key_name(provider.name)
            try:
                await keys.adopt(provider, agent.secrets.get(typed), chats=False)
            finally:
                agent.secrets.put(typed, "")

    async def perform() -> str:
        try:
            await prepare()
        except Problem as problem:
            raise Problem(
                tr("Transcription does not work yet. {problem} Its button tries again.", problem=problem)
            ) from None
        with agent.journal.transaction():
            settings.change("transcribe", choice)
            choices.hear_again(agent)
        return tr("Voice notes are now transcribed by {choice}.", choice=choice)

    return Plan(Action(tr("Set up transcription"), Effect.NONE, subject=choice), perform)
