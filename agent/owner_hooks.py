"""The owner's own commands, run before or after a tool or a run. Imported only if the config has some."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from agent.actions import Action
from agent.config import with_folded_keys
from agent.core import Agent
from agent.errors import Problem
from agent.language import tr
from agent.letters import Letter
from agent.store.chats import Chat
from agent.store.projects import LOCAL
from agent.store.runs import Outcome, Run
from agent.text import cut_middle, one_line
from agent.toolbox import Context, Result

MOMENTS = ("before_tool", "after_tool", "before_run", "after_run")
MAX_SECONDS = 3600


class Hook(NamedTuple):
    when: str
    command: str
    tools: Sequence[str] = ("*",)
    seconds: float = 30


def parse(table: Mapping[str, Any]) -> Hook:
    """Raises ValueError, for the config's validation."""
    given = with_folded_keys(table)
    if given.keys() - set(Hook._fields) or not all(
        isinstance(given.get(key), str) for key in Hook._fields[:2]
    ):
        raise ValueError("a hook has `when` and `command` as text, and may have `tools` and `seconds`")
    hook = Hook(**given)
    when = hook.when.strip().lower().replace("-", "_").replace(" ", "_")
    tools = [hook.tools] if isinstance(hook.tools, str) else hook.tools
    if when not in MOMENTS:
        raise ValueError(f"`when` is one of {', '.join(MOMENTS)}")
    if not hook.command.strip() or "\0" in hook.command:
        raise ValueError("`command` is empty, or holds a NUL")
    if not (isinstance(tools, list | tuple) and tools and all(isinstance(each, str) for each in tools)):
        raise ValueError('`tools` is a list of names, such as ["shell", "git_*"]')
    if "tools" in given and when.endswith("run"):
        raise ValueError("`tools` is only for before_tool and after_tool")
    if not (isinstance(hook.seconds, int | float) and 0 < hook.seconds <= MAX_SECONDS):
        raise ValueError(f"`seconds` is a number above 0, up to {MAX_SECONDS}")
    return hook._replace(when=when, tools=[each.strip().lower() for each in tools])


class OwnerHooks:
    def __init__(self, agent: Agent, tables: Sequence[Mapping[str, Any]]) -> None:
        self._agent, self._hooks = agent, [*map(parse, tables)]
        self._under_way: dict[int, asyncio.Task[None]] = {}  # each chat's last after-hook

    def attach(self) -> None:
        hooks = self._agent.hooks
        hooks.before_call.append(self._before_call)
        hooks.after_call.append(self._after_call)
        for asked_before_each_step in (hooks.instructions, hooks.talk_instructions):
            asked_before_each_step.insert(0, self._before_model)
        hooks.ended.append(self._ended)

    async def _before_call(self, context: Context, action: Action) -> None:
        await self._catch_up(context.chat)
        if not (context.housekeeping and context.chat.errand):  # A faulty hook must not lock out /doctor.
            await self._run("before_tool", context.chat, _of_call(context))

    def _after_call(self, context: Context, action: Action, result: Result) -> None:
        if not (context.housekeeping and context.chat.errand):
            details = {**_of_call(context), "result": result.text, "failed": result.failed}
            self._run_later("after_tool", context.chat, details)

    async def _before_model(self, chat: Chat) -> str:
        await self._catch_up(chat)
        run = self._agent.runs.unfinished(chat.id)
        assert run
        agent, fact = self._agent, f"hooked run {chat.id}"
        if self._matching("before_run", {}) and not chat.parent_id and agent.journal.recall(fact) != run.id:
            asked = agent.log.latest_prompt(chat)
            await self._run(
                "before_run", chat, {"run": run.id, "prompt": asked.message.text if asked else ""}
            )
            agent.journal.note(fact, run.id)
        return ""

    def _ended(self, chat: Chat, run: Run, outcome: Outcome) -> None:
        if not chat.parent_id:
            last = self._agent.log.answer(run)
            answer = last.message.text if last else ""
            self._run_later("after_run", chat, {"run": run.id, "outcome": outcome, "answer": answer})

    def _matching(self, when: str, details: Mapping[str, Any]) -> list[Hook]:
        tool = details.get("tool", "").lower()
        return [
            hook
            for hook in self._hooks
            if hook.when == when and any(fnmatchcase(tool, p) for p in hook.tools)
        ]

    async def _run(self, when: str, chat: Chat, details: Mapping[str, Any]) -> None:
        for hook in self._matching(when, details):
            if complaint := await self._complaint(hook, chat, details):
                raise Problem(
                    tr("The owner's {when} hook refused this. {complaint}", when=when, complaint=complaint)
                )

    async def _complaint(self, hook: Hook, chat: Chat, details: Mapping[str, Any]) -> str:
        """It starts in the home folder, so that `./check` is never a file of some project."""
        agent, project = self._agent, self._agent.projects.get(chat.project_id)
        where = {"chat": chat.id, "mode": chat.mode, "host": project.host, "workspace": project.root}
        stdin = agent.secrets.mask(json.dumps({"when": hook.when, **where, **details}, ensure_ascii=False))
        try:
            output = await agent.hosts.get(LOCAL).execute(
                *("bash", "-c", hook.command),
                folder=str(Path.home()),
                seconds=hook.seconds,
                stdin=f"{stdin}\n".encode(errors="replace"),
            )
        except (Problem, OSError) as error:
            return str(error)
        said = cut_middle(agent.secrets.mask(output.complaint), 2000)
        return f"{said}\n[Exit status {output.status}]".strip() if output.status else ""

    def _run_later(self, when: str, chat: Chat, details: Mapping[str, Any]) -> None:
        async def run(earlier: asyncio.Task[None] | None) -> None:
            try:
                if earlier:
                    await asyncio.wait([earlier])
                for hook in hooks:
                    if complaint := await self._complaint(hook, chat, details):
                        text = tr(
                            "⚠️ Your {when} hook failed: {command}", when=when, command=one_line(hook.command)
                        )
                        key = f"hook:{details['run']}:{self._hooks.index(hook)}"
                        self._agent.outbox.post(chat.address, Letter(text=text, code=complaint), key)
            finally:
                if self._under_way[chat.id] is asyncio.current_task():
                    del self._under_way[chat.id]

        def start() -> None:
            self._under_way[chat.id] = asyncio.create_task(run(self._under_way.get(chat.id)))

        if hooks := self._matching(when, details):
            self._agent.journal.after_commit(start)

    async def _catch_up(self, chat: Chat) -> None:
        """A formatter has finished before the chat's next step reads the file."""
        if task := self._under_way.get(chat.id):
            await asyncio.wait([task])


def _of_call(context: Context) -> dict[str, Any]:
    request = context.call.request
    return {"run": context.call.run_id, "tool": request.name, "arguments": request.arguments}
