"""Git and GitHub. Nothing of either is imported until it is used."""

import functools
from typing import TYPE_CHECKING

from agent.toolbox import Tool
from bot.handlers.git import routes_for
from lodger.app import App

if TYPE_CHECKING:
    from agent.github.account import Account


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
    app.desk.add(routes_for(account))
