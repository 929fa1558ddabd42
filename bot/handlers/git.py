"""/push, /clone, /checks and /github"""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from agent.errors import Problem
from agent.language import tr
from agent.letters import Button, Letter
from agent.text import first_word
from bot.handlers.visit import Visit, number

if TYPE_CHECKING:
    from agent.github.account import Account

TYPED_TOKEN = "github token to check"  # the name that it is stored under

GetAccount = Callable[[], "Account"]


def push(visit: Visit, message: str) -> None:
    visit.errand(tr("Push"), ("open_push", {"message": message}))


def checks(visit: Visit, ref: str) -> None:
    arguments = {"ref": ref or "HEAD", "since": time.time()}
    visit.errand(tr("Checks"), ("follow_checks", arguments))


def clone(account: GetAccount, visit: Visit, argument: str) -> None:
    from agent.git.remotes import clone_address

    if argument:
        address, folder = first_word(argument)
        arguments = {"url": clone_address(address, account().config.web_url), "folder": folder}
        visit.errand(tr("Clone"), ("import_repository", arguments))
    elif account().user:
        list_repositories(visit, "1")
    else:
        raise Problem(
            tr("Send /clone URL or /clone OWNER/NAME. After /github, I can list your repositories.")
        )


def list_repositories(visit: Visit, page: str) -> None:
    visit.errand(tr("Clone"), ("github_repositories", {"page": number(page)}))


def clone_listed(account: GetAccount, visit: Visit, repository_id: str) -> None:
    clone(account, visit, visit.agent.journal.recall(f"github repository {number(repository_id)}") or "")


def github(account: GetAccount, visit: Visit, argument: str) -> None:
    if argument:
        visit.reply(tr("/github takes nothing after it. If that was a token, revoke it and make another."))
    visit.reply(_standing(account()))


def sign(account: GetAccount, visit: Visit, how: str) -> None:
    if how == "out":
        account().sign_out()
        visit.redraw(_standing(account(), tr("I forgot the token. It works until you revoke it on GitHub.")))
    elif how == "code":
        visit.errand("GitHub", ("github_device_flow", {}))
    else:
        request = tr("Send a GitHub token. Make one at {url}/settings/tokens", url=account().config.web_url)
        asking = ("ask_secret", {"name": TYPED_TOKEN, "request": request})
        visit.errand("GitHub", asking, ("github_take_token", {"secret": TYPED_TOKEN}))


def _standing(account: "Account", note: str = "") -> Letter:
    user = account.user
    ways = {
        "code": account.config.client_id and tr("Sign in with a code"),
        "token": tr("Sign in with a token"),
    }
    ways["out"] = tr("Sign out") if user else ""
    buttons = [[Button(label=label, data=f"github:{how}")] for how, label in ways.items() if label]
    text = tr("Signed in as {login}.", login=user["login"]) if user else tr("Not signed in.")
    return Letter(title="GitHub", text=text, note=note, buttons=buttons)
