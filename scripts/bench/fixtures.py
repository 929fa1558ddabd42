"""What there is to work on at each scale."""

import contextlib
import itertools
import random
import shutil
import subprocess
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from agent.letters import Address
from agent.messages import Message
from lodger import config
from lodger.features import assemble
from lodger.paths import Paths
from scheduler.store import Task
from scheduler.timing import Timing

CACHE = Path(tempfile.gettempdir(), "lodger-bench")
LONG_CHAT, IN_VIEW = 1, 100  # its id, and how many of its messages the model still sees
WORDS = [f"w{rank}x" for rank in range(30_000)]
CHARACTERS = [chr(0x4E00 + rank) for rank in range(3000)]


class Scale(NamedTuple):
    messages: int  # in the long chat; every other one has 20
    chats: int
    schedules: int
    memories: int
    files: int
    attachment: int  # bytes


SCALES = {
    "small": Scale(20, 10, 10, 10, 50, 20_000),
    "large": Scale(10_000, 1000, 1000, 200, 50_000, 20_000_000),
    "tenfold": Scale(100_000, 10_000, 10_000, 2000, 500_000, 200_000_000),
}


def repository(files):
    """A committed tree of Python modules, each of which calls another. It is built once, and kept."""
    folder = CACHE / f"repository-{files}"
    if not folder.exists():
        shutil.rmtree(draft := folder.with_suffix(".draft"), ignore_errors=True)
        subprocess.run(["git", "init", "-qb", "main", draft], check=True)
        stream = ["commit refs/heads/main\ncommitter bench <bench@example.com> 0 +0000\ndata 3\nAll\n"]
        for number in range(files):
            called = number // 9
            code = (
                f"from m{called} import f{called}\n\n\ndef f{number}(value):\n    return f{called}(value)\n"
            )
            code += "# needle\n" * (number % 1000 == 0)
            stream.append(f"M 644 inline p{number // 250}/m{number}.py\ndata {len(code)}\n{code}")
        subprocess.run(
            ["git", "fast-import", "--quiet"], cwd=draft, input="".join(stream).encode(), check=True
        )
        draft.rename(folder)
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=folder, check=True)
    return folder


def _texts():
    """Their words follow Zipf's law, and a fifth are Chinese."""
    chance = random.Random(0)
    odds = [*itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1))]
    for number in range(5000):
        units, space = (WORDS, " ") if number % 5 else (CHARACTERS, "")
        yield space.join(chance.choices(units, cum_weights=odds[: len(units)], k=chance.randint(5, 80)))


def fill_journal(lodger, scale):
    """Chats with their runs and spending over the last 90 days, schedules and memories."""
    (paths := Paths.within(lodger.home)).prepare()
    app = assemble(paths, config.load(lodger.config))
    agent, journal = app.agent, app.agent.journal
    with contextlib.closing(journal), journal.transaction():
        for number in range(scale.chats):
            agent.chats.add(Address("telegram"), name=f"Chat {number}", current=not number)
        others = [chat for chat in range(LONG_CHAT + 1, scale.chats + 1) for _ in range(10)]
        _add_turns(journal.db.conn, others + [LONG_CHAT] * (scale.messages // 2))
        chat = agent.chats.get(LONG_CHAT)
        agent.log.start_at(chat, agent.log.ids(chat)[-IN_VIEW:][0])

        rare = Timing(kind="cron", spec="0 8 29 2 *", zone=agent.zone.key)
        columns = {**chat.address._asdict(), "mode": chat.mode, "project_id": 1, "also_sees": {}}
        first = app.scheduler.schedules.add(Task("prompt", "job 0"), rare, **columns)
        columns |= {"timing": rare.model_dump_json(), "next_due": first.next_due}
        for number in range(1, scale.schedules):
            journal.insert("schedules", prompt=f"job {number}", **columns)
        for text in itertools.islice(_texts(), scale.memories):
            row = journal.insert("memories", text=text[:100], category="")
            journal.insert("memory_index", rowid=row, words=text[:100])


def _add_turns(journal, chat_ids):
    roles = itertools.cycle(("user", "assistant"))
    messages = itertools.cycle(
        [Message(role=next(roles), text=text).model_dump_json(exclude_defaults=True) for text in _texts()]
    )
    now, gap = time.time(), 90 * 86400 / len(chat_ids)
    turns = [(run, chat, now - gap * (len(chat_ids) - run)) for run, chat in enumerate(chat_ids, 1)]
    journal.executemany(
        "INSERT INTO log (chat_id, message, source, untrusted, local, at) VALUES (?, ?, ?, 0, 0, ?)",
        ((chat, next(messages), source, at) for _, chat, at in turns for source in ("owner", "model")),
    )
    journal.executemany(
        "INSERT INTO runs (id, chat_id, state, outcome, started_at, ended_at)"
        " VALUES (?1, ?2, 'ended', 'done', ?3, ?3)",
        turns,
    )
    journal.executemany(
        "INSERT INTO usage (run_id, chat_id, day, model, input_tokens, cached_tokens, output_tokens, dollars,"
        " assumed, summary, seconds) VALUES (?, ?, ?, 'test/standin', 1000, 0, 50, 0, 0, 0, 1)",
        ((run, chat, f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d}") for run, chat, at in turns),
    )
