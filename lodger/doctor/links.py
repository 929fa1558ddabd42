"""Checks of what lodger talks to. None calls getUpdates, which would cut off the service's own poll."""

import contextlib
import email.utils
import sqlite3
import time

import httpx

from agent import network
from agent.errors import Problem
from agent.language import phrase
from agent.providers import Providers, keys
from agent.providers.errors import Fault, Rejected
from bot.api import Api, Cause, Trouble
from lodger.app import bot_token
from lodger.doctor.checks import Finding, Patient
from lodger.operations import perform

DEAF_SECONDS = 180
CLOCK_SLACK_SECONDS = 60
CHECK_THE_NETWORK = phrase("Check the connection. Where it is blocked, set a proxy with `lodger setup`.")

_MODEL_FAILURES = {
    Rejected.KEY.name: Finding(
        "fail", phrase("The API key is missing or refused."), fix=phrase("Send /key in the chat.")
    ),
    Rejected.CREDIT.name: Finding("fail", phrase("The account is out of credit."), fix=phrase("Top it up.")),
    Rejected.RATE.name: Finding(
        "warn", phrase("The rate limit is used up."), fix=phrase("Wait, or use /model.")
    ),
    Fault.LASTING.name: Finding(
        "fail", phrase("The request is refused."), fix=phrase("Check agent.model and base_url.")
    ),
    Fault.UNREACHABLE.name: Finding(
        "fail",
        phrase("It cannot be reached."),
        fix=phrase(
            "Check base_url and the connection. Where it is blocked, set a proxy with `lodger setup`."
        ),
    ),
}


async def service(patient: Patient) -> Finding:
    if (vitals := await patient.ask_service("vitals")) is None:
        fix = phrase("Run `lodger service start`. If it stops again, `lodger service logs` says why.")
        return Finding("warn", phrase("It is not running."), fix=fix)
    if not vitals:
        return Finding(
            "fail", phrase("It does not answer as it should."), fix=phrase("Run `lodger service restart`.")
        )
    if not vitals["paired"]:
        return Finding(
            "fail", phrase("It runs, but has no owner."), fix=phrase("Run `lodger setup` and open the link.")
        )
    if vitals["rival"]:
        fix = phrase("Stop the other copy, or revoke the token in @BotFather and run `lodger setup`.")
        return Finding("fail", phrase("Something else reads this bot's messages."), fix=fix)
    heartbeat = patient.paths.heartbeat
    if heartbeat.exists() and (silence := time.time() - heartbeat.stat().st_mtime) > DEAF_SECONDS:
        fix = phrase("If the telegram check passes, run `lodger service restart`.")
        return Finding("fail", phrase("Its last poll was {seconds} s ago."), seconds=silence, fix=fix)
    return Finding("ok", phrase("It runs and is paired."))


async def telegram(patient: Patient) -> Finding:
    if not (token := bot_token(patient.config, patient.secrets)):
        return Finding("fail", phrase("There is no bot token."), fix=phrase("Run `lodger setup`."))
    try:
        api = Api(token, patient.config.telegram.api_url, patient.config.network)
        await api.call("getMe", 6)
        webhook = await api.call("getWebhookInfo", 6)
    except Trouble as trouble:
        if trouble.cause is Cause.BAD_TOKEN:
            return Finding(
                "fail",
                phrase("The token is refused."),
                fix=phrase("Copy it from @BotFather into `lodger setup`."),
            )
        if trouble.cause in (Cause.OFFLINE, Cause.LOST):
            return Finding("fail", phrase("It cannot be reached."), fix=CHECK_THE_NETWORK)
        return Finding(
            "fail", phrase("It answers with an error."), fix=phrase("Check telegram.api_url, or try later.")
        )
    if webhook.get("url"):
        return Finding(
            "fail",
            phrase("A webhook takes the bot's messages."),
            fix=phrase("Remove it with `lodger setup`."),
        )
    return Finding("ok", phrase("The token works."))


async def model(patient: Patient) -> Finding:
    if isinstance(outcome := await _try_model(patient), str):
        other = Finding(
            "fail", phrase("It gave no usable answer."), fix=phrase("Try later, or pick another with /model.")
        )
        return _MODEL_FAILURES.get(outcome, other)
    return Finding("ok", phrase("It answered in {milliseconds} ms."), milliseconds=outcome * 1000)


async def _try_model(patient: Patient) -> float | str:
    """The choice for all chats, local models and a sign-in are all the journal's. The doctor makes none."""
    config, secrets = patient.config, patient.secrets
    if patient.paths.journal.exists():
        with contextlib.suppress(Problem, sqlite3.Error):  # Other checks report these.
            outcome: float | str = await perform(patient.paths, "try_model")
            return outcome
    try:
        provider, name = Providers(config.providers, config.network, secrets).resolve(config.agent.model)
    except Problem:
        raise Finding("skip", phrase("A local model needs a working journal.")) from None
    return await keys.check(provider, name)


async def clock(patient: Patient) -> Finding:
    """Against the date on one of Telegram's responses."""
    fix = phrase("Turn on automatic date and time in the system's settings.")
    url, date = patient.config.telegram.api_url, None
    if token := bot_token(patient.config, patient.secrets):
        try:
            async with httpx.AsyncClient(transport=network.transport(url, patient.config.network)) as client:
                date = (await client.post(f"{url}/bot{token}/getMe")).headers.get("Date")
        except httpx.HTTPError as error:
            if "certificate is not yet valid" in str(error) or "certificate has expired" in str(error):
                return Finding("fail", phrase("By this clock, Telegram's certificate is not valid."), fix=fix)
    if not date:
        return Finding("unknown", phrase("Telegram gave no time to compare with."))
    error_seconds = abs(time.time() - email.utils.parsedate_to_datetime(date).timestamp())
    if error_seconds > CLOCK_SLACK_SECONDS:
        return Finding("fail", phrase("It is {seconds} s off."), seconds=error_seconds, fix=fix)
    return Finding("ok", phrase("It agrees with Telegram's."))
