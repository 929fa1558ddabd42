"""Adding a project, moving a chat to one, and removing one."""

import re
from pathlib import PurePosixPath

from agent import controls
from agent.core import Agent
from agent.errors import Problem
from agent.events import Stirred
from agent.hosts.registry import file_system
from agent.language import tr
from agent.steps.calls import SWITCHED
from agent.steps.results import withdraw_calls
from agent.store.chats import Access, Chat
from agent.store.projects import DEFAULT_ID, LOCAL, Project
from agent.workspace import Workspace

CHECK_SECONDS = 30

_ON_A_HOST = re.compile(r"([a-z]+):(.+?):([/~].*)", re.IGNORECASE)


async def add(agent: Agent, location: str) -> Project:
    """`location` is a path, or KIND:NAME:PATH. A relative path counts from the home folder."""
    location = location.strip().strip("\"'“”")
    if not location or not location.isprintable():
        raise Problem(tr("Give a folder's path on one line, such as ~/code/site."))
    if match := _ON_A_HOST.fullmatch(location):
        spec, path = f"{match[1].lower()}:{match[2]}", match[3]
    elif (kind := location.partition(":")[0].lower()) in agent.hosts.kinds and ":" in location:
        raise Problem(tr("Write it as {kind}:NAME:/path.", kind=kind))
    else:
        spec, path = LOCAL, location
    host = agent.hosts.get(spec)
    home = await host.resolve("~", "/")
    place = await Workspace(host, home, agent.own if file_system(spec) == LOCAL else ()).locate(path)
    if place.own:
        raise Problem(
            tr("{location} holds lodger's own files, so it cannot be a project.", location=location)
        )
    if (await host.execute("test", "-d", place.path, folder="/", seconds=CHECK_SECONDS)).status:
        raise Problem(
            tr("There is no folder at {path}. Check the path, or make the folder first.", path=place.path)
        )
    return agent.projects.add(PurePosixPath(place.path).name, spec, place.path, trusted=False)


def switch(agent: Agent, chat: Chat, project: Project) -> None:
    """Call this inside a transaction. A call that has started finishes where it is."""
    if chat.project_id == project.id:
        return
    share(agent, chat, project, None)
    agent.chats.change(chat, project_id=project.id)
    if run := agent.runs.unfinished(chat.id):
        withdraw_calls(agent, chat, run, SWITCHED, tr("Void: you switched the project."))
        agent.emit(Stirred(chat.id))
    if agent.log.last(chat):
        controls.note(agent, chat, f"The owner switched the workspace to {project.location}.")


def share(agent: Agent, chat: Chat, project: Project, access: Access | None) -> None:
    """Let a chat see a project beside its primary one; with None, no longer."""
    if access and project.id == chat.project_id:
        raise Problem(tr("This chat already works in {project}.", project=project.name))
    if access and project.host != agent.projects.get(chat.project_id).host:
        raise Problem(tr("A chat sees only projects on the same host as its own."))
    seen = {**chat.also_sees, project.id: access}
    agent.chats.change(chat, also_sees={each: how for each, how in seen.items() if how})


def remove(agent: Agent, project: Project) -> None:
    """Call this inside a transaction. The folder stays."""
    if project.id == DEFAULT_ID:
        raise Problem(
            tr("This is the configured workspace. To change it, set agent.workspace in the config.")
        )
    if any(chat.project_id == project.id for chat in agent.chats.unfinished()):
        raise Problem(tr("A run is under way in {project}. /stop it first.", project=project.name))
    for chat in agent.chats.all_current():
        if chat.project_id == project.id:
            switch(agent, chat, agent.projects.default)
    for grant in agent.grants.all():
        if grant.project == project.location:
            agent.grants.revoke(grant.id)
    agent.projects.remove(project)
