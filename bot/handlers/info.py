"""/start and /help"""

import shutil
import time

from agent.errors import Problem
from agent.language import phrase, tr
from agent.letters import Button, Letter, in_rows
from agent.store.queue import Prompt
from agent.text import lines
from bot.handlers.visit import Routes, Visit, back

routes = Routes()

# Telegram refuses a long menu, so it gets only these.
MAIN = "new stop status chats settings model mode project diff undo schedules help"
TOPICS = {
    "chat": (phrase("Basics"), "new stop pause resume retry queue btw status"),
    "chats": (phrase("Chats"), "chats title fork chat instructions memory compact pin"),
    "settings": (phrase("Settings"), "settings mode grants voice"),
    "models": (phrase("Models"), "model key local usage"),
    "projects": (phrase("Projects"), "project ssh plan init sh jobs check diff undo versions"),
    "git": (phrase("Git"), "push checks clone github"),
    "schedules": (phrase("Schedules"), "schedules automations preset triage"),
    "phone": (phrase("The phone"), "shizuku adb access screen routine vault"),
    "web": (phrase("The web"), "research sources preview pages"),
    "extensions": (phrase("Extensions"), "skills mcp agent"),
    "upkeep": (phrase("Upkeep"), "doctor storage update extras help"),
}
# None needs a key, an extra or a permission of Android's.
TRIALS = {
    "battery": phrase("How is my battery doing?"),
    "disk": phrase("How much disk space is free?"),
    "remind": phrase("Remind me to stretch in 2 minutes"),
    "news": phrase("Search the web for today's news"),
}


@routes.command("start")
def start(visit: Visit, _: str) -> None:
    provider, _ = visit.agent.providers.resolve(visit.chat.model)
    text = tr(
        "Paired: I answer only to you. Tell me what to do, or try one of these.\n"
        "/settings changes how I work, and /help lists the commands."
    )
    warning = tr(
        "The model is from {provider}, which may log what you write and train on it.", provider=provider.name
    )
    trials = ("battery" if shutil.which("termux-battery-status") else "disk", "remind", "news")
    buttons = [[Button(label=tr(TRIALS[name]), data=f"try:{name}")] for name in trials]
    visit.reply(Letter(text=text, note=warning * provider.may_log, buttons=buttons))


@routes.button("try")
def try_it(visit: Visit, name: str) -> str:
    if name not in TRIALS:
        raise Problem(tr("This button no longer works."))
    prompt = Prompt(text=tr(TRIALS[name]), at=time.time(), held=True)
    visit.say(prompt)
    return prompt.text


def _help(visit: Visit, wanted: str) -> Letter:
    menu, topics = visit.menu(), {}
    left = dict(menu)
    for topic, (title, names) in (TOPICS | {"other": (phrase("Other"), " ".join(left))}).items():
        if listed := {f"/{name}": left.pop(name) for name in names.split() if name in left}:
            topics[topic] = tr(title), listed
    if wanted in topics:
        title, listed = topics[wanted]
        text = lines(*(f"{name}: {summary}" for name, summary in listed.items()))
        return Letter(title=title, text=text, buttons=[[back("help:home")]])
    return Letter(
        text=lines(
            tr("Write what you want done. You can add to it while I work.") + "\n",
            *(f"/{name}: {menu[name]}" for name in ("new", "stop", "status", "settings")),
        ),
        note=tr("Tap a topic for its commands."),
        buttons=in_rows(
            [Button(label=title, data=f"help:{topic}") for topic, (title, _) in topics.items()], 3
        ),
    )


@routes.command("help", phrase("List the commands"))
def help_(visit: Visit, topic: str) -> None:
    visit.reply(_help(visit, topic.lower()))


@routes.button("help")
def open_topic(visit: Visit, topic: str) -> None:
    if topic not in (*TOPICS, "other", "home"):
        raise Problem(tr("This button no longer works."))
    visit.redraw(_help(visit, topic))
