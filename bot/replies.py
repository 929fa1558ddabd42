"""A reply to one of the model's answers, of which Telegram hands over one part at most."""

from agent.core import Agent
from bot.shown import Shown
from bot.updates import Message, Quote

# Such as a reminder that shows the SMS that set it off.
_QUOTES_A_STRANGER = (
    "SELECT 1 FROM occurrences WHERE letter_key = ? AND run_id IS NULL AND stranger_text != ''"
)


def bring_in(agent: Agent, shown: Shown, message: Message) -> tuple[Message, dict[str, bool]]:
    """The message with the whole answer as its quote, and the marks that come along with that."""
    match message.reply_to_message, message.external_reply:
        case (Message(message_id=number), _) | (_, {"message_id": int(number), "chat": {"type": "private"}}):
            key = shown.key_of(number) or ""
        case _:
            key = ""
    if key and agent.journal.value(_QUOTES_A_STRANGER, key):
        return message, {"untrusted": True, "local": True}
    scheduled = key and agent.journal.value("SELECT run_id FROM occurrences WHERE letter_key = ?", key)
    if not (run := agent.runs.find(scheduled) if scheduled else agent.runs.answering_under(key)):
        return message, {}
    answer, here = agent.log.answer(run), agent.chats.current(message.address)
    if answer and (scheduled or key == run.answer_key) and not message.quote:
        message = message.model_copy(update={"quote": Quote(text=answer.message.text)})
    if run.chat_id == here.id and not (answer and answer.id < here.context_start):
        return message, {}
    untrusted, local = agent.log.marks_until(run.chat_id, answer.id if answer else 2**62)
    unknown = agent.chats.get(run.chat_id).is_deleted
    return message, {
        name: True for name, held in (("untrusted", untrusted), ("local", local)) if held or unknown
    }
