"""/chat, the Continue in Code card, and /instructions."""

from agent import controls
from agent.errors import Problem
from agent.language import tr
from agent.letters import Letter
from agent.messages import Message
from bot.handlers.runs import held_argument
from bot.handlers.visit import Visit, number

MAX_INSTRUCTIONS = 4000


def _start_afresh(visit: Visit, **columns: object) -> None:
    agent = visit.agent
    controls.require_idle(agent, visit.chat)
    agent.chats.succeed(visit.chat)
    agent.chats.change(visit.chat, planning=False, handed_to="", **columns)


def chat(visit: Visit, words: str) -> None:
    if words.lower() == "off":
        if not visit.chat.talk_only:
            raise Problem(tr("Chat mode is not on."))
        _start_afresh(visit, talk_only=False)
        visit.reply(tr("Chat mode is off. This is a new chat, with every tool."))
        return
    if not (words and visit.chat.talk_only):
        _start_afresh(visit, talk_only=True)
        visit.reply(
            tr(
                "New chat, in chat mode: the web, GitHub, what you send and memory, "
                "but no files, shell or phone. /chat off ends it."
            )
        )
    if words:
        visit.say(held_argument(visit, words))


def continue_in_code(visit: Visit, argument: str) -> None:
    agent, talk = visit.agent, visit.chat
    call_id, _, project_id = argument.partition(":")
    call = agent.calls.find(number(call_id))
    if not (call and call.request.name == "continue_in_code" and call.request.arguments):
        raise Problem(tr("This button no longer works."))
    if agent.runs.get(call.run_id).chat_id != talk.id:
        raise Problem(tr("The chat has moved on since that plan."))
    project, plan = agent.projects.get(number(project_id)), call.request.arguments["plan"]
    _start_afresh(visit, talk_only=False, project_id=project.id, also_sees={})
    message = Message(role="user", text=f"[A plan from an earlier conversation with the owner:]\n{plan}")
    marks = agent.log.is_marked(talk), agent.log.holds_local_data(talk)
    agent.log.append(visit.chat.id, message, "plan", *marks)
    note = tr(
        "A new chat in {project} has this plan, in {mode} mode. Nothing has run: send a message to begin.",
        project=project.name,
        mode=visit.chat.mode,
    )
    visit.redraw(Letter(title=tr("Continue in Code"), markdown=plan, note=note))


def instructions(visit: Visit, text: str) -> None:
    if len(text) > MAX_INSTRUCTIONS:
        raise Problem(
            tr(
                "Instructions can have {most:,} characters, and these have {length:,}.",
                most=MAX_INSTRUCTIONS,
                length=len(text),
            )
        )
    if text:
        kept = "" if text.lower() == "off" else visit.agent.secrets.mask(text)
        visit.agent.chats.change(visit.chat, instructions=kept)
    if current := visit.chat.instructions:
        note = tr("/instructions TEXT replaces them, and /instructions off removes them.")
        visit.reply(Letter(title=tr("This chat's instructions"), text=current, note=note))
    else:
        visit.reply(tr("This chat has no instructions. /instructions TEXT sets them."))
