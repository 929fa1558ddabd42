"""For the tools that set up and carry out automations, often as errands."""

from agent.store.chats import Chat
from agent.toolbox import Context


def asker(context: Context) -> Chat:
    """An errand's own mode is `full`, which what it sets up must not inherit."""
    chat = context.chat
    return context.agent.chats.get(chat.parent_id) if chat.errand and chat.parent_id else chat


def redo_after_a_crash(context: Context) -> None:
    """For a step that is as safe to repeat as a reading is."""
    context.agent.calls.change(context.call, only_reads=True)
