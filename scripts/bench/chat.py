"""Commands, buttons, turns and answers."""

import functools
import itertools
import re

from lodger import config
from lodger.features import assemble
from lodger.paths import Paths
from scripts.bench.bench import MAX_CPU
from scripts.bench.fixtures import CHARACTERS, IN_VIEW, LONG_CHAT, WORDS
from tests.standins import Reply, call
from tests.standins.model_formats import Anthropic, Gemini, Responses
from tests.tasks import shell

NOT_TIMED = {"update", "preview", "init", "compact", "retry"}  # They need a network, a browser or a model.
NOT_TAPPED = (  # They need a network or a model, would install something, or would erase the long chat.
    *("hear:", "voice:edge", "model:browse", "github:code", "key:", "local:", "try:", "schedule:run"),
    *("approve:", "always:", "thisrun:", "chats:erase"),
)
WITH_WORDS = ("title Long", "pin Be brief", "memory w1x", "schedules show 1", "sh true", "nosuchcommand")
MAX_GROWTH, ROUNDS = 2, 9


def order(bench, text):
    """A command as the first thing after a start, and one button of each kind that it leads to."""

    def cards():
        return [(each, button["callback_data"]) for each in telegram.messages for button in each.buttons]

    def tap(card, data):
        query = {"id": str(len(telegram.calls)), "from": {"id": card.chat_id}, "data": data}
        telegram.push(callback_query=query | {"message": card.wire()})

    def explore():
        """What deletes comes last, so that the rest still has something to work on."""
        for card, data in sorted(cards(), key=lambda each: bool(re.search("delete|forget", each[1]))):
            kind = re.sub(r"\b\d+\b|(?<==).+|(?<=deny:).+", "…", data)
            if kind not in tapped and not data.startswith(NOT_TAPPED) and card in telegram.messages:
                tapped.add(kind)
                yield bench.time(f"`{text}`, button `{kind}`", functools.partial(tap, card, data))
                yield from explore()

    telegram, tapped = bench.telegram, bench.tapped
    bench.stop()
    bench.write("UPDATE chats SET current = 0 WHERE current")
    bench.write("UPDATE chats SET current = 1 WHERE id = ?", LONG_CHAT)
    bench.start(mode="ask")
    telegram.messages.clear()
    for row in itertools.chain([bench.say(text)], explore()):
        row.family = "Buttons" if "button" in row.name else "Commands, on first use"
        row.missed |= row.cpu > MAX_CPU
        yield row
    bench.say("/resume" if text == "/pause" else "/stop")


def command_names(lodger):
    app = assemble(Paths.within(lodger.home), config.load(lodger.config))
    app.agent.journal.close()
    return set(app.desk.menu())


def commands(bench):
    names = {*command_names(bench.lodger) - NOT_TIMED, "start", *WITH_WORDS}
    for name in ("chats", *sorted(names - {"chats", "settings"}), "settings"):  # It has the others' buttons.
        yield from order(bench, f"/{name}")


def turns(bench):
    lodger = bench.lodger
    bench.start()
    yield bench.say("hello", "The first turn after a start")
    long = []
    for seen in dict.fromkeys(min(most, bench.scale.messages) for most in (IN_VIEW, 900)):
        [(start,)] = lodger.query("SELECT id FROM log ORDER BY id DESC LIMIT 1 OFFSET ?", seen - 1)
        bench.write("UPDATE chats SET context_start = ? WHERE id = ?", start, LONG_CHAT)
        long.append(bench.say("hello", f"A turn in the long chat, with {seen} messages in view", ROUNDS))
    yield bench.say("/retry")
    yield bench.say("/btw why?")
    yield bench.say("/compact")
    bench.say("/new")
    yield (new := bench.say("hello", "A turn in a new chat", ROUNDS))
    for row in long:
        yield row.judge(row.cpu / new.cpu, MAX_GROWTH, "{:.1f} times a new chat's CPU")
    yield bench.use("A run of ten shell calls", *[shell("echo 1 >> tally")] * 10, rounds=3)
    bench.say("/mode ask")
    bench.model.on("ask first", Reply(calls=[shell("touch approved")]), "Finished.")
    yield bench.say("ask first", "A call that needs a card")
    card = bench.telegram.wait("touch approved", button="Approve")
    yield bench.time("Its approval", lambda: bench.telegram.tap(card, "Approve"))


def search(bench):
    queries = {
        "the commonest word": WORDS[0],
        "common words and a rare one": f"{WORDS[0]} {WORDS[1]} {WORDS[25_000]}",
        "six common characters": "".join(CHARACTERS[:6]),
    }
    bench.start()
    bench.say("/title Long")
    card = bench.telegram.wait("Long", button="Delete")
    bench.say("/new")
    yield bench.say("/chats absent", "The first chat search, which builds the index")
    for name, query in queries.items():
        for row in (
            bench.say(f"/chats {query}", f"`/chats` with {name}"),
            bench.use(f"`search_chats` for {name}", call("search_chats", query=query)),
        ):
            row.family = "Later searches"
            yield row
    bench.time("", lambda: bench.telegram.tap(card, "Delete"))
    yield bench.time("Deleting the long chat", lambda: bench.telegram.tap(card, "Delete for good"))


def answers(bench):
    """An answer with a word for each message of the long chat, streamed in each provider's format."""
    count = bench.scale.messages
    chunks = [f"word{' ' if number % 20 else chr(10) * 2}" for number in range(1, count + 1)]
    for model in (bench.model, *(bench.enter_context(kind()) for kind in (Responses, Anthropic, Gemini))):
        model.on("at length", Reply(chunks=chunks))
        bench.lodger.configure(provider={"api": model.api, "base_url": f"{model.url}/v1"})
        bench.start()
        bench.say("/new")
        row = bench.say("at length", f"An answer of {count:,} chunks, {model.api}")
        row.family = f"An answer of {count:,} chunks, in each format"
        yield row
