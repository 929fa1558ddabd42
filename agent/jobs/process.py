"""A job on its host. All that is known of it lies in a folder there, so no connection has to stay open."""

import shlex
from collections.abc import Callable

from agent.errors import Problem
from agent.hosts import Host
from agent.hosts.capture import MARGIN, Capture
from agent.jobs.store import JobState
from agent.language import tr

SECONDS = 30
LOG_PART_BYTES = 2_000_000

_FOLDER = 'job="$HOME/.cache/lodger-jobs/$1"'

# dd passes on each piece at once, and returns after 64 of them, so that the log can be rotated.
_KEEPER = f"""{_FOLDER}; echo $$ >"$job/pid"
{{ "$(command -v bash || echo sh)" "$job/command"; echo $? >"$job/status"; }} 2>&1 | while
    before=$(wc -c <"$job/log") && dd bs=65536 count=64 >>"$job/log" &&
    size=$(wc -c <"$job/log") && [ $size -gt $before ]
do
    if [ $size -gt {LOG_PART_BYTES} ]; then mv "$job/log" "$job/older" && : >"$job/log"; fi
done"""

_ALIVE = f"""{_FOLDER}; pid=$(cat "$job/pid" 2>/dev/null); token=$1
alive() {{ [ -n "$pid" ] && {{ cat "/proc/$pid/cmdline" || ps -ww -o args= -p "$pid"; }} 2>/dev/null |
    tr '\\0' ' ' | grep -q "$token"; }}"""

_STATE = f"""{_ALIVE}
if alive; then echo running; elif [ -s "$job/status" ]; then cat "$job/status"; else echo dead; fi"""

_STOP = f"""{_ALIVE}
if alive && kill -s TERM -- "-$pid"; then sleep 1; kill -s KILL -- "-$pid"; fi; true"""

_TAIL = f'{_FOLDER}; tail -q -c "$2" "$job/older" "$job/log" 2>/dev/null | tail -c "$2"'


async def launch(host: Host, token: str, command: str, folder: str, track: Callable[[str], None]) -> None:
    """`set -m` gives the job a process group of its own."""
    starter = f"""set -- {token}; {_FOLDER}
(umask 077; mkdir -p "$job") && printf '%s\\n' {shlex.quote(command)} >"$job/command" && : >"$job/log" || exit
set -m
nohup sh -c {shlex.quote(_KEEPER)} lodger-job {token} </dev/null >/dev/null 2>&1 &
set +m
until [ -s "$job/pid" ]; do sleep 0.05; done"""
    output = Capture()
    if await host.run(starter, folder, SECONDS, track, output.feed) != 0:
        raise Problem(f"The job could not be started. {output.text()}")


async def state(host: Host, token: str) -> tuple[JobState, int | None]:
    answer = (await _ask(host, _STATE, token)).decode().strip()
    return (JobState.EXITED, int(answer)) if answer.isdigit() else (JobState(answer), None)


async def stop(host: Host, token: str, handle: str) -> None:
    await host.end(handle)  # This also reaches children in other process groups, where the host can.
    await _ask(host, _STOP, token)


async def tail(host: Host, token: str, size: int, mask: Callable[[str], str]) -> str:
    """About the last `size` bytes of the log. The margin that is dropped may hold half a secret."""
    content = await _ask(host, _TAIL, token, str(size + MARGIN))
    text = mask(content.decode(errors="replace"))
    return text if len(content) < size + MARGIN else f"…{text.encode()[MARGIN:].decode(errors='ignore')}"


async def discard(host: Host, token: str) -> None:
    await _ask(host, f'{_FOLDER}; rm -rf -- "$job"', token)


async def _ask(host: Host, script: str, *arguments: str) -> bytes:
    output = await host.execute("sh", "-c", script, "sh", *arguments, folder="/", seconds=SECONDS)
    if output.status:
        raise Problem(tr("The job's host gave no answer. {complaint}", complaint=output.complaint))
    return output.stdout
