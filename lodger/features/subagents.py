"""The tool that starts subagents."""

from agent.actions import Action
from agent.language import tr
from agent.toolbox import Context, Tool
from lodger.app import App


def attach(app: App) -> None:
    agent = app.agent

    def tools() -> list[Tool]:
        from agent.subagents.tool import Delegator

        return [Tool(Delegator(app.config.subagents).subagent)]

    def guard(context: Context, action: Action) -> None:
        if context.chat.read_only:
            from agent.subagents.tool import keep_read_only

            keep_read_only(context, action)

    def status() -> str:
        return "\n".join(
            tr("At work: {title}", title=chat.title) for chat in agent.chats.unfinished() if chat.serves_call
        )

    agent.toolbox.add_group("subagents", "delegate tasks", tools)
    agent.hooks.guards.append(guard)
    app.desk.reporters.append(status)
