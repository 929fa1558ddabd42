"""Every button of every menu, in every language."""

# ruff: noqa: F401, F811 (fixtures)
import threading
import time

import pytest

from agent.language import LANGUAGES
from agent.providers import PRESETS
from lodger import config
from lodger.settings.table import SETTINGS
from tests.android import android
from tests.harness import ROOT
from tests.repositories import advance, commit, github, site
from tests.sounds import needs_programs, silence
from tests.sshd import sshd
from tests.standins import KEY, Error, Refuse, Reply, call, wait_for
from tests.standins.github import CLIENT_ID
from tests.standins.hub import Hub
from tests.standins.speech import Transcriber
from tests.tasks import FORWARDED, shell, write
from tests.test_mcp import notes
from tests.test_notification import press as press_in_notification
from tests.test_outside_agents import set_up as add_outside_agent
from tests.test_privileged import limits
from tests.walking import Walk

MANY = range(9)  # more than a page holds


@pytest.fixture
def furnished(lodger, model, limits, android, site):
    """Every service that a button can reach is a stand-in."""
    model.key = None
    lodger.env["PYTHONPATH"] += f":{ROOT}/tests/standins/sealed"
    providers = {
        name: {key: f"{model.url}/v1" for key in preset if key.endswith("_url")}
        for name, preset in PRESETS.items()
    }
    providers["logs"] = {"base_url": f"{model.url}/v1", "api_key": KEY, "may_log": True}
    with Hub({"acme/Tiny-GGUF": {"tiny.gguf": b"GGUF" * 99}}) as hub, Transcriber() as ears:
        ears.results.extend(["alpha", "beta"])
        providers["ears"] = {"base_url": f"{ears.url}/v1", "api_key": KEY}
        add_outside_agent(notes(lodger)).configure(
            providers=providers,
            agent={"prices_url": ""},
            local={"hub_url": hub.url},
            github={"client_id": CLIENT_ID},
            voice={"transcribe": "ears/whisper", "replies": "never"},
        )
        yield lodger
    assert hub.violations + ears.violations == []


def cue(model, *steps, answer="Omega."):
    """A message on which the model makes these calls, one to a step."""
    text = f"cue {time.monotonic_ns()};"
    model.on(text, *(each if isinstance(each, Reply) else Reply(calls=[each]) for each in steps), answer)
    return text


def cards(walk, lodger, model):
    def afresh(*steps, **fields):
        def bring_up():
            walk.tidy("/new")
            return walk.say(cue(model, *(step() for step in steps)), **fields)

        walk.explore(bring_up)
        walk.tidy("/new")

    afresh(lambda: shell(f"touch {time.monotonic_ns()} && rm -f {time.monotonic_ns()}"))
    afresh(lambda: call("ask_user", question="Colour?", options=["Red", "Blue"], multiple=True))
    walk.say("/mode auto")
    afresh(lambda: shell("touch a"), **FORWARDED)
    walk.say("/mode ask")
    walk.through(cue(model, answer="Omega.\n[[next: Alpha | Beta]]"))
    model.first(Error(401, "Denied."))
    walk.through("hello")
    walk.explore(lambda: walk.say("/plan " + cue(model, answer="1. Alpha")))
    walk.tidy("/plan off")
    walk.through("/chat " + cue(model, call("continue_in_code", plan="Alpha")), then=["/chat off"])
    walk.through("/model logs/standin", then=["/model logs/standin"])
    walk.through(cue(model, call("read_file", path="README")), then=["/model default"])


def waiting_runs(walk, lodger, model, phone):
    def paused():
        thinking = threading.Event()
        lodger.telegram.say(text := cue(model, Reply(calls=[shell("ls")], hold=thinking)))
        press_in_notification(phone, text, walk.in_language("Pause"))
        walk.pressed.add("pause:#")
        thinking.set()
        return walk.look()

    walk.explore(paused)
    walk.through(cue(model, Reply(calls=[shell("ls")], cost=6)))

    def queued():
        walk.tidy()
        return walk.say(cue(model, shell("rm -r b")), *(f"/queue item {n}" for n in MANY), "/queue")[-1:]

    walk.explore(queued)
    walk.tidy()


def schedules(walk, lodger, model):
    def due(prompt):
        walk.tidy()
        lodger.make_due(time.time() - 1, prompt)
        before = len(lodger.telegram.messages)
        lodger.telegram.say("/schedules help")  # Any update wakes the timer.
        wait_for(lambda: any(each.labels for each in lodger.telegram.messages[before:]))
        return walk.look()

    nightly, broken = cue(model, shell("touch nightly")), "broken job"
    model.on(broken, Error(401, "Denied."))
    walk.say(*(f"/schedules add prompt every 2h: {each}" for each in (nightly, broken)))
    walk.say(*(f"/schedules add reminder every 3h: water {n}" for n in MANY))
    for prompt in (nightly, broken, "water 0"):
        walk.explore(lambda prompt=prompt: due(prompt))
    walk.through("/schedules")


def files(walk, lodger, model):
    walk.say("/mode edits")
    for content in ("one\n", "two\n"):
        walk.say(cue(model, write("notes.txt", content), write(f"{content.strip()}.txt")))
    walk.through("/diff")
    (lodger.workspace / "notes.txt").write_text("three\n")
    walk.through("/undo")
    walk.through("/versions notes.txt")
    pages = [call("write_page", name=f"page{n}", html="<h1>Alpha</h1>") for n in MANY]
    walk.say(cue(model, Reply(calls=pages)), "/mode auto")
    walk.through("/pages")
    walk.say(cue(model, call("start_job", command="sleep 600")), "/mode ask")
    lodger.telegram.fail("sendDocument", Refuse(400, "Bad Request: refused"))
    walk.through(cue(model, pages[0]))
    (lodger.workspace / "Makefile").write_text("test:\n\tfalse\n")
    walk.say("/check add false")
    walk.through("/check")
    walk.through("/check suggest")


def hosting(walk, lodger, github, site):
    github.answers["/user/repos"] = [{"id": n, "full_name": "robin/site"} for n in MANY]
    walk.say("/github")
    walk.tap("github:code")

    def changed(content="alpha\n"):
        (lodger.workspace / f"{time.monotonic_ns()}.txt").write_text(content)
        walk.tidy()
        return walk.say("/push")

    def committed(content):
        (card,) = changed(content)
        if any(label.startswith("☐") for label in card.labels):
            walk.tap(*["push:#:none"] * any(label.startswith("☑") for label in card.labels), "push:#:all")
        return walk.tap("push:#:commit")

    walk.explore(changed)
    advance(site)
    walk.explore(lambda: committed("alpha\n"))
    commit(lodger.workspace, "local.txt")
    walk.through("/push")
    walk.explore(lambda: committed("ghp_" + "a1B2" * 9))
    walk.through("/clone")


def services(walk, lodger, sshd):
    walk.through("gsk_" + "a1B2" * 13, then=["/model default"])
    walk.through(f"/ssh add desk {sshd.user}@127.0.0.1:{sshd.port}")
    walk.through("/local search tiny", then=["/model default"])
    walk.through("/mcp notes")
    recording = lodger.telegram.upload(silence(310), duration=310, file_name="a.flac")
    walk.explore(lambda: walk.say(None, audio=recording))


def projects(walk, lodger):
    def another():
        walk.say("/project project0", "/project")
        return walk.tap("project:show:")

    for n in MANY:
        (folder := lodger.folder / f"project{n}").mkdir()
        walk.through(f"/project add {folder}")
    walk.explore(another)


def commands(walk, lodger):
    walk.say(*(f"/memory add fact {n}" for n in MANY))
    (lodger.state / "lodger.log.1").write_text("old\n")
    for text in ("/memory", "/pin Alpha", "/sh false", "/sh true", "/preview ftp://a"):
        walk.through(text)
    last = [
        "chats",
        "project",
        "agent",
        "model",
        "mode",
        "voice",
        "settings",
    ]  # They change how the rest work.
    for command in [each for each in walk.commands if each not in last] + last:
        walk.through(f"/{command}", then=[f"/{command} off"] * (command in ("chat", "plan", "agent")))


@needs_programs
@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
def test_every_button_answers_in_the_owners_language(furnished, model, phone, github, site, sshd, language):
    walk = Walk(lodger := furnished, language)
    cards(walk, lodger, model)
    waiting_runs(walk, lodger, model, phone)
    files(walk, lodger, model)
    schedules(walk, lodger, model)
    hosting(walk, lodger, github, site)
    services(walk, lodger, sshd)
    projects(walk, lodger)
    commands(walk, lodger)

    choices = {f"set:{name}={each}" for name, setting in SETTINGS.items() for each in setting.choices}
    faults = {
        "presses": walk.faults,
        "verbs never pressed": sorted(walk.verbs - {kind.partition(":")[0] for kind in walk.pressed}),
        "buttons never pressed": sorted((walk.offered | choices) - walk.pressed),
        "placeholders": walk.unfilled(),
        "still in English": walk.english() if language != "en" else [],
        "in the log": [lodger.output] * ("Traceback" in lodger.output),
    }
    assert not any(faults.values()), "\n".join(f"{name}: {each}" for name in faults for each in faults[name])
    config.load(lodger.config)
