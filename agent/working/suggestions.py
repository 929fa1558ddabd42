"""Checks that a project's files point to. The commands are fixed here; no file's text gets into one."""

import json
import re

from agent.errors import Problem
from agent.text import decoded
from agent.tools.places import script
from agent.working.saved import MAX_CHECKS
from agent.workspace import Workspace

MAX_BYTES = 1_000_000

BY_FILE = {
    "Cargo.toml": ["cargo test"],
    "go.mod": ["go vet ./...", "go test ./..."],
    "gradlew": ["./gradlew check"],
    "pom.xml": ["mvn test"],
    "mix.exs": ["mix test"],
    ".rspec": ["bundle exec rspec"],
}
PYTHON = {"ruff": "ruff check .", "mypy": "mypy .", "pytest": "pytest -q"}
PYTHON_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt")
PYTHON_RUNNERS = {"uv.lock": "uv run ", "poetry.lock": "poetry run ", ".venv": ".venv/bin/"}
NODE_RUNNERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"}
TASKS = ("lint", "typecheck", "check", "build", "test")


async def detect(workspace: Workspace) -> list[str]:
    names = (await script(workspace, 'cd -- "$1" && ls -A | head -n 5000', workspace.root)).split("\n")

    async def text(name: str) -> str:
        if name not in names:
            return ""
        try:
            content = await workspace.host.read((await workspace.locate_file(name)).path, MAX_BYTES)
        except (Problem, OSError):  # One odd file must not cost the other suggestions.
            return ""
        return decoded(content or b"")

    def runner(by_file: dict[str, str], usual: str) -> str:
        return next((each for name, each in by_file.items() if name in names), usual)

    makefile, scripts = await text("Makefile") or await text("makefile"), _scripts(await text("package.json"))
    python = " ".join([*names, *[await text(name) for name in PYTHON_SETTINGS]])
    python += " pytest" * any(re.fullmatch(r"(conftest|test_.*)\.py", name) for name in names)
    return [
        *(f"make {task}" for task in TASKS if re.search(rf"(?m)^{task} *:(?!=)", makefile)),
        *(f"{runner(NODE_RUNNERS, 'npm')} run {task}" for task in TASKS if task in scripts),
        *(
            runner(PYTHON_RUNNERS, "") + each
            for tool, each in PYTHON.items()
            if re.search(rf"\b{tool}", python)
        ),
        *(command for name, commands in BY_FILE.items() if name in names for command in commands),
    ][:MAX_CHECKS]


def _scripts(package: str) -> list[str]:
    try:
        scripts = json.loads(package)["scripts"].items()
    except (ValueError, LookupError, TypeError, AttributeError):
        return []
    return [name for name, command in scripts if "no test specified" not in str(command)]  # npm init's
