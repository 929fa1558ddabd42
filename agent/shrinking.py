"""A conversation's size, and making it smaller without the model's help."""

from collections.abc import Sequence

from agent.messages import Message
from agent.providers.base import Request

STUB_END = 150
LONGEST_STUB = 600
BYTES_PER_TOKEN = 4
KEPT_SHARE = 0.2  # of a conversation that is compacted
MOST_KEPT = 100  # messages


def tokens_in(messages: Sequence[Message]) -> int:
    """An estimate."""
    texts = (f"{each.context}{each.text}{[call.arguments for call in each.requests]}" for each in messages)
    return len("".join(texts).encode(errors="replace")) // BYTES_PER_TOKEN


def tokens_of(request: Request) -> int:
    return tokens_in([Message(role="user", text=f"{request.system}{request.tools}"), *request.history])


def first_to_keep(messages: Sequence[Message]) -> int:
    """Where a summary should end: not inside a call, nor among messages that await one answer; or else 0."""
    room, cut = tokens_in(messages) * KEPT_SHARE, 0
    for index in reversed(range(2, len(messages))):
        message, before = messages[index], messages[index - 1]
        room -= tokens_in([message])
        if cut and (room < 0 or len(messages) - index > MOST_KEPT):
            break
        if message.role == "assistant" or (before.role == "assistant" and not before.requests):
            cut = index
    return cut


def without_reasoning(message: Message) -> Message:
    """Reasoning is signed with all that came before it, so it is refused once any of that has changed."""
    return message.without_reasoning().model_copy(update={"model": ""})


def stubbed(message: Message) -> Message:
    if not _weight(message):
        return message
    gap = f'[… cut to fit the context; read_output(id="{message.answers}") has the rest …]'
    return message.model_copy(
        update={"text": f"{message.text[:STUB_END]}\n{gap}\n{message.text[-STUB_END:]}"}
    )


def last_to_stub(messages: Sequence[Message], spared: float) -> int | None:
    """The index up to which results become stubs. The newest stay whole, within `spared` of the size.

    None if results are not what makes the conversation large.
    """
    size = sum(len(message.model_dump_json()) for message in messages)
    weights = [*map(_weight, messages)]
    if not any(weights) or sum(weights) < size / 4:
        return None
    room, newest = size * spared, [*filter(None, weights)][-1]
    if spared and newest <= sum(weights) / 2:  # The model has yet to read it.
        room = max(room, newest)
    for index in reversed(range(len(messages))):
        if (room := room - weights[index]) < 0:
            return index
    return None


def _weight(message: Message) -> int:
    return len(message.text) if message.role == "tool" and len(message.text) > LONGEST_STUB else 0
