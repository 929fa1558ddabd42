"""/update and /extras, and the new version's first words."""

import asyncio
import importlib
import os
import sys
from typing import TYPE_CHECKING

from agent import extras
from agent.actions import Action, Effect
from agent.errors import Problem
from agent.files import save
from agent.hosts.programs import run_program
from agent.language import phrase, spoken, tr
from agent.letters import Letter
from agent.toolbox import Context, Plan, Tool
from bot.courier import CHANNEL
from bot.handlers.visit import Visit
from lodger import __version__
from lodger.app import App
from lodger.paths import install_folder, is_installed

if TYPE_CHECKING:
    from lodger.installing.layout import Installation

BUILD_SECONDS = 4 * 3600  # It may include a Rust build on a phone.
SENDING_SECONDS = 10


def update(visit: Visit, argument: str) -> None:
    if argument:
        raise Problem(tr("/update takes nothing more. To change the source, run `lodger update SOURCE`."))
    visit.errand(tr("Update"), ("update_lodger", {}))


def list_or_offer(visit: Visit, name: str) -> None:
    if not name:
        visit.reply(Letter(title=tr("Extras"), text=extras.listing(), note=tr("/extras NAME installs one.")))
    elif (extra := extras.named(name)).installed:
        visit.reply(tr("The {name} extra is installed already.", name=extra.name))
    elif not extras.offer(visit.agent, visit.chat, extra):
        visit.reply(tr("The {name} extra is waiting for your answer, or being installed.", name=extra.name))


class Updates:
    def __init__(self, app: App) -> None:
        self._app = app
        self._ready = asyncio.Event()

    async def update_lodger(self, context: Context) -> Plan:
        from lodger.installing.sources import shown

        installation = _installation()
        source = shown(recipe.source) if (recipe := installation.recipe) else ""

        async def perform() -> str:
            outcome = await self._change(installation, "update")
            if installation.find("next"):
                await self.take_over()
            return outcome

        remark = tr(
            "The new version is built beside this one, and takes over only if it passes a health check."
        )
        title = tr("Replace lodger {version} with the newest from", version=__version__)
        return Plan(Action(title, Effect.RUN, detail=source, remark=remark, always_asks=True), perform)

    async def install_extra(self, context: Context, name: str) -> Plan:
        extra, installation = extras.named(name), _installation()

        async def perform() -> str:
            outcome = await self._change(installation, "extra", "--name", extra.name)
            importlib.invalidate_caches()
            return tr("{outcome} Ask again for what needed it.", outcome=outcome)

        libraries = ", ".join(extra.libraries)
        action = Action(
            tr("Install it, for {purpose}", purpose=tr(extra.purpose)),
            Effect.RUN,
            detail=libraries,
            always_asks=True,
        )
        return Plan(action, perform)

    async def _change(self, installation: "Installation", change: str, *options: str) -> str:
        save(installation.language, spoken().encode())
        command = (sys.executable, "-I", "-m", "lodger.installing", change, str(installation.root), *options)
        output = await run_program(*command, seconds=BUILD_SECONDS, env=os.environ)
        if output.status:
            raise Problem(output.complaint.partition("lodger: ")[2] or output.complaint)
        return output.text.strip()

    async def take_over(self) -> None:
        self._ready.set()

    async def self_check(self) -> None:
        if (verdict := self._app.agent.journal.value("PRAGMA quick_check")) != "ok":
            raise Problem(f"The journal is damaged: {verdict}")

    async def attend(self) -> None:
        """This task's first step comes before the first poll and the first tool call."""
        (install_folder() / "trial").unlink(missing_ok=True)
        self._tell_news()
        await self._ready.wait()
        await self._lull()
        self._app.restart()

    def _tell_news(self) -> None:
        app, news = self._app, install_folder() / "news"
        if not news.exists():
            return
        stamp, journal = news.stat().st_mtime_ns, app.agent.journal
        if journal.recall("news told") != stamp:
            with journal.transaction():
                journal.note("news told", stamp)
                app.agent.outbox.post(app.address, Letter(text=news.read_text(encoding="utf-8"), notify=True))
        news.unlink()

    async def _lull(self) -> None:
        """A restart would cut a command short, and could repeat a message that is being sent."""
        agent, quiet = self._app.agent, 0
        while not quiet or (agent.outbox.oldest(CHANNEL) and quiet < SENDING_SECONDS):
            await asyncio.sleep(1)
            quiet = 0 if any(map(self._app.driver.is_busy, agent.chats.unfinished())) else quiet + 1


def _installation() -> "Installation":
    from lodger.installing.layout import Installation

    return Installation.running()


def attach(app: App) -> None:
    updates = Updates(app)
    app.desk.add_command("update", phrase("Update lodger"), update)
    app.desk.add_command("extras", phrase("List or install optional features"), list_or_offer)
    app.agent.toolbox.add_for_errands(
        Tool(updates.update_lodger, housekeeping=True), Tool(updates.install_extra, housekeeping=True)
    )
    app.offer(updates.take_over, updates.self_check)
    if is_installed() and "LODGER_LAUNCHER" in os.environ:  # A health check runs without the launcher.
        app.tasks.insert(0, updates.attend)
