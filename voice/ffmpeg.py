"""Converting sound."""

from pathlib import Path

from agent.errors import Problem
from agent.hosts.programs import run_program
from agent.language import tr
from agent.text import one_line

SECONDS = 600
OPUS = ("-c:a", "libopus", "-b:a", "32k")

# Left to itself, ffmpeg would take a playlist for sound, and open the files and addresses that it names.
_ONLY_SOUND = ("-protocol_whitelist", "file", "-format_whitelist", "ogg,mp3,mov,wav,flac,matroska,aac,amr")


async def convert(source: Path, target: Path, *options: str) -> None:
    command = ("ffmpeg", "-v", "error", *_ONLY_SOUND, "-i", f"file:{source}", "-vn", "-ac", "1", *options)
    output = await run_program(*command, f"file:{target}", seconds=SECONDS)
    if output.status:
        complaint = output.complaint.rpartition("\n")[2].replace(f"file:{source}: ", "")
        raise Problem(
            tr("ffmpeg could not read its sound ({complaint}).", complaint=one_line(complaint, 200))
        )
