"""The [web] section of the config."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from agent.config import Section, WebUrl, folded

Depth = Literal["off", "quick", "deep", "maximum"]


def _host(entry: str) -> str:
    if not re.fullmatch(r"([\w.-]+|\[[\da-f:.]+\])(:\d+)?", entry := entry.lower()):
        raise ValueError("write a host alone or with its port, such as nas.lan, 10.0.0.5:8080 or [::1]:3000")
    return entry


class WebConfig(Section):
    depth: Annotated[Depth, BeforeValidator(folded)] = "deep"
    allowed_hosts: list[Annotated[str, AfterValidator(_host)]] = Field(default=[])
    duckduckgo_url: WebUrl | Literal[""] = "https://html.duckduckgo.com/html"
    exa_url: WebUrl | Literal[""] = "https://mcp.exa.ai/mcp"
    tavily_url: WebUrl | Literal[""] = "https://api.tavily.com/search"
    brave_url: WebUrl | Literal[""] = "https://api.search.brave.com/res/v1/web/search"
    searxng_url: WebUrl | Literal[""] = ""
    browser: str = ""
    mermaid_url: WebUrl | Literal[""] = "https://registry.npmjs.org/@mermaid-js/tiny/-/tiny-12.4.0.tgz"
