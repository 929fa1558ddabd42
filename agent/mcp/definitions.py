"""A server's definition as people paste it, the secrets in it, and the blanks left in it."""

import json
import re
import shlex
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from pydantic import ValidationError

from agent.errors import Problem
from agent.language import phrase, tr
from agent.mcp.config import ServerConfig
from agent.mcp.launch import Json
from agent.secrets import MASK, SECRET_NAME
from agent.text import printable, sentences

USAGE = phrase(
    'Send /mcp add and then a JSON config with "mcpServers", or NAME COMMAND…, or NAME URL. A whole '
    "`claude mcp add` line works too."
)
MAX_AT_ONCE = 10

_BLANK = re.compile(r"\$\{([\w:. -]+?)(?::-([^}]*))?\}")
_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])\w[\w=+-]{19,}", re.ASCII)
_STRING = r'("(?:[^"\\]|\\.)*"?)'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[]}}])")
_OPTIONS = {"-e": "--env", "-H": "--header", "-t": "--transport", "-s": "--scope"}


def parse(text: str) -> dict[str, ServerConfig]:
    """No error quotes the text, which may hold a secret."""
    text = re.sub(r"```(\w*\n)?", " ", text).replace("\xa0", " ").strip("\ufeff` \r\n")
    if '"' not in text:  # Phone keyboards curl the quotes.
        text = re.sub("[“”]", '"', text)
    text = re.sub(r"^claude\s+mcp\s+add(-json)?\b", "", text, flags=re.I).strip()
    found = _from_json(text) if text.startswith(("{", '"', "//", "/*")) else _from_line(text)
    if not 0 < len(found) <= MAX_AT_ONCE:
        raise Problem(
            sentences(tr("Add between 1 and {most} servers at a time.", most=MAX_AT_ONCE), tr(USAGE))
        )
    return {name_from(name): _checked(name_from(name), entry) for name, entry in found.items()}


def name_from(text: str) -> str:
    if not (name := re.sub(r"[^a-z0-9]*([^a-z0-9_]|__)[^a-z0-9]*", "-", text.lower())[:24].strip("-_")):
        raise Problem(tr("A server's name needs Latin letters or digits."))
    return name


def _loads(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Problem(
            tr("That is not valid JSON: {error}. Correct it, and send it again.", error=error)
        ) from None


def _from_json(text: str) -> Json:
    """Editors allow comments and trailing commas, so the snippets that people copy have them."""
    text = _LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text)).strip()
    whole = _loads(text if text.startswith("{") else f"{{{text.rstrip(',')}}}")
    servers = whole.get("mcpServers", whole.get("servers", whole))
    return servers if isinstance(servers, dict) else {}


def _from_line(text: str) -> Json:
    try:  # Telegram's apps turn two hyphens into a dash.
        words = shlex.split(re.sub(r"(?<!\S)—", "--", re.sub(r"\\\r?\n", " ", text)))
    except ValueError:
        raise Problem(tr("A quotation mark in that line is not closed.")) from None
    entry: Json = {"env": {}, "headers": {}}
    plain: list[str] = []
    while words:
        word = words.pop(0)
        option, _, value = word.partition("=")
        option = _OPTIONS.get(option, option)
        if word == "--" or (len(plain) > 1 and "://" not in plain[1] and "--" not in words):
            plain += words if word == "--" else [word, *words]
            break
        if not word.startswith("-"):
            plain.append(word)
            continue
        value = value or (words.pop(0) if words else "")
        if option == "--env" and "=" in value:
            pairs = [value]
            while words and re.match(r"\w+=", words[0]):
                pairs.append(words.pop(0))
            entry["env"] |= dict(pair.split("=", 1) for pair in pairs)
        elif option == "--header" and ":" in value:
            entry["headers"] |= dict([value.split(":", 1)])
        elif option in ("--transport", "--scope", "--client-id", "--client-secret", "--callback-port"):
            entry[option[2:].replace("-", "_")] = value
        else:
            raise Problem(tr("An option is unknown or incomplete. Put -- before the server's own command."))
    if len(plain) < 2:
        raise Problem(tr(USAGE))
    name, target, *arguments = plain
    if target.startswith("{"):
        return {name: _loads(target)}
    return {name: entry | ({"url": target} if "://" in target else {"command": target, "args": arguments})}


def _checked(name: str, entry: Any) -> ServerConfig:
    if not isinstance(entry, dict):
        raise Problem(sentences(tr("That does not describe a server."), tr(USAGE)))
    fields = {key: value for key, value in entry.items() if key in ServerConfig.model_fields and value}
    fields["transport"] = "sse" if "sse" in (entry.get("type"), entry.get("transport")) else "http"
    fields.setdefault("url", entry.get("serverUrl") or entry.get("httpUrl") or "")
    if isinstance(env := fields.get("env"), dict):
        fields["env"] = {
            key: each if isinstance(each, str) else json.dumps(each) for key, each in env.items()
        }
    try:
        return ServerConfig.model_validate(fields)
    except ValidationError as error:
        faults = "; ".join(" ".join([*map(str, each["loc"][:1]), each["msg"]]) for each in error.errors())
        raise Problem(
            tr("{name} cannot be added: {faults}.", name=name, faults=faults.replace("Value error, ", ""))
        ) from None


def secrets_in(server: ServerConfig) -> set[str]:
    """Values that are named like a secret or look like one. Masking all would mangle paths and words."""
    found = {server.client_secret}
    for name, value in _named_values(server):
        if SECRET_NAME.search(name.replace("-", "_")) or name.lower().endswith(("authorization", "cookie")):
            found |= {value, *value.split()[-1:]}
        found |= set(filter(_TOKEN.fullmatch, value.split()))
    return {value for value in found if value and not _BLANK.search(value) and value[0] not in "/~"}


def _named_values(server: ServerConfig) -> Iterator[tuple[str, str]]:
    yield from (*server.env.items(), *server.headers.items())
    for before, argument in zip(["", *server.args], server.args, strict=False):
        if pair := re.fullmatch(r"([\w-]+)(?:=|:(?!//))\s*(.+)", argument):
            yield pair[1], pair[2]
        elif before.startswith("--") and not argument.startswith("-"):
            yield before, argument
    for text in (server.url, *server.args, *server.env.values()):
        if re.match(r"[\w+]+://[^\[\]]*$", text):
            parts = urlsplit(text)
            yield from (("password", parts.password or ""), *parse_qsl(parts.query))
            yield from (("", piece) for piece in parts.path.split("/"))


def describe(server: ServerConfig) -> str:
    text = "\n".join(
        [
            *(f"{name}={value}" for name, value in server.env.items()),
            shlex.join([server.command, *server.args]) if server.command else server.url,
            *(f"{name}: {value}" for name, value in server.headers.items()),
        ]
    )
    for secret in sorted(secrets_in(server), key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", MASK, text)
    return "\n".join(map(printable, text.split("\n")))


def fill(server: ServerConfig, value_of: Callable[[str], str]) -> tuple[ServerConfig, list[str]]:
    """With each ${NAME} or ${NAME:-default} filled in, and the names that have no value yet."""
    missing: list[str] = []

    def replacement(blank: re.Match[str]) -> str:
        if not (value := value_of(blank[1])) and blank[2] is None:
            missing.append(blank[1])
            return blank[0]
        return json.dumps(value)[1:-1] if value else blank[2]

    filled = _BLANK.sub(replacement, server.model_dump_json())
    return server.model_copy(update=json.loads(filled)), list(dict.fromkeys(missing))
