"""What becomes of a letter that Telegram will not take."""

import logging

from agent import decisions
from agent.core import Agent
from agent.language import tr
from agent.letters import Button, Letter
from agent.store.outbox import Envelope
from agent.text import one_line
from bot.api import Trouble

logger = logging.getLogger(__name__)

NOTICE = "undelivered:"  # starts the key of one


def give_up(agent: Agent, envelope: Envelope, trouble: Trouble) -> None:
    """Step over a letter that cannot be sent, so that it holds up nothing, and say so."""
    letter = envelope.letter
    logger.error("A message could not be delivered: %s", trouble)
    with agent.journal.transaction():
        if envelope.revision or envelope.key.startswith(NOTICE):
            agent.outbox.remove(envelope)
            return
        file_name = letter.attachment.name if letter.attachment else ""
        opening = one_line(file_name or letter.title or letter.text or letter.markdown, 60)
        warning = tr("This may not have reached you ({reason}):", reason=trouble)
        notice = Letter(text=f"⚠️ {warning}\n{opening}", notify=True)
        if waiting := decisions.under(agent, envelope.key):
            agent.outbox.remove(envelope)
            result = f"Not run: the request could not be shown to the owner ({trouble})."
            waiting.refuse(result, tr("Refused: it could not be shown whole."))
        else:
            agent.outbox.set_aside(envelope)
            again = Button(label=tr("Send again"), data=f"resend:{envelope.key}")
            notice = notice.model_copy(update={"buttons": [[again]]})
        agent.outbox.post(envelope.address, notice, f"{NOTICE}{envelope.id}")
