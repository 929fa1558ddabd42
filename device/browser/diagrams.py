"""An answer's Mermaid blocks. The answer goes out as it is; an errand then swaps each for a picture."""

import contextlib
import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

from agent import errands
from agent.config import NetworkConfig
from agent.core import Agent
from agent.errors import Problem
from agent.language import tr
from agent.letters import Letter
from agent.store.chats import Chat
from agent.text import lines
from agent.toolbox import Context, Result
from agent.web.addresses import AddressRule
from agent.web.config import WebConfig
from device.browser import devtools, mermaid
from device.browser.opening import throwaway

MOST, LONGEST = 5, 20_000  # diagrams in an answer, and characters in each


async def _nowhere(host: str) -> list[str]:
    raise OSError("There is no network here.")


OFFLINE = AddressRule(NetworkConfig(), resolve=_nowhere)


def blocks(markdown: str) -> list[Token]:
    fences = (token for token in MarkdownIt().parse(markdown) if token.type == "fence")
    found = [each for each in fences if each.info.lower().split()[:1] == ["mermaid"]]
    return [each for each in found if len(each.content) <= LONGEST][:MOST]


def start(agent: Agent, chat: Chat, config: WebConfig) -> None:
    """Call it in the transaction that has just posted the chat's answer."""
    sql = "SELECT {} FROM outbox WHERE json_extract(letter, '$.markdown') != '' ORDER BY id DESC LIMIT 1"
    key, answer = (agent.journal.value(sql.format(column)) for column in ("key", "letter"))
    with contextlib.suppress(Problem):  # Without a browser, code is what the owner expects.
        devtools.find(config.browser)
        if blocks(Letter.model_validate_json(answer).markdown):
            parent = chat.model_copy(update={"scheduled": False, "schedule_id": None})
            errands.start(agent, parent, tr("Diagram"), ("draw_diagrams", {"key": key, "answer": answer}))


async def draw(
    context: Context, config: WebConfig, network: NetworkConfig, key: str, answer: Letter
) -> Result:
    """Whatever happens, the answer has made the only sound."""
    agent, found = context.agent, blocks(answer.markdown)
    try:
        script = await mermaid.script(agent.journal.path.parent / "mermaid", config.mermaid_url, network)
        async with throwaway(agent, config.browser, OFFLINE) as page:
            await mermaid.load(page, script)
            pictures = [await mermaid.picture(page, block.content) for block in found]
        trouble = "" if all(pictures) else tr("Mermaid could not read a diagram, so it stays as code.")
    except (Problem, OSError) as error:
        pictures, trouble = [], lines(tr("The diagram stays as code."), str(error))

    drawn = [(block, picture) for block, picture in zip(found, pictures, strict=False) if picture]
    rows = re.split(r"\r\n?|\n", answer.markdown)
    photos: list[Letter] = []
    for number, (block, picture) in reversed([*enumerate(drawn, 1)]):
        assert block.map
        name, (first, end) = tr("Diagram {number}", number=number), block.map
        rows[first:end] = [f"{rows[first].partition(block.markup)[0]}*{name}* ↓"]
        photo = agent.outbox.attach("diagram.png", picture, photo=True)
        photos.insert(0, Letter(attachment=photo, title=name, folded_code=block.content))
    changes = {"markdown": "\n".join(rows), "note": lines(answer.note, trouble), "notify": False}
    agent.outbox.revise(context.chat.address, answer.model_copy(update=changes), key)
    return Result("Done.", photos or [Letter()])  # An errand with no letter would announce its result.
