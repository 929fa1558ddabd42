"""Finding servers in the official registry, which lists what anyone publishes."""

import json
import re
from collections.abc import Iterator

import httpx

from agent import network
from agent.config import NetworkConfig
from agent.errors import Problem
from agent.language import tr
from agent.mcp.launch import Json
from agent.mcp.servers import PLAIN

OFFICIAL = "https://registry.modelcontextprotocol.io"
MAX_FOUND = 8

_RUNNERS = {"npm": ("npx", ["-y"], "@"), "pypi": ("uvx", [], "==")}


async def search(url: str, words: str, net: NetworkConfig) -> list[Json]:
    """The name, description and pasteable config of each match that can run here."""
    query = {"search": words, "version": "latest", "limit": "30"}
    try:
        async with network.client(url, net, timeout=30) as client:
            response = await client.get(f"{url}/v0.1/servers", params=query)
        found = [
            {"name": each["name"], "description": each.get("description", ""), "config": config}
            for each in (entry["server"] for entry in response.raise_for_status().json()["servers"])
            if (config := next(_configs(each), None))
        ]
    except httpx.HTTPError as error:
        raise Problem(
            tr("The registry did not answer ({reason}). Try later.", reason=str(error) or tr("no answer"))
        ) from None
    except (json.JSONDecodeError, LookupError, TypeError, AttributeError):
        raise Problem(tr("{url} did not answer as an MCP registry does.", url=url)) from None
    return found[:MAX_FOUND]


def _configs(server: Json) -> Iterator[Json]:
    """A remote server first, since it runs no code on this device."""
    for remote in server.get("remotes") or []:
        url = _value({"value": remote["url"], "variables": remote.get("variables")})
        yield {"type": remote["type"], "url": url, "headers": _named(remote.get("headers"))}
    for package in server.get("packages") or []:
        if package["registryType"] in _RUNNERS and package["transport"]["type"] == "stdio":
            command, options, at = _RUNNERS[package["registryType"]]
            pinned = package["identifier"] + (at + package["version"] if package.get("version") else "")
            before, after = (_arguments(package.get(key)) for key in ("runtimeArguments", "packageArguments"))
            env = _named(package.get("environmentVariables"))
            yield {"command": command, "args": [*options, *before, pinned, *after], "env": env}


def _wanted(inputs: list[Json] | None) -> list[Json]:
    return [each for each in inputs or [] if each.get("isRequired") or "value" in each]


def _named(inputs: list[Json] | None) -> dict[str, str]:
    return {each["name"]: _value(each) for each in _wanted(inputs)}


def _arguments(inputs: list[Json] | None) -> list[str]:
    words: list[str] = []
    for each in _wanted(inputs):
        words += [each["name"], _value(each)] if each["type"] == "named" else [_value(each)]
    return words


def _value(given: Json) -> str:
    """What the owner has to supply becomes a blank, which is asked for on connecting."""
    if not (value := given.get("value") or given.get("default")):
        name = (given.get("name") or given.get("valueHint") or "value").lstrip("-")
        return f"${{{'' if given.get('isSecret') else PLAIN}{name}}}"
    secret = {"isSecret": given.get("isSecret")}
    return re.sub(
        r"\$?\{([\w-]+)\}",
        lambda blank: _value(secret | (given.get("variables") or {}).get(blank[1], {}) | {"name": blank[1]}),
        value,
    )
