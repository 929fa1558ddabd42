"""Using, listing, writing, installing and removing skills."""

import asyncio
import hashlib
import json
import shutil
import time
from pathlib import Path, PurePosixPath

from pydantic import NonNegativeInt

from agent import controls
from agent.actions import Action, Effect
from agent.errors import Problem
from agent.files import save
from agent.language import phrase, tr, trn
from agent.skills import format
from agent.skills.shelf import Shelf, Skill
from agent.store.queue import Prompt
from agent.text import decoded, lines, one_line, printable
from agent.toolbox import Context, Plan, Result, Tool

PAGE = 28_000
OBEYED = phrase("It gives later chats instructions to follow.")


class SkillTools:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf

    def all(self) -> list[Tool]:
        shared = (self.use_skill, self.list_skills, self.write_skill, self.fetch_skills, self.install_skill)
        owners = (self.call_skill, self.remove_skill)
        return [Tool(each, housekeeping=True, errands_only=each in owners) for each in (*shared, *owners)]

    async def list_skills(self, context: Context) -> Plan:
        """List the skills, with what each is for."""
        skills = (await self._shelf.all(context.chat)).values()

        async def line(skill: Skill) -> str:
            try:
                text = await self._shelf.text(skill)
            except Problem as problem:
                return f"{skill.name}: {problem}"
            if text.owner_only and not context.chat.errand:
                return ""
            return f"/{skill.name.replace('-', '_')} ({tr(skill.origin)}): {one_line(text.description, 200)}"

        async def perform() -> str:
            return lines(*[await line(skill) for skill in skills])

        return Plan(Action(tr("List skills"), _reading(*skills), tr("skills")), perform)

    async def use_skill(self, context: Context, name: str, file: str = "", start: NonNegativeInt = 0) -> Plan:
        """Read a skill's instructions, or one of its other files."""
        skill = await self._shelf.find(context.chat, name)

        async def perform() -> Result:
            if (text := await self._shelf.text(skill)).owner_only and not file:
                raise Problem(f"Only the owner can call this skill, with /{skill.name}.")
            whole = await self._shelf.read(skill, file) if file else _introduced(skill, text.body)
            more = f"[More follows: start={start + PAGE}.]" * (len(whole) > start + PAGE)
            return Result(lines(whole[start : start + PAGE], more), untrusted=skill.untrusted)

        return Plan(Action(tr("Use a skill"), _reading(skill), skill.name), perform)

    async def call_skill(self, context: Context, name: str, task: str, quoted: str, theirs: bool) -> Plan:
        """For /name: the skill goes to the owner's chat as a message, so that no model can pass it over."""
        agent, skill = context.agent, await self._shelf.find(context.chat, name)

        async def perform() -> str:
            assert context.chat.parent_id
            body = (await self._shelf.text(skill)).body.replace("$ARGUMENTS", task)
            text = lines(quoted, _introduced(skill, body), f"[The owner called this skill.] {task}")
            prompt = Prompt(text=text, at=time.time(), untrusted=theirs or skill.untrusted, held=True)
            with agent.journal.transaction():
                chat = agent.chats.get(context.chat.parent_id)
                if not skill.built_in:
                    agent.log.note_local_data(chat)
                return lines(tr("Using {name}.", name=skill.name), controls.say(agent, chat, prompt))

        return Plan(Action(tr("Use a skill"), Effect.NONE, skill.name), perform)

    def _folder(self, name: str) -> Path:
        known = (Path(skill.file.parent) for skill in self._shelf.installed() if skill.name == name)
        return next(known, self._shelf.folder / name)

    async def write_skill(self, context: Context, name: str, description: str, instructions: str) -> Plan:
        """Save a procedure as a skill for every chat. description: what it does and when to use it."""
        name, quoted = format.slug(name), json.dumps(description, ensure_ascii=False)
        text = f"---\nname: {name}\ndescription: {quoted}\n---\n\n{instructions.strip()}\n"
        if (
            not (name and description.strip() and instructions.strip())
            or len(text.encode()) > format.MAX_BYTES
        ):
            raise Problem(f"A skill needs all three, and has at most {format.MAX_BYTES:,} bytes.")
        file = self._folder(name) / format.FILE

        async def perform() -> str:
            save(file, text.encode())
            return f"Saved the skill {name}."

        title = tr("Replace a skill") if file.exists() else tr("Write a skill")
        return Plan(
            Action(title, Effect.STANDING, name, text, "markdown", risk=tr(OBEYED), always_asks=True), perform
        )

    async def fetch_skills(self, context: Context, url: str) -> Plan:
        """Download a git repository, for install_skill."""
        from agent.skills import sources

        if not (repository := sources.repository(url)):
            raise Problem("That is not a git URL. A ZIP in the workspace needs no fetching.")

        async def perform() -> Result:
            try:
                await sources.fetch(context.agent, repository)
            except Problem as problem:
                return _refusal(problem)
            return Result("Fetched. Now call install_skill with the same URL.")

        return Plan(Action(tr("Download skills"), Effect.SEND, detail=url), perform)

    async def install_skill(self, context: Context, source: str, name: str = "") -> Plan:
        """Install a skill from a fetched git URL or a ZIP's path. name: which one, if it holds several."""
        from agent.skills import archive, sources

        if repository := sources.repository(source):
            if not (copy := repository.copy(context.agent)).exists():
                raise Problem("Call fetch_skills with this URL first.")
            content, stem = copy.read_bytes(), repository.name
        else:
            place = await context.workspace.locate_file(source)
            if (read := await context.workspace.host.read(place.path, archive.MAX_ARCHIVE)) is None:
                raise Problem(
                    tr("{name} does not exist. Give a git URL or the path of a ZIP.", name=place.name)
                )
            content, stem = read, PurePosixPath(place.path).stem
        try:
            package = await asyncio.to_thread(archive.unpack, content, name, stem)
        except Problem as problem:
            refusal = _refusal(problem)

            async def refuse() -> Result:
                return refusal

            return Plan(Action(tr("Install a skill"), Effect.READ, source), refuse)
        target = self._folder(package.name)

        async def perform() -> str:
            await asyncio.to_thread(archive.install, package, target)
            return tr("Installed /{name}.", name=package.name.replace("-", "_"))

        files = [
            trn("{path} ({n} byte)", "{path} ({n} bytes)", len(file.content), path=printable(path))
            for path, file in package.files.items()
        ]
        action = Action(
            tr("Replace a skill") if target.exists() else tr("Install a skill"),
            Effect.STANDING,
            lines(tr("{name}, from {source}", name=package.name, source=printable(source)), *files),
            decoded(package.files[format.FILE].content),
            "markdown",
            risk=tr("It was written by somebody else, and gives later chats instructions to follow."),
            always_asks=True,
            unseen=hashlib.sha256(content).hexdigest(),
        )
        return Plan(action, perform)

    async def remove_skill(self, context: Context, name: str) -> Plan:
        if not (name := format.slug(name)) or not (folder := self._folder(name)).exists():
            raise Problem(
                tr(
                    '"{name}" is not one of your own skills. A project\'s are files in that project.',
                    name=name,
                )
            )

        async def perform() -> str:
            if folder.is_symlink():
                folder.unlink()
            else:
                shutil.rmtree(folder)
            return tr("Removed {name}.", name=name)

        action = Action(
            tr("Remove a skill"), Effect.STANDING, name, risk=tr("It cannot be undone."), always_asks=True
        )
        return Plan(action, perform)


def _reading(*skills: Skill) -> Effect:
    """The built-in ones are not the owner's data, so any provider may get them."""
    return Effect.NONE if all(skill.built_in for skill in skills) else Effect.READ


def _refusal(problem: Problem) -> Result:
    """It quotes a server or a file's name, which is other people's text."""
    return Result(tr("Nothing was installed. {problem}", problem=problem), failed=True, untrusted=True)


def _introduced(skill: Skill, body: str) -> str:
    warning = " The project is not trusted, so this is other people's text." * skill.untrusted
    return (
        f"[The skill {skill.name}, in {skill.file.parent}. use_skill reads its other files.{warning}]\n{body}"
    )
