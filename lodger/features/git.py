"""Git and GitHub. Nothing of either is imported until it is used."""

import functools
from typing import TYPE_CHECKING

from agent.language import phrase
from agent.toolbox import Tool
from lodger.app import App
from lodger.lazy import Later

if TYPE_CHECKING:
    from agent.github.account import Account

HANDLERS = "bot.handlers.git"


def attach(app: App) -> None:
    @functools.cache
    def account() -> "Account":
        from agent.github.account import Account

        return Account(app.agent, app.config.github, app.config.network)

    def git_tools() -> list[Tool]:
        from agent.git.tools import GitTools
        from bot.handlers.push_errands import PushErrands

        return [*GitTools(account()).all(), *PushErrands(account()).all()]

    def github_tools() -> list[Tool]:
        from agent.github.errands import GitHubErrands
        from agent.github.tools import GitHubTools

        return [*GitHubTools(account()).all(), *GitHubErrands(account()).all()]

    app.agent.toolbox.add_group("git", "status, commit, push, clone", git_tools)
    app.agent.toolbox.add_group("github", "issues, pull requests, checks", github_tools)
    app.desk.add_command("push", phrase("Commit chosen files and push them"), Later(HANDLERS, "push"))
    app.desk.add_command("checks", phrase("Follow a commit's checks on GitHub"), Later(HANDLERS, "checks"))
    app.desk.add_command(
        "clone", phrase("Import a repository as a project"), Later(HANDLERS, "clone", account)
    )
    app.desk.add_command("import", "", Later(HANDLERS, "clone", account))
    app.desk.add_command("github", phrase("Sign in to GitHub, or out"), Later(HANDLERS, "github", account))
    app.desk.add_button("push", Later("bot.handlers.push_card", "tap"))
    app.desk.add_button("checks", Later(HANDLERS, "checks"))
    app.desk.add_button("repos", Later(HANDLERS, "list_repositories"))
    app.desk.add_button("clone", Later(HANDLERS, "clone_listed", account))
    app.desk.add_button("github", Later(HANDLERS, "sign", account))
