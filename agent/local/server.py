"""One model server, as a child process on loopback."""

import asyncio
import contextlib
import shutil
import socket
import sys
from pathlib import Path
from secrets import token_hex
from subprocess import PIPE, STDOUT

import httpx

from agent.config import NetworkConfig, ProviderConfig
from agent.errors import Problem
from agent.extras import EXTRAS
from agent.hosts.processes import MARKER
from agent.language import tr
from agent.local.config import LOCAL_PROVIDER, LocalConfig
from agent.local.library import Model
from agent.providers.provider import Provider
from agent.secrets import Secrets

HOST = "127.0.0.1"
LOAD_SECONDS = 300
ANSWER_SECONDS = 1800  # A phone reads a long prompt slowly.

# Nothing is ever written to stdin. It closes when lodger ends, however that happens, and the server ends too.
LIFELINE = 'exec 3<&0; (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-'


def missing_runtime(settings: LocalConfig) -> str:
    """What to install, if nothing here can run a model."""
    if settings.python or shutil.which("llama-server") or EXTRAS["llama"].installed:
        return ""
    return tr(
        "To run a model I need llama.cpp's llama-server. In Termux: pkg install llama-cpp. On a "
        "computer, /extras llama can compile llama-cpp-python instead."
    )


class Server:
    def __init__(self, model: Model, template: Path, settings: LocalConfig, secrets: Secrets) -> None:
        self.name, self._secrets = model.name, secrets
        self._native = not settings.python and bool(shutil.which("llama-server"))
        self._said = b""
        with socket.create_server((HOST, 0)) as spare:
            port = spare.getsockname()[1]
        self._url, self._key = f"http://{HOST}:{port}", token_hex(24)

        options = ["--model", model.path, "--host", HOST, "--port", str(port), "-c", str(settings.context)]
        options += ["--chat-template-file", str(template)] if template.exists() else []
        if self._native:
            # One slot holds the prompt cache. By default the server would keep 8 GB of older prompts too.
            lean = ["--jinja", "--parallel", "1", "--cache-ram", "0", "--no-webui", "--no-slots"]
            self._command = ["llama-server", *lean, *settings.arguments, *options]
        else:
            python = str(Path(settings.python or sys.executable).expanduser())
            self._command = [python, "-P", str(Path(__file__).with_name("python_server.py")), *options]

        config = ProviderConfig(
            base_url=f"{self._url}/v1",
            api_key=self._key,
            stream=self._native,
            # llama-server drops a connection that is reused after a long stream.
            headers={"Connection": "close"},
            first_output_seconds=ANSWER_SECONDS,
        )
        self.provider = Provider(LOCAL_PROVIDER, config, NetworkConfig(), secrets)

    async def start(self, marker: str) -> None:
        """The key goes in the environment, because anyone can read an argument list."""
        env = self._secrets.child_environment() | {MARKER: marker, "LLAMA_API_KEY": self._key}
        self._process = await asyncio.create_subprocess_exec(
            *("sh", "-c", LIFELINE, "sh", *self._command),
            stdin=PIPE,
            stdout=PIPE,
            stderr=STDOUT,
            env=env,
            start_new_session=True,
        )
        self.ended = asyncio.create_task(self._outlive())

    async def takes_tools(self) -> bool:
        """Waits until the model is loaded."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(LOAD_SECONDS):
                while not self.ended.done():
                    with contextlib.suppress(httpx.TransportError):
                        if (props := await self.provider.client.get(f"{self._url}/props")).is_success:
                            return bool(
                                props.json().get("chat_template_caps", {}).get("supports_tools", True)
                            )
                    await asyncio.wait([self.ended], timeout=0.1)
                raise Problem(self.ended.result())
        raise Problem(
            tr(
                "{name} did not load in {seconds} s. Try a smaller model: /local",
                name=self.name,
                seconds=LOAD_SECONDS,
            )
        )

    def stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()

    async def _outlive(self) -> str:
        """Returns why it ended."""
        assert self._process.stdout
        try:
            while output := await self._process.stdout.read(65536):
                self._said = (self._said + output)[-600:]
        finally:
            self.stop()
        if (status := await self._process.wait()) in (-9, -15):
            return tr(
                "The local model {name} was killed. Android does that when memory is short: close "
                "some apps, lower local.context, or pick a smaller model with /local.",
                name=self.name,
            )
        said = self._secrets.mask(self._said.decode(errors="replace").strip())
        return tr(
            "The server for {name} stopped (status {status}). Its last words:\n{said}",
            name=self.name,
            status=status,
            said=said,
        )
