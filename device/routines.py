"""Screen tasks that are saved by name, and replayed as errands until the screen differs."""

import asyncio
import contextlib
import re
import time
from dataclasses import replace
from typing import Any

from agent import controls, errands
from agent.actions import Action, Effect
from agent.core import Agent
from agent.errors import Problem
from agent.language import tr, trn
from agent.store.chats import Chat
from agent.store.queue import Prompt
from agent.store.runs import Outcome
from agent.text import count, lines
from agent.toolbox import Context, Plan, Result, Tool
from device.screen import trail
from device.screen.display import Differs
from device.screen.scene import enter
from device.screen.tools import TOOLS
from device.screen.trail import Step
from device.vault import fill_login

LOOKS, PAUSE_SECONDS = 3, 1  # for a screen that is still loading
HANDOVER = "routine"  # the source of the message that asks the model to take over
VERBS = ("save", "show", "delete")  # of /routine

_TOOLS = {tool.name: tool for tool in (*TOOLS, Tool(fill_login))}


class Routines:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent

    @property
    def _saved(self) -> dict[str, list[dict[str, Any]]]:
        return dict(self._agent.journal.recall("routines") or {})

    def listing(self) -> str:
        listed = [
            trn("{name}: {n} step", "{name}: {n} steps", len(steps), name=name)
            for name, steps in self._saved.items()
        ]
        return lines(*listed) or tr("There are no routines.")

    def steps(self, name: str) -> list[Step]:
        if not (steps := self._saved.get(_key(name))):
            raise Problem(tr("There is no routine named {name}. /routine lists them.", name=name))
        return [Step(**step) for step in steps]

    def draft(self, name: str) -> list[Step]:
        """The latest task on the screen, starting from its app's first screen."""
        if not re.fullmatch(r"\w[\w -]{0,39}", _key(name)) or _key(name).split()[0] in VERBS:
            raise Problem(
                tr("A routine's name is up to 40 letters, digits and spaces, and no word of /routine's.")
            )
        latest = trail.latest(self._agent.journal)
        if not latest.steps:
            raise Problem(tr("There is no screen task to save. Have one done first."))
        if self._agent.runs.get(latest.run_id).outcome not in (None, Outcome.DONE):
            raise Problem(tr("The latest screen task failed or was stopped, so it cannot be saved."))
        if blind := next((step for step in latest.steps if step.arguments is None), None):
            raise Problem(
                tr(
                    "This step went by coordinates, so it cannot be replayed safely: {summary}",
                    summary=blind.summary,
                )
            )
        first = latest.steps[0]
        if first.tool == "send_intent" or first.arguments == {"key": "home"}:
            return latest.steps
        arguments = {"name": first.app, "fresh": True}
        opening = Step(
            tool="open_app", arguments=arguments, app=first.app, summary=tr("Open {app}", app=first.app)
        )
        return [opening, *latest.steps[first.tool == "open_app" :]]

    def save(self, name: str, steps: list[Step]) -> None:
        self._agent.journal.note(
            "routines", self._saved | {_key(name): [step.model_dump() for step in steps]}
        )

    def renew(self, name: str, number: int, old: Step, new: Step) -> None:
        """Unless the routine has been changed since its replay began."""
        steps = [Step(**step) for step in self._saved.get(name, [])]
        if steps[number - 1 : number] == [old]:
            self.save(name, [*steps[: number - 1], new, *steps[number:]])

    def delete(self, name: str) -> None:
        self.steps(name)
        self._agent.journal.note("routines", {k: v for k, v in self._saved.items() if k != _key(name)})

    def start(self, chat: Chat, name: str) -> Chat:
        """The errand holds its own copy of the steps, and has the chat's mode."""
        if chat.planning:
            raise Problem(tr("This chat is planning, so no routine runs. /plan off ends that."))
        if chat.read_only:
            raise Problem(tr("You may only read, so no routine runs."))
        steps = self.steps(name)
        calls = [
            (
                "replay_step",
                {"name": _key(name), "step": step.model_dump(), "number": number, "of": len(steps)},
            )
            for number, step in enumerate(steps, 1)
        ]
        title = chat.title or tr("Routine {name}", name=_key(name))
        return errands.start(self._agent, chat, title, ("wait_for_unlock", {}), *calls, mode=chat.mode)


def _key(name: str) -> str:
    return " ".join(name.casefold().split())


def numbered(steps: list[Step]) -> str:
    return "\n".join(f"{number}. {step.summary}" for number, step in enumerate(steps, 1))


async def replay_step(context: Context, name: str, step: Step, number: int, of: int) -> Plan:
    async def hand_over() -> Result:
        agent, parent_id = context.agent, context.chat.parent_id
        assert parent_id
        parent = agent.chats.get(parent_id)
        text = (
            f"[The owner's routine “{name}” stopped at step {number}, because the screen is not as it was. "
            f"The steps before it are done. Read the screen, and finish the task with the screen tools.]\n"
            f"{numbered(Routines(agent).steps(name))}"
        )
        prompt = Prompt(text=text, at=time.time(), source=HANDOVER, held=True, untrusted=True)
        with agent.journal.transaction():
            controls.say(agent, parent if parent.scheduled else agent.chats.current(parent.address), prompt)
        return Result(
            tr(
                "The screen differs at step {number} ({summary}). The model takes over.",
                number=number,
                summary=step.summary,
            ),
            failed=True,
        )

    renewed = None
    if not (plan := await _plan_again(context, step)):
        renewed, plan = await _plan_old_confirmation(context, step) or (None, None)
    if not plan:
        return Plan(Action(tr("Hand over"), Effect.NONE, name), hand_over)

    async def perform() -> str | Result:
        assert plan.perform
        try:
            await plan.perform()
        except Differs:
            return await hand_over()
        if renewed:
            Routines(context.agent).renew(name, number, step, renewed)
        return trn("✅ Done: {n} step.", "✅ Done: {n} steps.", of) if number == of else "Done."

    return Plan(plan.action, perform)


async def _plan_again(context: Context, step: Step) -> Plan | None:
    anywhere = step.arguments == {"key": "home"}
    for look in range(LOOKS):
        await asyncio.sleep(PAUSE_SECONDS if look else 0)
        try:
            plan = await _TOOLS[step.tool].plan(context, step.arguments)
        except Differs:
            continue
        if anywhere or plan.action.app == step.app:
            return plan
    return None


async def _plan_old_confirmation(context: Context, step: Step) -> tuple[Step, Plan] | None:
    """Release 0.1 knew a confirm button that is not in English by its label alone, so this could be another
    dialog's. The owner is shown it once, and the step that is returned keeps to it."""
    if step.tool != "tap" or not step.arguments:
        return None
    with contextlib.suppress(Differs):
        outline = (await enter(context)).outline
        if button := outline.find_confirmation(step.arguments["id"]):
            renewed = step.model_copy(update={"arguments": step.arguments | {"id": button.id}})
            plan = await _TOOLS["tap"].plan(context, renewed.arguments)
            return renewed, replace(plan, action=replace(plan.action, detail=outline.words, always_asks=True))
    return None


async def save_routine(context: Context, name: str) -> Plan:
    """Save the latest screen task, if it worked, to be replayed without you.
    To run it at set times, schedule the prompt "/routine NAME"."""
    routines = Routines(context.agent)
    steps = routines.draft(name)

    async def perform() -> str:
        routines.save(name, steps)
        return f"Saved, with {count(len(steps), 'step')}."

    return Plan(Action(tr("Save a routine"), Effect.SCHEDULE, name, numbered(steps)), perform)


async def run_routine(context: Context, name: str) -> Plan:
    """Start a saved routine. It tells the owner how it went, so leave the screen alone and end your turn."""
    agent, routines = context.agent, Routines(context.agent)
    routines.steps(name)
    asked = [each for each in agent.log.context(context.chat) if each.message.role == "user"]
    if asked and asked[-1].source == HANDOVER:
        raise Problem("A routine has just handed this task to you. Finish it with the screen tools.")

    async def perform() -> str:
        routines.start(context.chat, name)
        return "Started."

    return Plan(Action(tr("Run a routine"), Effect.NONE, name), perform)  # Each step passes the gate itself.


async def list_routines(context: Context) -> Plan:
    """List the saved routines."""

    async def perform() -> str:
        return Routines(context.agent).listing()

    return Plan(Action(tr("List routines"), Effect.NONE), perform)
