"""Running git on a host: to read, to act, or to talk to a remote."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from agent.errors import Problem
from agent.hosts import Host
from agent.hosts.programs import Output
from agent.language import tr
from agent.text import cut_middle

READ_SECONDS, ACT_SECONDS = 120, 1800
MAX_OUTPUT = 8_000_000

_UNATTENDED = {"GIT_TERMINAL_PROMPT": "0", "GIT_EDITOR": "true", "LANGUAGE": "en"}

# A repository's config and attributes can name programs. Reading needs no card, so it runs none of them.
_INERT = {
    "core.fsmonitor": "false",
    "core.hooksPath": "/dev/null",
    "log.showSignature": "false",
    "core.quotePath": "false",
    "core.useReplaceRefs": "false",  # A push sends the real objects.
}
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "none", "GIT_OPTIONAL_LOCKS": "0"}  # A partial clone fetches as it reads.

# git's own exit status, with its output cut at $1 bytes.
_CAPPED = """limit=$1; shift; exec 3>&1
exit "$({ { git "$@" 4>&-; echo $? >&4; } | head -c "$limit" >&3; } 4>&1)" """

# The token goes from stdin into the memory of git's credential cache, which answers for the server $1 alone.
# The empty helper keeps git from handing it to the owner's helpers, which could write it to disk.
_SIGNED_IN = f"""server=$1; shift; folder=$(mktemp -d) || exit
trap 'git credential-cache --socket "$folder/s" exit; rm -rf "$folder"' EXIT; trap exit TERM
git credential-cache --socket "$folder/s" --timeout {ACT_SECONDS} store || exit
git -c "credential.$server.helper=" -c "credential.$server.helper=cache --socket '$folder/s'" "$@" """


@dataclass(frozen=True)
class Login:
    """The owner's account on one server."""

    server: str
    name: str
    email: str
    token: str = field(repr=False)

    def serves(self, url: str) -> bool:
        return url.lower().startswith(f"{self.server.lower()}/")


class Git:
    def __init__(self, host: Host, folder: str, login: Login | None = None) -> None:
        self.host, self.folder, self.login = host, folder, login
        self._inert: dict[str, str] = {}

    async def read(self, *arguments: str, stdin: bytes = b"", limit: int = MAX_OUTPUT) -> Output:
        """Runs nothing that the repository names. Output that reaches `limit` is cut there."""
        self._inert = self._inert or await self._inert_environment()
        command = ("sh", "-c", _CAPPED, "sh", str(limit), "--no-pager", *arguments)
        return await self._execute(command, READ_SECONDS, stdin, self._inert)

    async def ask(self, *arguments: str, stdin: bytes = b"") -> str:
        """The whole answer of a reading command that must succeed."""
        output = await self.read(*arguments, stdin=stdin)
        if len(output.stdout) >= MAX_OUTPUT:
            raise Problem(
                tr(
                    "git {command} has over {limit:,} bytes to say, which is too much.",
                    command=arguments[0],
                    limit=MAX_OUTPUT,
                )
            )
        return decoded(checked(output).stdout).removesuffix("\n")

    async def probe(self, *arguments: str) -> str:
        """The answer of a reading command, or nothing if it fails."""
        output = await self.read(*arguments)
        return "" if output.status else decoded(output.stdout).removesuffix("\n")

    async def act(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] = {}) -> Output:
        """With the owner's hooks and filters."""
        return checked(await self._execute(("git", *arguments), ACT_SECONDS, stdin, env))

    async def contact(self, url: str, *arguments: str, env: Mapping[str, str] = {}) -> Output:
        """A command that talks to `url`. The caller looks at its status."""
        if not (self.login and self.login.serves(url)):
            return await self._execute(("git", *arguments), ACT_SECONDS, b"", env)
        server = urlsplit(url)
        credential = (
            f"protocol={server.scheme}\nhost={server.netloc}\n"
            f"username=x-access-token\npassword={self.login.token}\n"
        )
        command = ("sh", "-c", _SIGNED_IN, "sh", self.login.server, *arguments)
        return await self._execute(command, ACT_SECONDS, credential.encode(), env)

    async def _execute(
        self, command: tuple[str, ...], seconds: float, stdin: bytes, env: Mapping[str, str]
    ) -> Output:
        if any("\0" in word for word in command):
            raise Problem(tr("A name cannot hold a NUL character."))
        return await self.host.execute(
            *command, folder=self.folder, seconds=seconds, stdin=stdin, env={**_UNATTENDED, **env}
        )

    async def _inert_environment(self) -> dict[str, str]:
        listing = ("git", "config", "-z", "--name-only", "--get-regexp", r"^filter\.")
        filters = fields(decoded((await self._execute(listing, READ_SECONDS, b"", {})).stdout))
        settings = _INERT | dict.fromkeys(filters, "")
        environment = _OFFLINE | {"GIT_CONFIG_COUNT": str(len(settings))}
        for number, (key, value) in enumerate(settings.items()):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return environment


def checked(output: Output) -> Output:
    if output.status:
        raise Problem(said(output) or tr("git failed with exit status {status}.", status=output.status))
    return output


def said(output: Output) -> str:
    """Both streams, without the hints, which are for somebody at a terminal."""
    text = b"\n".join([output.stdout, output.stderr]).decode(errors="replace")
    kept = [line.rstrip() for line in text.splitlines() if line.strip() and not line.startswith("hint:")]
    return cut_middle(without_password("\n".join(kept)), 3000)


def without_password(text: str) -> str:
    return re.sub(r"(https?://)[^/\s]*@", r"\1", text)


def decoded(output: bytes) -> str:
    """A file's name may be any bytes, and must survive the way back to git."""
    return output.decode(errors="surrogateescape")


def encoded(words: list[str], end: str = "\0") -> bytes:
    return "".join(word + end for word in words).encode(errors="surrogateescape")


def fields(text: str) -> list[str]:
    return text.split("\0")[:-1]
