"""The steps of the /check errand."""

from dataclasses import replace

from agent.actions import Action, Effect
from agent.language import tr
from agent.letters import Button, Letter
from agent.text import cut_middle, lines
from agent.toolbox import Context, Plan, Result
from agent.tools.shell import for_the_owner, shell
from agent.working.saved import SavedCheck, SavedChecks

SECONDS = 1800  # for each check
SHOWN = 700  # characters of a failure's output, for the owner
HANDED_OVER = 24_000  # of all failures' output, for the model


async def run_check(context: Context, command: str) -> Plan:
    from agent.working.verification import Verification

    plan = await shell(context, command, SECONDS)

    async def perform() -> Result:
        assert plan.perform
        result = await plan.perform()
        assert isinstance(result, Result)
        Verification(context.agent).settle(context, result)
        return Result(f"$ {command}\n{result.text}")  # Not `failed`, which would end the errand.

    return replace(plan, perform=perform)


async def report_checks(context: Context) -> Plan:
    from agent.working.verification import Verification

    agent, chat = context.agent, context.chat

    async def perform() -> Result:
        verification, run = Verification(agent), agent.runs.get(context.call.run_id)
        failed = dict.fromkeys(each.request_id for each in verification.failures(run.id))
        outputs = [agent.log.result(chat, request_id) or "" for request_id in failed]
        letter = Letter(
            title=chat.title,
            text=verification.closing(run),
            code="\n\n".join(_ending(for_the_owner(each)) for each in outputs),
            buttons=[[Button(label=tr("Fix this"), data=f"checkfix:{run.id}")]] * bool(failed),
            notify=True,
        )
        return Result(
            "\n\n".join(cut_middle(each, HANDED_OVER // len(outputs)) for each in outputs), [letter]
        )

    return Plan(Action(tr("Report the checks"), Effect.NONE), perform)


def _ending(output: str) -> str:
    command, _, rest = output.partition("\n")
    return output if len(rest) <= SHOWN else f"{command}\n…{rest[-SHOWN:]}"


async def suggest_checks(context: Context) -> Plan:
    from agent.working.suggestions import detect

    async def perform() -> Result:
        checks = SavedChecks(context.agent.journal, context.workspace.project)
        checks.suggest(await detect(context.workspace))
        return Result("Listed.", [listing(checks, context.chat.title)])

    return Plan(Action(tr("Look for checks"), Effect.READ), perform)


def listing(checks: SavedChecks, title: str) -> Letter:
    saved, suggested = checks.all(), checks.all(saved=False)
    text = _bullets(saved) or tr("No checks are saved.")
    buttons = [
        [Button(label=tr("Remove {command}", command=each.command)[:60], data=f"checkdrop:{each.id}")]
        for each in saved
    ]
    if suggested:
        text += "\n\n" + lines(
            tr("The project's files suggest these. They run the project's own code."), _bullets(suggested)
        )
        buttons += [
            [Button(label=tr("Save {command}", command=each.command), data=f"checksave:{each.id}")]
            for each in suggested
        ]
    return Letter(
        title=title,
        text=text,
        buttons=buttons,
        note=tr("/check runs those saved. To save one: /check add COMMAND"),
    )


def _bullets(checks: list[SavedCheck]) -> str:
    return lines(*(f"• {each.command}" for each in checks))
