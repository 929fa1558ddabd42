"""What holds for all chats. The latest choice wins, made in a chat or in the config."""

from agent.core import Agent
from agent.language import tr
from agent.letters import Letter


def adopt_changed_defaults(agent: Agent) -> None:
    """At start-up. A change of mode is announced."""
    now = {name: getattr(agent.config, name) for name in ("model", "mode", "fallback")}
    before, chosen = agent.journal.recall("defaults"), agent.journal.recall("chosen") or {}
    if before != now:
        changed = [name for name in now if before and before.get(name) != now[name]]
        chosen = {name: value for name, value in chosen.items() if name not in changed}
        with agent.journal.transaction():
            agent.journal.note("defaults", now)
            agent.journal.note("chosen", chosen)
            _withdraw_own_choices(agent, changed)
            for chat in agent.chats.all_current() if "mode" in changed else []:
                text = tr(
                    "The config file changed the mode to {mode}. /mode changes it here.",
                    mode=agent.config.mode,
                )
                agent.outbox.post(chat.address, Letter(text=text, notify=True))
    agent.config.adopt(**chosen)


def choose(agent: Agent, **settings: object) -> None:
    """Override the config file, until that setting changes there. Call it inside a transaction."""
    agent.journal.note("chosen", (agent.journal.recall("chosen") or {}) | settings)
    _withdraw_own_choices(agent, [*settings])
    agent.config.adopt(**settings)


def adopt_mode(agent: Agent) -> None:
    """After /settings has changed it in the config, so that the next start sees nothing new."""
    agent.journal.note("defaults", (agent.journal.recall("defaults") or {}) | {"mode": agent.config.mode})
    _withdraw_own_choices(agent, ["mode"])


def _withdraw_own_choices(agent: Agent, settings: list[str]) -> None:
    for name in {"model", "mode"}.intersection(settings):
        agent.chats.follow_default(name)
