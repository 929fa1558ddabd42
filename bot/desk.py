"""Where the owner's words and taps go, from Telegram or the terminal. Call it inside a transaction."""

import difflib
import re
from collections.abc import Callable

from agent.core import Agent
from agent.errors import Problem
from agent.language import tr
from agent.letters import Address
from bot.handlers import ROUTES, info, text
from bot.handlers.visit import Command, OnButton, OnCommand, Routes, Typed, Visit
from scheduler.timer import Scheduler

_COMMAND = re.compile(r"\s*/(\w{1,32})(?:@\w+)?(?:\s+(.*))?", re.DOTALL | re.ASCII)


class Desk:
    def __init__(self, agent: Agent, scheduler: Scheduler) -> None:
        self._agent, self._scheduler = agent, scheduler
        self._routes = Routes.joined(ROUTES)
        self.reporters: list[Callable[[], str]] = []  # each adds its lines to /status
        # Each is offered a message that is no known command, and returns whether it took it.
        self.takers: list[Callable[[Visit], bool]] = []

    def add(self, routes: Routes) -> None:
        self._routes.include(routes)

    def add_command(self, name: str, summary: str, handle: OnCommand) -> None:
        self.add(Routes(commands={name: Command(summary, handle)}))

    def add_button(self, verb: str, handle: OnButton) -> None:
        self.add(Routes(buttons={verb: handle}))

    def menu(self) -> dict[str, str]:
        return {name: tr(each.summary) for name, each in self._routes.commands.items() if each.summary}

    def short_menu(self) -> dict[str, str]:
        menu = self.menu()
        return {name: menu[name] for name in info.MAIN.split() if name in menu}

    def read(self, address: Address, typed: Typed) -> None:
        visit = self._visit(address, typed=typed)
        command = _COMMAND.fullmatch(typed.own_words or "")
        name, argument = (command[1].lower(), (command[2] or "").strip()) if command else ("", "")
        data, key = visit.end_awaiting() or ("", None)
        try:
            if name in self._routes.commands:
                self._routes.commands[name].handle(visit, argument)
            elif data and typed.own_words and not name and typed.reply_key in (None, key):
                verb, _, argument = data.partition(":")
                self._routes.buttons[verb](self._visit(address, typed, key), argument)
            elif any(take(visit) for take in self.takers):
                return
            elif name and (
                nearest := difflib.get_close_matches(name, self.menu(), 1, 0.75 if argument else 0)
            ):
                visit.reply(
                    tr(
                        "There is no /{name}. Did you mean /{nearest}? /help lists them all.",
                        name=name,
                        nearest=nearest[0],
                    )
                )
            else:  # "/tmp is full" is a message, not a mistyped command.
                text.read(visit, typed)
        except Problem as problem:
            visit.reply(str(problem))

    def tap(self, address: Address, data: str, key: str | None) -> str:
        """Returns a few words on what came of it. `key` is that of the letter that carried the button."""
        verb, _, argument = data.partition(":")
        visit = self._visit(address, key=key)
        visit.end_awaiting()
        if verb not in self._routes.buttons:
            return tr("This button no longer works.")
        try:
            return self._routes.buttons[verb](visit, argument) or ""
        except Problem as problem:
            return str(problem)

    def _visit(self, address: Address, typed: Typed | None = None, key: str | None = None) -> Visit:
        return Visit(self._agent, self._scheduler, address, self.menu, self.reporters, typed, key)
